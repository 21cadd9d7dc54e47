package roles

import (
	"context"
	"math"
	"slices"

	llmv1 "pipit/proto/pipit/llm/v1"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
)

var labels = []string{"positive", "negative", "neutral"}

// shares are the probabilities of the labels.
type shares [3]float64

const (
	excerptBytes = 240
	// A passage whose sentences are, on average, less likely than this to give an opinion is not shown to the chat model.
	leastOpinion = 0.5
	// How many examples of each label calibrate the chat model.
	calibrationExamples = 4
)

// sentiment weighs each passage's verdict by its size.
func sentiment(ctx context.Context, w *Work) {
	const role = "sentiment"
	cost := modelCost(min(passage.Size(w.sentences), excerptBytes)+60, 0)
	w.job.Expect(role, cost*float64(len(w.passages)))
	if !w.read(ctx, role) {
		return
	}
	verdicts := make([]shares, len(w.passages))
	each(ctx, len(verdicts), func(i int) {
		verdicts[i], _ = do(ctx, w, role, part("passage", i), cost, func(ctx context.Context) (shares, error) { return w.judge(ctx, w.passages[i]) })
	})
	var sum shares
	for i, verdict := range verdicts {
		for label, share := range verdict {
			sum[label] += share * float64(passage.Size(w.in(w.passages[i])))
		}
	}
	if sum == (shares{}) {
		return
	}
	sum = sum.normal()
	w.job.Update(func(r *swarmv1.Report) {
		r.Sentiment = &swarmv1.Sentiment{Label: labels[ranked(sum[:])[0]], Positive: float32(sum[0]), Negative: float32(sum[1]), Neutral: float32(sum[2])}
	})
}

func (s shares) normal() shares {
	total := s[0] + s[1] + s[2]
	return shares{s[0] / total, s[1] / total, s[2] / total}
}

func (s shares) certain() bool { return slices.Contains(s[:], 1) }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// judge has the encoder find the opinions, and the chat model say which way they go.
func (w *Work) judge(ctx context.Context, p passage.Passage) (shares, error) {
	examples := language().Sentiment
	opinions := slices.Concat(examples.Positive, examples.Negative)
	detector, err := fromEncoder(ctx, w.models, slices.Concat(opinions, examples.Neutral), func(vectors []vector) opinionDetector {
		return trainDetector(vectors, len(opinions))
	})
	if err != nil {
		return shares{}, err
	}
	excerpt, opinion := passage.Join(w.in(p)), 0.0
	for i := p.From; i < p.To; i++ {
		opinion += logistic(detector.logOdds(w.vectors[i])) / float64(p.To-p.From)
	}
	if len(excerpt) > shortBytes {
		if opinion < leastOpinion {
			return shares{opinion / 2, opinion / 2, 1 - opinion}, nil
		}
		excerpt = w.join(w.pick(p, excerptBytes, func(i int, _ []int) float64 { return detector.logOdds(w.vectors[i]) }))
	}
	verdict, err := w.models.label(ctx, excerpt)
	if err != nil {
		return shares{}, err
	}
	// An endpoint only names a label. It has no bias to measure, and must not leave one under the local model's name.
	if !verdict.certain() {
		bias, err := w.models.labelBias(ctx)
		if err != nil {
			return shares{}, err
		}
		verdict = verdict.corrected(bias)
	}
	// The two witnesses to whether there is an opinion at all are taken as independent.
	verdict[2] *= (1 - opinion) / opinion
	return verdict.normal(), nil
}

func (m Models) label(ctx context.Context, text string) (verdict shares, err error) {
	defer m.turns.take(chatModel)()
	prompt := language().Sentiment.Prompt
	chosen, err := m.LLM.Choose(ctx, &llmv1.ChooseRequest{Messages: prompt.messages("", text), Labels: labels, Priority: m.Priority})
	for i, probability := range chosen.GetProbabilities() {
		verdict[i] = max(float64(probability), 1e-6)
	}
	return verdict, err
}

func (s shares) corrected(bias shares) shares {
	return shares{s[0] / bias[0], s[1] / bias[1], s[2] / bias[2]}.normal()
}

// labelBias measures, once for each model, how much it favours each label: divided
// by this, its probabilities are even over a balanced set of examples.
func (m Models) labelBias(ctx context.Context) (shares, error) {
	model, err := m.LLM.Describe(ctx, &llmv1.DescribeRequest{})
	if err != nil {
		return shares{}, err
	}
	examples := language().Sentiment
	texts := slices.Concat(examples.Positive[:calibrationExamples], examples.Negative[:calibrationExamples], examples.Neutral[:calibrationExamples])
	return remember(ctx, m, model.Path+model.Description, []any{examples.Prompt, texts}, func() (shares, error) {
		verdicts := make([]shares, len(texts))
		for i, text := range texts {
			if verdicts[i], err = m.label(ctx, text); err != nil {
				return shares{}, err
			}
		}
		bias := shares{1, 1, 1}
		for range 50 {
			var total shares
			for _, verdict := range verdicts {
				for label, share := range verdict.corrected(bias) {
					total[label] += share
				}
			}
			bias = shares{bias[0] * total[0], bias[1] * total[1], bias[2] * total[2]}.normal()
		}
		return bias, nil
	})
}

// opinionDetector is a logistic regression that tells an opinion from a statement of fact.
type opinionDetector struct {
	Weights vector
	Bias    float64
}

func (d opinionDetector) logOdds(v vector) float64 { return d.Weights.dot(v) + d.Bias }

// trainDetector takes the first of the vectors as opinions, and the rest as facts.
func trainDetector(vectors []vector, opinions int) opinionDetector {
	const steps, rate, decay = 300, 0.1, 0.02
	d := opinionDetector{Weights: make(vector, len(vectors[0]))}
	errs := make([]float64, len(vectors))
	for range steps {
		for i, v := range vectors {
			if errs[i] = -logistic(d.logOdds(v)); i < opinions {
				errs[i]++
			}
		}
		for j := range d.Weights {
			d.Weights[j] *= 1 - decay
		}
		for i, v := range vectors {
			d.Bias += rate * errs[i] / 10
			for j := range v {
				d.Weights[j] += float32(rate*errs[i]) * v[j]
			}
		}
	}
	return d
}
