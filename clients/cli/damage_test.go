package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/proto/rpc"
)

const pageBytes = 4096

var damages = map[string]func(sound []byte) []byte{
	"cut to nothing": func([]byte) []byte { return nil },
	"cut short":      func(sound []byte) []byte { return sound[:pageBytes] },
	"overwritten":    func(sound []byte) []byte { return bytes.Repeat([]byte("x"), len(sound)) },
	"spoilt after its schema": func(sound []byte) []byte {
		return append(bytes.Clone(sound[:pageBytes]), bytes.Repeat([]byte{0xff}, len(sound)-pageBytes)...)
	},
}

// usesOf gives, for each database, a command that needs it.
var usesOf = map[string]string{
	"agent.db":               "history",
	"tools.db":               "ask --yes text Sam that I am late",
	"schedule.db":            "ask what are my reminders",
	"feeds.db":               "feeds list",
	"swarm.db":               "analyze --only keywords --text Ferns-like-water.",
	"plugins/lists/lists.db": "ask what lists do I have",
}

func TestADamagedDatabaseIsNamedAndTheRestWorks(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	furnish(t, p)
	expect(t, p, usesOf["swarm.db"], 0, "")
	for name, use := range usesOf {
		path := filepath.Join(p.Home.State, name)
		for kind, damage := range damages {
			t.Run(name+" "+kind, func(t *testing.T) {
				p.Must("down")
				sound, err := os.ReadFile(path)
				if err != nil || os.WriteFile(path, damage(sound), 0o600) != nil {
					t.Fatal("the file cannot be changed")
				}
				expect(t, p, use, 1, path+" is damaged: put back a copy from a backup, or run `pipit doctor --fix`")
				expect(t, p, "ask what time is it", 0, "M")
				for other, use := range usesOf {
					if other != name && other != "swarm.db" {
						expect(t, p, use, 0, "")
					}
				}
				p.Must("down")
				if now, _ := os.ReadFile(path); !bytes.Equal(now, damage(sound)) {
					t.Error("the damaged file was written to")
				}
				expect(t, p, "doctor --fix", 0, path+" begins again")
				if kept, _ := filepath.Glob(path + ".damaged-*[0-9]"); len(kept) != 1 || os.Remove(kept[0]) != nil {
					t.Errorf("what is kept is %v", kept)
				}
				if err := os.WriteFile(path, sound, 0o600); err != nil {
					t.Fatal(err)
				}
			})
		}
	}
}

func TestAPluginsFileAloneIsABackup(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	expect(t, p, "ask add milk to my shopping list", 0, "milk")
	expect(t, p, "ask I fed the cat", 0, "fed the cat")
	p.Must("down")
	backups := map[string][]byte{}
	for _, name := range []string{"plugins/lists/lists.db", "plugins/log/log.db"} {
		path := filepath.Join(p.Home.State, name)
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		backups[path] = content
	}
	expect(t, p, "ask add jam to my shopping list", 0, "jam")
	expect(t, p, "ask I watered the plants", 0, "watered")
	p.Must("down")
	for path, content := range backups {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	restored := p.Must("ask", "what is on my shopping list") + p.Must("tool", "call", "read_log")
	for word, wanted := range map[string]bool{"milk": true, "cat": true, "jam": false, "plants": false} {
		if strings.Contains(restored, word) != wanted {
			t.Errorf("with the backups put back, %q is there: %v, in %q", word, !wanted, restored)
		}
	}
}

func TestDoctorFindsDamageAndAskWarnsOfIt(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	p.Env = append(p.Env, "PIPIT_MODELS="+t.TempDir())
	furnish(t, p)
	if report := p.Run("doctor", "--silent").Stdout; !strings.Contains(report, "databases: 5 read through") {
		t.Errorf("with all sound:\n%s", report)
	}
	p.Must("down")
	history := p.Home.Database(rpc.Agent)
	if err := os.Truncate(history, 0); err != nil {
		t.Fatal(err)
	}
	expect(t, p, "doctor --silent", 1, history+" is damaged (it has been cut to 0 bytes)")
	expect(t, p, "ask text Sam that I am late", 3, "no history is being kept, because the file "+history)
	expect(t, p, "ask yes", 0, "handed")
	expect(t, p, "doctor --fix", 0, "begins again")
	if got := p.Run("ask", "what is on my shopping list"); got.Stderr != "" || !strings.Contains(got.Stdout, "milk") {
		t.Errorf("after the fix: %+v", got)
	}
	expect(t, p, "history", 0, "shopping")
}

func TestAnEntryThatCannotBeReadCanBeSetAside(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	expect(t, p, "ask remind me tomorrow at noon to water the fern", 0, "fern")
	p.Must("down")
	path := p.Home.Database(rpc.Schedule)
	sound, _ := os.ReadFile(path)
	if err := os.WriteFile(path, bytes.ReplaceAll(sound, []byte(`fern"`), []byte(`fern?`)), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, p, "ask what are my reminders", 1, path+" is damaged")
	testbed.Eventually(t, "it is set aside", func() bool { return strings.Contains(p.Run("doctor", "--fix").Stderr, "begins again") })
	expect(t, p, "ask set a timer for an hour", 0, "")
}

// A folder in its place stands for a file that may not be opened, since the tests may run as root.
func TestADatabaseThatCannotBeOpenedGivesAFixAndLogsTheCause(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	names := []string{"agent.db", "schedule.db", "feeds.db", "plugins/lists/lists.db"}
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(p.Home.State, name, "inside"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, p, "ask what time is it", 0, "no history is being kept")
	for _, name := range names {
		path := filepath.Join(p.Home.State, name)
		expect(t, p, usesOf[name], 1, path+" cannot be written: check the owner")
		testbed.Eventually(t, "the log has SQLite's words for "+name, func() bool {
			logged, _ := os.ReadFile(filepath.Join(p.Home.Logs, "pipit.log"))
			return bytes.Contains(logged, []byte(path+": unable to open database file"))
		})
	}
}
