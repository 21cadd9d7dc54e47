package lists

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pipit/services/language/alike"
)

const (
	shopping = "shopping"
	toDo     = "to-do"
)

// listName gives one name for the ways of saying it, and "" for just "my list".
func (all items) listName(said string) string {
	words := slices.DeleteFunc(alike.Words(said), func(word string) bool {
		return slices.Contains([]string{"my", "the", "our", "a", "list", "lists", "of", "for"}, word)
	})
	name := strings.Join(words, " ")
	switch name {
	case "":
		return ""
	case shopping, "grocery", "groceries", "grocery shopping", "supermarket", "things to buy", "to buy":
		return shopping
	case "to do", "todo", "to dos", "todos", "two do", "things to do", "task", "tasks", "chore", "chores":
		return toDo
	}
	if known, fit := alike.Best(alike.Gist(name), all.lists(), func(list string) []string { return []string{alike.Gist(list)} }); len(known) == 1 && fit > alike.Shortened && fit != alike.Partly {
		return known[0]
	}
	return name
}

// Things that are bought as one.
var pairs = []string{"mac and cheese", "macaroni and cheese", "half and half", "salt and vinegar", "fish and chips", "sweet and sour", "cheese and onion", "cookies and cream", "gin and tonic"}

// bareComma finds the comma of "milk,eggs", but not that of "1,000".
var bareComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\pL),(\S)`) })

// split parts "milk, eggs and bread". A task keeps its "and", and a long item its commas.
func split(said, list string) []string {
	said = strings.TrimRight(strings.TrimSpace(said), ".")
	chunks := strings.Split(bareComma().ReplaceAllString(said, "$1, $2"), ", ")
	var parts []string
	for i, chunk := range chunks {
		chunk = strings.TrimPrefix(strings.TrimSpace(chunk), "and ")
		if list == toDo && (len(chunks) == 1 || i < len(chunks)-1) {
			parts = append(parts, chunk)
			continue
		}
		for j, piece := range strings.Split(chunk, " and ") {
			if last := len(parts) - 1; j > 0 && joins(parts[last], piece) {
				parts[last] += " and " + piece
			} else {
				parts = append(parts, piece)
			}
		}
	}
	if slices.ContainsFunc(parts, func(part string) bool { return len(alike.Words(part)) == 0 || len(strings.Fields(part)) > 5 }) {
		return []string{said}
	}
	return parts
}

func joins(before, after string) bool {
	both := strings.ToLower(before + " and " + after)
	return strings.HasPrefix(after, "a half") || slices.ContainsFunc(pairs, func(pair string) bool {
		at := strings.LastIndex(both, pair)
		return at >= 0 && at < len(before) && at+len(pair) > len(before)
	})
}

func (all items) exactly(said string) (found items) {
	for _, it := range all {
		if strings.EqualFold(it.Text, said) {
			found = append(found, it)
		}
	}
	return found
}

// like gives the items that the words mean.
func (all items) like(said string) (items, alike.Fit) {
	if found := all.exactly(said); found != nil {
		return found, alike.Wholly
	}
	if len(said) > longestItem {
		return nil, alike.Unlike
	}
	found, fit := alike.Best(alike.Gist(said), all, func(it item) []string { return []string{alike.Gist(it.Text)} })
	if fit <= alike.Shortened { // ham is not short for hammer
		return nil, alike.Unlike
	}
	return found, fit
}

func meansEverything(said string) bool {
	return slices.Contains([]string{"everything", "all", "all items", "all the items", "it all", "every item"}, strings.Join(alike.Words(said), " "))
}

// namesNothing is for words that only point to an item.
func namesNothing(said string) bool {
	return slices.Contains([]string{"it", "this", "that", "them", "these", "something", "thing", "item", "an item", "this item"}, strings.Join(alike.Words(said), " "))
}
