package bench

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
)

// labelledRequest is a row of requests.jsonl, and what came of it.
type labelledRequest struct {
	toolRequest
	routed routedRequest
}

type routedRequest struct {
	action, tier string
	params       map[string]any
	alone        bool // the request held no other command
	millis       float64
}

// heldOut picks the half of the rows that nobody reads while writing patterns and examples.
func (l labelledRequest) heldOut() bool { return sha256.Sum256([]byte(l.Text))[0]%2 == 1 }

func (l labelledRequest) wantsTool() bool { return !slices.Contains(l.Accept, "chat") }

func (l labelledRequest) rightAction() bool { return slices.Contains(l.Accept, l.routed.action) }

func (l labelledRequest) rightParams() bool { return l.answeredBy(l.routed.action, l.routed.params) }

// percentOf is the share of the rows that are among for which holds is true.
func percentOf(rows []labelledRequest, among, holds func(labelledRequest) bool) float64 {
	var all, some float64
	for _, row := range rows {
		if among(row) {
			if all++; holds(row) {
				some++
			}
		}
	}
	return 100 * some / max(all, 1)
}

func everyRequest(labelledRequest) bool { return true }

func hasParams(l labelledRequest) bool { return len(l.Params) > 0 }

func routeSuite(ctx context.Context, r *run) error {
	box, err := r.sandbox("[llm]\nunload = 'never'\ncontext = 4096") // the unaided model is shown every action
	if err != nil {
		return err
	}
	if err := errors.Join(tapOutward(box), box.do(ctx, "up")); err != nil {
		return err
	}
	listed, err := toolsv1.NewToolsServiceClient(box.Conn(rpc.Tools)).List(ctx, &toolsv1.ListRequest{})
	if err != nil {
		return err
	}
	actions := map[string]*pluginv1.Action{}
	for _, manifest := range listed.Manifests {
		for _, action := range manifest.Actions {
			actions[action.Name] = action
		}
	}
	rows, err := dataRows[labelledRequest](r, "requests.jsonl")
	if err != nil {
		return err
	}
	learning, err := routeEach(ctx, box, rows)
	if err != nil {
		return err
	}
	unaided, err := routeUnaided(ctx, box, listed.Manifests, rows)
	if err != nil {
		return err
	}
	r.report(measure{Name: fmt.Sprintf("requests, for %d actions", len(actions)), Value: float64(len(rows)), Unit: "rows"})
	reportRouting(r, rows, unaided, actions)
	r.report(measure{Name: "learning the examples, once", Value: learning.Seconds(), Unit: "s"})
	return measureOutward(ctx, r, box, rows, actions)
}

// routeEach times each row as a call from a client, after a first pass has had the agent learn its examples.
func routeEach(ctx context.Context, box *sandbox, rows []labelledRequest) (learning time.Duration, err error) {
	for _, row := range rows[:min(len(rows), 200)] {
		response, err := box.Agent().Route(ctx, &agentv1.RouteRequest{Text: row.Text, Routing: agentv1.Routing_ROUTING_NO_LLM})
		if err != nil {
			return 0, err
		}
		learning += response.Took.AsDuration()
	}
	for i, row := range rows {
		started := time.Now()
		response, err := box.Agent().Route(ctx, &agentv1.RouteRequest{Text: row.Text})
		if err != nil {
			return 0, err
		}
		step := response.Step
		rows[i].routed = routedRequest{step.Action, step.Tier, step.Params.AsMap(), len(response.FurtherSteps) == 0, millisSince(started)}
	}
	return learning, nil
}

func reportRouting(r *run, rows, unaided []labelledRequest, actions map[string]*pluginv1.Action) {
	peer := fmt.Sprintf("the model unaided, %d rows", len(unaided))
	noTool := func(l labelledRequest) bool { return !l.wantsTool() }
	changes := func(l labelledRequest) bool {
		return actions[l.routed.action] != nil && actions[l.routed.action].Effect != pluginv1.Effect_EFFECT_READ
	}
	withoutModel := func(l labelledRequest) bool { return l.routed.tier != "llm" }
	heldOut := slices.DeleteFunc(slices.Clone(rows), func(l labelledRequest) bool { return !l.heldOut() })
	for i, part := range [][]labelledRequest{rows, heldOut} {
		of := []string{"", ", held-out half"}[i]
		action := measure{Name: "right action" + of, Value: percentOf(part, everyRequest, labelledRequest.rightAction), Unit: "%"}
		params := measure{Name: "right parameters" + of, Value: percentOf(part, hasParams, labelledRequest.rightParams), Unit: "%"}
		if i == 0 {
			action = action.againstRate(peer, percentOf(unaided, everyRequest, labelledRequest.rightAction))
			params = params.againstRate(peer, percentOf(unaided, hasParams, labelledRequest.rightParams))
		}
		r.report(action.atLeast(95))
		r.report(params.atLeast(85))
		r.report(measure{Name: "decided without the chat model" + of, Value: percentOf(part, labelledRequest.wantsTool, withoutModel), Unit: "%"}.atLeast(95))
		r.report(measure{Name: "no tool wanted, state changed" + of, Value: percentOf(part, noTool, changes), Unit: "%"}.atMost(0.5))
	}
	millis := func(part []labelledRequest) (all []float64) {
		for _, row := range part {
			if withoutModel(row) {
				all = append(all, row.routed.millis)
			}
		}
		return all
	}
	r.report(measure{Name: "routing time, p50", Value: median(millis(rows)), Unit: "ms"}.against(peer, median(millis(unaided))).atMost(3))
	r.report(measure{Name: "routing time, p99", Value: quantile(millis(rows), 0.99), Unit: "ms"}.atMost(20))
}
