package router

import (
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"pipit/services/language/words"
)

// A shorter word is one letter away from too many others.
const shortestTypo = 4

func (r *Router) wordsOfPatterns() words.Set {
	all := words.Set{}
	for _, action := range r.actions {
		for _, compiled := range action.patterns {
			for _, step := range compiled.Steps() {
				all[step.Word] = true
			}
		}
	}
	return all
}

// withWord gives the command that a pattern makes of a sentence with one word replaced, unless the new word is in a name or free text.
func (r *Router) withWord(sentence words.Sentence, at int, meant string) (Decision, bool) {
	decision, _ := r.Template(r.language.Split(sentence.Slice(0, at).Verbatim() + " " + meant + " " + sentence.From(at+1).Verbatim()))
	return decision, decision.Understood() && !decision.values.At(at).IsOpen() && !decision.values.At(at+strings.Count(meant, " ")).IsOpen()
}

// expanded is for a contraction that falls across a pattern's brackets, as "where'd" does in "where (did|have) i".
func (r *Router) expanded(sentence words.Sentence) (Decision, bool) {
	for at, word := range sentence.Words[:min(len(sentence.Words), longestFragment)] {
		if long := r.language.Expanded(word.Text); long != "" {
			return r.withWord(sentence, at, long)
		}
	}
	return Decision{}, false
}

// respelt reads "remnd me to stretch at six": a pattern covers it, but for one letter of a word that means nothing. A change is read back.
func (q *request) respelt(sentence words.Sentence, plain Decision) (Decision, bool) {
	if plain.Tier != TierClassifier || !slices.Contains([]Reason{Remark, NoTool, Unread, Personal, Live}, plain.Reason) {
		return Decision{}, false
	}
	for at := range min(len(sentence.Words), longestElliptical) {
		for _, meant := range q.nearWords(sentence, at) {
			decision, ok := q.withWord(sentence, at, meant)
			if !ok {
				continue
			}
			if q.Action(decision.Action).Changes() {
				decision.Reason = Doubtful
			}
			return decision, true
		}
	}
	return Decision{}, false
}

// nearWords gives the patterns' words that are one slip away from a word that is in no example.
func (q *request) nearWords(sentence words.Sentence, at int) (near []string) {
	word := sentence.Words[at].Text
	if len(word) < shortestTypo || sentence.Words[at].Quoted || at > 0 && sentence.Capitalised(at) || q.language.IsOrdinary(word) || q.learner.knows(keysAt(sentence, nil, at)[0]) {
		return nil
	}
	for known := range q.patternWords() {
		if len(known) >= shortestTypo && known[0] == word[0] && edlib.OSADamerauLevenshteinDistance(known, word) == 1 {
			near = append(near, known)
		}
	}
	slices.Sort(near)
	return near
}
