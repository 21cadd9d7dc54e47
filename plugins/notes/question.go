package notes

import (
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/services/language/alike"
	"pipit/services/language/terms"
	"pipit/services/platform/wallclock"
)

// A note may lack one word of a question if it has this many of the others.
const enoughShared = 2

// answer quotes the newest note that has the telling words of a question which did not mention notes.
func (f *folder) answer(call *sdk.Call, question string) (sdk.Outcome, error) {
	all, err := f.notes(call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	asked := readQuestion(call, question)
	var best match
	fewestMissing := 2
	for _, n := range all {
		for _, l := range slices.Backward(n.lines) {
			if missing, ok := asked.missingFrom(l); ok && missing < fewestMissing {
				best, fewestMissing = match{n, l.text}, missing
			}
		}
	}
	if best.note == nil {
		return sdk.Outcome{Reply: call.Say("none"), Result: map[string]any{"count": 0}, Unanswered: true}, nil
	}
	now, key := wallclock.Now(), "note"
	if fewestMissing > 0 {
		key = "nearest"
	}
	return sdk.Outcome{
		Reply:     call.Say(key, call.Language().Moment(best.changed, now), opening(best.passage)),
		Result:    map[string]any{"count": 1, "notes": []map[string]string{best.facts(now)}},
		Untrusted: true, Source: sdk.FromDocument,
	}, nil
}

// question is what a note must have to answer. Any one term of each need will do.
type question struct {
	needs []terms.Terms
	// names may not be missing: a note on Theo's shoes says nothing of Maisie's.
	names terms.Terms
	// isOwn is false of "what is a boiler".
	isOwn bool
}

func readQuestion(call *sdk.Call, said string) (q question) {
	asking := terms.Of(call.Say("words_for_asking"))
	for _, term := range terms.Of(said) {
		if slices.Contains(asking, term) {
			continue
		}
		need := terms.Terms{term}
		for related := range strings.SplitSeq(call.Say("related_words"), "|") {
			if group := terms.Of(related); slices.Contains(group, term) {
				need = append(need, group...)
			}
		}
		q.needs = append(q.needs, need)
	}
	for word := range strings.FieldsSeq(said) {
		if word != strings.ToLower(word) {
			q.names = append(q.names, terms.Of(word)...)
		}
	}
	q.isOwn = q.names != nil || slices.ContainsFunc(alike.Words(said), func(word string) bool { return call.IsOneOf(word, "words_for_own") })
	return q
}

func (q question) missingFrom(l line) (missing int, answers bool) {
	for _, need := range q.needs {
		if slices.ContainsFunc(need, func(term string) bool { return slices.Contains(l.terms, term) }) {
			continue
		}
		if missing++; slices.Contains(q.names, need[0]) {
			return missing, false
		}
	}
	shared := len(q.needs) - missing
	return missing, shared >= enoughShared && (missing == 0 || q.isOwn) || shared == 1 && missing == 0 && q.isOwn
}
