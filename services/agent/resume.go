package agent

import (
	"context"
	"slices"
	"strings"
	"time"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/agent/router"
	"pipit/services/agent/slots"
	values "pipit/services/language"
	"pipit/services/language/words"
)

// isYes holds for a whole, plain yes and nothing else.
func isYes(said words.Sentence) bool {
	return router.Own("yes").Covers(said) && !strings.Contains(said.Source, "?")
}

// resume takes the request as the answer to what is pending, if it is one. Any other request ends the wait.
func (t *turn) resume(ctx context.Context, said words.Sentence) (handled bool, err error) {
	waiting, no := t.before.Pending, router.Own("no").Covers(said)
	if waiting == nil {
		// With nothing pending, "stop" may be a command and "cancel that" an undo.
		command, _ := t.router.Template(said)
		if handled = (no || isYes(said)) && t.router.Action(command.Action) == nil && (t.recent() == nil || !router.Own("undo").Covers(said)); handled {
			t.say(language().Replies.NothingPending)
		}
		return handled, nil
	}
	if waiting.CommitID != "" {
		if isYes(said) {
			t.after.Last = t.before.Last // the request's earlier commands
			t.unrun = waiting.Rest
			if err := t.commitConfirmed(ctx, waiting.Decision, t.step(waiting.Decision), waiting.CommitID); err != nil { // tools knows whether it has expired
				return true, err
			}
			return true, t.each(ctx, waiting.Rest)
		}
		t.withdraw(ctx, waiting)
	}
	if no {
		t.say(language().Replies.Cancelled)
		return true, nil
	}
	next, ok := answered(t.router, waiting, said)
	switch {
	case !ok:
		return false, nil
	case time.Now().Before(waiting.Expires):
		t.after.Last = t.before.Last
		return true, t.each(ctx, append([]router.Decision{next}, waiting.Rest...))
	case next.EndsOpen():
		return false, nil // any words would have done, so these may be a new request
	}
	t.say(language().Replies.Lapsed)
	return true, nil
}

// answered gives what is pending with the value that was asked for, or with a correction.
func answered(r *router.Router, waiting *pending, said words.Sentence) (router.Decision, bool) {
	action := r.Action(waiting.Decision.Action)
	if action == nil {
		return router.Decision{}, false
	}
	slot := action.Slot(waiting.Param)
	if choice, ok := choose(waiting.Choices, said); ok {
		return waiting.Decision.With(slots.Value{Param: waiting.Param, Value: choice}), true
	}
	command, isCommand := r.Template(said)
	if slot != nil && slot.Kind == slots.Text && waiting.Choices == nil {
		if other := r.Action(command.Action); other != nil && action.Effect == pluginv1.Effect_EFFECT_LOCAL {
			// "Call Jo" may well be what to be reminded of, but neither "read my list" nor "add jam to my list" is an item for it.
			own := other.Plugin == action.Plugin && (!other.Changes() || command.Params[other.ParamOf(slots.Text)] != nil)
			if own || !other.Changes() && router.Begins("asks", said) {
				return router.Decision{}, false
			}
		}
		value, ok := slot.Parse(said)
		return waiting.Decision.With(slots.Value{Param: waiting.Param, Slot: slot, Value: value}), ok
	}
	if isCommand && (slot == nil || slot.Kind != slots.Expression) {
		return router.Decision{}, false
	}
	if slot != nil && !isYes(said) {
		if value, ok := router.Read(waiting.Param, slot, waiting.Decision.Params[waiting.Param], said); ok {
			return waiting.Decision.With(value), true
		}
	}
	return action.Corrected(waiting.Decision, said)
}

// choose finds the one choice that is named, wholly or in part, or counted ("the second one").
func choose(choices []string, said words.Sentence) (string, bool) {
	telling := slices.DeleteFunc(said.Texts(), func(word string) bool { return language().Fillers[word] })
	if at, ok := values.English().ReadOrdinal(telling); ok && at <= len(choices) {
		return choices[at-1], true
	}
	if len(choices) > 0 && slices.Equal(telling, []string{language().Last}) {
		return choices[len(choices)-1], true
	}
	var named []string
	for _, choice := range choices {
		own := said.Language.Split(choice).Texts()
		if slices.Equal(own, telling) {
			return choice, true
		}
		if !slices.ContainsFunc(telling, func(word string) bool { return !slices.Contains(own, word) }) {
			named = append(named, choice)
		}
	}
	if named = slices.Compact(named); len(named) != 1 || len(telling) == 0 {
		return "", false
	}
	return named[0], true
}
