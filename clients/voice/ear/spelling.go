package ear

import (
	"slices"
	"strings"

	sttv1 "pipit/proto/pipit/stt/v1"
	values "pipit/services/language"
)

// Words that sound the same are spelled by Vosk's sense of everyday talk, which seldom has figures in it.

// spellHours writes an hour as a number where nothing else could stand, even in free text:
// a read-back cannot tell "at to" from "at two".
func spellHours(hypothesis *sttv1.Hypothesis) {
	l, words := language(), slices.Concat([]string{""}, wordsOf(hypothesis), []string{""})
	for i, word := range hypothesis.Words {
		before, after := words[i], words[i+2]
		certain := l.AfterHours.has(after) || before == "at" && after == "" || l.BeforeTimes.has(before) && l.WithinTimes.has(after)
		if number := l.Numbers[word.Text]; number != "" && certain {
			word.Text = number
		}
	}
}

// Fewer digits in a row may be a time or an amount.
const fewestDigits = 5

// joinDigits writes a telephone number or a code, said a digit at a time, in figures.
func joinDigits(hypothesis *sttv1.Hypothesis) {
	l, words := language(), hypothesis.Words
	for first := 0; first < len(words); first++ {
		figures, sure, end := "", 0, first // sure is how many of the figures are up to end
		for at, times := first, 1; at < len(words); at++ {
			word := words[at].Text
			if l.Repeats[word] > 0 {
				times = l.Repeats[word]
				continue
			}
			digit, plain := l.Digits[word]
			if !plain && at > first {
				digit = l.Digits[l.Numbers[word]]
			}
			if digit == "" {
				break
			}
			// A "to" or "for" at the edge of the number belongs to the sentence, unless that ends with it.
			if figures, times = figures+strings.Repeat(digit, times), 1; plain || at == len(words)-1 {
				sure, end = len(figures), at+1
			}
		}
		if first > 0 && words[first-1].Text == l.Point {
			first = max(first, end)
		} else if sure >= fewestDigits {
			words = slices.Replace(words, first, end, &sttv1.Word{Text: figures[:sure], Start: words[first].Start, End: words[end-1].End})
		}
	}
	hypothesis.Words = words
}

// A longer text is dictation or talk, and has too many words that might be respelled.
const longestRespelled = 16

// respelled gives the text with one, and then two, of its words spelled as the number that they sound like, or the reverse.
func respelled(text string) (all []string) {
	l, words := language(), strings.Fields(text)
	if len(words) > longestRespelled {
		return nil
	}
	type respelling struct {
		at   int
		word string
	}
	var others []respelling
	for at, word := range words {
		// After "twenty", a last "to" leads on.
		inPlace := at == 0 || l.BeforeNumbers.has(words[at-1]) || at < len(words)-1 && l.Extensible.has(words[at-1])
		if number := l.Numbers[word]; number != "" && inPlace {
			others = append(others, respelling{at, number})
		} else if other := l.NotNumbers[word]; other != "" {
			others = append(others, respelling{at, other})
		}
	}
	with := func(changes ...respelling) string {
		changed := slices.Clone(words)
		for _, change := range changes {
			changed[change.at] = change.word
		}
		return strings.Join(changed, " ")
	}
	var twice []string
	for i, one := range others {
		all = append(all, with(one))
		for _, earlier := range others[:i] {
			twice = append(twice, with(earlier, one))
		}
	}
	return append(all, twice...)
}

// keepsNumbers holds unless the grammar, which has few sums and times, has lost a number that was plainly heard.
func keepsNumbers(heard, recovered string) bool {
	return !slices.ContainsFunc(strings.Fields(heard), func(word string) bool {
		_, isNumber := values.English().ReadNumber([]string{word})
		return isNumber && language().NotNumbers[word] == "" && !contains(recovered, word)
	})
}
