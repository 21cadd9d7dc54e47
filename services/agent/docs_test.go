package agent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
)

const (
	actionsPage = "../../docs/actions.md"
	tableStart  = "<!-- Made from the manifests by: UPDATE_DOCS=1 make test PKG=./services/agent -->\n"
	tableEnd    = "<!-- End of what is made. -->\n"
)

// checkWhatYouCanSay also routes each request that the table shows, and two more examples of its action.
func checkWhatYouCanSay(t *testing.T, manifests []*pluginv1.Manifest, actionFor func(request string) string) {
	var table strings.Builder
	table.WriteString("| For example | Action |\n|---|---|\n")
	for _, manifest := range manifests {
		for _, action := range manifest.Actions {
			requests := []string{action.Sample.GetText()}
			for _, at := range []int{2, 7} {
				example, _ := params.ParseExample(action.Examples[at])
				requests = append(requests, example.Text)
			}
			for _, request := range requests {
				if got := actionFor(request); got != action.Name {
					t.Errorf("%q is an example of %s, but it routes to %s", request, action.Name, got)
				}
			}
			fmt.Fprintf(&table, "| %s | `%s` |\n", action.Sample.GetText(), action.Name)
		}
	}
	page, err := os.ReadFile(actionsPage)
	before, rest, _ := strings.Cut(string(page), tableStart)
	old, after, found := strings.Cut(rest, tableEnd)
	switch {
	case err != nil || !found:
		t.Fatalf("%s has no place for the table: %v", actionsPage, err)
	case os.Getenv("UPDATE_DOCS") != "":
		if err := os.WriteFile(actionsPage, []byte(before+tableStart+table.String()+tableEnd+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case old != table.String():
		t.Errorf("%s is stale: %s", actionsPage, tableStart)
	}
}
