package router

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/services/agent/slots"
	"pipit/services/agent/words"
	"pipit/services/platform/occasion"
)

// refusal says why a change must not be made, if words that no value accounts for limit it.
// The classifier finds the right action for "cancel all timers but the egg one" and "wifi off at ten", yet running it would be wrong.
func (r *Router) refusal(action *Action, sentence words.Sentence, values []slots.Value) string {
	replies := words.English().Replies
	if !action.Changes() {
		return ""
	}
	if len(sentence.Words) > longestCompound && !slices.ContainsFunc(values, isKind(slots.Text)) {
		return fmt.Sprintf(replies.TooMany, longestCompound)
	}
	timed := action.has(slots.When)
	for at := range min(len(sentence.Words), longestCompound) {
		rest := sentence.From(at)
		// The free text of a removal only picks something out, and may be where the exception went.
		payload := slices.ContainsFunc(values, func(v slots.Value) bool { return isKind(slots.Text)(v) && v.From <= at && at < v.To }) && !r.removes(action)
		switch {
		case payload:
		case starts("exception", rest):
			return replies.NoExceptions
		case !timed && starts("condition", rest):
			return replies.OnlyNow
		case timed && !action.has(slots.Place) && slices.ContainsFunc(values, func(v slots.Value) bool { return isKind(slots.When)(v) && v.To == at }) && namesZone(rest):
			return replies.OnlyHere
		}
	}
	if !timed && isForLater(sentence, values) {
		return replies.OnlyNow
	}
	return ""
}

// namesZone is for the words after a time: "EST", "London time".
func namesZone(rest words.Sentence) bool {
	class := words.Class(rest.Words[0].Text)
	return class == "#zone" || len(rest.Words) > 1 && rest.Words[1].Text == "time" && (class == "#place" || rest.Capitalised(0))
}

const longestTime = 6 // words

// isForLater reports whether a request begins or ends with a time to come, which is in none of its values.
func isForLater(whole words.Sentence, values []slots.Value) bool {
	start, end := len(whole.Words)-len(unadorned(whole).Words), len(whole.Words)
	for end > start+1 && words.English().Thanks[whole.Words[end-1].Text] {
		end--
	}
	later := func(from, to int) bool {
		said := whole.Slice(from, to)
		moment, ok := occasion.Parse(said.Bare())
		if !ok || moment.Bare || strings.HasSuffix(said.Plain(), "today") || slices.ContainsFunc(values, func(v slots.Value) bool { return v.Slot != nil && v.From < to && from < v.To }) ||
			slices.ContainsFunc(whole.Slice(max(from-2, 0), from+1).Texts(), func(word string) bool { return words.English().NotWhen[word] }) {
			return false
		}
		at, err := moment.Resolve(time.Now())
		return err == nil && time.Until(at) > time.Second
	}
	for length := 1; length <= min(longestTime, end-start-1); length++ {
		if later(start, start+length) || later(end-length, end) {
			return true
		}
	}
	return false
}
