package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	llmv1 "pipit/proto/pipit/llm/v1"
)

const (
	// The sides take turns of this many requests.
	llmBlock = 10
	// Random weights say nothing of accuracy, so fewer requests will do.
	llmRandomRequests = 20
	mostCallTokens    = 128
)

// scriptedCall is what pipit, the server in JSON and the server in pipit's form each wrote for a request.
type scriptedCall [3]string

func (g *llmRig) pickRequest(i int) *llmv1.PickActionRequest {
	request := &llmv1.PickActionRequest{Actions: g.actions, Request: g.requests[i].Text}
	if g.random && i < len(*g.script) {
		request.RehearsedAnswer = (*g.script)[i][0]
	} else if g.random {
		request.RehearsedAnswer = " weather get\n"
	}
	return request
}

func (g *llmRig) explain(ctx context.Context, i int) (*llmv1.ExplainPickResponse, error) {
	return g.llm().ExplainPick(ctx, &llmv1.ExplainPickRequest{Pick: g.pickRequest(i)})
}

// terseBody gives the server pipit's prompt and answer form. The stop spares it the step to the end of the turn.
func terseBody(form *llmv1.ExplainPickResponse) object {
	body := completionBody(form.Prompt, mostCallTokens)
	body["grammar"], body["stop"] = form.Grammar, []string{"\n"}
	return body
}

// fixedPart is pipit's prompt without its last line, which holds the request.
func fixedPart(form *llmv1.ExplainPickResponse) string {
	return form.Prompt[:strings.LastIndex(form.Prompt, "\n")+1]
}

// callSide makes the call for a request, and gives what was written and how long that took.
type callSide func(ctx context.Context, i int) (written string, right bool, millis float64, err error)

func (g *llmRig) pipitSide(ctx context.Context, i int) (string, bool, float64, error) {
	request, started := g.pickRequest(i), time.Now()
	picked, err := g.llm().PickAction(ctx, request)
	millis := millisSince(started)
	var params object
	_ = json.Unmarshal([]byte(picked.GetParamsJson()), &params) // none is wrong
	return picked.GetAnswer(), g.requests[i].answeredBy(picked.GetAction(), params), millis, err
}

func (g *llmRig) jsonSide(s *llamaServer) callSide {
	return func(ctx context.Context, i int) (string, bool, float64, error) {
		form, err := g.explain(ctx, i)
		body := chatBody(form.GetMessages(), mostCallTokens)
		if !g.random {
			body["json_schema"] = json.RawMessage(form.GetJsonSchema())
		} else if err == nil {
			err = s.actOut(ctx, body, (*g.script)[i][1]+"<|im_end|>")
		}
		if err != nil {
			return "", false, 0, err
		}
		started := time.Now()
		answer, err := s.post(ctx, "/v1/chat/completions", body)
		millis, written := millisSince(started), answer.Get("choices.0.message.content").String()
		var call struct {
			Action string
			Params object
		}
		_ = json.Unmarshal([]byte(written), &call) // none is wrong
		return written, g.requests[i].answeredBy(call.Action, call.Params), millis, err
	}
}

func (g *llmRig) terseSide(s *llamaServer) callSide {
	return func(ctx context.Context, i int) (string, bool, float64, error) {
		form, err := g.explain(ctx, i)
		if err != nil {
			return "", false, 0, err
		}
		body := terseBody(form)
		if g.random {
			body = completionBody(form.Prompt, 0)
			if err := s.actOut(ctx, body, (*g.script)[i][2]); err != nil {
				return "", false, 0, err
			}
		}
		started := time.Now()
		answer, err := s.post(ctx, "/completion", body)
		return answer.Get("content").String() + "\n", false, millisSince(started), err
	}
}

func (g *llmRig) callSides(ctx context.Context) (sides []callSide, stop func(), err error) {
	asJSON, err := g.startServer(ctx, "-c", "4096") // the same samples are longer as JSON
	if err != nil {
		return nil, nil, err
	}
	terse, err := g.startServer(ctx)
	if err != nil {
		return nil, nil, err
	}
	form, err := g.explain(ctx, 0)
	if err == nil {
		// The server can take a hybrid model back only to a checkpoint, and makes one four tokens before a prompt's end.
		_, err = terse.post(ctx, "/completion", completionBody(fixedPart(form)+"1234", 1))
	}
	return []callSide{g.pipitSide, g.jsonSide(asJSON), g.terseSide(terse)}, func() { asJSON.stop(); terse.stop() }, err
}

func llmCalls(ctx context.Context, g *llmRig) error {
	sides, stop, err := g.callSides(ctx)
	if err != nil {
		return err
	}
	defer stop()
	count := len(g.requests)
	if g.random {
		count = min(count, llmRandomRequests)
	}
	script := make([]scriptedCall, count)
	var mean, accuracy [3]float64
	for _, side := range sides { // each reads its prompt once
		if _, _, _, err := side(ctx, count-1); err != nil {
			return err
		}
	}
	for from := 0; from < count; from += llmBlock {
		for s, side := range sides {
			time.Sleep(serverSpin)
			for i := from; i < min(from+llmBlock, count); i++ {
				written, right, millis, err := side(ctx, i)
				if err != nil {
					return err
				}
				if script[i][s], mean[s] = written, mean[s]+millis/float64(count); right {
					accuracy[s]++
				}
			}
		}
	}
	warm := g.figure(fmt.Sprintf("tool call, warm, mean of %d", count), mean[0], "ms")
	g.report(warm.against("llama-server writing JSON", mean[1]).ratioAtLeast(2.2))
	g.report(warm.against("llama-server in pipit's form", mean[2]).ratioAtLeast(1.2))
	if !g.random {
		*g.script = script
		percent := 100 / float64(count)
		g.report(g.figure("action and parameters right", accuracy[0]*percent, "%").againstRate("llama-server writing JSON", max(accuracy[1]*percent, 1)).ratioAtLeast(1))
	}
	return nil
}
