package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	agentv1 "pipit/proto/pipit/agent/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/toolcall" //nolint:depguard // the peer's answers in pipit's form are read by pipit's own parser
)

const (
	// The sides take turns of this many requests.
	llmBlock = 10
	// Random weights say nothing of accuracy, so fewer requests will do.
	llmRandomRequests = 20
	mostCallTokens    = 128
	// The server is quickest with few examples, and most often right with all.
	fewExamples, allExamples = 6, 1000
)

// call is what one side made of a request.
type call struct {
	written, action string
	params          object
	millis          float64
}

type callSide func(ctx context.Context, i int) (call, error)

func (c call) json() string {
	params, _ := json.Marshal(c.params)
	return fmt.Sprintf(`{"action":%q,"params":%s}`, c.action, params)
}

func subjectOf(action string) string { return action[strings.LastIndex(action, "_")+1:] }

// pickRequest gives random weights the actions on two subjects, which change with the request. They then
// choose a subject, a verb and the values as a trained model does, and do not make the same call each time.
func (g *llmRig) pickRequest(i int) *llmv1.PickActionRequest {
	request := &llmv1.PickActionRequest{Actions: g.actions, Request: g.requests[i].Text}
	if !g.random {
		return request
	}
	subjects := []string{subjectOf(g.requests[i].Accept[0]), subjectOf(g.requests[(i+1)%len(g.requests)].Accept[0])}
	for _, action := range g.actions {
		// Random weights would never end the free text of a calculation.
		if slices.Contains(subjects, subjectOf(action.Name)) && action.Name != "calculate" {
			request.Shortlist = append(request.Shortlist, action.Name)
		}
	}
	if len(request.Shortlist) < 2 {
		request.Shortlist = append(request.Shortlist, "chat", "get_weather")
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

func (g *llmRig) pipitSide(ctx context.Context, i int) (call, error) {
	request, started := g.pickRequest(i), time.Now()
	picked, err := g.llm().PickAction(ctx, request)
	made := call{millis: millisSince(started), written: picked.GetAnswer(), action: picked.GetAction()}
	_ = json.Unmarshal([]byte(picked.GetParamsJson()), &made.params) // none is wrong
	g.pipitCalls[i] = made
	return made, err
}

func (g *llmRig) routerSide(ctx context.Context, i int) (call, error) {
	started := time.Now()
	routed, err := g.box.Agent().Route(ctx, &agentv1.RouteRequest{Text: g.requests[i].Text})
	return call{millis: millisSince(started), action: routed.GetStep().GetAction()}, err
}

// jsonPrompt puts the examples into the system message, a line each, where the server keeps a checkpoint just after them.
func jsonPrompt(messages []*llmv1.Message, examples int) []*llmv1.Message {
	system, turns := messages[0].Content+"\nExamples:", messages[1:len(messages)-1]
	for i := range min(examples, len(turns)/2) {
		system += "\n" + turns[2*i].Content + " -> " + turns[2*i+1].Content
	}
	return []*llmv1.Message{{Role: "system", Content: system}, messages[len(messages)-1]}
}

// compactGrammar holds the server to the actions and their parameters, with no white space. Given a JSON schema
// instead, it lets the model indent, and takes nearly twice as long.
func compactGrammar(actions []*llmv1.Action) string {
	var calls []string
	for _, action := range actions {
		schema := gjson.Parse(action.ParamsSchema)
		member := func(name string) string {
			value := schema.Get("properties." + name + ".type").String()
			if choices := schema.Get("properties." + name + ".enum").Array(); len(choices) > 0 {
				var literals []string
				for _, choice := range choices {
					literals = append(literals, strconv.Quote(choice.Raw))
				}
				value = "(" + strings.Join(literals, " | ") + ")"
			}
			return strconv.Quote(`"`+name+`":`) + " " + value
		}
		var members []string
		for _, name := range schema.Get("required").Array() {
			members = append(members, member(name.String()))
		}
		if optional := schema.Get("properties.@keys").Array(); len(members) == 0 && len(optional) > 0 {
			members = []string{"(" + member(optional[0].String()) + ")?"}
		}
		calls = append(calls, strconv.Quote(action.Name+`","params":{`)+" "+strings.Join(members, ` "," `))
	}
	return `root ::= "{\"action\":\"" (` + strings.Join(calls, " | ") + `) "}}"
string ::= "\"" [^"\\\n]* "\""
integer ::= [0-9]+
boolean ::= "true" | "false"`
}

// jsonSide is a server that writes compact JSON under a grammar. On random weights it writes as many tokens as pipit's call has as JSON.
func (g *llmRig) jsonSide(ctx context.Context, examples int) (callSide, func(), error) {
	s, err := g.startServer(ctx)
	if err != nil {
		return nil, nil, err
	}
	return func(ctx context.Context, i int) (made call, err error) {
		form, err := g.explain(ctx, i)
		if err != nil {
			return made, err
		}
		body := chatBody(jsonPrompt(form.Messages, examples), mostCallTokens)
		if !g.random {
			body["grammar"] = compactGrammar(g.actions)
		} else if err := s.actOut(ctx, body, g.pipitCalls[i].json()+"<|im_end|>"); err != nil {
			return made, err
		}
		started := time.Now()
		answer, err := s.post(ctx, "/v1/chat/completions", body)
		made.millis, made.written = millisSince(started), answer.Get("choices.0.message.content").String()
		made.action = gjson.Get(made.written, "action").String()
		made.params, _ = gjson.Get(made.written, "params").Value().(object)
		return made, err
	}, s.stop, nil
}

// terseSide is a server that is given pipit's own prompt and grammar.
func (g *llmRig) terseSide(ctx context.Context) (callSide, func(), error) {
	parser, err := toolcall.New(g.actions)
	if err != nil {
		return nil, nil, err
	}
	first, err := g.explain(ctx, 0)
	if err != nil {
		return nil, nil, err
	}
	s, err := g.startServer(ctx)
	if err != nil {
		return nil, nil, err
	}
	// The server can take a hybrid model back only to a checkpoint, and makes one four tokens before a prompt's end.
	_, err = s.post(ctx, "/completion", completionBody(fixedPart(first)+"1234", 1))
	return func(ctx context.Context, i int) (made call, err error) {
		form, err := g.explain(ctx, i)
		if err != nil {
			return made, err
		}
		body := terseBody(form)
		if g.random {
			body = completionBody(form.Prompt, 0)
			if err := s.actOut(ctx, body, g.pipitCalls[i].written); err != nil {
				return made, err
			}
		}
		started := time.Now()
		answer, err := s.post(ctx, "/completion", body)
		made.millis, made.written = millisSince(started), answer.Get("content").String()+"\n"
		if parsed, unread := parser.Parse(g.requests[i].Text, made.written); unread == nil {
			made.action = parsed.Action
			_ = json.Unmarshal([]byte(parsed.Params), &made.params) // the parser wrote it
		}
		return made, err
	}, s.stop, err
}

// callScore is one side's mean time, and its percentages of right actions and of wholly right calls.
type callScore struct{ millis, actions, calls float64 }

// takeTurns has the sides make the first requests' calls in turns, after one each that reads its prompt.
func (g *llmRig) takeTurns(ctx context.Context, count int, sides ...callSide) ([]callScore, error) {
	for _, side := range sides {
		if _, err := side(ctx, count-1); err != nil {
			return nil, err
		}
	}
	scores := make([]callScore, len(sides))
	for from := 0; from < count; from += llmBlock {
		for s, side := range sides {
			time.Sleep(serverSpin)
			for i := from; i < min(from+llmBlock, count); i++ {
				made, err := side(ctx, i)
				if err != nil {
					return nil, err
				}
				scores[s].millis += made.millis / float64(count)
				scores[s].actions += percentIf(slices.Contains(g.requests[i].Accept, made.action)) / float64(count)
				scores[s].calls += percentIf(g.requests[i].answeredBy(made.action, made.params)) / float64(count)
			}
		}
	}
	return scores, nil
}

const (
	peerInJSON = "llama-server writing JSON, six examples"
	peerInForm = "llama-server in pipit's form"
)

func llmCalls(ctx context.Context, g *llmRig) error {
	asJSON, stop, err := g.jsonSide(ctx, fewExamples)
	if err != nil {
		return err
	}
	defer stop()
	terse, stop, err := g.terseSide(ctx)
	if err != nil {
		return err
	}
	defer stop()
	count := len(g.requests)
	if g.random {
		count = min(count, llmRandomRequests)
	}
	scores, err := g.takeTurns(ctx, count, g.pipitSide, asJSON, terse)
	if err != nil {
		return err
	}
	warm := g.figure(fmt.Sprintf("tool call, warm, mean of %d", count), scores[0].millis, "ms")
	g.report(warm.against(peerInJSON, scores[1].millis).ratioAtLeast(2.2))
	g.report(warm.against(peerInForm, scores[2].millis).ratioAtLeast(1.2))
	if !g.random {
		right := g.figure("action and parameters right", scores[0].calls, "%")
		g.report(right.againstRate(peerInJSON, scores[1].calls).ratioAtLeast(1))
		g.report(right.againstRate(peerInForm, scores[2].calls))
	}
	return nil
}

// llmRequest takes a request from its text to an action: pipit with its router, and the server with the model alone.
func llmRequest(ctx context.Context, g *llmRig) error {
	if g.random {
		return nil
	}
	quickest, stop, err := g.jsonSide(ctx, fewExamples)
	if err != nil {
		return err
	}
	defer stop()
	surest, stop, err := g.jsonSide(ctx, allExamples)
	if err != nil {
		return err
	}
	defer stop()
	// The agent learns its examples at the first request that no pattern covers.
	if _, err := g.box.Agent().Route(ctx, &agentv1.RouteRequest{Text: "I wonder whether it is going to be a wet afternoon"}); err != nil {
		return err
	}
	scores, err := g.takeTurns(ctx, len(g.requests), g.routerSide, quickest, surest)
	if err != nil {
		return err
	}
	took := g.figure(fmt.Sprintf("a whole request, text to action, mean of %d", len(g.requests)), scores[0].millis, "ms")
	right := g.figure("a whole request, right action", scores[0].actions, "%")
	for i, name := range []string{peerInJSON, "llama-server writing JSON, all examples"} {
		g.report(took.against(name, scores[1+i].millis))
		g.report(right.againstRate(name, scores[1+i].actions))
	}
	return nil
}
