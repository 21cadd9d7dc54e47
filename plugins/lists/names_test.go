package lists_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/plugins/lists"
	"pipit/plugins/sdk/sdktest"
)

func namesIn(host *sdktest.Host, noun string) string {
	text, _ := os.ReadFile(filepath.Join(host.Folder, noun+".names.txt"))
	return string(text)
}

func TestTheNamesFollowEveryChange(t *testing.T) {
	host := sdktest.New(t, lists.New())
	for _, step := range []struct{ action, params, lists, items string }{
		{"add_to_list", `{"item": "milk and jam"}`, "shopping\n", "jam\nmilk\n"},
		{"add_to_list", `{"item": "jam", "list": "picnic", "move": true}`, "picnic\nshopping\n", "jam\nmilk\n"},
		{"add_to_list", `{"item": "cream", "replaces": "milk"}`, "shopping\npicnic\n", "cream\njam\n"},
		{"remove_from_list", `{"item": "jam"}`, "shopping\n", "cream\n"},
		{"remove_from_list", `{"list": "shopping", "all": true}`, "", ""},
	} {
		answer := host.Call(step.action, step.params)
		if lists, items := namesIn(host, "list"), namesIn(host, "item"); lists != step.lists || items != step.items {
			t.Errorf("after %q the lists are %q and the items %q", answer, lists, items)
		}
	}
}

func TestOnlyTheNewestItemsAreNamed(t *testing.T) {
	host := sdktest.New(t, lists.New())
	var parts []string
	for i := range 600 {
		parts = append(parts, fmt.Sprint("part", i))
	}
	answer := host.Call("add_to_list", fmt.Sprintf(`{"item": %q}`, strings.Join(parts, ", ")))
	if named := strings.Fields(namesIn(host, "item")); len(named) != 500 || named[0] != "part599" {
		t.Errorf("after %q, %d items are named", answer, len(named))
	}
}
