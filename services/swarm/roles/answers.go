package roles

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/swarm/passage"
)

const (
	evidenceBytes = 420
	answerTokens  = 20
	// A sentence's relevance is its nearness to the question, plus this times the share of the question's words that it has.
	wordWeight = 0.7
	// Below this no sentence is about the question.
	leastRelevance = 0.45
	// A sentence is read beside the best one only if it is this close to it.
	relevanceMargin = 0.15
)

type foundAnswer struct {
	Found                bool
	Start, End, Sentence int
}

// answers gives each question to a worker, who shows the chat model only the sentences that bear on it.
func answers(ctx context.Context, w *Work) {
	const role = "answers"
	questions := w.request.Questions
	cost := modelCost(evidenceBytes/2+100, 6)
	w.job.Expect(role, cost*float64(len(questions)))
	if !w.read(ctx, role) {
		return
	}
	index := sync.OnceValue(w.indexStems)
	each(ctx, len(questions), func(i int) {
		found, ok := do(ctx, w, role, part("question", i), cost, func(ctx context.Context) (foundAnswer, error) { return w.answer(ctx, questions[i], index()) })
		if !ok {
			return
		}
		answer := &swarmv1.Answer{Question: questions[i]}
		if s := w.sentences[found.Sentence]; found.Found {
			answer.Span, answer.Sentence = w.span(found.Start, found.End), w.span(s.Start, s.End)
		}
		w.job.Update(func(r *swarmv1.Report) {
			r.Answers = append(r.Answers, answer)
			slices.SortStableFunc(r.Answers, func(a, b *swarmv1.Answer) int {
				return slices.Index(questions, a.Question) - slices.Index(questions, b.Question)
			})
		})
	})
}

// indexStems lists, for each stem, the sentences that have it.
func (w *Work) indexStems() map[string][]int {
	index := map[string][]int{}
	for i, s := range w.sentences {
		for _, stem := range stemsOf(s.Text) {
			index[stem] = append(index[stem], i)
		}
	}
	return index
}

func stemsOf(text string) (stems []string) {
	for _, word := range passage.Words(text) {
		if !language().common[word.Lower] {
			stems = append(stems, word.Stem())
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// relevance scores every sentence. Rare words count for more, since the encoder blurs names and numbers.
func (w *Work) relevance(question string, sense vector, index map[string][]int) []float64 {
	scores, total := make([]float64, len(w.sentences)), 1e-9
	for _, stem := range stemsOf(question) {
		weight := math.Log(1 + float64(len(w.sentences))/float64(max(len(index[stem]), 1)))
		total += weight
		for _, i := range index[stem] {
			scores[i] += weight
		}
	}
	wantsFigure := slices.ContainsFunc(language().WantsFigure, func(phrase string) bool { return strings.Contains(strings.ToLower(question), phrase) })
	for i := range scores {
		scores[i] = wordWeight*scores[i]/total + w.vectors[i].dot(sense)
		if wantsFigure && scores[i] >= leastRelevance && strings.ContainsFunc(w.sentences[i].Text, unicode.IsDigit) {
			scores[i] += relevanceMargin
		}
	}
	return scores
}

func (w *Work) answer(ctx context.Context, question string, index map[string][]int) (foundAnswer, error) {
	sense, err := w.models.embed(ctx, []string{question})
	if err != nil {
		return foundAnswer{}, err
	}
	scores := w.relevance(question, sense[0], index)
	best := slices.Max(scores)
	if best < leastRelevance {
		return foundAnswer{}, nil
	}
	evidence := w.pick(passage.Passage{To: len(w.sentences)}, evidenceBytes, func(i int, _ []int) float64 {
		if scores[i] < best-relevanceMargin {
			return math.Inf(-1)
		}
		return scores[i]
	})
	request := language().Answer.line("", fmt.Sprintf("Text: %s\nQuestion: %s", w.join(evidence), strings.Join(strings.Fields(question), " ")), answerTokens)
	written, _, err := w.models.write(ctx, request)
	return w.locate(written, question, evidence), err
}

// locate finds the run of the evidence's words that best matches what the model wrote. What it made up is found nowhere.
func (w *Work) locate(written, question string, evidence []int) (found foundAnswer) {
	asked := stemsOf(question)
	wanted := passage.Words(written)
	isNews := func(word passage.Word) bool {
		return !language().common[word.Lower] && !slices.Contains(asked, word.Stem())
	}
	if news := slices.IndexFunc(wanted, isNews); news > 2 {
		wanted = wanted[news:] // a model that answers in a sentence repeats the question first
	} else if news < 0 && !strings.Contains(question, " or ") {
		return found // the question's own words answer it only if it offers a choice
	}
	top := 0.5
	for _, i := range evidence {
		s := w.sentences[i]
		words := passage.Words(w.request.Text[s.Start:s.End])
		for first := range words {
			left, matched, telling := slices.Clone(wanted), 0, false
			for last := first; last < min(len(words), first+len(wanted)+2); last++ {
				at := slices.IndexFunc(left, func(word passage.Word) bool { return word.Stem() == words[last].Stem() })
				if at < 0 {
					continue
				}
				left, matched, telling = slices.Delete(left, at, at+1), matched+1, telling || !language().common[words[last].Lower] || len(wanted) == 1
				if overlap := 2 * float64(matched) / float64(len(wanted)+last-first+1); telling && overlap > top {
					top, found = overlap, foundAnswer{true, s.Start + words[first].Start, s.Start + words[last].End, i}
				}
			}
		}
	}
	if found.Found {
		found.Start, found.End = widen(w.request.Text, found.Start, found.End)
	}
	return found
}

// widen takes in the sign that belongs to a figure.
func widen(text string, start, end int) (int, int) {
	for _, sign := range []string{"$", "£", "€", "−", " -"} {
		if strings.HasSuffix(text[:start], sign) {
			start -= len(strings.TrimSpace(sign))
		}
	}
	if strings.HasPrefix(text[end:], "%") || strings.HasPrefix(text[end:], ")") && strings.Contains(text[start:end], "(") {
		end++
	}
	return start, end
}
