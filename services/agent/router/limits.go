package router

import (
	"slices"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// The rules for words that limit a change. Reading it back without them would invite a yes to what was plainly not asked for.

const longestTime = 6 // words

func (x *reading) isTooLong() bool {
	return x.action.Changes() && len(x.Words) > annotate.MostWords && !x.values.Has(slots.Text)
}

// isLimitedBy reports a clause that begins outside every value, with a word that the action does not go with.
// The free text of a removal only picks something out, and may be where the clause went.
func (x *reading) isLimitedBy(mark annotate.Mark) bool {
	for at := range x.Read() {
		begins := x.Has(at, mark) && (at == 0 || !x.Has(at-1, mark))
		picks := x.values.At(at).Is(slots.Text) && x.router.removes(x.action)
		unread := slices.ContainsFunc(x.unread, func(word int) bool { return x.Has(word, mark) })
		if begins && x.action.Changes() && !x.action.patternsHave(x.Words[at].Text) && (picks || unread && !x.values.Hold(at, at+1)) {
			return true
		}
	}
	return false
}

// leftTime gives the first time or length among the unread words of a change that takes no time.
func (x *reading) leftTime() (annotate.Span, bool) {
	if !x.action.Changes() || x.action.has(slots.When) {
		return annotate.Span{}, false
	}
	for _, at := range x.unread {
		if span, ok := x.TimeAt(at, func(word int) bool { return !x.values.Hold(word, word+1) }); ok {
			return span, true
		}
	}
	return annotate.Span{}, false
}

// timing gives the words of a time that was left over, with the word that leads to them, and what else is unread.
func (x *reading) timing(span annotate.Span) (string, []string) {
	if before := x.From(max(span.From-1, 0)); phrase.Starts("delay", before) || phrase.Starts("lasting", before) {
		span.From = max(span.From-1, 0)
	}
	rest := *x
	rest.unread = slices.DeleteFunc(slices.Clone(x.unread), func(at int) bool { return span.From <= at && at < span.To })
	return x.Slice(span.From, span.To).Bare(), rest.unreadRuns()
}

// "Mute for an hour", "wifi off until seven".
func (x *reading) isForAWhile() bool {
	span, ok := x.leftTime()
	return ok && !x.action.has(slots.Duration) && (phrase.Starts("lasting", x.From(span.From)) || phrase.Starts("lasting", x.From(max(span.From-1, 0))))
}

// "Wifi off at ten", "cancel the timer in two minutes".
func (x *reading) isForLater() bool {
	if span, ok := x.leftTime(); ok {
		if x.action.has(slots.Duration) && x.action.Undo != nil && x.action.Undo.Action != x.action.Name {
			return false // of two lengths, either may be the timer's own
		}
		return !span.IsLength || phrase.Starts("delay", x.From(max(span.From-1, 0))) || phrase.Starts("delay", x.From(span.From))
	}
	return x.action.Changes() && !x.action.has(slots.When) && slices.ContainsFunc(x.unread, func(at int) bool {
		return phrase.Starts("delay", x.From(at)) && x.values.At(at+1).Is(slots.Duration)
	})
}

// "An alarm for 7 am London time".
func (x *reading) namesZone() bool {
	return x.action.Changes() && slices.ContainsFunc(x.unread, func(at int) bool {
		class := x.Language.Class(x.Words[at].Text)
		named := phrase.Starts("zone", x.From(at+1)) && (class == "#place" || x.Capitalised(at))
		return x.values.At(at-1).Is(slots.When) && (class == "#zone" || named)
	})
}

// freeText gives the free text of a change, unless quotation marks show where that ends.
func (x *reading) freeText() (slots.Value, bool) {
	at := x.values.Index(slots.Text)
	if at < 0 || !x.action.Changes() || x.Words[x.values[at].From].Quoted {
		return slots.Value{}, false
	}
	return x.values[at], true
}

// "Text Jo at five saying…".
func (x *reading) timesMessage() bool {
	text, ok := x.freeText()
	for end := text.From + 1; ok && x.action.has(slots.Contact) && end < min(text.To-1, text.From+longestTime); end++ {
		leads := phrase.Starts("saying", x.From(end)) && !slices.Contains(x.Language.Openings, x.Slice(end, end+2).Plain())
		if leads && words.PlainlyTime(x.Slice(text.From, end)) {
			return true
		}
	}
	return false
}

// "Put lunch in at twelve and add soap to the list" has two commands, and no item that long.
func (x *reading) hidesOrder() bool {
	text, ok := x.freeText()
	if !ok || x.action.itemParam() == "" || !x.action.has(slots.Name) {
		return false
	}
	_, found := phrase.Within("furtherOrder", x.Slice(text.From, text.To), annotate.MostWords)
	return found
}

// "Remind me to leave at 8 tomorrow, not today".
func (x *reading) hasTwoTimes() bool {
	text, ok := x.freeText()
	if !ok || !x.values.At(text.To).Is(slots.When) {
		return false
	}
	end := text.To
	for end > text.From && x.Language.TimeLinks[x.Words[end-1].Text] {
		end--
	}
	for from := max(text.From, end-longestTime); from < end && end < text.To; from++ {
		if words.PlainlyTime(x.Slice(from, end)) {
			return true
		}
	}
	return false
}
