package lists

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pipit/services/language/alike"
)

// In words. Anything longer is a note, whose commas are its own.
const (
	longestPart    = 5
	longestProduct = 3
)

// bareComma finds the comma of "milk,eggs", but not that of "1,000".
var bareComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\pL),(\S)`) })

// split parts "milk, eggs and bread", with or without its comma. A task keeps its "and", and a long item its commas.
func split(said, list string) []string {
	said = strings.TrimRight(strings.TrimSpace(said), ".,;")
	chunks := strings.Split(bareComma().ReplaceAllString(said, "$1, $2"), ", ")
	and := english.Say("and")
	var parts []string
	for i, chunk := range chunks {
		chunk = strings.TrimPrefix(strings.TrimSpace(chunk), and+" ")
		if list == taskList() && (len(chunks) == 1 || i < len(chunks)-1) {
			parts = append(parts, tasks(chunk)...)
			continue
		}
		for j, piece := range strings.Split(chunk, " "+and+" ") {
			if last := len(parts) - 1; j > 0 && isPair(parts[last], and, piece) {
				parts[last] += " " + and + " " + piece
			} else {
				parts = append(parts, piece)
			}
		}
	}
	if len(chunks) == 1 && list != taskList() {
		parts = splitProducts(parts)
	}
	if slices.ContainsFunc(parts, func(part string) bool { return len(alike.Words(part)) == 0 || len(strings.Fields(part)) > longestPart }) {
		return []string{said}
	}
	return parts
}

// tasks parts "bleed the radiators and oil the gate", where each side is a verb and its own object.
func tasks(text string) []string {
	parts := strings.Split(text, " "+english.Say("and")+" ")
	for _, part := range parts {
		if words := strings.Fields(strings.ToLower(part)); len(words) < 3 || !english.Means("before an object", words[1]) {
			return []string{text}
		}
	}
	return parts
}

// isPair reports whether the word between two texts is inside a name such as "fish and chips".
func isPair(before, and, after string) bool {
	both := strings.ToLower(before + " " + and + " " + after)
	return slices.ContainsFunc(english.Ways("pair"), func(pair string) bool {
		at := strings.LastIndex(both, pair)
		return at >= 0 && at <= len(before)+1 && at+len(pair) > len(before)
	})
}

// splitProducts parts each text where one product ends and another begins.
func splitProducts(texts []string) []string {
	var sure, likely []string
	for _, text := range texts {
		sure, likely = append(sure, products(text, false)...), append(likely, products(text, true)...)
	}
	if len(likely) >= 3 {
		return likely
	}
	return sure
}

func products(text string, afterFlavours bool) (parts []string) {
	written, words := strings.Fields(text), strings.Fields(strings.ToLower(text))
	start := 0
	for at := 0; at < len(words) && !english.Means("preposition", words[at]); {
		length, isFlavour := productAt(words[at:])
		at += max(length, 1)
		if length > 0 && (afterFlavours || !isFlavour) && productStart(words[at:]) > 0 {
			parts, start = append(parts, strings.Join(written[start:at], " ")), at
		}
	}
	if start == 0 {
		return []string{text}
	}
	return append(parts, strings.Join(written[start:], " "))
}

// productAt measures the name of the product that the words start with.
func productAt(words []string) (length int, isFlavour bool) {
	for length = min(len(words), longestProduct); length > 0; length-- {
		if english.Means("product", words[:length]...) {
			return length, false
		}
	}
	if len(words) > 0 && english.Means("flavour", words[0]) {
		return 1, true
	}
	return 0, false
}

// isProduct is true of a product's name with nothing after it.
func isProduct(text string) bool {
	words := strings.Fields(strings.ToLower(text))
	length := productStart(words)
	return length > 0 && length == len(words)
}

// productStart measures a product with the words that lead to it: "eggs", "brown bread", "two tins of tomatoes".
func productStart(words []string) int {
	for at, word := range words[:min(len(words), longestPart)] {
		if length, _ := productAt(words[at:]); length > 0 {
			return at + length
		}
		// The "of" of "bread of life" and "cream of chicken" starts nothing.
		if !isAmount(word) && !english.Means("quality", word) || at == 0 && english.Means("within a name", word) {
			break
		}
	}
	return 0
}
