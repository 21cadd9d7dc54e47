package logbook

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/language/alike"
	"pipit/services/language/terms"
)

// telling gives the terms that an entry must have to answer a question.
func telling(call *sdk.Call, question string) terms.Terms {
	asking := terms.Of(call.Say("words_for_asking"))
	return slices.DeleteFunc(terms.Of(question), func(term string) bool { return slices.Contains(asking, term) })
}

// termsOf lets "had my tablets" answer "did I take my pills".
func termsOf(call *sdk.Call, text string) terms.Terms {
	if slices.ContainsFunc(alike.Words(text), func(word string) bool { return call.IsOneOf(word, "words_for_taking") }) {
		text += " " + call.Say("words_for_taking")
	}
	return terms.Of(text)
}

// total adds up entries that each have one length of time, or each one sum of money. Of others it says nothing.
func total(call *sdk.Call, entries []entry) string {
	var seconds, money float64
	var timed, priced int
	for _, e := range entries {
		words := strings.Fields(strings.ToLower(strings.NewReplacer(", ", " ", "£", "", "$", "", "€", "").Replace(e.Text)))
		if length, ok := onlyValue(words, call.Language().ReadDuration); ok {
			seconds, timed = seconds+length, timed+1
		}
		isSpending := slices.ContainsFunc(words, func(word string) bool { return call.IsOneOf(word, "words_for_spending") })
		if sum, ok := onlyValue(words, call.Language().ReadNumber); ok && isSpending {
			money, priced = money+sum, priced+1
		}
	}
	switch len(entries) {
	case timed:
		return call.Say("total", call.Language().Duration(time.Duration(seconds)*time.Second))
	case priced:
		return call.Say("total", strconv.FormatFloat(math.Round(money*100)/100, 'f', -1, 64))
	}
	return ""
}

// onlyValue finds the one run of words that reads as a value.
func onlyValue(words []string, read func([]string) (float64, bool)) (value float64, ok bool) {
	const longestValue = 8 // words
	count := 0
	for from := 0; from < len(words); from++ {
		for to := min(from+longestValue, len(words)); to > from; to-- {
			if found, ok := read(words[from:to]); ok {
				value, count, from = found, count+1, to-1
				break
			}
		}
	}
	return value, count == 1
}
