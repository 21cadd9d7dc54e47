package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/agent/phrase"
	"pipit/services/agent/router"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/explain"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// The action that takes a call off the schedule, and the field that names the call in a result.
const (
	cancelLater = "cancel_later"
	laterID     = "later_id"
)

const longestTiming = 6 // words, at the start of a message

// plan is when a command runs. The zero value is at once, and for good.
type plan struct {
	// later is set if it is not to run yet.
	later *toolsv1.Later
	// until is set if it runs now and is then changed back.
	until time.Time
}

// planFor fails for a command that is limited in a way that cannot be kept. It goes by the words
// of the time rather than the reason, so that a correction or an answer does not make the command run at once.
func (t *turn) planFor(decision router.Decision) (plan, error) {
	timed := decision.Reason == router.Later || decision.Reason == router.ForAWhile
	switch {
	case decision.Refused() && (!timed || decision.Timing == ""):
		return plan{}, errors.New(t.language.Reasons[string(decision.Reason)])
	case decision.Timing == "":
		return plan{}, nil
	case timed && len(decision.Unread) > 0:
		return plan{}, fmt.Errorf("%s %s", t.doubt(decision), t.language.Reasons["nothing_set"])
	}
	said := t.language.Split(decision.Timing)
	at, ok, err := t.moment(said)
	switch lasts := phrase.Starts("lasting", said); {
	case err != nil:
		return plan{}, err
	case lasts && !t.canChangeBack(decision):
		return plan{}, errors.New(t.language.Reasons[string(router.ForAWhile)])
	case !ok:
		return plan{}, errors.New(t.language.Reasons[string(router.Later)])
	case lasts:
		return plan{until: at}, nil
	}
	return plan{later: &toolsv1.Later{At: timestamppb.New(at), Words: t.plainly(decision), HoweverLate: decision.ChangesBack}}, nil
}

// moment reads one time of day or length of time. A day alone, or a repetition, is not enough to act on.
func (t *turn) moment(said words.Sentence) (at time.Time, ok bool, err error) {
	w, ok := t.language.ReadTime(said.Verbatim())
	if lead, lasts := phrase.Opening("lasting", said); lasts {
		w, ok = t.language.ReadTime(said.From(lead).Verbatim())
	}
	if !ok || !w.HasClock() || w.Repeat.Unit != 0 {
		return at, false, nil
	}
	now := wallclock.Now()
	rules, err := w.Rules(now, when.Daytime)
	if err != nil || len(rules) != 1 {
		return at, false, err
	}
	return rules[0].First(now.Location()), true, nil
}

// plainly words a command without its time.
func (t *turn) plainly(decision router.Decision) string {
	decision.Timing = ""
	return t.router.Wording(decision)
}

// withMessageTime takes the time out of a message that begins with it: "text Jo at five saying that I am late".
func (t *turn) withMessageTime(decision router.Decision) router.Decision {
	param := t.router.Action(decision.Action).ParamOf(slots.Text)
	text, isText := decision.Params[param].(string)
	if decision.Reason != router.Later || decision.Timing != "" || !isText {
		return decision
	}
	said := t.language.Split(text)
	for end := 1; end < min(len(said.Words)-1, longestTiming+1); end++ {
		lead, leads := phrase.Opening("saying", said.From(end))
		if leads && end+lead < len(said.Words) && words.PlainlyTime(said.Slice(0, end)) {
			if more, again := phrase.Opening("saying", said.From(end+lead)); again && end+lead+more < len(said.Words) {
				lead += more
			}
			decision = decision.With(slots.Value{Param: param, Value: said.From(end + lead).Verbatim()})
			decision.Timing, decision.Unread = said.Slice(0, end).Bare(), nil
			break
		}
	}
	return decision
}

// switchOf names the parameter that turns an action's thing on or off, if the command gives one.
func (t *turn) switchOf(decision router.Decision) string {
	action := t.router.Action(decision.Action)
	for _, name := range action.Schema.Names() {
		if _, isSwitch := decision.Params[name].(bool); isSwitch && (name == "on" || len(action.Schema.Properties) == 1) {
			return name
		}
	}
	return ""
}

// canChangeBack holds for a setting. What is added or made "for an hour" is not thereby to be removed.
func (t *turn) canChangeBack(decision router.Decision) bool {
	action := t.router.Action(decision.Action)
	return !action.Confirmed() && (t.switchOf(decision) != "" || action.Undo.GetAction() == action.Name)
}

// followThrough comes after a command has been committed. It gives what undoes that.
func (t *turn) followThrough(ctx context.Context, decision router.Decision, result map[string]any, undo *router.Decision) (*router.Decision, error) {
	if cancel := cancelling(result); cancel != nil {
		return cancel, nil
	}
	planned, err := t.planFor(decision)
	if err != nil || planned.until.IsZero() {
		return undo, err
	}
	back, words := undo, fmt.Sprintf(t.language.Reasons["change_back"], t.plainly(decision))
	if name := t.switchOf(decision); name != "" {
		back = &router.Decision{Action: decision.Action, Params: maps.Clone(decision.Params), Tier: router.TierTemplate, Reason: router.Undo}
		back.Params[name] = decision.Params[name] == false
		words = t.plainly(*back)
	}
	if back == nil {
		return undo, errors.New(t.language.Reasons["stays_changed"])
	}
	step := t.step(*back)
	if err := t.setForLater(ctx, step, &toolsv1.Later{At: timestamppb.New(planned.until), Words: words, HoweverLate: true}); err != nil {
		return undo, fmt.Errorf("%s %s", t.language.Reasons["stays_changed"], t.language.Sentence(explain.Error(err)))
	}
	waiting := router.Spoken{Decision: *back, At: t.began, Ran: true, Undo: cancelling(step.Result.AsMap())}
	waiting.Timing, waiting.ChangesBack = t.language.Split(decision.Timing).From(1).Verbatim(), true
	t.after.Focus = t.after.Focus.With(waiting)
	return undo, nil
}

// cancelling gives what takes a call off the schedule, or nil if the result is not that of setting one.
func cancelling(result map[string]any) *router.Decision {
	id, isSet := result[laterID].(string)
	if !isSet {
		return nil
	}
	return &router.Decision{Action: cancelLater, Params: map[string]any{"id": id}, Tier: router.TierTemplate, Reason: router.Undo}
}

// setForLater sets a call that needs nothing more from the user.
func (t *turn) setForLater(ctx context.Context, step *agentv1.Step, later *toolsv1.Later) error {
	prepared, err := t.prepare(ctx, step, later)
	if err != nil {
		return err
	}
	if prepared.Question != nil || prepared.ReadBack != "" {
		t.withdraw(ctx, &pending{CommitID: prepared.Id})
		return errors.New(t.language.Reasons["needs_answer"])
	}
	outcome, err := calljournal.Commit(ctx, t.tools, prepared.Id)
	if err == nil {
		step.Result = outcome.GetResult()
		t.reply(agentv1.Status_STATUS_DONE, outcome.GetReply())
	}
	return err
}
