package reader

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pipit/services/language/search"
)

const (
	answerTokens = 30
	// The model leans to long spans, and this much off the logit for each word gives more right answers.
	wordCost = 0.3
	// So does this much for each word that only repeats the question.
	echoCost = 1
	// A greater lead says no more.
	longestLead = 8
)

// span is the likeliest answer in one passage.
type span struct {
	start, end int
	// logit is the model's score for it, which can be compared between passages.
	logit float64
	// lead is how far that is above the best span elsewhere in the passage.
	lead float64
}

// bestSpan takes the best run of whole words within one line. It is not ok if there is none.
func bestSpan(question search.Question, text string, places []place, starts, ends []float32) (best span, ok bool) {
	echoes := make([]bool, len(places))
	for i, p := range places {
		echoes[i] = p.opens && !question.OffersChoice() && search.Shared(search.Terms(text[p.start:p.end]), question.Key) > 0
	}
	var all []span
	for first, from := range places {
		repeated := 0.0
		for last := first; from.opens && last < min(len(places), first+answerTokens); last++ {
			if echoes[last] {
				repeated++
			}
			if to := places[last]; to.closes && to.line == from.line {
				words := float64(len(strings.Fields(text[from.start:to.end])))
				all = append(all, span{start: from.start, end: to.end, logit: float64(starts[first]+ends[last]) - wordCost*words - echoCost*repeated})
			}
		}
	}
	if len(all) == 0 {
		return best, false
	}
	best = slices.MaxFunc(all, func(a, b span) int { return cmp.Compare(a.logit, b.logit) })
	best.start, best.end = whole(text, best.start, best.end)
	best.lead = longestLead
	for _, other := range all {
		if other.end <= best.start || other.start >= best.end {
			best.lead = min(best.lead, best.logit-other.logit)
		}
	}
	return best, true
}

// whole widens a span that would cut a figure, a code or an address in two, or leave a bracket open.
func whole(text string, start, end int) (int, int) {
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	joins := func(before, mark, after rune) bool {
		inFigure := unicode.IsDigit(before) && unicode.IsDigit(after) && strings.ContainsRune(",:/", mark)
		inCode := (unicode.IsDigit(before) || unicode.IsDigit(after)) && mark == '-' && unicode.IsDigit(before) == unicode.IsDigit(after)
		return isAlphanumeric(before) && isAlphanumeric(after) && (inFigure || inCode || strings.ContainsRune(".@_#!&*+", mark))
	}
	for {
		inside, _ := utf8.DecodeLastRuneInString(text[:end])
		mark, size := utf8.DecodeRuneInString(text[end:])
		outside, _ := utf8.DecodeRuneInString(text[end+size:])
		if !joins(inside, mark, outside) {
			break
		}
		end = len(text) - len(strings.TrimLeftFunc(text[end+size:], isAlphanumeric))
	}
	for {
		inside, _ := utf8.DecodeRuneInString(text[start:])
		mark, size := utf8.DecodeLastRuneInString(text[:start])
		outside, _ := utf8.DecodeLastRuneInString(text[:start-size])
		if !joins(outside, mark, inside) {
			break
		}
		start = len(strings.TrimRightFunc(text[:start-size], isAlphanumeric))
	}
	first, _ := utf8.DecodeRuneInString(text[start:])
	for _, sign := range []string{"$", "£", "€", "−", " -", " +"} {
		if unicode.IsDigit(first) && strings.HasSuffix(text[:start], sign) {
			start -= len(strings.TrimSpace(sign))
		}
	}
	if strings.HasPrefix(text[end:], "%") || strings.HasPrefix(text[end:], ")") && strings.Contains(text[start:end], "(") {
		end++
	}
	return start, end
}

func isTelling(word string) bool { return len(search.Terms(word)) > 0 }
