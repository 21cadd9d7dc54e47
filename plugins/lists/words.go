package lists

import (
	"embed"
	"slices"
	"strings"

	"pipit/services/language"
	"pipit/services/language/alike"
	"pipit/services/language/lexicon"
	"pipit/services/language/terms"
)

//go:embed en.words.txt
var wordFiles embed.FS

var english = lexicon.NewTable(wordFiles, "en.words.txt")

func shoppingList() string { return english.Ways("shopping")[0] }
func taskList() string     { return english.Ways("tasks")[0] }

// listName gives one name for the ways of saying it, and "" for just "my list".
func (all items) listName(said string) string {
	words := slices.DeleteFunc(alike.Words(said), func(word string) bool { return english.Means("around a name", word) })
	name := strings.Join(words, " ")
	switch {
	case name == "":
		return ""
	case english.Means("shopping", name):
		return shoppingList()
	case english.Means("tasks", name):
		return taskList()
	}
	known, fit := alike.Best(alike.Gist(name), all.lists(), func(list string) []string { return []string{alike.Gist(list)} })
	if len(known) == 1 && fit > alike.Shortened && fit != alike.Partly {
		return known[0]
	}
	return name
}

// ending is some words, parted from the name of a list at their end. Without one, name is "".
type ending struct{ before, name string }

// listAtEnd finds one of the user's lists that was named without the word "list": "slippers to gift ideas".
func (all items) listAtEnd(said string) ending {
	words := strings.Fields(said)
	for at := 1; at < min(len(words)-1, longestName); at++ {
		if !english.Means("before a list", strings.ToLower(words[at])) {
			continue
		}
		if name := all.listName(strings.Join(words[at+1:], " ")); slices.Contains(all.lists(), name) {
			if english.Means("add", strings.ToLower(words[0])) && at > 1 {
				return ending{strings.Join(words[1:at], " "), name}
			}
			return ending{strings.Join(words[:at], " "), name}
		}
	}
	return ending{before: said}
}

func (all items) exactly(said string) (found items) {
	for _, it := range all {
		if strings.EqualFold(it.Text, said) {
			found = append(found, it)
		}
	}
	return found
}

// like gives the items that the words may mean.
func (all items) like(said string) (items, alike.Fit) {
	if found := all.exactly(said); found != nil {
		return found, alike.Wholly
	}
	if len(said) > longestItem {
		return nil, alike.Unlike
	}
	found, fit := alike.Best(alike.Gist(said), all, func(it item) []string { return []string{alike.Gist(it.Text)} })
	if fit > alike.Shortened { // ham is not short for hammer
		return found, fit
	}
	// "Oiled the gate" tells of the task "oil the gate".
	told := terms.Of(said)
	found = slices.DeleteFunc(all.on(taskList()), func(it item) bool { return len(told) < 2 || !terms.Of(it.Text).Cover(told) })
	if len(found) == 0 {
		return nil, alike.Unlike
	}
	return found, alike.Partly
}

// surelyIs reports whether an item that fits so well cannot be another thing. "Milk" is "2 pints of milk", and "the bank"
// is the task "call the bank", but butter is neither peanut butter nor batter.
func (it item) surelyIs(said string, fit alike.Fit) bool {
	if fit != alike.Partly {
		return fit == alike.Wholly
	}
	product := slices.DeleteFunc(alike.Words(it.Text), isAmount)
	return it.List == taskList() || alike.Gist(strings.Join(product, " ")) == alike.Gist(said)
}

func isAmount(word string) bool {
	return english.Means("amount", word) || language.English().IsQuantityWord(word)
}

func meansEverything(said string) bool { return english.Means("everything", alike.Words(said)...) }

// namesNothing is for words that only point to an item.
func namesNothing(said string) bool { return english.Means("no item", alike.Words(said)...) }

// withoutCommand takes "tent" from "add tent to it", which is how people answer "What should I add?", and from "we need a tent,".
func withoutCommand(said string) string {
	said = strings.TrimRight(said, ", ")
	for _, ending := range english.Ways("after an item") {
		if item, ok := strings.CutSuffix(strings.TrimRight(said, ". "), " "+ending); ok {
			said = strings.TrimRight(item, ", ")
		}
	}
	verb, rest, _ := strings.Cut(strings.TrimRight(said, ". "), " ")
	if english.Means("add", strings.ToLower(verb)) {
		for _, ending := range english.Ways("to the list") {
			if item, ok := strings.CutSuffix(rest, " "+ending); ok {
				return item
			}
		}
	}
	for _, opening := range english.Ways("before an item") {
		if length := len(opening) + 1; len(said) > length && strings.EqualFold(said[:length], opening+" ") {
			return said[length:]
		}
	}
	return said
}
