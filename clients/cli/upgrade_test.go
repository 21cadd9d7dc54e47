package cli_test

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"pipit/clients/testbed"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/calljournal"
)

// releasedHome lays out testdata/released, a home that the first release wrote, with each database made from its dump.
// Only the dates were changed, so that nothing rings or expires. Never bring those files up to date: add a migration.
func releasedHome(t *testing.T) *testbed.Pipit {
	released := os.DirFS("testdata/released")
	p := testbed.New(t, "")
	p.Env = append(p.Env, "TZ=Europe/London", "PIPIT_MODELS="+t.TempDir())
	err := fs.WalkDir(released, ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(p.Root, name)
		if err != nil {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(path, 0o700)
		}
		content, err := fs.ReadFile(released, name)
		if err != nil {
			return err
		}
		database, isDump := strings.CutSuffix(path, ".sql")
		if !isDump {
			return os.WriteFile(path, content, 0o600)
		}
		db, err := sql.Open("sqlite", database+".db")
		if err != nil {
			return err
		}
		defer db.Close()
		_, err = db.Exec(string(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAHomeOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	p := releasedHome(t)
	later := filepath.Join(t.TempDir(), "later.csv")
	if err := os.WriteFile(later, []byte("date,price\n2024-01-05,76.5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, use := range [][]string{
		{"history", "add milk, eggs and crème fraîche to my shopping list", "I handed the message for Sam Reed"},
		{"tool call get_timer {}", `"due":"2090-01-03T15:40:42Z"`, `"label":"pasta"`, "The 9 hour timer is paused with 9 hours left."},
		{"tool call list_alarms {}", "6:30 AM every weekday", `"on_phone":true`, "7:00 AM on Friday, March 3, 2090"},
		{"tool call list_reminders {}", `"stretch" for every 2 hours`, `"put the bins out" for 7:00 PM every 2 weeks on Tuesday`,
			`"call the vet" for 10:00 AM on Friday, March 3, 2090`, `"renew the permit" for 9:00 AM every year on June 5`},
		{"tool call read_list {}", "shopping with 2 items and packing with 1 item"},
		{`tool call read_list {"list":"shopping"}`, "milk and crème fraîche"},
		{"feeds list", "oil", "river"},
		{"feeds export oil --rejected", "n/a"},
		{"feeds alert", "oil goes above 25", "oil moves 5% within 1 hour", "oil jumps unusually", "Room is 30, above 25."},
		{"feeds report --json oil", `"count":3`, `"max":72.5`},
		// The figures carry on from the state that the release saved.
		{"feeds import oil " + later, "1 reading added"},
		{"feeds report --json oil", `"count":4`, `"mean":72.5,`, `"min":70`},
		{"analyze --job 1", "Ferns, water, love"},
		{"plugin list", "c1033a3eac77"},
		{`tool call disk_size {"folder":"` + later + `"}`, "It takes"},
		{"tool call make_call {}", "switched off"},
		{"config get", "voice.wake = 'jasper'", "launcher.limits_mb.stt = 900", "swarm.roles.audience.workers = 2", "plugins.dice.colour = 'red'"},
	} {
		got := p.Run(strings.Fields(use[0])...)
		for _, want := range use[1:] {
			if !strings.Contains(got.Stdout+got.Stderr, want) {
				t.Errorf("pipit %s lacks %q: %+v", use[0], want, got)
			}
		}
	}
	journal, err := toolsv1.NewToolsServiceClient(p.Conn(rpc.Tools)).Journal(t.Context(), &toolsv1.JournalRequest{})
	if entries := journal.GetEntries(); len(entries) != 1 || entries[0].Action != "send_sms" || entries[0].State != calljournal.Done {
		t.Errorf("the journal is %v, %v", entries, err)
	}
}
