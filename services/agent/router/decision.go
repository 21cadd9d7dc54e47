package router

import (
	"maps"
	"time"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Chat is the action of a request that runs no tool.
const Chat = "chat"

// The tiers.
const (
	TierTemplate   = "template"
	TierClassifier = "classifier"
	TierLLM        = "llm"
	TierNone       = "none"
)

// Reason is why a request went where it did. The language has a reply under the name of each that needs one.
type Reason string

// An action runs.
const (
	Pattern    Reason = "pattern"
	Examples   Reason = "examples"
	Hint       Reason = "hint"
	Model      Reason = "model"
	FollowUp   Reason = "follow_up"
	Correction Reason = "correction"
	Undo       Reason = "undo"
	Confirmed  Reason = "confirmed"
)

// An action is read back first.
const (
	Unread   Reason = "unread"
	Doubtful Reason = "doubtful"
)

// An action is meant, but something that was said limits it in a way that no parameter holds.
const (
	Exception Reason = "exception"
	Condition Reason = "condition"
	Later     Reason = "later"
	ForAWhile Reason = "for_a_while"
	OtherZone Reason = "other_zone"
	TwoTimes  Reason = "two_times"
	TooLong   Reason = "too_long"
	NoAnchor  Reason = "no_anchor"
)

// No action is meant. The kinds of the language's examples, such as "greeting", are reasons too.
const (
	Declined      Reason = "declined"
	Mention       Reason = "mention"
	HowTo         Reason = "how_to"
	Whether       Reason = "whether"
	Abilities     Reason = "abilities"
	Emergency     Reason = "emergency"
	Health        Reason = "health"
	Personal      Reason = "personal"
	Live          Reason = "live"
	General       Reason = "general"
	Remark        Reason = "remark"
	NoTool        Reason = "no_tool"
	Write         Reason = "write"
	WriteMore     Reason = "write_more"
	Converse      Reason = "converse"
	Goodbye       Reason = "goodbye"
	Guess         Reason = "guess"
	LookUp        Reason = "look_up"
	SayAgain      Reason = "say_again"
	UnclearChange Reason = "unclear_change"
	CannotUndo    Reason = "cannot_undo"
	CannotUndoAll Reason = "cannot_undo_all"
)

// Decision is where a command goes.
type Decision struct {
	Action string
	Params map[string]any
	// Worded holds the values that are to be sent in other words than were said: a question that was only reported.
	Worded map[string]any `json:",omitempty"`
	Tier   string
	Reason Reason
	// Rule names the row of rules.go that gave the reason, if one did.
	Rule string `json:",omitempty"`
	// Confidence is the classifier's probability, if it was asked.
	Confidence float64 `json:",omitempty"`
	// Unread is the words that nothing accounts for.
	Unread []string `json:",omitempty"`
	// PassedOver is set if there were such words, even where the rules let them pass.
	PassedOver bool `json:"-"`
	// Timing is the words of the time, for Later and ForAWhile: "in five minutes", "for an hour".
	Timing string `json:",omitempty"`
	// Because is a statement that came before the command, and that an "it" in its text may stand for.
	Because string `json:"-"`
	// Anchor is the time that its own was counted from: "an hour before that".
	Anchor time.Time `json:",omitzero"`
	// ChangesBack is set for a command that ends what was done for a while. It runs however late that may be.
	ChangesBack bool `json:",omitempty"`
	// About names the action that a Chat speaks of, or comes nearest to.
	About string `json:",omitempty"`
	// Question is the words of a Chat.
	Question string `json:",omitempty"`
	// Opening is the words before the first value, which a follow-up may leave out.
	Opening string `json:",omitempty"`
	// Latest is the parameter that the last answer or correction gave.
	Latest string `json:",omitempty"`
	// Replaces is the command that this one corrects, if that has to be taken back first.
	Replaces *Spoken `json:",omitempty"`

	// Lookups are actions that may know the answer to a question that was not understood, the likeliest first.
	Lookups []Decision `json:"-"`

	values slots.Values // as they were found in the request
	last   *slots.Value // the value that the command ends with, if it ends with one
}

func chat(tier string, reason Reason, sentence words.Sentence) Decision {
	return Decision{Action: Chat, Tier: tier, Reason: reason, Question: sentence.Verbatim()}
}

// NeedsYes reports whether the action is only a reading of the request, to which the user must agree.
func (d Decision) NeedsYes() bool { return d.Reason == Unread || d.Reason == Doubtful }

// Refused reports whether the action, though it is the one that is meant, must not be run.
func (d Decision) Refused() bool {
	switch d.Reason {
	case Exception, Condition, Later, ForAWhile, OtherZone, TwoTimes, TooLong, NoAnchor:
		return true
	}
	return false
}

// Understood reports whether the decision is for an action, and accounts for every word.
func (d Decision) Understood() bool {
	return d.Action != Chat && d.Action != "" && !d.NeedsYes() && !d.Refused()
}

// EndsOpen reports whether the command's last words are a name or free text.
func (d Decision) EndsOpen() bool { return d.last != nil && d.last.Slot.Open }

func (d Decision) endsIn(kind string) bool { return d.last != nil && d.last.Is(kind) }

// EndsInShortName reports whether those words are a place or a unit. Nobody stops to think in the middle of one.
func (d Decision) EndsInShortName() bool { return d.endsIn(slots.Place) || d.endsIn(slots.Unit) }

// Meant is the decision with its values as they are to be sent.
func (d Decision) Meant() Decision {
	d.Params = maps.Clone(d.Params)
	maps.Copy(d.Params, d.Worded)
	return d
}

// With is the decision with one parameter set anew.
func (d Decision) With(value slots.Value) Decision {
	d = d.without(value.Param)
	d.Params[value.Param] = value.Value
	d.Latest, d.last = value.Param, nil
	if value.Slot != nil {
		d.last = &value
	}
	return d
}

func (d Decision) without(param string) Decision {
	params := map[string]any{}
	maps.Copy(params, d.Params)
	delete(params, param)
	d.Params = params
	if d.Worded[param] != nil {
		d.Worded = nil
	}
	return d
}

// Agreed is the decision once the user has said yes to it.
func (d Decision) Agreed() Decision {
	if d.NeedsYes() {
		return d.because(Confirmed)
	}
	return d
}

func (d Decision) because(reason Reason) Decision {
	d.Reason, d.Unread = reason, nil
	return d
}
