package bench

import (
	"slices"
	"strings"
	"unicode"
)

// scoredWords drops case, punctuation and articles, as SQuAD's scoring does.
func scoredWords(text string) []string {
	bare := strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || unicode.IsSymbol(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	return slices.DeleteFunc(strings.Fields(bare), func(word string) bool { return word == "a" || word == "an" || word == "the" })
}

// sharedItems counts what two lists have in common, repeats included.
func sharedItems(a, b []string) (shared float64) {
	left := map[string]int{}
	for _, item := range a {
		left[item]++
	}
	for _, item := range b {
		if left[item]--; left[item] >= 0 {
			shared++
		}
	}
	return shared
}

// wordF1 is from 0 to 100.
func wordF1(got, want string) float64 {
	a, b := scoredWords(got), scoredWords(want)
	return 200 * sharedItems(a, b) / float64(max(len(a)+len(b), 1))
}

// chrF is a sentence's character n-gram F-score, with n up to 6 and beta 2, from 0 to 100.
func chrF(got, want string) float64 {
	grams := func(text string, n int) (all []string) {
		letters := []rune(strings.Join(strings.Fields(text), ""))
		for i := 0; i+n <= len(letters); i++ {
			all = append(all, string(letters[i:i+n]))
		}
		return all
	}
	var precision, recall float64
	for n := 1; n <= 6; n++ {
		a, b := grams(got, n), grams(want, n)
		shared := sharedItems(a, b)
		precision += shared / float64(max(len(a), 1)) / 6
		recall += shared / float64(max(len(b), 1)) / 6
	}
	return 500 * precision * recall / max(4*precision+recall, 1e-9)
}
