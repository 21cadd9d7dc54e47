package router

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// "An hour before that" and "that morning" count from a time that was spoken of. They are put into plain words, and then read as any time is.

const (
	day = 24 * time.Hour
	// A time can be counted from for this long after it was spoken of.
	anchorLasts = 10 * time.Minute
	// An hour with no day is on the day of that time, if it is this near to it.
	nearAnchor = 2 * time.Hour
)

// relative is words that count from another time.
type relative struct {
	from, to int
	shift    time.Duration
	// part is a part of the day, as it was said.
	part string
	// clockOnly is for "the same time", which leaves the day to other words.
	clockOnly bool
	// keepsClock is set if the hour is meant too, should there be one.
	keepsClock bool
	// mayBeIdle is for a "then" at the end of an order, which is a time only if the order needs one.
	mayBeIdle bool
	// name is the words that say what it counts from, if any do: "an hour before the match".
	name words.Sentence
}

// relativeIn finds the first such words.
func relativeIn(said words.Sentence) (relative, bool) {
	for at := range min(len(said.Words), annotate.MostWords) {
		rest := said.From(at)
		if length, ok := phrase.Opening("sameTime", rest); ok {
			return relative{from: at, to: at + length, clockOnly: true}, true
		}
		if length, ok := phrase.Opening("sameMoment", rest); ok {
			return relative{from: at + 1, to: at + length, keepsClock: true}, true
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
		if length, ok := phrase.Opening("untilThen", rest); ok {
			return relative{from: at + 1, to: at + length, keepsClock: true}, true
		}
	}
	if at, ok := phrase.After("whichDay", said); ok && at < len(said.Words) && phrase.Covers("thatDay", said.From(at)) && !phrase.Is("whichDayToday", said) {
		return relative{from: at, to: len(said.Words)}, true
	}
	last := len(said.Words) - 1
	isOnlyTime := last > 0 && phrase.Covers("then", said.From(last)) && !slices.ContainsFunc(said.Texts(), said.Language.Counts)
	asks := phrase.Begins("asks", said)
	return relative{from: last, to: last + 1, keepsClock: !asks, mayBeIdle: !asks}, isOnlyTime
}

// distanceAt reads "ten minutes after it" and "the evening before".
func distanceAt(said words.Sentence, from int) (relative, bool) {
	for end := min(from+longestTime, len(said.Words)-1); end > from; end-- {
		r, distance := relative{from: from}, said.Slice(from, end)
		length, isBefore := phrase.Opening("beforeIt", said.From(end))
		if !isBefore {
			length, _ = phrase.Opening("afterIt", said.From(end))
		}
		if length == 0 && phrase.Begins("another", said) { // without that, "later" moves a thing
			length, _ = phrase.Opening("shifted", said.From(end))
			isBefore = phrase.Starts("earlier", said.From(end))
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
		nameFrom := r.to
		for r.to < len(said.Words) && !said.Words[r.to-1].Pause && !phrase.Starts("afterRelative", said.From(r.to)) {
			r.to++
		}
		r.name = said.Slice(nameFrom, r.to)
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
	case r.keepsClock && hasClock && r.part == "":
		return earlier.AddDate(0, 0, int(r.shift/day)).Format(language.DateLayout + " " + language.ClockLayout), true
	}
	return earlier.AddDate(0, 0, int(r.shift/day)).Format(language.DateLayout) + " " + r.part, true
}

// lastTimed is the latest command that had a time, with that time.
func (q *request) lastTimed() (Spoken, bool) {
	if !q.told.Moment.IsZero() {
		return q.told, true
	}
	for _, command := range slices.Backward(q.Focus) {
		if time.Since(command.At) > anchorLasts {
			continue
		}
		if command.Moment.Sub(command.At).Abs() > time.Minute && !command.Moment.IsZero() { // the present is nothing to count from
			command.Moment = command.Moment.In(wallclock.Zone())
			return command, true
		}
		said, _ := command.Params[q.Action(command.Action).mainTime(command.Params)].(string)
		if action := q.Action(command.Action); action.itemParam() != "" { // a note may tell of a day
			said = q.textOf(command)
		}
		if moment, ok := momentIn(q.language.Split(said), hasDay); ok {
			command.Moment = moment
			return command, true
		}
	}
	return Spoken{}, false
}

// timeIn finds the first time of some kind among some words, at its longest.
func timeIn(said words.Sentence, wanted func(when.When) bool) (string, when.When, bool) {
	for from := range min(len(said.Words), annotate.MostWords) {
		for to := min(from+2*longestTime, len(said.Words)); to > from; to-- {
			text := said.Slice(from, to).Bare()
			if moment, ok := said.Language.ReadTime(text); ok && !moment.Bare && wanted(moment) {
				return text, moment, true
			}
		}
	}
	return "", when.When{}, false
}

// dayIn gives the words for a day, without any hour, or "".
func dayIn(said words.Sentence) string {
	text, _, _ := timeIn(said, func(moment when.When) bool { return moment.HasDay() && !moment.HasClock() })
	return text
}

func hasDay(moment when.When) bool { return moment.HasDay() }

func anyTime(when.When) bool { return true }

// momentIn is at midnight for a day without an hour.
func momentIn(said words.Sentence, wanted func(when.When) bool) (time.Time, bool) {
	_, moment, ok := timeIn(said, wanted)
	if !ok {
		return time.Time{}, false
	}
	if at, err := moment.Resolve(wallclock.Now()); err == nil && moment.HasClock() {
		return at, true
	}
	date, err := moment.Day(wallclock.Now())
	return date, err == nil
}

// anchorOf finds what some words count from: the last time that was spoken of, or else a thing that the focus or a tool knows by name.
func (q *request) anchorOf(said words.Sentence, r relative) (Spoken, bool) {
	name := r.name
	if last, _ := q.Focus.Last(); !last.Anchor.IsZero() && phrase.Begins("changes", said) { // "make it an hour before"
		return Spoken{Moment: last.Anchor}, true
	}
	if len(name.Words) == 0 || phrase.Starts("pointsBack", said.From(r.to-len(name.Words)-1)) {
		return q.lastTimed()
	}
	if made, ok := q.spokenOf(name, true); ok && !made.Moment.IsZero() {
		return made, true
	}
	if _, isTime := q.language.ReadTime(name.Bare()); isTime || q.Ask == nil {
		return Spoken{}, false
	}
	for _, lookup := range q.hintsFor(q.language.Split(q.language.WhenIs+" "+name.Bare()), true) {
		if result, ok := q.Ask(lookup); ok && !momentOf(result).IsZero() {
			return Spoken{Moment: momentOf(result), Subject: name.Bare()}, true
		}
	}
	return Spoken{}, false
}

// anchored gives nil for a request that counts from no earlier time.
func (q *request) anchored(said words.Sentence) []Decision {
	if _, counts := phrase.Within("beforeOrAfter", said, annotate.MostWords); !counts && len(q.Focus) == 0 {
		return nil
	}
	r, found := relativeIn(said)
	if !found || mentionsOnly(said) || !r.clockOnly && namesDay(said.Slice(0, r.from)) {
		return nil
	}
	endsText := r.to == len(said.Words) || words.PlainlyTime(said.From(r.to))
	plain, _ := q.Template(said)
	if plain.values.At(r.from).Is(slots.Text) && (plain.values.Has(slots.Contact) || !endsText || plain.values.Has(slots.When) && len(r.name.Words) > 0) {
		return nil
	}
	earlier, known := q.anchorOf(said, r)
	if !known {
		return nil
	}
	earlier.Moment = earlier.Moment.In(wallclock.Zone())
	r.keepsClock = r.keepsClock || r.to == len(said.Words) && phrase.Begins("revise", said) // what is moved to another day keeps its hour
	moment, ok := r.plainly(q.language, earlier.Moment)
	if !ok {
		return nil
	}
	rest := said.From(r.to)
	if length, same := phrase.Opening("sameTime", rest); same {
		clock, _ := relative{clockOnly: true}.plainly(q.language, earlier.Moment)
		moment, rest = moment+" "+clock, rest.From(length)
	}
	if r.from > 0 && q.language.Prepositions[said.Words[r.from-1].Text] {
		_, moment, _ = strings.Cut(moment, " ") // its own preposition is not needed
	}
	decisions := q.plainly(q.language.Split(strings.Join([]string{said.Slice(0, r.from).Verbatim(), strings.TrimSpace(moment), rest.Verbatim()}, " ")))
	action := q.Action(decisions[0].Action)
	if !action.has(slots.When) || action.has(slots.Contact) || r.mayBeIdle && (action.Undo == nil || q.removes(action)) {
		return nil
	}
	if r.shift != 0 {
		decisions[0].Anchor = earlier.Moment
	}
	if last, _ := q.Focus.Last(); len(r.name.Words) == 0 && earlier.Ran && last.Ran && action.Changes() && q.Action(last.Action).Changes() && last.At.After(earlier.At) {
		decisions[0].Reason = Doubtful // something else has been done since
	}
	// "Remind me an hour before" is about the same thing.
	text := action.unfilledText(nil)
	given, _ := decisions[0].Params[text].(string)
	if subject := q.subjectOf(earlier); subject != "" && text != "" && (given == "" || q.language.Things[given]) {
		decisions[0] = decisions[0].With(slots.Value{Param: text, Value: subject})
	}
	return decisions
}

// subjectOf names what is at a time that was spoken of, or is "". A title that was fetched is not known, so the user's own words serve, or its hour.
func (q *request) subjectOf(timed Spoken) string {
	if timed.Subject != "" {
		return timed.Subject
	}
	for _, command := range slices.Backward(q.Focus) {
		if command.Subject != "" && when.DaysBetween(timed.Moment, command.Moment.In(wallclock.Zone())) == 0 {
			return command.Subject
		}
	}
	action := q.Action(timed.Action)
	if action.Changes() || !action.has(slots.Text) {
		return ""
	}
	if own := withoutTrailer(q.language.Split(q.textOf(timed))).Bare(); own != "" {
		return own
	}
	return fmt.Sprintf("%s %s %s", q.language.Topic, q.language.Root(action.thing()), timed.Moment.Format(q.language.ClockLayout))
}

// onSameDay gives an hour the day that was just asked about: "am I free on Friday", and then "add a haircut at ten".
func (q *request) onSameDay(said words.Sentence, decision Decision) Decision {
	last, _ := q.Focus.Last()
	action, earlier := q.Action(decision.Action), q.Action(last.Action)
	if action == nil || earlier == nil || earlier.has(slots.Place) || decision.Reason == Correction || !lacksDay(action, decision) {
		return decision
	}
	goesOn := phrase.Starts("followUp", said) || phrase.Covers("then", said.From(len(said.Words)-1))
	timed, known := q.lastTimed()
	if !known || !timed.At.Equal(last.At) || !timed.Moment.After(time.Now()) {
		return decision
	}
	param := action.mainTime(decision.Params)
	dated := fmt.Sprint(decision.Params[param], " ", timed.Moment.Format(q.language.DateLayout))
	moment, ok := q.language.ReadTime(dated)
	at, err := moment.Resolve(wallclock.Now())
	if !ok || err != nil || !moment.HasClock() || moment.Repeat.Unit != 0 {
		return decision
	}
	isNear := action.Changes() && !phrase.Begins("alters", said) && timed.Moment.Sub(at).Abs() <= nearAnchor // "when is the dentist", and then "remind me at 9:15"
	isLike := earlier.Plugin == action.Plugin && !lacksDay(earlier, last.Decision) && (!earlier.Changes() || goesOn && (!action.Changes() || action == earlier))
	if isLike || isNear && (goesOn || !earlier.Changes()) && timed.Moment.Hour() != 0 {
		decision.Params = maps.Clone(decision.Params)
		decision.Params[param] = dated
	}
	return decision
}

// countsFromUnknown holds where a time counts from another that is not known: "remind me an hour before the match".
func (x *reading) countsFromUnknown() bool {
	if !x.action.has(slots.When) {
		return false
	}
	r, found := relativeIn(x.Sentence)
	if !found || r.mayBeIdle || namesDay(x.Slice(0, r.from)) && r.shift == 0 {
		return false
	}
	first := x.values.At(r.from)
	isRead := first.Is(slots.When) && first.To >= r.to-len(r.name.Words)
	return !isRead && !first.Is(slots.Text)
}
