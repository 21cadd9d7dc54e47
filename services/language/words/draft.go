package words

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const longestValue = 5 // words

// sortOf tells a number, a time of day and a day apart, so that one only replaces its like. It is "" for other words.
func sortOf(s Sentence) string {
	if len(s.Words) == 0 || s.Language.Prepositions[s.Words[0].Text] {
		return ""
	}
	_, isNumber := s.Language.ReadNumber(s.Texts())
	_, isLength := s.Language.ReadDuration(s.Texts())
	moment, isTime := s.Language.ReadTime(s.Bare())
	switch {
	case isLength:
		return "length"
	case isNumber && !s.Language.Articles[s.Plain()], isTime && moment.HasClock() && !moment.HasDay():
		return "figure"
	case isTime && !moment.Bare:
		return "day"
	}
	return ""
}

// ReplaceValue puts a number or a time in the place of the only one like it in a text: "seven" into "I'll be there at six".
// The result is "" if the text has none or several, and isValue is false if the words are neither.
func ReplaceValue(text string, said Sentence) (mended string, isValue bool) {
	if len(said.Words) > 1 && (said.Language.Prepositions[said.Words[0].Text] || said.Language.BeforeFigures[said.Words[0].Text]) {
		said = said.From(1)
	}
	sort, draft := sortOf(said), said.Language.Split(text)
	if sort == "" || len(said.Words) > longestValue {
		return "", false
	}
	var found []Sentence
	for from := 0; from < len(draft.Words); from++ {
		for to := min(from+longestValue, len(draft.Words)); to > from; to-- {
			if sortOf(draft.Slice(from, to)) == sort {
				found, from = append(found, draft.Slice(from, to)), to-1
				break
			}
		}
	}
	if len(found) != 1 {
		return "", true
	}
	start := found[0].Words[0].Start
	return text[:start] + strings.Replace(text[start:], found[0].Bare(), said.Bare(), 1), true
}

// ReplaceFigure mends the one place in a text that has some words but for a figure: "level 4" into "parked on level 3".
func ReplaceFigure(text string, said Sentence) (mended string, once bool) {
	whole, count := said.Language.Split(text), 0
	for from := 0; from+len(said.Words) <= len(whole.Words); from++ {
		figures, others := 0, 0
		for i, word := range said.Words {
			switch old := whole.Slice(from+i, from+i+1); {
			case old.Plain() == word.Text:
			case sortOf(old) == "figure" && sortOf(said.Slice(i, i+1)) == "figure":
				figures++
			default:
				others++
			}
		}
		if figures == 1 && others == 0 {
			mended, _ = ReplaceWords(text, whole.Slice(from, from+len(said.Words)), said)
			count++
		}
	}
	return mended, count == 1
}

// OnlyNumber gives the one number in figures that a sentence has, without any sign of a currency.
func OnlyNumber(s Sentence) (number string, isOne bool) {
	figures := slices.DeleteFunc(s.Texts(), func(word string) bool { return !strings.ContainsFunc(word, unicode.IsDigit) })
	if len(figures) != 1 {
		return "", false
	}
	return strings.TrimLeftFunc(figures[0], func(r rune) bool { return unicode.Is(unicode.Sc, r) }), true
}

// ReplaceLastNumber puts a number in the place of the last one in a text. The result is "" if it has none.
func ReplaceLastNumber(text string, said Sentence) string {
	whole := said.Language.Split(text)
	for at, word := range slices.Backward(whole.Words) {
		if sortOf(whole.Slice(at, at+1)) == "figure" {
			return text[:word.Start] + said.Bare() + text[word.End:]
		}
	}
	return ""
}

// ReplaceWords puts new words in the place of old ones, if a text has those exactly once.
func ReplaceWords(text string, old, with Sentence) (mended string, once bool) {
	whole, count := old.Language.Split(text), 0
	for from := 0; from+len(old.Words) <= len(whole.Words); from++ {
		if found := whole.Slice(from, from+len(old.Words)); found.Plain() == old.Plain() {
			start := found.Words[0].Start
			mended, count = text[:start]+strings.Replace(text[start:], found.Bare(), with.Bare(), 1), count+1
		}
	}
	return mended, count == 1
}

// Append adds a sentence to a message.
func (l *Language) Append(message, more string) string {
	if last, _ := utf8.DecodeLastRuneInString(message); !strings.ContainsRune(pauses, last) {
		message += "."
	}
	return message + " " + capitalised(more)
}

func capitalised(text string) string {
	initial, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(initial)) + text[size:]
}

// IsListOfThings reports whether words could be items, as "bread, butter and two tins of tomatoes" could, rather than a sentence.
func IsListOfThings(s Sentence) bool {
	return len(s.Words) > 0 && sortOf(s) == "" && !slices.ContainsFunc(s.Texts(), func(word string) bool {
		return s.Language.NotInNames[word] && !s.Language.InItems[word]
	})
}

// IsThing reports whether words could be the bare name of something.
func (l *Language) IsThing(s Sentence) bool {
	return IsListOfThings(s) && !l.Verbs[s.Words[0].Text] && !l.Empty[s.Words[len(s.Words)-1].Text]
}

// Echo says a command back to the one who gave it: "remind me at at five" becomes "Remind you at five".
func (l *Language) Echo(command []string) string {
	var said []string
	for i, part := range command {
		next := ""
		if i+1 < len(command) {
			next, _, _ = strings.Cut(strings.ToLower(command[i+1]), " ")
		}
		if l.Prepositions[part] && l.Prepositions[next] || l.Glue[part] && part == next {
			continue // the value has brought its own
		}
		if part == "a" && strings.IndexAny(next, "aeio") == 0 {
			part = "an"
		}
		if echoed, ok := l.Echoes[part]; ok {
			part = echoed
		}
		said = append(said, part)
	}
	return capitalised(strings.ReplaceAll(strings.Join(said, " "), " %", "%"))
}

// Quoted lists runs of words, each in quotation marks.
func (l *Language) Quoted(runs []string) string {
	quoted := make([]string, len(runs))
	for i, run := range runs {
		quoted[i] = fmt.Sprintf(`"%s"`, run)
	}
	return l.List(quoted, "or")
}
