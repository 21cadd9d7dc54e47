package words

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"pipit/services/platform/when"
)

// Moment keeps the words of a time or date as they were said; the plugin resolves them.
func Moment(s Sentence) (any, bool) {
	said := s.Bare()
	_, ok := s.Language.ReadTime(said)
	return said, ok
}

// PlainlyTime is for words that could also be something else: "tomorrow" is, "seven" and "May" are not.
func PlainlyTime(s Sentence) bool {
	moment, ok := s.Language.ReadTime(s.Bare())
	return ok && !moment.Bare
}

// JoinTimes makes one time of two parts, or else takes the longer.
func (l *Language) JoinTimes(first, second string) string {
	if _, ok := l.ReadTime(first + " " + second); ok {
		return first + " " + second
	}
	if len(first) > len(second) {
		return first
	}
	return second
}

// ReviseTime gives what is meant by "make it eight" after "tomorrow at seven": the part that is not said again stays.
func (l *Language) ReviseTime(old, said string) string {
	before, _ := l.ReadTime(old)
	fresh, _ := l.ReadTime(said)
	if before.IsExact() && fresh.Bare && !strings.ContainsAny(said, ":.") {
		// "Make it twenty" after "in ten minutes" is no hour of the day.
		longer, _ := ReplaceValue(old, l.Split(said))
		if _, isTime := l.ReadTime(longer); isTime {
			return longer
		}
	}
	revised := l.reviseParts(old, said)
	now, _ := l.ReadTime(revised)
	if !before.NamesHour() || before.EitherHalf() || !now.EitherHalf() || fresh.HasDay() && fresh.HasClock() {
		return revised
	}
	// The words that said which half of the day may have gone with the old day: "at seven tonight".
	half := l.Halves[before.Hour()/12%2]
	if settled, ok := l.InHalfOfDay(revised, half); ok {
		return settled
	}
	return revised
}

func (l *Language) reviseParts(old, said string) string {
	before, _ := l.ReadTime(old)
	now, _ := l.ReadTime(said)
	if saysDays(now) && now.HasClock() || now.Repeat.Unit == when.Second {
		return said
	}
	if weekly, ok := l.ReadTime(old + " " + said); ok && before.Repeat.Unit == 0 && weekly.Repeat.Unit >= when.Week && !now.HasDay() {
		return old + " " + said // "every week" keeps the day
	}
	parts := strings.Fields(old)
	if revised, ok := l.reviseRepeat(parts, said, before, now); ok {
		return revised
	}
	for length := len(parts); length > 0; length-- {
		for from := 0; from+length <= len(parts); from++ {
			kept := strings.Join(parts[from:from+length], " ")
			part, ok := l.ReadTime(kept)
			addsPart := now.HasPartOfDay() && !now.HasClock() && !part.HasPartOfDay() && !part.HasClock() // "and the afternoon?"
			if !ok || saysDays(part) == saysDays(now) || part.HasClock() == now.HasClock() && !addsPart || part.Bare && !before.HasClock() {
				continue
			}
			for _, joined := range []string{kept + " " + said, kept + " at " + said, said + " " + kept} {
				if _, ok := l.ReadTime(joined); ok {
					return joined
				}
			}
		}
	}
	return said
}

// reviseRepeat puts a day or an hour in the place of its like, so that "Thursday" after "every Friday at four" still repeats.
func (l *Language) reviseRepeat(parts []string, said string, before, now when.When) (string, bool) {
	if before.Repeat.Unit == 0 || now.Repeat.Unit != 0 || slices.ContainsFunc(strings.Fields(said), l.Pointers.Has) {
		return "", false
	}
	if now.NamesMonth() && before.Repeat.Unit != when.Year {
		return "", false // "the 29th of January" is not every month
	}
	for length := len(parts) - 1; length > 0; length-- {
		for from := 0; from+length <= len(parts); from++ {
			part, ok := l.ReadTime(strings.Join(parts[from:from+length], " "))
			if !ok || part.Repeat.Unit != 0 || part.HasDay() != now.HasDay() || part.HasClock() != now.HasClock() || part.HasPartOfDay() && !now.HasPartOfDay() {
				continue
			}
			revised := strings.Join(slices.Concat(parts[:from], []string{said}, parts[from+length:]), " ")
			if whole, ok := l.ReadTime(revised); ok && whole.Repeat.Unit == before.Repeat.Unit {
				return revised, true
			}
		}
	}
	return "", false
}

func saysDays(moment when.When) bool { return moment.HasDay() || moment.Repeat.Unit > when.Second }

// InHalfOfDay gives what is meant by "no, pm" after "tomorrow at 7 am".
func (l *Language) InHalfOfDay(old, half string) (string, bool) {
	parts := strings.Fields(strings.TrimSpace(halves().ReplaceAllString(old, "$1")))
	for at := len(parts); at > 0; at-- {
		joined := strings.Join(slices.Insert(slices.Clone(parts), at, half), " ")
		if moment, ok := l.ReadTime(joined); ok && moment.HasClock() {
			return joined, true
		}
	}
	return "", false
}

// IsHalfOfDay is for "pm" and "in the evening".
func IsHalfOfDay(s Sentence) bool {
	said := " " + s.Plain()
	return halves().FindString(said) == said
}

var halves = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(\d|\s)([ap]\.? ?m\b\.?|(?:in the )?(?:morning|afternoon|evening))`)
})

// Expression keeps mathematics as it was said, less the sentence's own punctuation. "5!" keeps its mark.
func Expression(s Sentence) (any, bool) {
	said := strings.Trim(strings.TrimRight(s.Verbatim(), "?.,;: "), `"“”`)
	if sum, ok := strings.CutSuffix(said, " in degrees"); ok {
		switch function, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(sum), "the "), "(", " "), " "); {
		case s.Language.Arcs[function]:
			said = "(" + sum + ") * 180/pi"
		case s.Language.Circular[function]:
			said = sum + " degrees"
		}
	}
	return said, s.Language.IsExpression(said)
}

// Calculation reports whether the words hold something to work out, as "six times seven" does and "seven" does not.
func Calculation(s Sentence) bool {
	said, _ := Expression(s)
	return s.Language.IsCalculation(said.(string))
}
