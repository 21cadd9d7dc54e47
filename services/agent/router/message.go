package router

import (
	"slices"
	"strings"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// A pattern or the tagger finds where a recipient begins. The language's own grammar is surer
// of where the name ends and the message starts, and serves every plugin alike.

// addressed settles the ends of a recipient and of the message after it.
func (a *Action) addressed(sentence words.Sentence, values slots.Values) slots.Values {
	at := values.Index(slots.Contact)
	if at < 0 {
		return values
	}
	name := values[at]
	if before := name.From - 1; before > 0 && sentence.Capitalised(before) && words.NameEnd(sentence, before) >= name.To && words.IsPerson(sentence, before) &&
		(at == 0 || values[at-1].To <= before) {
		name.From = before // the tagger took the surname alone
	}
	end := words.NameEnd(sentence, name.From)
	next := slices.IndexFunc(values, func(v slots.Value) bool { return v.Slot != nil && v.From >= name.To })
	if next >= 0 && (values[next].Slot.Kind != slots.Text || end > values[next].To) {
		return values
	}
	start := messageStart(sentence, end)
	message := slots.Value{Param: a.unfilledText(values.Params(sentence.Language)), From: start, To: len(sentence.Words)}
	switch {
	case next >= 0 && end == values[next].To: // it was only the surname
		values = slices.Delete(values, next, next+1)
	case next >= 0:
		if message = values[next]; end != name.To || message.From < start || opensClause(sentence, start) {
			message.From = start
		}
		values = slices.Delete(values, next, next+1)
	case end < name.To && message.Param == "":
		return values
	}
	if moved, ok := name.Spanning(sentence, name.From, end); ok {
		values[at] = moved
	}
	if message.Slot = a.Slot(message.Param); message.Slot == nil {
		return values
	}
	if !slices.ContainsFunc(values, func(v slots.Value) bool { return v.Slot != nil && v.From >= message.To }) {
		message.To = messageEnd(sentence, message.From)
	}
	if message, ok := message.Spanning(sentence, message.From, message.To); ok {
		values = slices.Insert(values, at+1, message)
	}
	return values
}

// withoutVerbAsName keeps a recipient out of the words that open a request: "answer Dad", "put Radio 4 on".
func withoutVerbAsName(request annotate.Request, values slots.Values) slots.Values {
	at, start := values.Index(slots.Contact), phrase.PoliteStart(request.Sentence)
	if at < 0 || values[at].From > start {
		return values
	}
	if request.Orders(start) {
		start++
	}
	if name, ok := values[at].Spanning(request.Sentence, start, values[at].To); ok {
		values[at] = name
		return values
	}
	return slices.Delete(values, at, at+1)
}

// unfilledText names the required free text that an action still lacks.
func (a *Action) unfilledText(given map[string]any) string {
	for _, name := range a.Schema.Required {
		if slot := a.Slot(name); slot != nil && slot.Kind == slots.Text && given[name] == nil {
			return name
		}
	}
	return ""
}

const longestLead = 20

// messageStart skips the words that lead from a name to its message: "on WhatsApp and let her know that".
func messageStart(sentence words.Sentence, nameEnd int) int {
	language, rest := sentence.Language, sentence.Slice(nameEnd, min(nameEnd+longestLead, len(sentence.Words)))
	rest.Words = slices.Clone(rest.Words)
	for i, word := range rest.Words {
		if word.Text == sentence.Words[nameEnd-1].Text { // "text Jo and tell Jo that"
			rest.Words[i].Text = language.Pronoun
		}
	}
	length, _ := phrase.Opening("toMessage", rest)
	if length == 0 && nameEnd > 1 && len(rest.Words) > 1 && language.Asking.Frames[rest.Words[0].Text] != "" && language.Asking.Verbs[sentence.Words[nameEnd-2].Text] {
		length = 1 // "ask Jo for"
	}
	start := nameEnd + length
	if length == 0 || start == len(sentence.Words) {
		return start
	}
	// The last of them may be the message's own: "text Jo that is fine", "text Jo, about time".
	last := sentence.Words[start-1].Text
	if slices.Contains(language.Openings, last+" "+sentence.Words[start].Text) || language.Links[last] && sentence.Words[start-2].Pause {
		return start - 1
	}
	return start
}

// messageEnd leaves out how a message is to go: "by text".
func messageEnd(sentence words.Sentence, start int) int {
	for end := max(start, len(sentence.Words)-6); end < len(sentence.Words); end++ {
		if phrase.Covers("afterMessage", sentence.From(end)) {
			return end
		}
	}
	return len(sentence.Words)
}

func opensClause(sentence words.Sentence, at int) bool {
	if at >= len(sentence.Words) {
		return false
	}
	word, language := sentence.Words[at], sentence.Language
	first, _, _ := strings.Cut(word.Text, "'")
	return word.Quoted || language.Asking.Subjects[first] || language.Asking.Interrogatives[first] || language.Greetings[first] || language.Determiners[first]
}

// wholePlace takes in the capitals on either side, so that New Delhi is not Delhi.
func wholePlace(sentence words.Sentence, values slots.Values) {
	at := values.Index(slots.Place)
	if at < 0 {
		return
	}
	takes := func(word int) bool {
		if word < 1 || word == len(sentence.Words) || !sentence.Capitalised(word) || slices.ContainsFunc(values, func(v slots.Value) bool { return v.From <= word && word < v.To }) {
			return false
		}
		text, place := sentence.Words[word].Text, values[at]
		wider, ok := place.Spanning(sentence, min(word, place.From), max(word+1, place.To))
		if ok = ok && len(text) > 1 && sentence.Language.Class(text) == text && !sentence.Words[min(word, place.To-1)].Pause; ok {
			values[at] = wider
		}
		return ok
	}
	for takes(values[at].From-1) || takes(values[at].To) {
	}
}

func isMessage(sentence words.Sentence, values slots.Values) bool {
	return values.Has(slots.Contact) && values.Has(slots.Text) && !addressesNobody(sentence, values)
}

// addressesNobody reports a message whose recipient is no person, as in "tell my bank that I am away" and "say goodbye to summer",
// or one that comes first and does not begin as a message does, as in "text Jo I am driving to Leeds".
func addressesNobody(sentence words.Sentence, values slots.Values) bool {
	name, text := values.Index(slots.Contact), values.Index(slots.Text)
	if name < 0 || text < 0 {
		return false
	}
	first := sentence.Words[values[text].From]
	return !words.IsPerson(sentence, values[name].From) ||
		text < name && !first.Quoted && (words.IsPerson(sentence, values[text].From) && !sentence.Language.Greetings[first.Text] || sentence.Language.Determiners[first.Text])
}

// isNoMessage reports an order for a machine, or a payment: "tell the oven to preheat", "send 20 quid to Jo".
func isNoMessage(sentence words.Sentence, values slots.Values) bool {
	language := sentence.Language
	return values.Has(slots.Contact) && slices.ContainsFunc(values, func(v slots.Value) bool {
		if !v.Is(slots.Contact) && !v.Is(slots.Text) || v.To-v.From > 2 || sentence.Words[v.From].Quoted {
			return false
		}
		last := sentence.Words[v.To-1].Text
		if v.Slot.Kind == slots.Contact {
			return language.Nobodies[last]
		}
		return language.Currencies[last] && phrase.Begins("pays", sentence)
	})
}
