package slots

import (
	"math"

	"pipit/services/language/words"
)

// Answer takes words such as "for ten minutes" as a value, in the light of the one that they replace.
// Free text is taken from all that was said, and any other value from its core, which lacks a closing "please".
func (s *Slot) Answer(param string, old any, core, all words.Sentence) (Value, bool) {
	said := core
	if s.Kind == Text {
		said = all
	}
	value, ok := s.answer(old, said)
	if !ok && len(said.Words) > 1 && said.Language.Prepositions[said.Words[0].Text] {
		value, ok = s.answer(old, said.From(1))
	}
	return Value{Param: param, Slot: s, Value: value}, ok
}

func (s *Slot) answer(old any, said words.Sentence) (any, bool) {
	if len(said.Words) == 0 || s.Reach(said, 0) < len(said.Words) {
		return nil, false
	}
	value, ok := s.Parse(said)
	count, isNumber := said.Language.ReadNumber(said.Texts())
	earlier, _ := old.(string)
	switch {
	case s.Kind == Duration && isNumber && count > 0:
		return math.Round(count * unitOf(old)), true
	case s.Kind == When && earlier != "" && words.IsHalfOfDay(said):
		return said.Language.InHalfOfDay(earlier, said.Bare())
	case s.Kind == When && earlier != "" && ok:
		return said.Language.ReviseTime(earlier, value.(string)), true
	case s.Open && s.Kind != Text && s.Kind != Contact && isNumber:
		return nil, false
	}
	return value, ok
}

// unitOf gives the seconds in the unit that a length was most likely said in; minutes if there was none.
func unitOf(old any) float64 {
	seconds, given := old.(float64)
	switch {
	case given && math.Mod(seconds, 3600) == 0:
		return 3600
	case given && math.Mod(seconds, 60) != 0 && seconds < 100:
		return 1
	}
	return 60
}
