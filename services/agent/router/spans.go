package router

import (
	"slices"
	"strings"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// wholeText gives free text the words at its ends that would change its meaning if they were left out.
func wholeText(sentence words.Sentence, values []slots.Value) []slots.Value {
	at := slices.IndexFunc(values, isKind(slots.Text))
	if at < 0 || sentence.Words[values[at].From].Quoted {
		return values
	}
	text := values[at]
	from, to := text.From, text.To
	for start := max(from-2, 0); start < from; start++ {
		if Own("negatesText").Covers(sentence.Slice(start, from)) {
			from = start
		}
	}
	if next := slices.IndexFunc(values, func(v slots.Value) bool { return isKind(slots.When)(v) && v.From == to }); next >= 0 {
		last := values[next]
		earlier, _ := slots.Params(words.English(), values[:next])[last.Param].(string)
		if !sentence.Language.SaysWhen(earlier, last.Value.(string)) {
			to, values = last.To, slices.Delete(values, next, next+1)
		} else if day, ok := dayAfterNumber(sentence, last); ok {
			to, values[next] = day.From, day
		}
	}
	if wider, ok := spanning(sentence, text, from, to); ok {
		values[at] = wider
	}
	return values
}

// dayAfterNumber takes the number off a time such as that of "read chapter 7 tomorrow".
func dayAfterNumber(sentence words.Sentence, moment slots.Value) (slots.Value, bool) {
	_, isNumber := sentence.Language.ReadNumber([]string{sentence.Words[moment.From].Text})
	day, ok := spanning(sentence, moment, moment.From+1, moment.To)
	if !isNumber || !ok {
		return day, false
	}
	whole, _ := sentence.Language.ReadTime(moment.Value.(string))
	rest, _ := sentence.Language.ReadTime(day.Value.(string))
	return day, whole.HasClock() && rest.HasDay() && !rest.HasClock()
}

// withoutFragments has the mathematics asked for again if a number was left out of it:
// the answer to "14 times 2" is none to "3 point 14 times 2".
func withoutFragments(sentence words.Sentence, values []slots.Value) []slots.Value {
	if !slices.ContainsFunc(values, func(v slots.Value) bool {
		return v.Slot != nil && (v.Slot.Kind == slots.Expression || v.Slot.Kind == slots.Unit)
	}) {
		return values
	}
	for at, word := range sentence.Words {
		_, counts := sentence.Language.ReadNumber([]string{word.Text})
		if (counts || strings.ContainsAny(word.Text, "0123456789")) && !slices.ContainsFunc(values, func(v slots.Value) bool { return v.From <= at && at < v.To }) {
			return slices.DeleteFunc(values, func(v slots.Value) bool { return v.Slot != nil })
		}
	}
	return values
}

// withTimeAsked finds a time that the tagger missed, where it is all that is asked about: "what is tomorrow", "what is 5 pm in Tokyo".
func (a *Action) withTimeAsked(sentence words.Sentence, values []slots.Value) []slots.Value {
	param := a.ParamOf(slots.When)
	from, asks := Own("asks").Opening(sentence)
	if !asks || param == "" || a.Changes() || slices.ContainsFunc(values, isKind(slots.When)) {
		return values
	}
	to := len(sentence.Words)
	if place := slices.IndexFunc(values, isKind(slots.Place)); place >= 0 {
		to = values[place].From - 1
	}
	moment, ok := spanning(sentence, slots.Value{Param: param, Slot: a.Slot(param)}, from, to)
	if !ok || anyHolds(values, from, to) || !words.PlainlyTime(sentence.Slice(from, to)) {
		return values
	}
	return append([]slots.Value{moment}, values...)
}
