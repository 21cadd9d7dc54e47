package router

import (
	"cmp"
	"context"
	"slices"

	"pipit/services/agent/classify"
	"pipit/services/language/words"
)

// unsupported is the classifier's label for an order that no tool can carry out.
const unsupported = "-"

// The probabilities at which the classifier decides alone.
const (
	sureToRead   = 0.3
	sureToChange = 0.45
	// An action that changes something also needs it to be this unlikely that no tool is wanted.
	doubtToChange = 0.1
	// A message with a person and words for them is evidence of its own, and is read back before it goes.
	doubtToMessage = 0.25
	sureOfNoTool   = 0.6
	// An action less likely than this is not worth showing to the chat model.
	worthAsking = 0.2
	// A question that sounds like an order may go to an action that reads, if that is this likely.
	leastReading = 0.03
)

// classified is the classifier's decision. If it is not sure, it also gives the choices for the chat model.
func (r *Router) classified(ctx context.Context, sentence words.Sentence) (decision Decision, shortlist []string) {
	// What is quoted is a payload or a mention, and never says what to do.
	request := unadorned(sentence)
	request.Words = slices.DeleteFunc(slices.Clone(request.Words), func(w words.Word) bool { return w.Quoted })
	if len(request.Words) == 0 {
		return talk(TierClassifier, sentence.Language.Replies.Quoted), nil
	}
	if saysNothing(request) {
		return talk(TierClassifier, ""), nil
	}
	guesses := r.learner.rank(ctx, request)
	// "How do I say thanks in Greek" wants its answer, and only reads.
	if top := r.Action(guesses[0].Label); top == nil || top.Changes() || !Begins("howTo", sentence) || len(r.learner.fill(top, sentence)) == 0 {
		if answer, ok := r.question(ctx, sentence); ok {
			return answer, nil
		}
	}
	guesses, answer := r.inquiry(ctx, sentence, guesses)
	if answer != nil {
		return *answer, nil
	}
	best := guesses[0]
	action := r.Action(best.Label)
	if action == nil {
		decision = Decision{Action: Chat, Tier: TierClassifier, Confidence: best.Probability}
		if best.Label == unsupported && best.Probability >= sureOfNoTool {
			decision.Reply = sentence.Language.Replies.NoTool
		} else if len(request.Words) < len(unadorned(sentence).Words) && reportedAt(sentence) >= 0 && !Begins("asks", sentence) {
			decision.Reply = sentence.Language.Replies.Quoted
		}
		return decision, nil
	}
	values := r.learner.fill(action, sentence)
	if answer, ok := r.withheld(ctx, sentence, action, values); ok {
		return answer, nil
	}
	if !r.sure(action, guesses, isMessage(sentence, values)) {
		return Decision{Action: Chat, Tier: TierNone, Confidence: best.Probability}, r.shortlist(guesses)
	}
	decision = action.decision(TierClassifier, sentence, values)
	decision.Refusal = cmp.Or(r.refusal(ctx, action, sentence, values), decision.Refusal)
	if decision.Confidence = best.Probability; action.Missing(decision.Params) != "" && !r.learner.marks(action) {
		return decision, []string{action.Name} // its examples do not show where its values stand
	}
	return decision, nil
}

func (r *Router) sure(best *Action, guesses []classify.Guess, message bool) bool {
	if !best.Changes() {
		return guesses[0].Probability >= sureToRead
	}
	noTool := 0.0
	for _, guess := range guesses {
		if r.Action(guess.Label) == nil {
			noTool += guess.Probability
		}
	}
	return guesses[0].Probability >= sureToChange && (noTool <= doubtToChange || message && noTool <= doubtToMessage)
}

// shortlist is nil if no action is worth asking about. It holds none that changes
// anything: offered one, a small model takes it for nearly half of the plain questions.
func (r *Router) shortlist(guesses []classify.Guess) (names []string) {
	for _, guess := range guesses[:min(len(guesses), 3)] {
		if action := r.Action(guess.Label); action != nil && !action.Changes() && guess.Probability >= worthAsking {
			names = append(names, guess.Label)
		}
	}
	if names != nil {
		names = append(names, Chat)
	}
	return names
}
