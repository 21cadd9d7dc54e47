package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pipit/clients/cli"
	embedv1 "pipit/proto/pipit/embed/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
	"pipit/services/platform/sentence"
	"pipit/services/platform/vector"
)

const plainlyPrompted = "the same model, prompted plainly"

// qualitySuite times nothing, so it takes one thread, which a busy machine slows least.
func qualitySuite(what string, score func(context.Context, *run, *llmRig) error) suite {
	return suite{"the quality of the swarm's " + what + ", beside " + plainlyPrompted, func(ctx context.Context, r *run) error {
		rig := &llmRig{run: r}
		if err := rig.open(ctx, "", "threads = 1"); err != nil {
			return err
		}
		return score(ctx, r, rig)
	}}
}

func (g *llmRig) analyze(ctx context.Context, request *swarmv1.SubmitRequest) (*swarmv1.Report, error) {
	swarm := swarmv1.NewSwarmServiceClient(g.box.Conn(rpc.Swarm))
	submitted, err := swarm.Submit(ctx, request)
	if err != nil {
		return nil, err
	}
	job, err := analysis.Follow(ctx, swarm, submitted.Id, func(*swarmv1.Job) {})
	return job.GetReport(), err
}

// plain gives the model the whole text and then the instruction.
func (g *llmRig) plain(ctx context.Context, text, instruction string, tokens uint32) (string, error) {
	var answer strings.Builder
	request := &llmv1.GenerateRequest{Messages: []*llmv1.Message{{Role: "user", Shared: text, Content: "\n\n" + instruction}}, MaxTokens: tokens}
	for part, err := range rpc.Receive(g.llm().Generate(ctx, request)) {
		if err != nil {
			return "", err
		}
		answer.WriteString(part.Text)
	}
	return strings.TrimSpace(answer.String()), nil
}

// paired averages one score for both sides.
type paired struct{ ours, theirs, count float64 }

func (p *paired) add(ours, theirs float64) {
	*p = paired{p.ours + ours, p.theirs + theirs, p.count + 1}
}

func (p paired) measure(name, unit string, rig *llmRig) measure {
	name = fmt.Sprintf("%s, %s, n=%.0f", name, rig.model.Name, p.count)
	return measure{Name: name, Value: p.ours / p.count, Unit: unit}.againstRate(plainlyPrompted, p.theirs/p.count).ratioAtLeast(1)
}

func percentIf(condition bool) float64 { return map[bool]float64{true: 100}[condition] }

// plainSentiment has the model choose among the swarm's labels, under the swarm's instruction and examples (services/swarm/roles/en.toml).
func (g *llmRig) plainSentiment(ctx context.Context, text string) (string, error) {
	labels := []string{"positive", "negative", "neutral"}
	messages := []*llmv1.Message{{Role: "system", Content: "Say whether each message is positive, negative or neutral. A plain statement of fact is neutral."}}
	for _, example := range [][2]string{
		{"It stopped working after a week.", "negative"}, {"Friendly staff, and worth the trip.", "positive"}, {"The shop opens at nine.", "neutral"},
		{"Works just as it should.", "positive"}, {"I would not go back.", "negative"},
	} {
		messages = append(messages, &llmv1.Message{Role: "user", Content: example[0]}, &llmv1.Message{Role: "assistant", Content: example[1]})
	}
	chosen, err := g.llm().Choose(ctx, &llmv1.ChooseRequest{Messages: append(messages, &llmv1.Message{Role: "user", Content: text}), Labels: labels})
	return labels[chosen.GetBest()], err
}

func scoreSentiment(ctx context.Context, r *run, rig *llmRig) error {
	rows, err := dataRows[struct{ Text, Label string }](r, "sentiment.jsonl")
	if err != nil {
		return err
	}
	var right paired
	for _, row := range rows {
		report, err := rig.analyze(ctx, &swarmv1.SubmitRequest{Text: row.Text, Roles: []string{"sentiment"}})
		if err != nil {
			return err
		}
		plain, err := rig.plainSentiment(ctx, row.Text)
		if err != nil {
			return err
		}
		right.add(percentIf(report.Sentiment.GetLabel() == row.Label), percentIf(plain == row.Label))
	}
	accuracy := right.measure("sentiment", "% right", rig)
	accuracy.Peer = "the same model, with the same examples and labels"
	accuracy.Target, accuracy.Met = "at least 90, and 1x", new(*accuracy.Met && accuracy.Value >= 90)
	r.report(accuracy)
	return nil
}

func scoreTranslations(ctx context.Context, r *run, rig *llmRig) error {
	rows, err := dataRows[map[string]string](r, "translations.jsonl")
	if err != nil {
		return err
	}
	for half, way := range [][3]string{{"en", "es", "Spanish"}, {"es", "en", "English"}} {
		var score paired
		heldBack := 0
		for _, row := range rows[half*len(rows)/2 : (half+1)*len(rows)/2] {
			report, err := rig.analyze(ctx, &swarmv1.SubmitRequest{Text: row[way[0]], Roles: []string{"translation"}, To: way[1]})
			if err != nil {
				return err
			}
			if report.Translation == "" {
				cli.Note("%s", report.Gaps[0].Reason)
				break
			}
			heldBack += min(len(report.Gaps), 1)
			plain, err := rig.plain(ctx, "Translate this into "+way[2]+". Give only the translation.", row[way[0]], uint32(16+len(row[way[0]])/2))
			if err != nil {
				return err
			}
			score.add(chrF(report.Translation, row[way[1]]), chrF(plain, row[way[1]]))
		}
		if score.count == 0 {
			r.report(measure{Name: "into " + way[2] + ", " + rig.model.Name + ", refused", Value: 100, Unit: "%"})
			continue
		}
		r.report(score.measure("into "+way[2], "chrF", rig))
		r.report(measure{Name: "into " + way[2] + ", held back", Value: 100 * float64(heldBack) / score.count, Unit: "%"})
	}
	return nil
}

const (
	summaryInstruction = "Summarize this text in three sentences."
	summaryTokens      = 120
)

// scoreSummaries also prints both, since no score replaces reading them.
func scoreSummaries(ctx context.Context, r *run, rig *llmRig) error {
	articles, err := r.articles()
	if err != nil {
		return err
	}
	var sense, words paired
	for _, article := range articles {
		report, err := rig.analyze(ctx, &swarmv1.SubmitRequest{Text: article, Roles: []string{"summary"}})
		if err != nil {
			return err
		}
		plain, err := rig.plain(ctx, article, summaryInstruction, summaryTokens)
		if err != nil {
			return err
		}
		cli.Note("the swarm: %s\n  plainly: %s", report.Summary, plain)
		ours, errOurs := rig.coverage(ctx, article, report.Summary)
		theirs, errTheirs := rig.coverage(ctx, article, plain)
		if err := errors.Join(errOurs, errTheirs); err != nil {
			return err
		}
		sense.add(ours, theirs)
		words.add(wordF1(report.Summary, article), wordF1(plain, article))
	}
	r.report(sense.measure("summary: each source sentence's nearness to it", "cosine", rig))
	r.report(words.measure("summary: words shared with the source", "F1", rig))
	return nil
}

// coverage is the mean, over the text's sentences, of the nearness of the summary's nearest one.
func (g *llmRig) coverage(ctx context.Context, text, summary string) (mean float64, err error) {
	source := slices.DeleteFunc(sentence.Split(text), func(one string) bool { return strings.TrimSpace(one) == "" })
	embedded, err := embedv1.NewEmbedServiceClient(g.box.Conn(rpc.Embed)).Embed(ctx, &embedv1.EmbedRequest{Texts: slices.Concat(source, sentence.Split(summary))})
	if err != nil {
		return 0, err
	}
	for _, a := range embedded.Vectors[:len(source)] {
		var nearest float32
		for _, b := range embedded.Vectors[len(source):] {
			nearest = max(nearest, vector.Dot(a.Values, b.Values))
		}
		mean += float64(nearest) / float64(len(source))
	}
	return mean, nil
}
