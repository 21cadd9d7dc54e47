package router

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const longestTrailingRequest = 5 // words

// wholeText gives free text the words at its ends that would change its meaning if they were left out, and takes off those that are no part of it.
func wholeText(sentence words.Sentence, values slots.Values) slots.Values {
	values = slices.DeleteFunc(values, func(v slots.Value) bool {
		return v.Is(slots.Name) && phrase.Covers("um", sentence.Slice(v.From, v.To)) && !sentence.Capitalised(v.From) // "a timer for, er, ten minutes"
	})
	at := values.Index(slots.Text)
	if at < 0 || sentence.Words[values[at].From].Quoted {
		return values
	}
	text := values[at]
	if phrase.Covers("onlyPolite", sentence.Slice(text.From, text.To)) {
		return slices.Delete(values, at, at+1)
	}
	from, to := text.From, text.To
	for start := to - 1; start > max(from, to-longestTrailingRequest) && to < len(sentence.Words); start-- {
		if phrase.Covers("canYou", sentence.Slice(start, text.To)) { // "we are out of milk, can you put it on the list"
			to = start
		}
	}
	for start := max(from-2, 0); start < from; start++ {
		if phrase.Covers("negatesText", sentence.Slice(start, from)) {
			from = start
		}
	}
	if next := slices.IndexFunc(values, func(v slots.Value) bool { return v.Is(slots.When) && v.From == to }); next >= 0 {
		last := values[next]
		earlier, _ := values[:next].Params(sentence.Language)[last.Param].(string)
		if !sentence.Language.SaysWhen(earlier, last.Value.(string)) {
			to, values = last.To, slices.Delete(values, next, next+1)
		} else if day, ok := dayAfterNumber(sentence, last); ok {
			to, values[next] = day.From, day
		}
	}
	if wider, ok := text.Spanning(sentence, from, to); ok {
		values[at] = wider
	}
	return values
}

// dayAfterNumber takes the number off a time such as that of "read chapter 7 tomorrow".
func dayAfterNumber(sentence words.Sentence, moment slots.Value) (slots.Value, bool) {
	_, isNumber := sentence.Language.ReadNumber([]string{sentence.Words[moment.From].Text})
	day, ok := moment.Spanning(sentence, moment.From+1, moment.To)
	if !isNumber || !ok {
		return day, false
	}
	whole, _ := sentence.Language.ReadTime(moment.Value.(string))
	rest, _ := sentence.Language.ReadTime(day.Value.(string))
	return day, whole.HasClock() && rest.HasDay() && !rest.HasClock()
}

// withTimeAsked finds a time that the tagger missed, where it is all that is asked about: "what is tomorrow", "what is 5 pm in Tokyo".
func (a *Action) withTimeAsked(sentence words.Sentence, values slots.Values) slots.Values {
	param := a.ParamOf(slots.When)
	from, asks := phrase.Opening("asks", sentence)
	if !asks || param == "" || a.Changes() || values.Has(slots.When) {
		return values
	}
	to := len(sentence.Words)
	if place := values.Index(slots.Place); place >= 0 {
		to = values[place].From - 1
	}
	moment, ok := slots.Value{Param: param, Slot: a.Slot(param)}.Spanning(sentence, from, to)
	if !ok || values.Hold(from, to) || !words.PlainlyTime(sentence.Slice(from, to)) {
		return values
	}
	return append([]slots.Value{moment}, values...)
}

// widest gives each typed value the longest run of words that its slot reads, so that the words which modify it are its own.
func widest(request annotate.Request, values slots.Values) {
	const reach = 4
	for i, value := range values {
		if !value.Typed() {
			continue
		}
		others := slices.Delete(slices.Clone(values), i, i+1)
		for from := max(value.From-reach, 0); from <= value.From; from++ {
			for to := min(value.To+reach, value.Slot.Reach(request.Sentence, from)); to >= value.To && to-from > values[i].To-values[i].From; to-- {
				// A leading "for" or "the" would change the words that the plugin is given, and not their meaning.
				if from < value.From && request.Language.Empty[request.Words[from].Text] || others.Hold(from, to) {
					continue
				}
				if wider, ok := value.Spanning(request.Sentence, from, to); ok {
					values[i] = wider
				}
			}
		}
	}
}

// withoutPartsOfLengths drops a number that counts minutes or hours, as in "mute for ten minutes", unless its parameter is named for them.
func withoutPartsOfLengths(sentence words.Sentence, values slots.Values) slots.Values {
	return slices.DeleteFunc(slices.Clone(values), func(v slots.Value) bool {
		if !v.Is(slots.Number) || v.To == len(sentence.Words) || values.Hold(v.To, v.To+1) {
			return false
		}
		_, isLength := sentence.Language.ReadDuration(sentence.Slice(v.From, v.To+1).Texts())
		return isLength && !strings.Contains(v.Param, sentence.Language.Root(sentence.Words[v.To].Text))
	})
}

// complement reports whether two times are a day and an hour: "the bins go out on Wednesday, so remind me at seven".
func complement(language *words.Language, values slots.Values) bool {
	times := slices.DeleteFunc(slices.Clone(values), func(v slots.Value) bool { return !v.Is(slots.When) })
	if len(times) != 2 {
		return false
	}
	first, _ := language.ReadTime(fmt.Sprint(times[0].Value))
	second, _ := language.ReadTime(fmt.Sprint(times[1].Value))
	return !first.HasClock() && second.HasClock() && !second.HasDay() && !second.IsExact()
}

// withoutTimeOfReason chooses between two times, one of which only tells why: "wake me at six because I fly at nine".
func withoutTimeOfReason(request annotate.Request, values slots.Values) slots.Values {
	asked := slices.DeleteFunc(slices.Clone(values), func(v slots.Value) bool { return v.Is(slots.When) && request.Has(v.From, annotate.Reason) })
	if asked.Has(slots.When) && !complement(request.Language, values) {
		return asked
	}
	return values
}
