package roles

import (
	"context"
	"slices"

	readerv1 "pipit/proto/pipit/reader/v1"
	swarmv1 "pipit/proto/pipit/swarm/v1"
)

// The reader's work hardly grows with the text: it costs about what the chat model takes to read this many tokens.
const answerCost = 80

// answers gives each question to a worker, who puts it to the reader.
func answers(ctx context.Context, w *Work) {
	const role = "answers"
	questions := w.request.Questions
	w.job.Expect(role, answerCost*float64(len(questions)))
	each(ctx, len(questions), func(i int) {
		found, ok := do(ctx, w, role, part("answer", i), answerCost, func(ctx context.Context) (*readerv1.ReadResponse, error) {
			defer w.models.turns.take(readerModel)()
			return w.models.Reader.Read(ctx, &readerv1.ReadRequest{Question: questions[i], Texts: []*readerv1.Text{{Body: w.request.Text}}})
		})
		if !ok {
			return
		}
		spanOf := func(r *readerv1.Range) *swarmv1.Span { return w.span(int(r.GetStart()), int(r.GetEnd())) }
		answer := &swarmv1.Answer{Question: questions[i], Confidence: found.Confidence}
		if found.Answer != nil {
			answer.Span, answer.Sentence = spanOf(found.Answer), spanOf(found.Sentence)
		} else {
			answer.Nearest = spanOf(found.Sentence)
		}
		w.job.Update(func(r *swarmv1.Report) {
			r.Answers = append(r.Answers, answer)
			slices.SortStableFunc(r.Answers, func(a, b *swarmv1.Answer) int {
				return slices.Index(questions, a.Question) - slices.Index(questions, b.Question)
			})
		})
	})
}
