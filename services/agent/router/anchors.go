package router

import (
	"slices"
	"strings"
	"time"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
	"pipit/services/platform/wallclock"
)

// "An hour before that" and "that morning" count from a time that was spoken of. They are put into plain words, and then read as any time is.

const day = 24 * time.Hour

// relative is words that count from another time.
type relative struct {
	from, to int
	shift    time.Duration
	// part is a part of the day, as it was said.
	part string
	// clockOnly is for "the same time", which leaves the day to other words.
	clockOnly bool
	// named is set if other words say what it counts from: "an hour before the match".
	named bool
}

// relativeIn finds the first such words.
func relativeIn(said words.Sentence) (relative, bool) {
	for at := range min(len(said.Words), annotate.MostWords) {
		rest := said.From(at)
		if length, ok := phrase.Opening("sameTime", rest); ok {
			return relative{from: at, to: at + length, clockOnly: true}, true
		}
		if length, ok := phrase.Opening("sameDay", rest); ok {
			return relative{from: at, to: at + length, part: partOfDay(rest.Slice(0, length))}, true
		}
		if length, ok := phrase.Opening("nextDay", rest); ok {
			return relative{from: at, to: at + length, shift: day, part: partOfDay(rest.Slice(0, length))}, true
		}
		if r, ok := distanceAt(said, at); ok {
			return r, true
		}
	}
	last := len(said.Words) - 1
	asksOfThen := last > 0 && phrase.Covers("then", said.From(last)) && phrase.Begins("asks", said) && !slices.ContainsFunc(said.Texts(), said.Language.Counts)
	return relative{from: last, to: last + 1}, asksOfThen
}

// distanceAt reads "ten minutes after it" and "the evening before".
func distanceAt(said words.Sentence, from int) (relative, bool) {
	for end := min(from+longestTime, len(said.Words)-1); end > from; end-- {
		r, distance := relative{from: from}, said.Slice(from, end)
		length, isBefore := phrase.Opening("beforeIt", said.From(end))
		if !isBefore {
			length, _ = phrase.Opening("afterIt", said.From(end))
		}
		if length == 0 {
			continue
		}
		if seconds, isLength := said.Language.ReadDuration(distance.Texts()); isLength {
			r.shift = time.Duration(seconds) * time.Second
		} else if phrase.Covers("oneDay", distance) {
			r.shift, r.part = day, partOfDay(distance)
		} else {
			continue
		}
		if r.to = end + length; isBefore {
			r.shift = -r.shift
		}
		r.named = r.to < len(said.Words) && !said.Words[r.to-1].Pause && !phrase.Starts("afterRelative", said.From(r.to))
		return r, true
	}
	return relative{}, false
}

func partOfDay(said words.Sentence) string {
	if at, ok := phrase.Within("partOfDay", said, len(said.Words)); ok {
		return said.Words[at].Text
	}
	return ""
}

// plainly words the time that is meant. It fails if that needs an hour and the earlier time had none.
func (r relative) plainly(language *words.Language, earlier time.Time) (string, bool) {
	hasClock := earlier.Hour() != 0 || earlier.Minute() != 0
	switch {
	case r.clockOnly:
		return earlier.Format(language.ClockLayout), hasClock
	case r.shift%day != 0:
		return earlier.Add(r.shift).Format(language.DateLayout + " " + language.ClockLayout), hasClock
	}
	return earlier.AddDate(0, 0, int(r.shift/day)).Format(language.DateLayout) + " " + r.part, true
}

// lastTimed is the latest command that had a time, with that time.
func (q *request) lastTimed() (Spoken, bool) {
	if _, recent := q.Focus.Last(); !recent {
		return Spoken{}, false
	}
	for _, command := range slices.Backward(q.Focus) {
		if !command.Moment.IsZero() {
			command.Moment = command.Moment.In(wallclock.Zone())
			return command, true
		}
		said, _ := command.Params[q.Action(command.Action).mainTime(command.Params)].(string)
		if moment, ok := q.language.ReadTime(said); ok && moment.HasDay() {
			date, err := moment.Day(wallclock.Now())
			command.Moment = date
			return command, err == nil
		}
	}
	return Spoken{}, false
}

// anchored gives nil for a request that counts from no earlier time.
func (q *request) anchored(said words.Sentence) []Decision {
	earlier, known := q.lastTimed()
	if !known {
		return nil
	}
	r, found := relativeIn(said)
	if !found || r.named || !r.clockOnly && namesDay(said.Slice(0, r.from)) {
		return nil
	}
	if plain, _ := q.Template(said); plain.values.At(r.from).Is(slots.Text) && (plain.values.Has(slots.Contact) || r.to < len(said.Words)) {
		return nil
	}
	moment, ok := r.plainly(q.language, earlier.Moment)
	if !ok {
		return nil
	}
	if clock, ok := (relative{clockOnly: true}).plainly(q.language, earlier.Moment); ok && r.to == len(said.Words) && r.part == "" && r.shift%day == 0 && !r.clockOnly && phrase.Begins("revise", said) {
		moment += " " + clock // what is moved to another day keeps its hour
	}
	decisions := q.plainly(q.language.Split(strings.Join([]string{said.Slice(0, r.from).Verbatim(), moment, said.From(r.to).Verbatim()}, " ")))
	action := q.Action(decisions[0].Action)
	if !action.has(slots.When) || action.has(slots.Contact) {
		return nil
	}
	// "Remind me an hour before" is about the same thing.
	if lacking := action.Missing(decisions[0].Params); earlier.Subject != "" && lacking != "" && lacking == action.unfilledText(decisions[0].Params) {
		decisions[0] = decisions[0].With(slots.Value{Param: lacking, Value: earlier.Subject})
	}
	return decisions
}

// countsFromUnknown holds for a change whose time counts from another that is not known: "remind me an hour before the match".
func (x *reading) countsFromUnknown() bool {
	if !x.action.Changes() || !x.action.has(slots.When) {
		return false
	}
	r, found := relativeIn(x.Sentence)
	if !found || namesDay(x.Slice(0, r.from)) && r.shift == 0 {
		return false
	}
	first := x.values.At(r.from)
	isRead := first.Is(slots.When) && first.To >= r.to
	return !isRead && !first.Is(slots.Text)
}
