package tools

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
)

func TestNamesAreListedByNounAndItemsAreKeptFromTheRecogniser(t *testing.T) {
	lists, err := readNameLists(fstest.MapFS{
		"plugins/feeds/feed.names.txt":     {Data: []byte("river\r\n\nfridge\nriver")},
		"plugins/lists/item.names.txt":     {Data: []byte("milk\n")},
		"plugins/phone/contacts.names.txt": {Data: []byte("Ada\n")},
		"plugins/phone/contacts.json":      {Data: []byte("{}")},
	})
	var got []string
	for _, list := range lists {
		got = append(got, fmt.Sprintf("%s %s %v", list.Plugin, list.Noun, list.Names))
	}
	if want := []string{"feeds feed [fridge river]", "lists item [milk]", "phone contacts [Ada]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("the lists are %q (%v)", got, err)
	}
	if names := forRecogniser(lists); !slices.Equal(names, []string{"Ada", "fridge", "river"}) {
		t.Errorf("the recogniser gets %q", names)
	}
}
