package feeds_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pipit/clients/testbed"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
)

func TestAlertsInWords(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true\n[feeds]\nspeak = false\nnotify = false\n")
	hears := func(request, want string) {
		t.Helper()
		if got := p.Run("ask", request); !strings.HasPrefix(got.Stdout+got.Stderr, want) {
			t.Errorf("%s\n gives: %+v\n wanted: %s", request, got, want)
		}
	}
	p.Must("feeds", "push", "fridge", "4")
	hears("is the fridge feed ok", "Fridge is 4.")
	hears("set a feed alert above 5", "Set that alert on the fridge feed?")
	hears("no", "")
	hears("tell me if the fridge goes above 10", "I will tell you when fridge goes above 10.")
	hears("no, make it 8", `I cancelled 1 feed alert: "fridge goes above 10". I will tell you when fridge goes above 8.`)
	hears("warn me when the fridge feed hits 0", "I will tell you when fridge goes below 0.")
	hears("what alerts do I have", `You have 2 feed alerts: "fridge goes above 8" and "fridge goes below 0".`+"\n")
	hears("cancel the fridge alert", "Which alert:")
	hears("the second one", `I cancelled 1 feed alert: "fridge goes below 0".`)
	hears("undo that", "I will tell you when fridge goes below 0.")

	p.Must("feeds", "push", "fridge", "12")
	hears("is the fridge feed ok", `Warning, an alert is tripped: "fridge goes above 8". Fridge is 12`)
	hears("tell me if the fridge goes above 8", "You already have an alert")
	hears("tell me if the fridge goes above 11", "I will tell you when fridge goes above 11. It is above that already")
	hears("undo that", `I cancelled 1 feed alert: "fridge goes above 11".`)
	hears("cancel all my feed alerts", "Cancel 2 feed alerts:")
	hears("yes", "I cancelled 2 feed alerts:")

	// An imported reading fires no rule, but the report must not sound fine.
	importOld(t, p, "river", 3)
	p.Must("feeds", "alert", "river", "--below", "2")
	importOld(t, p, "river", 1)
	hears("what is the river feed level", `Warning, an alert is tripped: "river goes below 2". The last reading is 3 hours old.`)
}

// importOld gives a feed one reading, of three hours ago.
func importOld(t *testing.T, p *testbed.Pipit, name string, value int) {
	t.Helper()
	rows := fmt.Sprintf("time,value\n%s,%d\n", time.Now().Add(-3*time.Hour).UTC().Format(time.RFC3339), value)
	if got := p.Pipe(rows, "feeds", "import", name, "-"); !strings.Contains(got.Stdout, "0 rejected") {
		t.Fatalf("the import gives %+v", got)
	}
}

func TestNamesStayCurrentAndAreWrittenForAnOlderHome(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true\n")
	knows := func(want string) {
		t.Helper()
		names, err := toolsv1.NewToolsServiceClient(p.Session.Conn(rpc.Tools)).Names(t.Context(), &toolsv1.NamesRequest{})
		var got []string
		for _, list := range names.GetLists() {
			got = append(got, fmt.Sprint(list.Noun, list.Names))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the names are %v (%v), not %s", got, err, want)
		}
	}
	p.Must("feeds", "push", "fridge", "4")
	knows("feed[fridge]")
	importOld(t, p, "river", 3)
	knows("feed[fridge river]")
	p.Must("feeds", "add", "room", "--command", "echo 21", "--every", "24h")
	knows("feed[fridge river room]")
	p.Must("feeds", "rm", "room")
	p.Use("set_timer", `{"seconds": 3600, "label": "pasta"}`)
	p.Use("set_timer", `{"seconds": 3600, "label": "eggs"}`)
	p.Use("cancel_timer", `{"label": "eggs"}`)
	p.Use("add_to_list", `{"item": "milk"}`)
	const all = "timer[pasta] feed[fridge river] item[milk] list[shopping]"
	knows(all)

	p.Must("down")
	files, _ := filepath.Glob(filepath.Join(p.Home.PluginData("*"), "*"+rpc.PluginNamesSuffix))
	for _, file := range files {
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
	p.Must("up")
	if knows(all); len(files) != 4 {
		t.Errorf("the files were %v", files)
	}

	p.Must("down")
	p.Must("up")
	knows(all)
	if feeds := p.Service(rpc.Feeds); feeds.Pid != 0 {
		t.Errorf("the feeds service was started for names that are written: %v", feeds)
	}
}
