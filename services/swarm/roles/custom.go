package roles

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	llmv1 "pipit/proto/pipit/llm/v1"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
)

const customTokens = 400

// Custom is a role of the user's own. Nothing is known of what it looks for, so
// the chat model reads every passage whole, once for all such roles.
func Custom(name, instruction, schema string) Role {
	return func(ctx context.Context, w *Work) {
		passages := passage.Pack(w.sentences, passageBytes)
		w.job.Expect(name, modelCost(passage.Size(w.sentences), 40*len(passages)))
		each(ctx, len(passages), func(i int) {
			sentences := w.in(passages[i])
			result, ok := do(ctx, w, name, part("passage", i), modelCost(passage.Size(sentences), 40), func(ctx context.Context) (json.RawMessage, error) {
				text, truncated, err := w.models.write(ctx, &llmv1.GenerateRequest{
					Messages: language().Passage.messages(passage.Join(sentences), "\n\n"+instruction), JsonSchema: schema, MaxTokens: customTokens,
				})
				switch {
				case err != nil || schema != "":
					return json.RawMessage(text), err
				case truncated:
					return nil, errors.New("the chat model did not finish its answer")
				}
				return json.Marshal(text)
			})
			if !ok {
				return
			}
			w.job.Update(func(r *swarmv1.Report) {
				finding := &swarmv1.Finding{Role: name, Start: uint32(sentences[0].Start), End: uint32(sentences[len(sentences)-1].End), Json: string(result)}
				at, _ := slices.BinarySearchFunc(r.Findings, finding, func(a, b *swarmv1.Finding) int { return int(a.Start) - int(b.Start) })
				r.Findings = slices.Insert(r.Findings, at, finding)
			})
		})
	}
}
