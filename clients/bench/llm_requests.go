package bench

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/pelletier/go-toml/v2"

	llmv1 "pipit/proto/pipit/llm/v1"
)

//go:embed llm_actions.toml
var llmActionsText []byte

func llmActions() (actions []*llmv1.Action, err error) {
	var file struct {
		Action []struct {
			Name, About, Params string
			Samples             [][2]string
		}
	}
	err = toml.Unmarshal(llmActionsText, &file)
	for _, given := range file.Action {
		action := &llmv1.Action{Name: given.Name, Description: given.About}
		properties, required := map[string]any{}, []string{}
		for param := range strings.FieldsSeq(given.Params) {
			name, kind, _ := strings.Cut(param, ":")
			name, optional := strings.CutSuffix(name, "?")
			if !optional {
				required = append(required, name)
			}
			if kind == "quote" {
				action.Quoted, kind = append(action.Quoted, name), "string"
			}
			if properties[name] = map[string]any{"type": kind}; strings.Contains(kind, "/") {
				properties[name] = map[string]any{"enum": strings.Split(kind, "/")}
			}
		}
		schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false})
		action.ParamsSchema = string(schema)
		for _, sample := range given.Samples {
			action.Samples = append(action.Samples, &llmv1.Sample{Request: sample[0], ParamsJson: sample[1]})
		}
		actions = append(actions, action)
	}
	return actions, err
}

// heldOutRequests draws from the half of the rows that the router was not tuned on.
func heldOutRequests(r *run, count int) (rows []toolRequest, err error) {
	all, err := dataRows[labelledRequest](r, "requests.jsonl")
	if err != nil {
		return nil, err
	}
	for _, i := range rand.New(rand.NewPCG(14, 0)).Perm(len(all)) {
		if all[i].heldOut() && len(rows) < count {
			rows = append(rows, all[i].toolRequest)
		}
	}
	if len(rows) < count {
		return nil, fmt.Errorf("requests.jsonl has %d held-out rows, and %d are needed", len(rows), count)
	}
	return rows, nil
}
