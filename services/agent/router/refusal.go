package router

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
	"pipit/services/platform/wallclock"
)

// refusal says why a change must not be made, if words that no value accounts for limit it.
// The classifier finds the right action for "cancel all timers but the egg one" and "wifi off at ten", yet running it would be wrong.
func (r *Router) refusal(ctx context.Context, action *Action, sentence words.Sentence, values []slots.Value) string {
	replies := sentence.Language.Replies
	if !action.Changes() {
		return leftOut(replies.CannotAnswerFor, sentence, values, action.bearsOnAnswer)
	}
	if len(sentence.Words) > longestCompound && !slices.ContainsFunc(values, isKind(slots.Text)) {
		return fmt.Sprintf(replies.TooMany, longestCompound)
	}
	timed := action.has(slots.When)
	for at := range min(len(sentence.Words), longestCompound) {
		rest := sentence.From(at)
		// The free text of a removal only picks something out, and may be where the exception went.
		payload := slices.ContainsFunc(values, func(v slots.Value) bool { return isKind(slots.Text)(v) && holds(v, at) }) && !r.removes(action)
		switch {
		case payload, slices.ContainsFunc(values, func(v slots.Value) bool { return isKind(slots.When)(v) && holds(v, at) }):
		case starts("exception", rest):
			return replies.NoExceptions
		case !timed && starts("condition", rest):
			return replies.OnlyNow
		case !timed && !action.has(slots.Duration) && !action.has(slots.Text) && isForAWhile(rest):
			return replies.NotForAWhile
		case !timed && starts("delay", rest) && slices.ContainsFunc(values, func(v slots.Value) bool {
			return isKind(slots.Duration)(v) && v.From == at+1 && !slices.Contains(action.Schema.Required, v.Param)
		}):
			return replies.OnlyNow // "cancel the timer in two minutes"
		case action.isConditional(sentence, values, at):
			return replies.NoConditions
		case timed && !action.has(slots.Place) && slices.ContainsFunc(values, func(v slots.Value) bool { return isKind(slots.When)(v) && v.To == at }) && namesZone(rest):
			return replies.OnlyHere
		}
	}
	if !timed && isForLater(sentence, values) {
		return replies.OnlyNow
	}
	if other, ok := r.otherOrder(ctx, action, sentence, values); ok {
		return fmt.Sprintf(replies.LeftOut, other.Bare())
	}
	if (action.Missing(slots.Params(words.English(), values)) != "" || timed && !r.removes(action)) && !slices.ContainsFunc(values, isTyped) {
		return "" // it is about to be asked for
	}
	return leftOut(replies.LeftOut, sentence, values, action.bearsOnChange)
}

// isConditional reports whether an "if" or the like makes the change depend on something.
func (a *Action) isConditional(sentence words.Sentence, values []slots.Value, at int) bool {
	rest := sentence.From(at)
	if !starts("if", rest) || starts("politeIf", rest) {
		return false
	}
	if a.has(slots.Contact) && a.has(slots.Text) { // "ask Jo if…"
		return !slices.ContainsFunc(values, func(v slots.Value) bool { return v.Slot != nil && v.From < at })
	}
	return a.has(slots.When) || !a.has(slots.Text) // a list takes an item only "if it is not there" in any case
}

// misread says why a command must not be run although its values hold every word: its free text has taken a part of the time.
func (a *Action) misread(sentence words.Sentence, values []slots.Value) string {
	language, at := sentence.Language, slices.IndexFunc(values, isKind(slots.Text))
	if at < 0 || !a.Changes() || sentence.Words[values[at].From].Quoted {
		return ""
	}
	text := values[at]
	if a.has(slots.Contact) { // "text Jo at five saying…"
		for end := text.From + 1; end < min(text.To-1, text.From+longestTime); end++ {
			if starts("saying", sentence.From(end)) && !slices.Contains(language.Openings, sentence.Slice(end, end+2).Plain()) && words.PlainlyTime(sentence.Slice(text.From, end)) {
				return language.Replies.OnlyNow
			}
		}
		return ""
	}
	next := slices.IndexFunc(values, func(v slots.Value) bool { return isKind(slots.When)(v) && v.From == text.To })
	if next < 0 {
		return ""
	}
	end := text.To
	for end > text.From && language.TimeLinks[sentence.Words[end-1].Text] {
		end--
	}
	for from := max(text.From, end-longestTime); from < end && end < text.To; from++ {
		if words.PlainlyTime(sentence.Slice(from, end)) {
			return fmt.Sprintf(language.Replies.NotOneTime, sentence.Slice(from, values[next].To).Bare())
		}
	}
	return ""
}

// isForAWhile is for words that begin "until seven" or "for an hour".
func isForAWhile(rest words.Sentence) bool {
	for end := 2; end <= min(len(rest.Words), longestTime) && starts("lasting", rest); end++ {
		if moment, ok := rest.Language.ReadTime(rest.Slice(1, end).Bare()); ok && (rest.Words[0].Text != "for" || moment.Bare && end > 2) {
			return true
		}
	}
	return false
}

// namesZone is for the words after a time: "EST", "London time".
func namesZone(rest words.Sentence) bool {
	class := rest.Language.Class(rest.Words[0].Text)
	return class == "#zone" || len(rest.Words) > 1 && rest.Words[1].Text == "time" && (class == "#place" || rest.Capitalised(0))
}

const longestTime = 6 // words

// isForLater reports whether a request begins or ends with a time to come, which is in none of its values.
func isForLater(whole words.Sentence, values []slots.Value) bool {
	start, end := len(whole.Words)-len(unadorned(whole).Words), len(whole.Words)
	for end > start+1 && whole.Language.Thanks[whole.Words[end-1].Text] {
		end--
	}
	later := func(from, to int) bool {
		said := whole.Slice(from, to)
		moment, ok := whole.Language.ReadTime(said.Bare())
		if !ok || moment.Bare || strings.HasSuffix(said.Plain(), "today") || slices.ContainsFunc(values, func(v slots.Value) bool { return v.Slot != nil && v.From < to && from < v.To }) ||
			slices.ContainsFunc(whole.Slice(max(from-2, 0), from+1).Texts(), func(word string) bool { return whole.Language.NotWhen[word] }) {
			return false
		}
		at, err := moment.Resolve(wallclock.Now())
		return err == nil && time.Until(at) > time.Second
	}
	for length := 1; length <= min(longestTime, end-start-1); length++ {
		if later(start, start+length) || later(end-length, end) {
			return true
		}
	}
	return false
}
