package lists_test

import (
	"fmt"
	"strings"
	"testing"

	"pipit/plugins/lists"
	"pipit/plugins/sdk/sdktest"
)

func TestAddReadAndRemove(t *testing.T) {
	host := sdktest.New(t, lists.New())
	for _, step := range [][3]string{
		{"read_list", `{}`, "You have no lists yet."},
		{"add_to_list", `{"item": "milk, mac and cheese and eggs"}`, "I added milk, mac and cheese and eggs to your shopping list."},
		{"add_to_list", `{"item": "Milk and oat flakes", "list": "Groceries"}`, "I added oat flakes to your shopping list. Your shopping list already has Milk."},
		{"add_to_list", `{"item": "call mom and dad", "list": "todo"}`, "I added call mom and dad to your to-do list."},
		{"add_to_list", `{"item": "tape"}`, "Which list: shopping or to-do?"},
		{"add_to_list", `{"item": "."}`, "What should I add?"},
		{"read_list", `{}`, "You have 2 lists: shopping with 4 items and to-do with 1 item."},
		{"read_list", `{"list": "things to do"}`, "Your to-do list has 1 item: call mom and dad."},
		{"read_list", `{"item": "an egg"}`, "Yes, your shopping list has eggs."},
		{"read_list", `{"item": "mil", "list": "shopping"}`, "No, mil is not on your shopping list."},
		{"remove_from_list", `{"item": "calling mom and dad"}`, "I took call mom and dad off your to-do list."},
		{"remove_from_list", `{"item": "the milk and the jam"}`, "I took milk off your shopping list. I could not pick out the jam."},
		{"add_to_list", `{"item": "corn flakes"}`, "I added corn flakes to your shopping list."},
		{"remove_from_list", `{"item": "flakes"}`, "Which one: oat flakes or corn flakes?"},
		{"remove_from_list", `{"item": "'; DROP TABLE items; --"}`, "I did not find '; DROP TABLE items; -- on any of your lists"},
		{"remove_from_list", `{"list": "shopping"}`, "What should I take off?"},
		{"remove_from_list", `{"list": "packing", "all": true}`, "your packing list is empty"},
	} {
		if answer := host.Expect(step[0], step[1], step[2]); answer.ReadBack != "" {
			t.Errorf("%v asks %q", step, answer.ReadBack)
		}
	}
}

func TestMovingAndReplacing(t *testing.T) {
	host := sdktest.New(t, lists.New())
	host.Call("add_to_list", `{"item": "Eggs, jam and tea"}`)
	host.Expect("add_to_list", `{"item": "the eggs and ham", "list": "party", "move": true}`, "I took Eggs off your shopping list. I added Eggs to your party list. I could not pick out ham.")
	host.Expect("add_to_list", `{"item": "eggs", "list": "party", "move": true}`, "I did not find eggs on any other list")
	host.Expect("add_to_list", `{"item": "honey", "replaces": "jam"}`, "I took jam off your shopping list. I added honey to your shopping list.")
	host.Expect("add_to_list", `{"item": "it", "list": "party"}`, "What should I add?")
	host.Expect("read_list", `{"item": "tea or jam", "list": "shopping"}`, "Yes, your shopping list has tea. No, jam is not on your shopping list.")
}

func TestClearingHoldsForWhatWasReadBack(t *testing.T) {
	host := sdktest.New(t, lists.New())
	host.Call("add_to_list", `{"item": "milk and eggs"}`)
	prepared := host.Prepare("remove_from_list", `{"item": "everything"}`)
	if prepared.ReadBack != "Clear your shopping list, which has 2 items?" {
		t.Fatal(prepared)
	}
	host.Call("add_to_list", `{"item": "jam"}`)
	if cleared := host.Commit(prepared); cleared.Reply != "I took milk and eggs off your shopping list." {
		t.Error(cleared)
	}
	host.Expect("read_list", `{}`, "Your shopping list has 1 item: jam.")
}

func TestAnotherThingALetterAwayIsNotTakenForIt(t *testing.T) {
	host := sdktest.New(t, lists.New())
	host.Expect("add_to_list", `{"item": "butter,jam,1,000 nails"}`, "I added butter, jam and 1,000 nails to your shopping list.")
	host.Expect("read_list", `{"item": "batter"}`, "I did not find batter, but your shopping list has butter.")
	if asked := host.Prepare("remove_from_list", `{"item": "batter"}`); asked.ReadBack != "Do you mean butter, on your shopping list?" {
		t.Error(asked)
	}
}

func TestLimits(t *testing.T) {
	host := sdktest.New(t, lists.New())
	add := func(item, list string) sdktest.Answer {
		return host.Call("add_to_list", fmt.Sprintf(`{"item": %q, "list": %q}`, item, list))
	}
	longest, name := strings.Repeat("x", 1000), strings.Repeat("y", 100)
	for _, past := range [][2]string{{longest + "x", name}, {longest, name + "y"}, {strings.Repeat("jam, ", 1639), name}} {
		if got := add(past[0], past[1]).String(); got != "an item has at most 1000 bytes, a list's name 100, and the items of one request 8192" {
			t.Error(got)
		}
	}
	batch := []string{longest}
	for n := 2; n <= 10_000; n++ {
		if batch = append(batch, fmt.Sprint("n", n)); n%1000 == 0 {
			if answer := add(strings.Join(batch, ", "), name); answer.Err != nil {
				t.Fatal(answer)
			}
			batch = nil
		}
	}
	host.Call("remove_from_list", `{"item": "n2"}`)
	if got := add("jam and tea", "shopping").String(); !strings.Contains(got, "10000 items, which is the most") {
		t.Error(got)
	}
	if got := host.Call("read_list", `{}`).Reply; !strings.Contains(got, " has 9999 items: ") || !strings.HasSuffix(got, "n31 and 9969 more.") {
		t.Error(got)
	}
}

func TestPartOfANameIsNotTakenForIt(t *testing.T) {
	host := sdktest.New(t, lists.New())
	host.Call("add_to_list", `{"item": "peanut butter, 2 pints of milk, flour"}`)
	host.Call("add_to_list", `{"item": "call the bank", "list": "tasks"}`)
	host.Expect("read_list", `{"item": "butter"}`, "I did not find butter, but your shopping list has peanut butter.")
	for said, want := range map[string]string{
		"butter": "Do you mean peanut butter, on your shopping list?", "the peanut butter": "", "milk": "", "the bank": "",
	} {
		if got := host.Prepare("remove_from_list", fmt.Sprintf(`{"item": %q}`, said)); got.ReadBack != want || got.Err != nil {
			t.Errorf("%s: %+v", said, got)
		}
	}
	if got := host.Prepare("add_to_list", `{"item": "jam", "replaces": "butter"}`); !strings.Contains(got.ReadBack, "peanut butter") {
		t.Errorf("replacing gives %+v", got)
	}
}

func TestAnAnswerThatRepeatsTheCommand(t *testing.T) {
	host := sdktest.New(t, lists.New())
	host.Expect("add_to_list", `{"item": "add passport and charger to it", "list": "packing"}`, "I added passport and charger to your packing list.")
	host.Expect("add_to_list", `{"item": "put the bins out", "list": "tasks"}`, "I added put the bins out to your to-do list.")
}

func TestOnlyGroceriesAreAddedOnAHint(t *testing.T) {
	host := sdktest.New(t, lists.New())
	for item, want := range map[string]string{"batteries and brown bread": "", "a ticket to Leeds": "Add a ticket to Leeds to your shopping list?"} {
		if got := host.Prepare("add_to_list", fmt.Sprintf(`{"item": %q, "hinted": true}`, item)); got.ReadBack != want || got.Err != nil {
			t.Errorf("%s: %+v", item, got)
		}
	}
}

func TestAStatementIsNoPartOfItsItem(t *testing.T) {
	host := sdktest.New(t, lists.New())
	host.Expect("add_to_list", `{"item": "I need to pay for the trip,", "list": "todo"}`, "I added pay for the trip to your to-do list.")
	host.Expect("remove_from_list", `{"item": "the trip one"}`, "I took pay for the trip off your to-do list.")
	host.Expect("add_to_list", `{"item": "time", "list": "shopping", "ran_out": true}`, "I cannot help with that")
	needed := host.Expect("add_to_list", `{"first": "plasters", "item": "twine too", "list": "shoping", "hinted": true}`, "I added plasters and twine to your shopping list.")
	if unsure := host.Prepare("add_to_list", `{"first": "peace", "item": "quiet", "list": "shopping", "hinted": true}`); needed.ReadBack != "" || unsure.ReadBack == "" {
		t.Errorf("groceries ask %q, and other things %q", needed.ReadBack, unsure.ReadBack)
	}
}
