package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pipit/clients/testbed"
	"pipit/proto/rpc"
)

// expect runs a command whose words are parted by spaces, and checks its exit code and that it prints the text.
func expect(t *testing.T, p *testbed.Pipit, command string, code int, text string) {
	t.Helper()
	if got := p.Run(strings.Fields(command)...); got.Code != code || !strings.Contains(got.Stdout+got.Stderr, text) {
		t.Errorf("pipit %s: got %+v, want code %d and %q", command, got, code, text)
	}
}

func readings(t *testing.T, count int) string {
	var table strings.Builder
	table.WriteString("time,value\n")
	for i := range count {
		fmt.Fprintf(&table, "%s,%d.%d\n", time.Unix(1_600_000_000+60*int64(i), 0).UTC().Format(time.RFC3339), i%977, i%13)
	}
	path := filepath.Join(t.TempDir(), "readings.csv")
	if err := os.WriteFile(path, []byte(table.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// furnish puts something in each database but the swarm's.
func furnish(t *testing.T, p *testbed.Pipit) {
	p.OnPhone()
	expect(t, p, "ask add milk and eggs to my shopping list", 0, "milk")
	expect(t, p, "ask remind me tomorrow at noon to water the fern", 0, "fern")
	expect(t, p, "ask --yes text Sam that I am late", 0, "handed")
	expect(t, p, "feeds import fridge "+readings(t, 5000), 0, "")
}

func ringTimer(t *testing.T, p *testbed.Pipit) {
	expect(t, p, "ask set a timer for one second", 0, "")
	testbed.Eventually(t, "the timer rings", func() bool { return p.Saw("TIMER RING") })
}

func isRinging(p *testbed.Pipit) bool {
	return strings.Contains(p.Run("tool", "call", "get_timer").Stdout, "ringing")
}

func expectStop(t *testing.T, p *testbed.Pipit) {
	t.Helper()
	wasRinging := isRinging(p)
	if expect(t, p, "ask stop", 0, ""); !wasRinging || isRinging(p) {
		t.Errorf("before stop, ringing is %v; after it, %v", wasRinging, isRinging(p))
	}
}

func expectReading(t *testing.T, p *testbed.Pipit) {
	t.Helper()
	expect(t, p, "ask what time is it", 0, "M")
	expect(t, p, "ask what is on my shopping list", 0, "milk")
	expect(t, p, "ask what are my reminders", 0, "fern")
	expect(t, p, "feeds list", 0, "fridge")
	expect(t, p, "feeds report --json fridge", 0, `"count":5000`)
	expect(t, p, "feeds export fridge", 0, "2020-09-13")
}

func expectNoAdding(t *testing.T, p *testbed.Pipit) {
	t.Helper()
	expect(t, p, "ask add jam to my shopping list", 1, "disk is full")
	expect(t, p, "ask set a timer for an hour", 1, "disk is full")
	expect(t, p, "feeds import freezer "+readings(t, 5000), 1, "disk is full")
}

// addManyPears needs more room than a request's own records give back, into which one item may always fit.
func addManyPears(try int) []string {
	var items []string
	for i := range 8 {
		items = append(items, fmt.Sprintf("pear%dx%d%s", try, i, strings.Repeat("r", 900)))
	}
	return []string{"tool", "call", "add_to_list", fmt.Sprintf(`{"list": "shopping", "item": %q}`, strings.Join(items, ", "))}
}

func onFullDisk(t *testing.T, cold bool) {
	t.Parallel()
	testbed.OnSmallDisk(t, 40, func(disk testbed.Disk) {
		p := disk.New("offline = true")
		furnish(t, p)
		ringTimer(t, p)
		if cold {
			p.Must("down")
		}
		// Whatever a step frees is taken again.
		steps := func(all ...func()) {
			for _, step := range all {
				disk.Fill(0)
				step()
			}
		}
		command := func(words string, code int, text string) func() { return func() { expect(t, p, words, code, text) } }
		// A few requests can still fit: borrowing the reserve empties a database's log, as does a service that stops.
		refused := func(request func(try int) []string) func() {
			return func() {
				var got testbed.Result
				for n := 2; n < 10 && got.Code == 0; n++ {
					disk.Fill(0)
					got = p.Run(request(n)...)
				}
				if got.Code != 1 || !strings.Contains(got.Stderr, "disk is full") {
					t.Errorf("%.60q is not refused for the full disk: %.200v", request(0), got)
				}
			}
		}
		steps(
			command("status", 0, ""), command("up", 0, ""),
			func() { expectStop(t, p) },
			func() { expectReading(t, p) },
			command("history", 0, "water the fern"),
			refused(addManyPears),
			refused(func(try int) []string { return []string{"ask", fmt.Sprintf("set a timer for %d hours", try)} }),
			command("feeds import freezer "+readings(t, 5000), 1, "disk is full"),
			command("config set agent.history_days 7", 1, "disk is full"),
			command("analyze --only keywords --text Ferns-like-water.", 0, ""),
			command("ask remove milk from my shopping list", 0, "milk"),
			command("ask clear my shopping list", 3, "?"), command("ask yes", 0, "shopping"),
			command("ask cancel my reminder", 0, "fern"),
			command("history clear", 0, ""),
			command("feeds rm fridge", 0, ""),
		)
		p.Kill(rpc.Launcher)
		disk.Empty()
		for command, gone := range map[string]string{
			"ask what is on my shopping list": "eggs", "ask what are my reminders": "fern", "feeds list": "fridge", "tool call get_timer": "ringing", "history": "I am late",
		} {
			if got := p.Run(strings.Fields(command)...); strings.Contains(got.Stdout, gone) || strings.Contains(got.Stderr, "disk") {
				t.Errorf("after a restart, pipit %s gives %+v", command, got)
			}
		}
		expect(t, p, "ask add jam to my shopping list", 0, "jam")
	})
}

func TestAFullDiskWhileRunning(t *testing.T)       { onFullDisk(t, false) }
func TestAFullDiskWithNothingRunning(t *testing.T) { onFullDisk(t, true) }

func TestAnImportThatFillsTheDisk(t *testing.T) {
	t.Parallel()
	testbed.OnSmallDisk(t, 60, func(disk testbed.Disk) {
		p, large := disk.New("offline = true"), readings(t, 300_000)
		expect(t, p, "feeds import fridge "+readings(t, 5000), 0, "")
		disk.Fill(3 << 20)
		expect(t, p, "feeds import unwanted "+large, 1, "the disk is full, so the import is unfinished")
		expect(t, p, "feeds report --json fridge", 0, `"count":5000`)
		disk.Fill(0)
		expect(t, p, "feeds rm unwanted", 0, "")
		expect(t, p, "feeds import wanted "+large, 1, "the disk is full")
		disk.Empty()
		testbed.Eventually(t, "the import has gone on", func() bool {
			return strings.Contains(p.Run("feeds", "report", "--json", "wanted").Stdout, `"count":300000,`)
		})
	})
}

// A limit on the size of files needs no mount, and leaves the reserve of no use.
func TestNothingCanBeWrittenAtAll(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	furnish(t, p)
	ringTimer(t, p)
	p.Must("down")
	up := exec.Command("sh", "-c", `ulimit -f 0; exec "$0" up`, filepath.Join(p.Bin, "pipit"))
	up.Env = p.Env
	if output, err := up.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	expectStop(t, p)
	expectReading(t, p)
	expectNoAdding(t, p)
	expect(t, p, "ask what time is it", 0, "no history is being kept, because the disk is full")
}
