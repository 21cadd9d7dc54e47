package router

import (
	"context"
	"slices"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Question is what was asked about a command. Without a Param, the command was read back.
type Question struct {
	Decision Decision
	Param    string
	Choices  []string
}

// Answered gives the command with the value that was asked for, or with a correction. A whole new command is no answer.
func (r *Router) Answered(ctx context.Context, asked Question, said words.Sentence, options Options) (Decision, bool) {
	action, old := r.Action(asked.Decision.Action), asked.Decision
	if action == nil || len(said.Words) == 0 {
		return Decision{}, false
	}
	for _, naming := range []words.Sentence{said, clauses(said)[0]} { // "Carter, from the club"
		if choice, ok := choose(asked.Choices, naming); ok {
			return old.With(slots.Value{Param: asked.Param, Value: choice}), true
		}
	}
	q, slot := r.newRequest(ctx, options), action.Slot(asked.Param)
	if next, ok := q.otherPerson(old, said); ok && asked.Param == "" {
		return next, true
	}
	if p, ok := partAsides(said); ok && (slot == nil || slot.Kind != slots.Text) {
		if next, ok := r.Answered(ctx, asked, p.core, options); ok && (p.after == nil || !next.endsIn(slots.Text)) {
			return next, true
		}
	}
	if slot != nil && slot.Kind == slots.Text && asked.Choices == nil {
		if length, dictates := phrase.Opening("dictates", said); dictates && length < len(said.Words) {
			said = said.From(length)
		} else if next, ok := action.Corrected(old, said); ok && !action.has(slots.Contact) && phrase.Begins("changes", said) && !next.EndsOpen() {
			return next, true
		} else if q.isNewCommand(action, said) {
			return Decision{}, false
		} else if length, _ := phrase.Opening("followUp", said); length < len(said.Words) && !action.has(slots.Contact) {
			said = said.From(length)
		}
		if length, _ := phrase.Opening("putOn", said); length < len(said.Words) && action.itemParam() != "" && action.has(slots.Name) {
			said = said.From(length)
		}
		if rest, time := r.language.CutTime(said.Verbatim()); action.mainTime(old.Params) == "" && r.language.SaysWhen("", time) {
			if value, ok := action.fitting(old, r.language.Split(time), typedValues); ok && value.Is(slots.When) {
				old, said = old.With(value), r.language.Split(rest)
			}
		}
		value, ok := slots.Value{Param: asked.Param, Slot: slot}.Spanning(said, 0, len(said.Words))
		return old.With(value), ok
	}
	if length, says := phrase.Opening("dictates", said); says && slot != nil && !slot.Open { // "say quarter past five"
		if value, ok := slot.Answer(asked.Param, old.Params[asked.Param], withoutTrailer(said.From(length)), said); ok {
			return old.With(value), true
		}
	}
	command, isCommand := r.Template(said)
	corrects := phrase.Begins("changes", said) || phrase.Starts("appends", said) || action.has(slots.Contact) && action.has(slots.Text) && phrase.Starts("revise", said)
	if isCommand && command.Reason != Declined && !corrects && (slot == nil || slot.Kind != slots.Expression) {
		return Decision{}, false
	}
	if slot != nil && !IsYes(said) && (!slot.Open || !q.isNewCommand(action, said)) {
		if value, ok := slot.Answer(asked.Param, old.Params[asked.Param], withoutTrailer(said), said); ok {
			return old.With(value), true
		}
	}
	if next, ok := action.changed(old, said, typedValues); ok && slot != nil && old.Params[asked.Param] == nil && next.Params[asked.Param] != nil {
		return next, true // "below 2" gives more than was asked for
	}
	for at := max(len(said.Words)-3, 2); at < len(said.Words) && action.has(slots.Contact); at++ {
		if phrase.Covers("atTheEnd", said.From(at)) && r.language.Verbs[said.Words[0].Text] {
			return action.appended(old, said.Slice(1, at))
		}
	}
	if length, adds := phrase.Opening("addsToDraft", said); adds && !phrase.Starts("appends", said) {
		return action.appended(old, said.From(length))
	}
	return action.Corrected(old, said)
}

// Declines reports whether the answer to a question is no. A reason that follows it could be a new message, and nothing else.
func (r *Router) Declines(asked Question, said words.Sentence) bool {
	if _, corrects := phrase.Within("theOther", said, longestElliptical); corrects {
		return false
	}
	if all := clauses(said); len(all) > 1 && r.isCommand(all[len(all)-1]) {
		return false // "no, it is late, text him instead"
	}
	hasDraft := r.Action(asked.Decision.Action).has(slots.Text)
	if p, ok := partAsides(said); ok && IsNo(p.core) {
		return !hasDraft || p.before == nil && p.after == nil || !phrase.Covers("objection", p.core)
	}
	return IsNo(said) || phrase.Starts("noBecause", said) && !hasDraft
}

func (r *Router) isCommand(said words.Sentence) bool {
	command, _ := r.Template(said)
	return command.Understood() && len(command.Params) > 0
}

// isNewCommand reports whether words that could be any text are a request of their own.
func (q *request) isNewCommand(asking *Action, said words.Sentence) bool {
	if said.Words[0].Quoted {
		return false
	}
	if asking.Effect == pluginv1.Effect_EFFECT_LOCAL && phrase.Begins("asks", said) {
		return true // a message may be a question, but a reminder or an item is not
	}
	if all := clauses(said); len(all) > 1 { // "sorry, I was called away. Remind me to…"
		if again, _ := q.Template(all[len(all)-1]); again.Action == asking.Name && !asking.has(slots.Contact) {
			return true
		}
	}
	if phrase.Begins("aside", said) && !phrase.Begins("noAside", said) || annotate.Of(said).Form == annotate.Account {
		return false // a note or a log would take such words too
	}
	command := q.commands(said)[0]
	other := q.Action(command.Action)
	if other == nil || command.Reason == Hint {
		return phrase.Begins("summons", said)
	}
	// "Call Jo" is a likely thing to be reminded of.
	isErrand := asking.Effect == pluginv1.Effect_EFFECT_LOCAL && other.has(slots.Contact) && other.Changes() && !command.values.Has(slots.Text)
	if isErrand || command.Tier == TierTemplate {
		return !isErrand
	}
	own := q.learner.lexicon(other.Name).Subject
	namesSubject := slices.ContainsFunc(said.Texts(), func(word string) bool { return own[keysOf(q.language, word, "")[0]] })
	return !command.NeedsYes() && command.Confidence >= surePart && namesSubject
}

// TriesToCorrect reports whether words begin as a correction does, and do not go on to a command of their own.
func (r *Router) TriesToCorrect(ctx context.Context, said words.Sentence, options Options) bool {
	length, objects := phrase.Opening("objection", said)
	if _, isCommand := r.Template(said); isCommand || phrase.Starts("revise", said) {
		return !isCommand
	}
	if !objects || length == len(said.Words) {
		return objects
	}
	if all := clauses(said); r.isCommand(all[len(all)-1]) {
		return false
	}
	return !phrase.Begins("asks", said.From(length)) && !r.newRequest(ctx, options).commands(said.From(length))[0].Understood()
}

// IsYes holds for a yes with nothing but approval around it.
func IsYes(said words.Sentence) bool {
	return consistsOf(said, "yes", "approval") && !said.IsQuestion()
}

// IsNo holds for a no with nothing but hesitation around it.
func IsNo(said words.Sentence) bool { return consistsOf(said, "no", "hesitation") }

// consistsOf reports whether a sentence is one phrase, said once or more, and otherwise only another.
func consistsOf(said words.Sentence, main, other string) (found bool) {
	for len(said.Words) > 0 && len(said.Words) <= longestElliptical {
		length, isMain := phrase.Opening(main, said)
		if longer, _ := phrase.Opening(other, said); longer > length {
			length, isMain = longer, false
		}
		if length == 0 {
			return false
		}
		found, said = found || isMain, said.From(length)
	}
	return found && len(said.Words) == 0
}

// AfterYes gives the command in "yes, and then turn the torch off".
func (r *Router) AfterYes(said words.Sentence) (Decision, bool) {
	for at := 1; at < min(len(said.Words), longestElliptical); at++ {
		length, joins := phrase.Opening("joiner", said.From(at))
		if joins && IsYes(said.Slice(0, at)) && !phrase.Starts("appends", said.From(at)) {
			command, _ := r.Template(said.From(at + length))
			return command, command.Understood()
		}
	}
	return Decision{}, false
}

// choose finds the one choice that is named, wholly or in part, or counted: "the second one", "2".
func choose(choices []string, said words.Sentence) (string, bool) {
	language := said.Language
	telling := slices.DeleteFunc(said.Texts(), language.Fillers.Has)
	var named []string
	for _, choice := range choices {
		own := language.Split(choice).Texts()
		if slices.Equal(own, telling) {
			return choice, true
		}
		if len(telling) > 0 && !slices.ContainsFunc(telling, func(word string) bool { return !slices.Contains(own, word) }) {
			named = append(named, choice)
		}
	}
	place, counted := language.ReadOrdinal(telling)
	// A number that is a part of one choice, as of "the 2 minute timer", names that.
	if named = slices.Compact(named); len(named) == 1 && !counted {
		return named[0], true
	}
	if number, ok := language.ReadNumber(telling); ok && !counted {
		place = int(number)
	} else if phrase.Covers("firstChoice", said) {
		place = 1
	} else if slices.Equal(telling, []string{language.Last}) {
		place = len(choices)
	}
	if place < 1 || place > len(choices) {
		return "", false
	}
	return choices[place-1], true
}
