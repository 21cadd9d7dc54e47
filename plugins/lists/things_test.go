package lists_test

import (
	"testing"

	"pipit/plugins/lists"
	"pipit/plugins/sdk/sdktest"
)

func TestATickRemovesThatVeryItem(t *testing.T) {
	host := sdktest.New(t, lists.New())
	host.Call("add_to_list", `{"item": "milk, oat milk", "list": "shopping"}`)
	host.Call("add_to_list", `{"item": "milk", "list": "camping"}`)
	groups := host.Things("read_list")
	if len(groups) != 2 || groups[1].Title != "camping list" || len(groups[0].Things) != 2 {
		t.Fatalf("the things are %v", groups)
	}
	milk := groups[0].Things[0]
	if said := host.Remove(milk).String(); said != "I took milk off your shopping list." {
		t.Errorf("the tick gave %q", said)
	}
	host.Call("add_to_list", `{"item": "milk", "list": "shopping"}`)
	if again := host.Remove(milk); again.Err == nil {
		t.Errorf("a second tick on the old item gave %q", again)
	}
	host.Expect("read_list", `{"list": "shopping"}`, "Your shopping list has 2 items: oat milk and milk.")
}
