package router

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pipit/services/agent/annotate"
	"pipit/services/agent/slots"
)

// A value such as "her" or "that" stands for a person or a text of the focus.

// WithoutPronouns puts the person or the text last spoken of in place of "her" or "that". If there is none, the value is dropped, and so asked for.
// The last reply is that text, if it was the answer to a question or something written.
func (r *Router) WithoutPronouns(ctx context.Context, decision Decision, focus Focus, lastReply string) Decision {
	action := r.Action(decision.Action)
	for name, value := range decision.Params {
		said, _ := value.(string)
		slot, plain := action.Slot(name), r.language.Split(said).Plain()
		var found any
		switch {
		case slot != nil && slot.Kind == slots.Contact && r.language.Pronouns[plain]:
			found = r.newRequest(ctx, Options{Focus: focus}).person(action, name)
		case slot != nil && slot.Kind == slots.Text && slices.Contains(r.language.Texts, plain):
			found = r.text(action, focus, lastReply)
		case slot != nil && slot.Kind == slots.Text && !action.has(slots.Contact):
			found = r.withEarlierObject(decision, name, focus)
		default:
			continue
		}
		if decision = decision.without(name); found != nil {
			decision = decision.With(slots.Value{Param: name, Value: found})
		}
	}
	return decision
}

// withEarlierObject spells out the "it" of a short text: "when did I last take it", "remind me to do it again".
// A reminder is heard long afterwards, so it keeps its own words and gains the earlier ones.
// It gives nil for a bare "do that" which stands for nothing.
func (r *Router) withEarlierObject(decision Decision, param string, focus Focus) any {
	action, text := r.Action(decision.Action), fmt.Sprint(decision.Params[param])
	said := withoutTrailer(r.language.Split(text))
	if count := len(said.Words); count == 0 || count > 2 || !r.language.Things[said.Words[count-1].Text] {
		return text
	}
	last, recent := focus.Last()
	isReminder := action.Changes() && action.has(slots.When)
	switch {
	case isReminder && decision.Because != "":
		return fmt.Sprintf("%s (%s)", text, decision.Because)
	case isReminder && len(focus) > 0 && focus[len(focus)-1].At.IsZero(): // it was read back, and turned down
		return fmt.Sprintf("%s (%s)", text, r.Wording(focus[len(focus)-1].Decision))
	case isReminder && last.Reason == NoTool:
		return last.Question
	}
	for _, command := range slices.Backward(focus) {
		earlier := r.Action(command.Action)
		wasAskedAbout := command.At.Equal(last.At) && earlier != nil && !earlier.Changes() && action.Changes()
		if !recent || (command.Undo == nil || r.removes(earlier)) && !wasAskedAbout || earlier.Plugin != r.Action(last.Action).plugin() {
			continue
		}
		object := r.textOf(command)
		switch {
		case object == "":
		case isReminder && earlier.Plugin != action.Plugin:
			return fmt.Sprintf("%s (%s)", text, object)
		case !action.Changes() && command.Params[param] != nil:
			return object
		}
	}
	if isReminder && r.language.Empty[said.Words[0].Text] {
		return nil
	}
	return text
}

func (q *request) person(action *Action, param string) any {
	for _, command := range slices.Backward(q.Focus) {
		earlier := q.Action(command.Action)
		if value := command.Params[earlier.ParamOf(slots.Contact)]; value != nil {
			return value
		}
		// Messages were read without naming anyone. The plugin has its own word for their sender.
		if earlier.has(slots.Contact) && !earlier.Changes() && earlier.Plugin == action.Plugin {
			return q.fixedInPlugin(action.Plugin, param)
		}
		if named := q.contactIn(fmt.Sprintln(command.Question, slices.Collect(maps.Values(command.Params)))); named != "" {
			return named
		}
	}
	return nil
}

// contactIn gives the words for the one contact that a text names: "Tom" in "a meeting with Tom".
func (q *request) contactIn(text string) (named string) {
	said := q.language.Split(strings.NewReplacer("[", " ", "]", " ", "'s", "").Replace(text))
	for at := 0; at < min(len(said.Words), annotate.MostWords); at++ {
		length := 0
		for _, contact := range q.contacts() {
			length = max(length, sharedWords(contact, said.From(at)))
		}
		if word := said.Words[at].Text; length == 0 || q.language.IsOrdinary(word) && !q.language.Kin[word] {
			continue
		}
		if named != "" {
			return ""
		}
		named, at = said.Slice(at, at+length).Bare(), at+length
	}
	return named
}

// fixedInPlugin gives a value that any pattern of a plugin sets a parameter to without words, or nil.
func (q *request) fixedInPlugin(plugin, param string) any {
	for _, action := range q.actions {
		if value := action.fixedValue(param); value != nil && action.Plugin == plugin {
			return value
		}
	}
	return nil
}

// textOf gives what a command's thing is called, or else its free text.
func (r *Router) textOf(command Spoken) string {
	action := r.Action(command.Action)
	if action == nil {
		return ""
	}
	text, _ := command.Meant().Params[action.textGiven(command.Params)].(string)
	return cmp.Or(command.Subject, text)
}

// text gives an item for an item, and for a message or a text to work on, whatever was last said.
func (r *Router) text(action *Action, focus Focus, lastReply string) any {
	picksItem := action.Changes() && !action.has(slots.Contact) && (action.itemParam() != "" && action.has(slots.Name) || r.removes(action))
	for back, command := range slices.Backward(focus) {
		earlier := r.Action(command.Action)
		isAnswer := command.Ran && !earlier.Changes() || command.Reason == Write || command.Reason == WriteMore
		switch {
		case picksItem && (earlier == nil || earlier.Plugin != action.Plugin):
		case isAnswer && earlier.plugin() == action.Plugin && action.Undo != nil && r.textOf(command) != "":
			return r.textOf(command) // "did I take my pills", and then "took them just now"
		case isAnswer && command.Subject != "" && !action.has(slots.Contact):
			return command.Subject // the word that was spelt
		case !picksItem && isAnswer && back == len(focus)-1 && lastReply != "":
			return lastReply
		case !picksItem && (isAnswer || earlier == nil):
			return nil
		case command.Reason == Undo:
			return nil
		case earlier.has(slots.Contact) && action.has(slots.When):
			return nil // a message is no name for an event
		case r.textOf(command) != "":
			return r.textOf(command)
		}
	}
	return nil
}
