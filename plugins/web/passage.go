package web

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"

	"pipit/services/platform/plaintext"
	"pipit/services/platform/sentence"
)

// answerBytes is about twenty seconds of speech.
const answerBytes = 320

//go:embed en.openings.txt
var openings string

// subjectOf drops a question's opening, because Wikipedia wants every word of a query to be on the page.
func subjectOf(query string) string {
	query = strings.TrimRight(query, "?!. ")
	for opening := range strings.Lines(openings) {
		opening = strings.TrimSpace(opening) + " "
		if len(query) > len(opening) && strings.EqualFold(query[:len(opening)], opening) {
			return query[len(opening):]
		}
	}
	return query
}

// withoutOperators keeps a query text: SearXNG reads "!!word" as a redirect to another site, and ":word" as a language.
func withoutOperators(query string) string {
	terms := strings.Fields(query)
	for i, term := range terms {
		terms[i] = strings.TrimLeft(term, "!:<")
	}
	return strings.Join(terms, " ")
}

// passage is the opening of a text or, when a later sentence has more of what
// was asked beyond the title, the first sentence and that one.
func passage(text, query, title string) string {
	text = plaintext.Line(text)
	titled := stems(title)
	asked := slices.DeleteFunc(stems(subjectOf(query)), func(stem string) bool { return slices.Contains(titled, stem) })
	sentences := sentence.Split(text)
	best, most := 0, 0
	for i, candidate := range sentences {
		has, count := stems(candidate), 0
		for _, stem := range asked {
			if slices.Contains(has, stem) {
				count++
			}
		}
		if count > most {
			best, most = i, count
		}
	}
	if best == 0 {
		return plaintext.Opening(text, answerBytes)
	}
	return plaintext.Opening(strings.TrimSpace(sentences[0]), answerBytes) + " " + plaintext.Opening(strings.TrimSpace(sentences[best]), answerBytes)
}

// stems gives the first letters of each word that is long enough to carry meaning.
func stems(text string) (all []string) {
	const shortest, longest = 4, 5
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if letters := []rune(strings.TrimSuffix(word, "s")); len(letters) >= shortest {
			all = append(all, string(letters[:min(len(letters), longest)]))
		}
	}
	return all
}
