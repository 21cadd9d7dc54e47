// Package passage cuts a text into sentences and passages that know their place in it.
package passage

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pipit/services/platform/sentence"
)

// A sentence past this is cut at a comma or a space, so that each fits the encoder and the model.
const longestSentence = 400

// A line this long that ends without a stop was wrapped; a shorter one is a heading or an item.
const wrappedLine = 55

// Sentence is a span of the text, in bytes.
type Sentence struct {
	Start, End int
	// Text has each run of white space as one space.
	Text string
}

// Size measures a sentence in bytes, which follow the models' tokens better than words do.
func (s Sentence) Size() int { return len(s.Text) }

// Sentences covers every character of the text that is not white space, in order.
func Sentences(text string) []Sentence {
	var all []Sentence
	at := 0
	for _, whole := range sentence.Split(unwrap(text)) {
		for len(whole) > 0 {
			piece := whole[:cut(whole)]
			if trimmed := strings.TrimSpace(piece); trimmed != "" {
				start := at + strings.Index(piece, trimmed)
				all = append(all, Sentence{start, start + len(trimmed), strings.Join(strings.Fields(trimmed), " ")})
			}
			at, whole = at+len(piece), whole[len(piece):]
		}
	}
	return all
}

// unwrap turns each line break inside a sentence into spaces of the same length.
func unwrap(text string) string {
	lines := strings.SplitAfter(text, "\n")
	for i := range len(lines) - 1 {
		line, next := strings.TrimSpace(lines[i]), strings.TrimSpace(lines[i+1])
		first, _ := utf8.DecodeRuneInString(next)
		runsOn := unicode.IsLower(first) || len(line) >= wrappedLine && !isItem(next)
		beginsField := isField(next) && (isField(line) || len(line) < wrappedLine)
		if line != "" && next != "" && runsOn && !beginsField {
			content := strings.TrimRight(lines[i], "\r\n")
			lines[i] = content + strings.Repeat(" ", len(lines[i])-len(content))
		}
	}
	return strings.Join(lines, "")
}

// isItem reports whether a line begins with a bullet, or with a number such as "12.".
func isItem(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	return len(marker) <= 3 && slices.Contains([]string{"-", "*", "•", ".", ")"}, strings.TrimLeft(marker, "0123456789"))
}

// isField reports whether a line begins with a short label, as in "door code: 4512".
func isField(line string) bool {
	const mostWords = 4
	label, _, found := strings.Cut(line, ": ")
	return found && len(strings.Fields(label)) <= mostWords
}

func cut(text string) int {
	if len(text) <= longestSentence {
		return len(text)
	}
	for _, mark := range []string{"; ", ", ", " "} {
		if at := strings.LastIndex(text[:longestSentence], mark); at > longestSentence/2 {
			return at + len(mark)
		}
	}
	at := longestSentence
	for !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// Passage is the sentences from one index up to another.
type Passage struct{ From, To int }

// Size is the bytes in the sentences.
func Size(sentences []Sentence) (total int) {
	for _, s := range sentences {
		total += s.Size()
	}
	return total
}

// Divide makes at most count passages, of about equal size.
func Divide(sentences []Sentence, count int) []Passage {
	var passages []Passage
	total, sofar, from := Size(sentences), 0, 0
	for i, s := range sentences {
		if sofar += s.Size(); sofar*count >= total*(len(passages)+1) || i == len(sentences)-1 {
			passages, from = append(passages, Passage{from, i + 1}), i+1
		}
	}
	return passages
}

// Pack makes as few passages as it can, of at most the size.
func Pack(sentences []Sentence, size int) []Passage {
	var passages []Passage
	for i, filled := 0, size; i < len(sentences); i++ {
		if filled += sentences[i].Size(); filled > size {
			passages, filled = append(passages, Passage{From: i}), sentences[i].Size()
		}
		passages[len(passages)-1].To = i + 1
	}
	return passages
}

// Join gives the sentences as one line.
func Join(sentences []Sentence) string {
	texts := make([]string, len(sentences))
	for i, s := range sentences {
		texts[i] = s.Text
	}
	return strings.Join(texts, " ")
}
