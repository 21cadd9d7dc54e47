package ear

import (
	"cmp"
	"slices"
	"strings"

	sttv1 "pipit/proto/pipit/stt/v1"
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

// A longer text is dictation or talk, and has too many words that might be mended.
const longestMended = 16

// respelled gives the text with one, and then two, of its words spelled as the number that they sound like, or the reverse.
func respelled(text string) (all []string) {
	l, words := language(), strings.Fields(text)
	if len(words) > longestMended {
		return nil
	}
	type spelling struct {
		at   int
		word string
	}
	var others []spelling
	for at, word := range words {
		// After "twenty", a last "to" leads on.
		inPlace := at == 0 || l.BeforeNumbers.has(words[at-1]) || at < len(words)-1 && l.Extensible.has(words[at-1])
		if number := l.Numbers[word]; number != "" && inPlace {
			others = append(others, spelling{at, number})
		} else if plain := l.NotNumbers[word]; plain != "" {
			others = append(others, spelling{at, plain})
		}
	}
	with := func(changes ...spelling) string {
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

// mended gives the text with each word in turn that may have been misheard put right. A last word that leads on is left to do so.
func mended(text string) (all []string) {
	words := strings.Fields(text)
	if len(words) > longestMended {
		return nil
	}
	for at := range words {
		for _, mishearing := range language().Misheard {
			for _, heard := range mishearing[1:] {
				end := min(at+1+strings.Count(heard, " "), len(words))
				if strings.Join(words[at:end], " ") == heard && (at < len(words)-1 || !language().LeadOn.has(heard)) {
					all = append(all, strings.Join(slices.Concat(words[:at], mishearing[:1], words[end:]), " "))
				}
			}
		}
	}
	return all
}

// inTermsOf puts in the words that an action has for those that sound the same.
func inTermsOf(action, text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = cmp.Or(language().Terms[action][word], word)
	}
	return strings.Join(words, " ")
}
