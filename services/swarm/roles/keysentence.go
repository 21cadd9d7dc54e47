package roles

import (
	"slices"
	"strings"

	"pipit/services/language/passage"
)

const (
	// A shorter sentence is often an aside.
	fullSentenceBytes = 80
	// A shorter one is often a heading, which lies near the text's sense and says nothing.
	headingBytes = 40
)

// keySentence is the sentence of a passage that lies nearest to its sense and the whole text's, and makes sense alone.
func (w *Work) keySentence(p passage.Passage) string {
	local, whole := centre(w.vectors[p.From:p.To]), centre(w.vectors)
	// A text's first full sentence tends to state its point.
	lead := slices.IndexFunc(w.sentences, func(s passage.Sentence) bool { return s.Size() >= fullSentenceBytes })
	worth := make([]float64, p.To-p.From)
	for i, penalty := range dependence(w.in(p)) {
		v := w.vectors[p.From+i]
		worth[i] = 0.6*v.dot(local) + 0.4*v.dot(whole) - penalty
		if w.sentences[p.From+i].Size() < headingBytes {
			worth[i]--
		}
		if p.From+i == lead {
			worth[i] += 0.4 * v.dot(whole)
		}
	}
	return w.in(p)[ranked(worth)[0]].Text
}

// dependence scores how much each sentence leans on others: a quotation needs its
// speaker, a question its answer, and "but he" whatever came before.
func dependence(sentences []passage.Sentence) []float64 {
	scores, quoting := make([]float64, len(sentences)), false
	for i, s := range sentences {
		if quoting || strings.ContainsAny(s.Text, `"“”`) {
			scores[i] += 0.15
		}
		for _, mark := range s.Text {
			if mark == '"' || mark == '“' || mark == '”' {
				quoting = mark == '“' || mark == '"' && !quoting
			}
		}
		if strings.HasSuffix(s.Text, "?") {
			scores[i] += 0.15
		}
		words := passage.Words(s.Text)
		if slices.ContainsFunc(words[:min(len(words), 2)], func(word passage.Word) bool { return language().leaning[word.Lower] }) {
			scores[i] += 0.1
		}
		if s.Size() < fullSentenceBytes {
			scores[i] += 0.1
		}
	}
	return scores
}
