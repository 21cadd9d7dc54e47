package roles

import (
	"context"

	swarmv1 "pipit/proto/pipit/swarm/v1"
)

const (
	mostTopics = 3
	// A topic is kept if it is at least this near, as a share of the best one's nearness.
	topicShare = 0.7
)

// topics are the subjects in the language's list that the passages lie nearest to.
func topics(ctx context.Context, w *Work) {
	const role = "topics"
	if !w.read(ctx, role) {
		return
	}
	var descriptions []string
	for _, topic := range language().Topics {
		descriptions = append(descriptions, topic[0]+": "+topic[1])
	}
	nearness := make([][]float64, len(w.passages))
	each(ctx, len(nearness), func(i int) {
		nearness[i], _ = do(ctx, w, role, part("passage", i), 1, func(ctx context.Context) (scores []float64, err error) {
			subjects, err := fromEncoder(ctx, w.models, descriptions, func(vectors []vector) []vector { return vectors })
			sense := centre(w.vectors[w.passages[i].From:w.passages[i].To])
			for _, subject := range subjects {
				scores = append(scores, subject.dot(sense))
			}
			return scores, err
		})
	})
	// Squared, so that what one passage is all about counts for more than what each touches on.
	totals := make([]float64, len(descriptions))
	for _, scores := range nearness {
		for i, score := range scores[:min(len(scores), len(totals))] {
			totals[i] += max(score, 0) * score
		}
	}
	order := ranked(totals)
	w.job.Update(func(r *swarmv1.Report) {
		for _, i := range order[:mostTopics] {
			if totals[i] > topicShare*topicShare*totals[order[0]] {
				r.Topics = append(r.Topics, language().Topics[i][0])
			}
		}
	})
}
