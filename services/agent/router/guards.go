package router

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/agent/classify"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// A classifier sees the same words in "call Jo", "don't call Jo", "did you call Jo" and "he said call Jo".
// These rules tell them apart. No pattern needs them, since a pattern accounts for every word.

func opens(name string, sentence words.Sentence) (rest words.Sentence, ok bool) {
	for _, from := range []words.Sentence{sentence, unadorned(sentence)} {
		if length, ok := Own(name).Opening(from); ok {
			return from.From(length), true
		}
	}
	return sentence, false
}

func starts(name string, sentence words.Sentence) bool {
	_, ok := Own(name).Opening(sentence)
	return ok
}

// Begins reports whether a sentence opens, perhaps after some politeness, with one of the language's own patterns.
func Begins(name string, sentence words.Sentence) bool {
	_, ok := opens(name, sentence)
	return ok
}

func forbids(sentence words.Sentence) bool {
	return Begins("forbids", sentence) && !Begins("notForbids", sentence)
}

// saysNothing is for a word or two that could be about anything, as a misheard "yes" is: "us", "us please".
func saysNothing(request words.Sentence) bool {
	language := request.Language
	return len(request.Words) <= 2 && !slices.ContainsFunc(request.Texts(), func(word string) bool {
		return !language.Common[word] && !language.NotInNames[word] || request.Language.Class(word) == "#day" || request.Language.Class(word) == "#today"
	})
}

// mentionsOnly reports whether a sentence shows any sign of speaking of a command rather than giving it.
func mentionsOnly(sentence words.Sentence) bool {
	return Begins("howTo", sentence) || Begins("whether", sentence) || Begins("supposing", sentence) || reportedAt(sentence) >= 0 ||
		slices.ContainsFunc(sentence.Words, func(w words.Word) bool { return sentence.Language.Negators[w.Text] })
}

// reportedAt finds "said" and its like. "I said" reports nobody else.
func reportedAt(sentence words.Sentence) int {
	for at := range min(len(sentence.Words), 24) {
		if starts("reported", sentence.From(at)) && (at == 0 || sentence.Words[at-1].Text != "i") {
			return at
		}
	}
	return -1
}

// isNoOrder is for what only begins as an order does: "phone bill", though not "phone Bill", and "remind me where I parked" without a time.
func isNoOrder(sentence words.Sentence, values []slots.Value) bool {
	return starts("compound", sentence) && !sentence.Capitalised(1) ||
		Begins("wantsAnswer", sentence) && !slices.ContainsFunc(values, isKind(slots.When)) && !slices.ContainsFunc(values, isKind(slots.Contact))
}

// recounts reports whether a sentence only tells what happened: "my alarm went off at six", but not "I paid it so drop the reminder".
func (a *Action) recounts(sentence words.Sentence) bool {
	language, said := sentence.Language, sentence.Slice(0, min(len(sentence.Words), longestCompound))
	verb, ok := Own("subject").Opening(said)
	reach := 1
	if !ok && language.Determiners[said.Words[0].Text] {
		verb, reach = 2, 3
	} else if !ok {
		return false
	}
	texts := said.Texts()
	past := slices.IndexFunc(texts[min(verb, len(texts)):min(verb+reach, len(texts))], language.IsPast)
	if past < 0 || language.Asking.Auxiliaries[texts[verb+past-1]] && !language.Pasts[texts[verb+past-1]] || slices.ContainsFunc(texts, func(word string) bool { return language.Wishes[word] }) {
		return false
	}
	for at := verb + past + 1; at < len(texts); at++ {
		if before := texts[at-1]; !language.Determiners[before] && !language.Articles[before] && a.mayBeginWith(texts[at]) {
			return false
		}
	}
	return true
}

// mayBeginWith reports whether one of the action's patterns or examples begins with a telling word.
func (a *Action) mayBeginWith(word string) bool {
	language := words.English()
	return !language.Common[word] && !language.Asking.Subjects[word] &&
		(a.patternBeginsWith(word) || slices.ContainsFunc(a.Examples, func(example string) bool { return strings.HasPrefix(example, word+" ") }))
}

// laterOrder finds the order that a question goes on to: "is salt on the list? if not, add it".
func (r *Router) laterOrder(sentence words.Sentence) (words.Sentence, bool) {
	for at := 3; at < min(len(sentence.Words), longestCompound); at++ {
		length, linked := Own("otherwise").Opening(sentence.From(at))
		if (linked || sentence.Words[at-1].Pause) && at+length < len(sentence.Words) && r.beginsCommand(sentence.From(at+length), true) {
			return sentence.From(at + length), true
		}
	}
	return sentence, false
}

// about gives the action that some words would ask for if they stood alone, or nil.
func (r *Router) about(ctx context.Context, sentence words.Sentence) *Action {
	if len(sentence.Words) == 0 {
		return nil
	}
	sentence = sentence.Slice(0, min(len(sentence.Words), longestCompound)) // one request may be asked about many times
	if decision, ok := r.Template(sentence); ok {
		return r.Action(decision.Action)
	}
	best := r.learner.rank(ctx, unadorned(sentence))[0]
	if action := r.Action(best.Label); action != nil && best.Probability >= sureToChange {
		return action
	}
	return nil
}

// question answers "how do I…" and "what if I…" where they are about an action.
func (r *Router) question(ctx context.Context, sentence words.Sentence) (Decision, bool) {
	if rest, ok := opens("howTo", sentence); ok {
		if action := r.about(ctx, rest); action.Changes() && action.Sample != nil {
			return talk(TierClassifier, fmt.Sprintf(sentence.Language.Replies.HowTo, action.Sample.Text)), true
		}
	}
	if rest, ok := opens("supposing", sentence); ok {
		if action := r.about(ctx, rest); action.Changes() {
			return talk(TierClassifier, ""), true
		}
	}
	return Decision{}, false
}

// inquiry narrows the guesses for a question to those that change nothing. It gives an answer instead if the question is about a change.
func (r *Router) inquiry(ctx context.Context, sentence words.Sentence, guesses []classify.Guess) ([]classify.Guess, *Decision) {
	rest, whether := opens("whether", sentence)
	if !whether && !Begins("howTo", sentence) && !Begins("supposing", sentence) {
		if !Begins("asks", sentence) {
			return guesses, nil
		}
		if order, ok := r.laterOrder(sentence); ok {
			return r.ordered(ctx, order, guesses), nil
		}
	}
	top := guesses[0]
	if whether {
		// The alarms can be listed, but only the history knows of a message.
		if asked := r.about(ctx, rest); asked.Changes() && (r.Action(top.Label) == nil || r.Action(top.Label).Changes() || asked.Effect != pluginv1.Effect_EFFECT_LOCAL) {
			return nil, &Decision{Action: Chat, Tier: TierClassifier, Whether: asked.Name}
		}
	}
	guesses = slices.DeleteFunc(guesses, func(g classify.Guess) bool { return r.Action(g.Label).Changes() })
	if !r.Action(top.Label).Changes() {
		return guesses, nil
	}
	total := 0.0
	for _, guess := range guesses {
		total += guess.Probability
	}
	if r.Action(guesses[0].Label) != nil && guesses[0].Probability >= leastReading {
		guesses[0].Probability /= total
	} else if top.Probability >= surePart {
		return nil, new(talk(TierClassifier, sentence.Language.Replies.CannotCheck)) // the model would guess whether the torch is on
	}
	return guesses, nil
}

// ordered gives an order the probability of the question that led to it, where the whole was taken for that question.
func (r *Router) ordered(ctx context.Context, order words.Sentence, guesses []classify.Guess) []classify.Guess {
	top := r.Action(guesses[0].Label)
	if top == nil || top.Changes() {
		return guesses
	}
	if action := r.about(ctx, order); action.Changes() && action.Plugin == top.Plugin {
		guesses[0].Label = action.Name
	}
	return guesses
}

// withheld gives the decision to run nothing, if the words around a command take it back.
func (r *Router) withheld(ctx context.Context, sentence words.Sentence, action *Action, values []slots.Value) (Decision, bool) {
	language := sentence.Language
	outside := func(at int) bool {
		return !slices.ContainsFunc(values, func(v slots.Value) bool {
			return v.Slot != nil && v.Slot.Kind == slots.Text && v.From <= at && at < v.To
		})
	}
	// Words that follow the command cannot be what frames it: "set an alarm so that I do not oversleep".
	framed := func(at int) bool {
		earlier := r.about(ctx, sentence.Slice(0, at))
		return earlier != action || at < 3 && !r.beginsCommand(sentence, true)
	}
	quoted := slices.IndexFunc(sentence.Words, func(w words.Word) bool { return w.Quoted })
	if at := reportedAt(sentence); at >= 0 && (action.Changes() || quoted >= 0) && framed(at) {
		return talk(TierClassifier, language.Replies.Quoted), true
	}
	if verb := unadorned(sentence); starts("otherDeed", verb) && !starts("forMe", verb.From(1)) && !action.mayBeginWith(verb.Words[0].Text) {
		return talk(TierClassifier, language.Replies.NoTool), true
	}
	if !action.Changes() {
		return Decision{}, false
	}
	if isNoMessage(sentence, values) {
		return talk(TierClassifier, language.Replies.NoTool), true
	}
	if isNoOrder(sentence, values) || action.recounts(sentence) {
		return talk(TierClassifier, ""), true
	}
	if rest, intends := opens("intends", sentence); intends && len(rest.Words) > 0 && r.beginsCommand(rest, true) || Begins("narrates", sentence) {
		if _, orders := r.laterOrder(sentence); !orders {
			return talk(TierClassifier, ""), true
		}
	}
	if quoted >= 0 && outside(quoted) && framed(quoted) {
		return talk(TierClassifier, language.Replies.Quoted), true
	}
	for at, word := range sentence.Words[:min(len(sentence.Words), longestCompound)] {
		if !language.Negators[word.Text] || word.Pause || at > 0 && Begins("otherwise", sentence.From(at-1)) || at+1 == len(sentence.Words) || language.Harmless[sentence.Words[at+1].Text] {
			continue
		}
		end := at + 1
		for ; end < len(sentence.Words) && !sentence.Words[end-1].Pause && !language.Consequences[sentence.Words[end].Text]; end++ {
		}
		// "I don't need the alarm" asks for its removal, but "I don't want the alarm removed" does not.
		if clause := sentence.Slice(at+1, end); Begins("unwanted", clause) && (r.removes(action) || end < len(sentence.Words)) {
			if slices.ContainsFunc(clause.Texts(), func(word string) bool { return language.Removed[word] }) {
				return talk(TierClassifier, language.Replies.Declined), true
			}
			continue
		}
		// The negation changes nothing in how the words classify, so it must be the action that is negated.
		if negated := r.about(ctx, sentence.Slice(at+1, end)); negated.Changes() && framed(at) {
			if later := r.about(ctx, sentence.From(end)); later != action {
				return talk(TierClassifier, language.Replies.Declined), true
			}
		}
	}
	return Decision{}, false
}

// removes reports whether an action is how another is taken back.
func (r *Router) removes(action *Action) bool {
	return action.Undo.GetAction() != action.Name && slices.ContainsFunc(r.actions, func(other *Action) bool {
		return other.Undo.GetAction() == action.Name && len(other.Schema.Required) > 0
	})
}
