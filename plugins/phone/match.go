package phone

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"
	"golang.org/x/text/unicode/norm"

	"pipit/plugins/sdk"
	"pipit/services/platform/spoken"
)

const mostChoices = 5

// How well a name fits what was said, worst first.
const (
	unlike = iota
	misspelt
	partly
	wholly
)

// pick finds the one item that was meant. With none or several it asks, by the action's "unknown" and "which" replies.
func pick[Item fmt.Stringer](call *sdk.Call, param, said string, items []Item, names func(Item) []string) (Item, error) {
	var best []Item
	bestFit, wanted := misspelt, nameWords(said)
	for _, item := range items {
		if item.String() == said { // a choice from an earlier question
			return item, nil
		}
		itemFit := unlike
		for _, name := range names(item) {
			itemFit = max(itemFit, fit(wanted, nameWords(name)))
		}
		if itemFit > bestFit {
			best, bestFit = nil, itemFit
		}
		if itemFit == bestFit {
			best = append(best, item)
		}
	}
	var none Item
	switch len(best) {
	case 0:
		return none, call.Fail("unknown", said)
	case 1:
		return best[0], nil
	}
	var choices []string
	for _, item := range best {
		choices = append(choices, item.String())
	}
	return none, &sdk.Question{Param: param, Choices: choices, Text: call.Say("which", spoken.List(choices[:min(len(choices), mostChoices)], "or"))}
}

func fit(said, name []string) int {
	joined := strings.Join(said, "")
	switch {
	case joined == "":
		return unlike
	case joined == strings.Join(name, ""):
		return wholly
	case slices.Contains(name, joined) || !slices.ContainsFunc(said, func(word string) bool { return !slices.Contains(name, word) }):
		return partly
	}
	for _, candidate := range append(name, strings.Join(name, "")) {
		if len(joined) >= 4 && len(joined) <= len(candidate)+2 && edlib.OSADamerauLevenshteinDistance(joined, candidate) <= 1+len(joined)/8 {
			return misspelt
		}
	}
	return unlike
}

// nameWords drops case, accents and punctuation.
func nameWords(name string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
