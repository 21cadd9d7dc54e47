package router

import (
	"slices"

	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/agent/annotate"
	"pipit/services/agent/classify"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const (
	// A runner-up that accounts for every word is taken before a favourite that does not, if it is this likely.
	leastRunnerUp      = 0.04
	leastAgainstNoTool = 0.1
	// A question that sounds like an order may go to an action that reads, if that is this likely.
	leastReading = 0.03
	// Each may cost a call to the encoder, and a request has as many parts as the square of its joining words.
	mostClassified = 24
)

// reading is a request with the action that it most likely asks for. The rules judge it.
type reading struct {
	annotate.Request
	router *Router
	// ownNames is nil for a request that a pattern covers.
	ownNames func() []*toolsv1.NameList
	ranking
	// action is nil if no tool is likely to be wanted.
	action      *Action
	probability float64
	values      slots.Values
	// unread indexes the words that neither a value nor the action accounts for.
	unread []int
	// outvoted is set if it is likelier that no tool is wanted.
	outvoted bool
	// mentioned is the change that a question speaks of.
	mentioned *Action
}

// classify is the classifier's decision, as the rules leave it.
func (q *request) classify(sentence words.Sentence) Decision {
	decision, known := q.classified[sentence.Verbatim()]
	if known {
		return decision
	}
	if q.Routing == agentv1.Routing_ROUTING_TEMPLATE_ONLY || len(sentence.Words) == 0 || len(q.classified) == mostClassified {
		return chat(TierNone, Remark, sentence)
	}
	x := q.read(sentence)
	if x.action != nil {
		chosen := x.action.decision(TierClassifier, sentence, x.values).because(Examples)
		chosen.Because = x.openingReason()
		decision = x.judged(chosen, slices.Concat(formRules, actionRules))
	} else if decision = x.judged(Decision{}, formRules); decision.Rule == "" {
		decision = x.forNoTool("", "")
	}
	decision.Confidence, decision.PassedOver = x.probability, len(x.unread) > 0
	q.classified[sentence.Verbatim()] = decision
	return decision
}

func (q *request) read(sentence words.Sentence) *reading {
	// What is quoted is a payload or a mention, and never says what to do.
	unquoted := phrase.Plain(sentence)
	unquoted.Words = slices.DeleteFunc(slices.Clone(unquoted.Words), func(w words.Word) bool { return w.Quoted })
	x := &reading{Request: annotate.Of(sentence), router: q.Router, ownNames: q.ownNames, ranking: q.learner.rank(q.ctx, unquoted)}
	guesses := x.actions
	if x.Asks() {
		guesses = q.forQuestion(x)
	}
	x.consider(guesses[0])
	if x.action == nil {
		return x.orLikeliestAction(guesses)
	}
	for _, guess := range guesses[1:min(len(guesses), 3)] {
		if len(x.unread) == 0 || guess.Probability < leastRunnerUp {
			break
		}
		other := *x
		if other.consider(guess); other.action != nil && other.unreadWords() < x.unreadWords() && other.namesSubject() {
			other.probability += x.probability
			x = &other
		}
	}
	return x
}

// openingReason gives the words that say why, if they come first: "the rent is due, so remind me to pay it".
func (x *reading) openingReason() string {
	end := 0
	for x.Has(end, annotate.Reason) && !x.Language.Consequences[x.Words[end].Text] {
		end++
	}
	return x.Slice(0, end).Bare()
}

// orLikeliestAction prefers an action to no tool at all, if the request resembles its few examples, or has only its words
// and names its subject. It is then read back.
func (x *reading) orLikeliestAction(guesses []classify.Guess) *reading {
	at := slices.IndexFunc(guesses, func(guess classify.Guess) bool { return x.router.Action(guess.Label) != nil })
	if at < 0 {
		return x
	}
	for i, guess := range guesses {
		if x.resembles(guess.Label) && x.likeness[guess.Label] > x.likeness[guesses[at].Label] {
			at = i
		}
	}
	// A poem about fish or a question about them in general is not for the fish feeder.
	mayResemble := slices.Contains([]Reason{Remark, NoTool, Personal, Live}, x.kind()) && x.resembles(guesses[at].Label)
	if !mayResemble && guesses[at].Probability < leastAgainstNoTool {
		return x
	}
	other := *x
	other.consider(guesses[at])
	if !mayResemble && (len(other.unread) > 0 || !other.namesSubject()) {
		return x
	}
	other.outvoted = true
	return &other
}

// consider reads the request as one for a label.
func (x *reading) consider(guess classify.Guess) {
	x.action, x.probability, x.values, x.unread = x.router.Action(guess.Label), guess.Probability, nil, nil
	if x.action != nil {
		x.values = x.router.learner.fill(x.action, x.Request)
		x.unread = x.unaccounted()
		x.takeUnreadValues()
	}
}

// takeUnreadValues gives a typed parameter that is still empty the longest reading of words that are left over: "the date tomorrow".
func (x *reading) takeUnreadValues() {
	for _, name := range x.action.Schema.Names() {
		slot := x.action.Slot(name)
		if len(x.unread) == 0 || slot == nil || slot.Open || x.values.Has(slot.Kind) || x.action.onlyParamOf(slot.Kind) != name {
			continue
		}
		best := slots.Value{}
		for from := range x.Read() {
			for to := from + best.To - best.From + 1; to <= min(slot.Reach(x.Sentence, from), x.Read()) && !x.values.Hold(from, to); to++ {
				explains := slices.ContainsFunc(x.unread, func(at int) bool { return from <= at && at < to })
				if value, ok := (slots.Value{Param: name, Slot: slot}).Spanning(x.Sentence, from, to); ok && explains && proves(x.Sentence, value) {
					best = value
				}
			}
		}
		if best.Slot != nil {
			x.values = x.values.With(best)
			x.unread = x.unaccounted()
		}
	}
}

// proves reports whether a value's words could hardly be anything else, as a lone number could.
func proves(sentence words.Sentence, value slots.Value) bool {
	said := sentence.Slice(value.From, value.To)
	switch value.Slot.Kind {
	case slots.When:
		return words.PlainlyTime(said)
	case slots.Expression:
		return words.Calculation(said)
	}
	return value.Slot.Kind != slots.Number
}

// forQuestion narrows the guesses to those that change nothing, unless the question goes on to an order.
func (q *request) forQuestion(x *reading) []classify.Guess {
	top := q.Action(x.actions[0].Label)
	if at, ok := x.LaterOrder(); ok && x.Form == annotate.Question {
		guesses := slices.Clone(x.actions)
		if ordered := q.about(x.From(at)); ordered.Changes() && top != nil && !top.Changes() && ordered.Plugin == top.Plugin {
			guesses[0].Label = ordered.Name
		}
		return guesses
	}
	if x.Form != annotate.Question {
		x.mentioned = q.about(x.From(x.Body))
	}
	guesses := slices.DeleteFunc(slices.Clone(x.actions), func(g classify.Guess) bool { return q.Action(g.Label).Changes() })
	if top.Changes() && guesses[0].Probability >= leastReading {
		total := 0.0
		for _, guess := range guesses {
			total += guess.Probability
		}
		guesses[0].Probability /= total
	}
	return guesses
}

// about gives the action that some words would ask for if they stood alone, or nil.
func (q *request) about(sentence words.Sentence) *Action {
	if len(sentence.Words) == 0 {
		return nil
	}
	if action, _ := q.bestPattern(sentence, nil); action != nil {
		return action
	}
	if best := q.learner.rank(q.ctx, phrase.Plain(sentence)).actions[0]; best.Probability >= sureToChange {
		return q.Action(best.Label)
	}
	return nil
}
