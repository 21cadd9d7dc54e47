package router

import (
	"slices"
	"strings"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// contactsNoun is the list of names that any plugin's recipients come from.
const contactsNoun = "contacts"

// ownNames asks for them once in a request, and only if it needs them.
func (q *request) ownNames() []*toolsv1.NameList {
	if q.names == nil && q.services.Names != nil {
		q.names = append([]*toolsv1.NameList{}, q.services.Names(q.ctx)...)
	}
	return q.names
}

func (q *request) contacts() (names []string) {
	for _, list := range q.ownNames() {
		if list.Noun == contactsNoun {
			names = append(names, list.Names...)
		}
	}
	return names
}

// isContact reports whether a word is the first name of one of the user's contacts.
func (x *reading) isContact(word string) bool {
	if x.Language.IsOrdinary(word) {
		return false
	}
	return slices.ContainsFunc(x.ownNames(), func(list *toolsv1.NameList) bool {
		return list.Noun == contactsNoun && slices.ContainsFunc(list.Names, func(name string) bool {
			first, _, _ := strings.Cut(name, " ")
			return strings.EqualFold(first, strings.TrimSuffix(word, "'s"))
		})
	})
}

// byOwnName tries a request again with each of the user's names followed by its noun, so "is the fridge ok" reads "is the fridge feed ok".
func (q *request) byOwnName(sentence words.Sentence, plain Decision) (Decision, bool) {
	if plain.Tier == TierNone || plain.Refused() || plain.Reason == Declined || plain.Reason == Mention || len(sentence.Words) > annotate.MostWords {
		return Decision{}, false
	}
	said := " " + sentence.Plain() + " "
	for _, list := range q.ownNames() {
		for _, name := range list.Names {
			spoken := strings.ToLower(strings.NewReplacer("_", " ", "-", " ").Replace(name))
			before, _, found := strings.Cut(said, " "+spoken+" ")
			if !found || list.Noun == contactsNoun {
				continue
			}
			from := len(strings.Fields(before))
			to := from + len(strings.Fields(spoken))
			if from > 0 && q.language.Articles[sentence.Words[from-1].Text] { // "a river" is any river
				continue
			}
			text := sentence.Slice(0, to).Bare() + " " + list.Noun + " " + sentence.From(to).Verbatim()
			decision, ok := q.withinPlugin(list.Plugin, text, true)
			if ok && decision.values.Hold(from, to) && !decision.values.Hold(to, to+1) {
				return decision, true
			}
		}
	}
	return Decision{}, false
}

// withKnownRecipient ends a recipient where a contact's name does: "text anna lasagne is ready", "text will power see you".
func (q *request) withKnownRecipient(sentence words.Sentence, decision Decision) Decision {
	values := slices.Clone(decision.values)
	at := values.Index(slots.Contact)
	if at < 0 || !values.At(values[at].To).Is(slots.Text) || sentence.Words[values[at].To].Quoted || decision.Refused() {
		return decision
	}
	name, end := values[at], 0
	for _, contact := range q.contacts() {
		end = max(end, name.From+sharedWords(contact, sentence.From(name.From)))
	}
	if end < name.To && phrase.Starts("joiner", sentence.From(end)) {
		return decision // it is for two people
	}
	// A capital shows a surname, even if no contact has it.
	if end <= name.From || end == name.To || end < name.To && (sentence.Capitalised(end) || q.language.Titles[sentence.Words[end-1].Text]) {
		return decision
	}
	text := values.Index(slots.Text)
	recipient, isName := name.Spanning(sentence, name.From, end)
	message, isText := values[text].Spanning(sentence, messageStart(sentence, end), values[text].To)
	if !isName || !isText {
		return decision
	}
	values[at], values[text] = recipient, message
	moved := q.Action(decision.Action).decision(decision.Tier, sentence, values).because(decision.Reason)
	moved.Confidence = decision.Confidence
	return moved
}

// toEachRecipient makes two messages of one for two contacts. Each is read back by itself.
func (q *request) toEachRecipient(decisions []Decision) []Decision {
	action := q.Action(decisions[0].Action)
	param := action.ParamOf(slots.Contact)
	both, _ := decisions[0].Params[param].(string)
	said := q.language.Split(both)
	at, joins := phrase.Within("joiner", said, len(said.Words)-1)
	if len(decisions) > 1 || !joins || !action.Changes() || decisions[0].Params[action.unfilledText(nil)] == nil {
		return decisions
	}
	var each []Decision
	for _, name := range []words.Sentence{said.Slice(0, at), said.From(at + 1)} {
		if len(name.Words) == 0 || q.contactIn(name.Bare()) != name.Bare() {
			return decisions
		}
		each = append(each, decisions[0].With(slots.Value{Param: param, Value: name.Bare()}))
	}
	return each
}

// sharedWords counts the words with which a name and a sentence both begin.
func sharedWords(name string, sentence words.Sentence) (count int) {
	for word := range strings.FieldsSeq(name) {
		if count == len(sentence.Words) || !strings.EqualFold(strings.TrimSuffix(word, "."), sentence.Words[count].Text) {
			break
		}
		count++
	}
	return count
}
