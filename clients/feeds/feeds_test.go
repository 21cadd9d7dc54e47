package feeds_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pipit/clients/testbed"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
)

func TestFromAPresetToANotification(t *testing.T) {
	t.Parallel()
	var price, polls atomic.Int64
	price.Store(61000)
	kraken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if polls.Add(1); r.URL.RequestURI() == "/0/public/Ticker?pair=XBTUSD" {
			fmt.Fprintf(w, `{"error":[],"result":{"XXBTZUSD":{"c":["%d.50000","0.1"]}}}`, price.Load())
		}
	}))
	defer kraken.Close()
	// The service leaves between polls, so the launcher has to bring it back for each.
	p := testbed.New(t, fmt.Sprintf("[launcher]\nidle = '50ms'\n[feeds]\nkraken_url = %q\ncoinbase_url = %[1]q\n", kraken.URL))
	phone := p.OnPhone()
	if added := p.Must("feeds", "add", "bitcoin", "--every", "1s"); !strings.Contains(added, "read as 61000.5") {
		t.Errorf("add says %q", added)
	}
	p.Must("feeds", "alert", "bitcoin", "--above", "65000")
	p.Must("down")
	p.Must("up")
	price.Store(66000)
	testbed.Eventually(t, "the alert is told both ways", func() bool {
		return phone.Get("notified") != "" && (phone.Get("termux-tts-speak.calls") != "" || p.Saw("FEED ALERT", "ALERT SILENT"))
	})
	seen := polls.Load()
	testbed.Eventually(t, "it has polled twice more", func() bool { return polls.Load() >= seen+2 })
	if told := phone.Get("notified"); told != "Bitcoin is 66,000.5 dollars, above 65,000.\n" {
		t.Errorf("the phone shows %q", told)
	}
	if said := p.Must("tool", "call", "get_report", "{}"); !strings.Contains(said, "66000.5") {
		t.Errorf("get_report gives %q", said)
	}
}

func TestKillsDuringAnImportChangeNothing(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "")
	var rows strings.Builder
	random := rand.New(rand.NewPCG(4, 4))
	for i := range 60_000 {
		fmt.Fprintf(&rows, "%d,%s\n", 1600000000+60*(i-random.IntN(3)), map[bool]string{true: "n/a", false: fmt.Sprint(random.NormFloat64())}[i%999 == 5])
	}
	file := filepath.Join(t.TempDir(), "rough.csv")
	if err := os.WriteFile(file, []byte(rows.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	want := p.Must("feeds", "import", "x", file) + p.Must("feeds", "report", "--json", "x")
	for kills := 0; kills < 15; {
		p.Must("feeds", "rm", "x")
		finished := make(chan testbed.Result, 1)
		go func() { finished <- p.Run("feeds", "import", "x", file) }()
		for last := int32(0); len(finished) == 0 && kills < 15; time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond) {
			status, _ := p.Launcher().Status(t.Context(), &launcherv1.StatusRequest{})
			for _, service := range status.GetServices() {
				if victim := service.Pid; service.Name == rpc.Feeds && victim != 0 && victim != last {
					if kills, last = kills+1, victim; kills%5 == 0 {
						victim = status.LauncherPid
					}
					_ = syscall.Kill(int(victim), syscall.SIGKILL)
				}
			}
		}
		result := <-finished
		if got := result.Stdout + p.Must("feeds", "report", "--json", "x"); got != want {
			t.Fatalf("after %d kills it gives %s\n%.600s\ninstead of\n%.600s", kills, result.Stderr, got, want)
		}
	}
}

func TestAnImportGivesUpOnALauncherThatServesNoFeeds(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "")
	p.Must("up")
	if err := os.Remove(p.Home.Socket(rpc.Feeds)); err != nil {
		t.Fatal(err)
	}
	if result := p.Pipe("2024-01-01,1\n", "feeds", "import", "x", "-"); result.Code != 1 || !strings.Contains(result.Stderr, "run `pipit down`") {
		t.Errorf("got %+v", result)
	}
}
