package roles

import (
	"math"
	"slices"
	"strings"

	"pipit/services/language/passage"
)

const digestBytes = 360

// digest is what the chat model reads of a passage: the sentences nearest to its sense
// and the whole text's that make sense alone, without two that say the same.
func (w *Work) digest(p passage.Passage) string {
	if passage.Size(w.in(p)) <= shortBytes {
		return passage.Join(w.in(p))
	}
	local, whole := centre(w.vectors[p.From:p.To]), centre(w.vectors)
	// A text's first full sentence tends to state its point.
	lead := slices.IndexFunc(w.sentences, func(s passage.Sentence) bool { return s.Size() >= 80 })
	worth := dependence(w.in(p))
	for i := range worth {
		v := w.vectors[p.From+i]
		if worth[i] = 0.6*v.dot(local) + 0.4*v.dot(whole) - worth[i]; p.From+i == lead {
			worth[i] += 0.4
		}
	}
	// The fewer the passages, the more of each can be afforded.
	size := digestBytes * max(1, 3/len(w.passages))
	return w.join(w.pick(p, size, func(i int, taken []int) float64 {
		if w.sentences[i].Size() < 40 && len(taken) > 0 {
			return math.Inf(-1)
		}
		score := worth[i-p.From]
		for _, other := range taken {
			score -= 0.3 * w.vectors[i].dot(w.vectors[other]) / float64(len(taken))
		}
		// Beside a distant sentence, a small model makes up a link between the two.
		if slices.Contains(taken, i-1) {
			score += 0.15
		}
		return score
	}))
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
		if s.Size() < 80 {
			scores[i] += 0.1
		}
	}
	return scores
}
