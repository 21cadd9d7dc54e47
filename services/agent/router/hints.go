package router

import (
	"context"
	"slices"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// hinted tries the actions' hints on a request that nothing else has understood.
// A statement may become a change. A question keeps its decision, and gains the actions that may know.
func (q *request) hinted(sentence words.Sentence, plain Decision) Decision {
	unexplained := plain.NeedsYes() || slices.Contains([]Reason{Remark, NoTool, Personal, Live, General, Health, Mention}, plain.Reason)
	if !unexplained || plain.Tier == TierNone || len(sentence.Words) > annotate.MostWords {
		return plain
	}
	request := annotate.Of(sentence)
	asks := request.Asks() || sentence.IsQuestion() && !phrase.Begins("requests", sentence) || phrase.Begins("seeksAnswer", sentence)
	found := q.hintsFor(sentence, asks)
	if plain.Reason == Mention && (asks || len(found) == 0 || !isOrderedToKeep(request, found[0])) {
		return plain
	}
	if asks {
		plain.Lookups = found
	} else if len(found) > 0 && (!mentionsOnly(sentence) || isOrderedToKeep(request, found[0])) && !q.outweighs(plain, found[0], request) {
		return found[0]
	}
	return plain
}

// isOrderedToKeep holds where what is negated or reported is only the text, and a pause parts that from an order: "note: the key is not there".
func isOrderedToKeep(request annotate.Request, hinted Decision) bool {
	at := hinted.values.Index(slots.Text)
	if at < 0 || hinted.values.Has(slots.When) {
		return false
	}
	text, start := hinted.values[at], phrase.PoliteStart(request.Sentence)
	if text.From > start {
		return request.Words[text.From-1].Pause && request.Orders(start)
	}
	rest := request.From(text.To)
	return len(rest.Words) > 0 && request.Words[text.To-1].Pause && !mentionsOnly(rest) && !phrase.Starts("saidThat", request.From(text.To-1))
}

// Lookups gives the actions that may know the answer to a question, the likeliest first.
func (r *Router) Lookups(ctx context.Context, text string) []Decision {
	return r.newRequest(ctx, Options{}).hintsFor(r.language.Split(text), true)
}

// outweighs reports whether the classifier is sure of another plugin, or that an order with no time is for no tool: "cancel my subscription".
func (q *request) outweighs(plain, hinted Decision, request annotate.Request) bool {
	if plain.Confidence < sureWithoutSubject {
		return false
	}
	if plain.Reason == NoTool {
		return request.Orders(phrase.PoliteStart(request.Sentence)) && !hinted.values.Has(slots.When)
	}
	return plain.NeedsYes() && q.Action(plain.Action).Plugin != q.Action(hinted.Action).Plugin && !hinted.values.Has(slots.When)
}

// hintsFor gives the reads or the changes whose hints cover a sentence, the best match first.
func (q *request) hintsFor(sentence words.Sentence, reads bool) (found []Decision) {
	starts, scores := commandStarts(sentence), map[string]int{}
	for _, action := range q.actions {
		if action.Changes() == reads {
			continue
		}
		hints, _ := action.hints()
		if match, ok := bestMatch(hints, sentence, starts); ok && (reads || hasEvidence(sentence, match.Values)) {
			scores[action.Name] = match.Score
			found = append(found, action.decision(TierTemplate, sentence, match.Values).because(Hint))
		}
	}
	slices.SortStableFunc(found, func(a, b Decision) int { return scores[b.Action] - scores[a.Action] })
	return found
}

// hasEvidence refuses a match that has no word of the hint's own, unless its time has both a day and an hour: "dentist Friday at nine".
// It also refuses one that takes an order for the name of what is at that time: "set a timer for three tomorrow".
func hasEvidence(sentence words.Sentence, values slots.Values) bool {
	if start := phrase.PoliteStart(sentence); values.Has(slots.When) && values.At(start).IsOpen() && start+1 < len(sentence.Words) {
		if sentence.Language.Verbs[sentence.Words[start].Text] && sentence.Language.Articles[sentence.Words[start+1].Text] {
			return false
		}
	}
	for at := phrase.PoliteStart(sentence); at < len(sentence.Words); at++ {
		if !values.Hold(at, at+1) && !sentence.Language.Empty[sentence.Words[at].Text] {
			return true
		}
	}
	at := values.Index(slots.When)
	if at < 0 {
		return false
	}
	said, _ := values.Params(sentence.Language)[values[at].Param].(string)
	moment, _ := sentence.Language.ReadTime(said)
	return moment.HasClock() && (moment.HasDay() || moment.Repeat.Unit != 0)
}
