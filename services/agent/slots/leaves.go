package slots

import (
	"strings"

	"pipit/services/agent/words"
	"pipit/services/platform/mathwords"
	"pipit/services/platform/occasion"
)

// moment keeps the words of a time or date as they were said; the plugin resolves them.
func moment(s words.Sentence) (any, bool) {
	said := s.Bare()
	_, ok := occasion.Parse(said)
	return said, ok
}

// plainlyTime is for words that could also be something else: "tomorrow" is, "seven" and "May" are not.
func plainlyTime(s words.Sentence) bool {
	moment, ok := occasion.Parse(s.Bare())
	return ok && !moment.Bare
}

// joinTimes makes one time of two parts, or else takes the longer.
func joinTimes(first, second string) string {
	if _, ok := occasion.Parse(first + " " + second); ok {
		return first + " " + second
	}
	if len(first) > len(second) {
		return first
	}
	return second
}

// ReviseTime gives what is meant by "make it eight" after "tomorrow at seven": the part that is not said again stays.
func ReviseTime(old, said string) string {
	before, _ := occasion.Parse(old)
	now, _ := occasion.Parse(said)
	if now.HasDay() && now.HasClock() {
		return said
	}
	parts := strings.Fields(old)
	for length := len(parts); length > 0; length-- {
		for from := 0; from+length <= len(parts); from++ {
			kept := strings.Join(parts[from:from+length], " ")
			part, ok := occasion.Parse(kept)
			if !ok || part.HasDay() == now.HasDay() || part.HasClock() == now.HasClock() || part.Bare && !before.HasClock() {
				continue
			}
			for _, joined := range []string{kept + " " + said, kept + " at " + said, said + " " + kept} {
				if _, ok := occasion.Parse(joined); ok {
					return joined
				}
			}
		}
	}
	return said
}

// expression keeps mathematics as it was said, less the sentence's own punctuation. "5!" keeps its mark.
func expression(s words.Sentence) (any, bool) {
	said := strings.Trim(strings.TrimRight(s.Verbatim(), "?.,;: "), `"“”`)
	return said, mathwords.IsExpression(said)
}

// Calculation reports whether the words hold something to work out, as "six times seven" does and "seven" does not.
func Calculation(s words.Sentence) bool {
	said, _ := expression(s)
	return mathwords.IsCalculation(said.(string))
}
