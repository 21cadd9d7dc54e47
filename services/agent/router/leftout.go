package router

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// The tagger may pass over any word. Most do not matter, but without a number, a day or a
// "before" the action is another than was asked for: one timer of "5, 10 and 15 minutes".

func holds(v slots.Value, at int) bool { return v.From <= at && at < v.To }

func isTyped(v slots.Value) bool { return v.Slot != nil && !v.Slot.Open }

func anyHolds(values []slots.Value, from, to int) bool {
	return slices.ContainsFunc(values, func(v slots.Value) bool { return v.Slot != nil && v.From < to && from < v.To })
}

// leftOut fills in a reply with the first run of words that matter and are in no value, or gives "".
func leftOut(reply string, sentence words.Sentence, values []slots.Value, matters func(words.Sentence, []slots.Value, int) bool) string {
	// Of two times that do not make one, only the longer is kept.
	kept := slots.Params(words.English(), values)
	values = slices.DeleteFunc(slices.Clone(values), func(v slots.Value) bool {
		return isKind(slots.When)(v) && !strings.Contains(fmt.Sprint(kept[v.Param]), fmt.Sprint(v.Value))
	})
	from, to := request(sentence, values)
	lost := func(at int) bool { return at < to && !anyHolds(values, at, at+1) && matters(sentence, values, at) }
	for at := from; at < to; at++ {
		if lost(at) {
			end := at + 1
			for lost(end) {
				end++
			}
			if sentence.Language.Leads[sentence.Words[end-1].Text] { // "and" alone would tell the user little
				end = min(end+2, to)
			}
			return fmt.Sprintf(reply, sentence.Slice(at, end).Bare())
		}
	}
	return ""
}

// request leaves out a reason that is given before or after: "I have a train at nine so wake me at seven".
func request(sentence words.Sentence, values []slots.Value) (from, to int) {
	to = min(len(sentence.Words), longestCompound)
	for at := 1; at < to; at++ {
		switch {
		case !anyHolds(values, 0, at+1) && anyHolds(values, at, to) && endsReason(sentence, at):
			from = at
		case anyHolds(values, 0, at) && !anyHolds(values, at, to) && (beginsReason(sentence, at) || starts("therefore", sentence.From(at))):
			return from, at
		}
	}
	return from, to
}

func beginsReason(sentence words.Sentence, at int) bool {
	return starts("reason", sentence.From(at)) || sentence.Words[at-1].Pause && starts("subject", sentence.From(at))
}

func endsReason(sentence words.Sentence, at int) bool {
	return starts("therefore", sentence.From(at)) && !beginsReason(sentence, at) || sentence.Words[at-1].Pause && (starts("subject", sentence) || sentence.Language.Determiners[sentence.Words[0].Text])
}

// withoutTimeOfReason chooses between two times that do not make one: "wake me at six because I fly at nine".
func withoutTimeOfReason(sentence words.Sentence, values []slots.Value) []slots.Value {
	first := slices.IndexFunc(values, isKind(slots.When))
	second := slices.IndexFunc(values, func(v slots.Value) bool {
		return isKind(slots.When)(v) && v.Param == values[first].Param && v.From > values[first].From
	})
	if second < 0 {
		return values
	}
	if _, joins := sentence.Language.ReadTime(fmt.Sprint(values[first].Value, " ", values[second].Value)); joins {
		return values
	}
	for at := values[first].To; at <= values[second].From; at++ {
		switch {
		case anyHolds(values, at, at+1) && at < values[second].From:
		case endsReason(sentence, at):
			return slices.Delete(values, first, first+1)
		case beginsReason(sentence, at):
			return slices.Delete(values, second, second+1)
		}
	}
	return values
}

// touches reports whether a word stands just before a typed value, or just after one.
func touches(values []slots.Value, at int) (before, after bool) {
	return slices.ContainsFunc(values, func(v slots.Value) bool { return isTyped(v) && v.From == at+1 }),
		slices.ContainsFunc(values, func(v slots.Value) bool { return isTyped(v) && v.To == at })
}

func (a *Action) bearsOnChange(sentence words.Sentence, values []slots.Value, at int) bool {
	language, word := sentence.Language, sentence.Words[at].Text
	isFixed := func(v slots.Value) bool { return v.Slot == nil }
	if anyHolds(values, at-1, at) && (word == "or" || word == "and" && !a.has(slots.Contact)) {
		// What goes on about the same thing adds none: "and call it bread".
		rest := sentence.From(at + 1)
		return len(rest.Words) > 0 && !anyHolds(values, at+1, at+2) && !starts("needless", rest) &&
			!slices.ContainsFunc(rest.Texts(), func(word string) bool { return language.Things[word] })
	}
	if word == "in" && at+1 < len(sentence.Words) && sentence.Language.Class(sentence.Words[at+1].Text) == "#number" { // "in 20" is not 20:00
		return slices.ContainsFunc(values, func(v slots.Value) bool { return isKind(slots.When)(v) && v.From == at+1 && v.To == at+2 })
	}
	// A fixed value may be what such a word has given: "minus a minute" subtracts.
	if before, after := touches(values, at); before && language.BeforeValues[word] || after && language.AfterValues[word] {
		return a.has(slots.When) || !slices.ContainsFunc(values, isFixed)
	}
	switch sentence.Language.Class(word) {
	case "#number", "#clock", "#span":
		replaced := at > 0 && sentence.Words[at-1].Text == "from" && !a.has(slots.When) // "from 10 to 15 minutes"
		return !language.Uncounted[word] && !replaced
	case "#day", "#month", "#ordinal":
		return a.has(slots.When) || !a.has(slots.Text) // an item "for Monday" is still an item
	case "#repeat":
		return !slices.ContainsFunc(values, isFixed) && a.Undo.GetAction() != "" && !a.has(slots.Text) && !a.has(slots.When)
	}
	return false
}

// bearsOnAnswer is narrower, since the time is a good answer to "is it five yet".
func (a *Action) bearsOnAnswer(sentence words.Sentence, values []slots.Value, at int) bool {
	asksWhich := !Begins("isIt", sentence) && Begins("asks", sentence) && !slices.ContainsFunc(values, isKind(slots.When))
	switch sentence.Language.Class(sentence.Words[at].Text) {
	case "#month":
		return a.has(slots.When) && (asksWhich || slices.ContainsFunc(values, isKind(slots.When)))
	case "#clock", "#day":
		return a.has(slots.When) && asksWhich
	case "#number":
		return slices.ContainsFunc(values, func(v slots.Value) bool { return isKind(slots.When)(v) && v.From == at+1 }) && !sentence.Language.Uncounted[sentence.Words[at].Text]
	}
	return false
}

// otherOrder finds words beside an "and" that gave no value and ask for another change: "add milk and take jam off the list".
func (r *Router) otherOrder(ctx context.Context, action *Action, sentence words.Sentence, values []slots.Value) (words.Sentence, bool) {
	count := len(sentence.Words)
	for at := 2; at < min(count, longestCompound)-2; at++ {
		length, ok := Own("joiner").Opening(sentence.From(at))
		if !ok || at+length == count || anyHolds(values, at, at+1) {
			continue
		}
		side := sentence.Slice(0, at)
		if anyHolds(values, 0, at) {
			side = sentence.From(at + length)
		}
		if anyHolds(values, 0, at) != anyHolds(values, at, count) && r.beginsCommand(side, true) {
			if other := r.about(ctx, side); other.Changes() && other != action {
				return side, true
			}
		}
	}
	return sentence, false
}
