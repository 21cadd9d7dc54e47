package words

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// What a name may be the name of.
const (
	Thing   = "name"
	Contact = "contact"
	App     = "app"
	Place   = "place"
)

const longestName = 5 // words, unless it is an address being spelled

// ProperName takes a few words among which is none that shows a name to have ended.
func ProperName(kind string, s Sentence) (any, bool) {
	language := s.Language
	whole := s
	if len(s.Words) > 1 && language.Determiners[s.Words[0].Text] {
		s = s.From(1)
	}
	for i, word := range s.Words {
		hyphenated := i > 0 && s.Words[i-1].End == word.Start
		inner := i > 0 && i < len(s.Words)-1
		switch {
		case word.Quoted != s.Words[0].Quoted:
			return nil, false
		case word.Quoted, hyphenated, inner && joinsNames(kind, s, i), kind == Place && word.Text == "here":
		case kind == App && word.Text == "what's" && i < len(s.Words)-1: // as Vosk writes WhatsApp
		case language.NotInNames[word.Text], kind == Place && language.NotInPlaces[word.Text]:
			return nil, false
		case kind == Place && inner && s.Capitalised(i-1) && s.Capitalised(i+1) && !s.Capitalised(i) && language.IsOrdinary(word.Text):
			return nil, false
		case word.Pause && i < len(s.Words)-1 && kind != Place && !language.Titles[word.Text]:
			return nil, false
		}
	}
	if kind == Thing && len(s.Words) == 1 && !s.Words[0].Quoted && language.NoLabels[s.Words[0].Text] {
		return nil, false
	}
	if len(s.Words) == 0 || len(s.Words) > longestName && !slices.Contains(s.Texts(), "dot") || kind == Place && isTime(s) {
		return nil, false
	}
	// A phone number is taken whole, not up to its first space.
	last := s.Words[len(s.Words)-1]
	rest := strings.TrimLeft(s.Source[last.End:], " (")
	if kind == Contact && strings.ContainsAny(s.Source[last.End-1:last.End], "0123456789)") && rest != "" && unicode.IsDigit(rune(rest[0])) ||
		s.Source[last.End-1] == '-' && last.End < len(s.Source) && s.Source[last.End] != ' ' {
		return nil, false
	}
	if next, _, _ := strings.Cut(rest, " "); kind == Place && language.NotInPlaces[strings.Trim(strings.ToLower(next), ".?")] { // "Oslo's weather"
		return withoutPossessive(s.Bare()), true
	}
	if kind == Place && whole.Words[0].Text == "my" { // "my area" is not a place called Area
		return whole.Bare(), true
	}
	return s.Bare(), true
}

// joinsNames allows "Isle of Man", "Stoke on Trent", "Ana and Luis" and "jo at example dot org".
func joinsNames(kind string, s Sentence, at int) bool {
	switch s.Words[at].Text {
	case "on":
		return kind == Place && !PlainlyTime(s.From(at+1))
	case "and":
		return kind == Contact && s.Capitalised(at+1)
	case "at":
		return kind == Contact && len(s.Words) > at+3 && s.Words[len(s.Words)-2].Text == "dot"
	}
	return s.Words[at].Text == "of"
}

// isTime keeps "tomorrow" from being taken for a place.
func isTime(s Sentence) bool {
	last := len(s.Words) - 1
	_, isLength := s.Language.ReadDuration(s.Texts())
	return isLength || PlainlyTime(s) || last > 0 && !s.Capitalised(last) && PlainlyTime(s.From(last))
}

// Recipient is a name, or a person whom the grammar of recipients knows.
func Recipient(s Sentence) (any, bool) {
	if digits, ok := s.Language.ReadDigits(s.Texts()); ok && len(digits) >= 3 && s.Language.IsDigitWord(s.Words[len(s.Words)-1].Text) {
		return s.Bare(), true // a number in words, however many
	}
	name, ok := ProperName(Contact, s)
	if !ok && len(s.Words) > 0 && !s.Language.isFigures(s.Words[0].Text) && isPersonWhole(s) {
		if s.Language.Determiners[s.Words[0].Text] {
			s = s.From(1)
		}
		name, ok = s.Bare(), len(s.Words) > 0
	}
	if !ok {
		return nil, false
	}
	return withoutPossessive(name.(string)), true // "Jo's message"
}

func withoutPossessive(name string) string {
	return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(name, "'s"), "’s"), name)
}

// hasMarkedLength is true of 5'10", where the units are marks on the figures.
func hasMarkedLength(s Sentence) bool {
	said := strings.TrimRight(s.Verbatim(), pauses)
	return said != "" && unicode.IsDigit(rune(said[0])) && strings.ContainsAny(said, `'"’”′″`) && strings.Trim(said, `0123456789./ '"’”′″`) == ""
}

// Unit takes "miles per hour", "°F" or "litres per 100 km", but no other number.
func Unit(s Sentence) (any, bool) {
	if hasMarkedLength(s) {
		return strings.TrimRight(s.Verbatim(), pauses), true
	}
	for i, word := range s.Words {
		if i > 1 && i < len(s.Words)-1 && s.Words[i-1].Text == "per" {
			continue
		}
		isInch := word.Text == "in" && len(s.Words) == 1
		if _, counts := s.Language.ReadNumber([]string{word.Text}); counts && word.Text != "quarter" || unicode.IsDigit(rune(word.Text[0])) ||
			s.Language.NotInNames[word.Text] && !isInch {
			return nil, false
		}
	}
	return s.Bare(), len(s.Words) > 0
}

// KnownUnit reports whether any of the words names a unit.
func KnownUnit(s Sentence) bool {
	return hasMarkedLength(s) || slices.ContainsFunc(s.Words, func(word Word) bool {
		class := s.Language.Class(word.Text)
		return class == "#measure" || class == "#scale" || class == "#span" || s.Language.Units[word.Text] || s.Language.Units[strings.TrimSuffix(word.Text, "s")]
	})
}
