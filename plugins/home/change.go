package home

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/explain"
)

// A device has this long to follow a call that Home Assistant has taken.
const followTimeout = 4 * time.Second

// jammed is the state of a lock that has tried and failed.
const jammed = "jammed"

// step is one call of a service, and how to tell that it worked.
type step struct {
	Device  device         `json:"device"`
	Service string         `json:"service"`
	Data    map[string]any `json:"data,omitempty"`

	// The state must be one of Wanted if there are any, and none of Unwanted.
	Wanted   []string `json:"wanted,omitempty"`
	Unwanted []string `json:"unwanted,omitempty"`
	// Level, on the device's scale, must be met within Slack.
	Level *float64 `json:"level,omitempty"`
	Slack float64  `json:"slack,omitempty"`
	// Unseen words a change that no state shows, as of a scene.
	Unseen string `json:"unseen,omitempty"`
}

func (s step) reached(now state) bool {
	if now.unavailable() || slices.Contains(s.Unwanted, now.Value) || s.Wanted != nil && !slices.Contains(s.Wanted, now.Value) {
		return false
	}
	if s.Level == nil || now.Value == "opening" || now.Value == "closing" {
		return true
	}
	level, _ := scales[s.Device.domain()].level(now)
	return math.Abs(level-*s.Level) <= s.Slack
}

// plan is what will be done.
type plan struct {
	Steps []step `json:"steps"`
	// Left says why other devices that were named are left alone.
	Left []string `json:"left,omitempty"`
	// Undo is added to the result.
	Undo map[string]any `json:"undo,omitempty"`
}

// plan makes a step for each device that can take one. It gives a read-back if any
// is guarded, or if the request could be for the whole house without saying so.
func (c chosen) plan(call *sdk.Call, t target, readBack func(names string) string, stepFor func(device, state) (step, error)) (plan, string, error) {
	var p plan
	var names []string
	asks := false
	for _, d := range c.devices {
		now := c.states[d.ID]
		next, err := step{}, errors.New(say("unavailable", d.Name))
		if !now.unavailable() {
			next, err = stepFor(d, now)
		}
		if err != nil {
			p.Left = append(p.Left, explain.Error(err))
			continue
		}
		next.Device = d
		p.Steps, names, asks = append(p.Steps, next), append(names, d.Name), asks || guarded(d, now)
	}
	if len(p.Left) > mostDetailed {
		p.Left = append(p.Left[:mostDetailed], say("more_left", len(p.Left)-mostDetailed))
	}
	switch {
	case p.Steps == nil:
		return p, "", errors.New(strings.Join(p.Left, "; "))
	case asks:
		return p, readBack(call.Language().List(names, say("and"))), nil // a yes is for every name
	case len(names) > 1 && !c.inArea && !t.All:
		return p, readBack(listed(call, names)), nil
	}
	return p, "", nil
}

func carryOut(ctx context.Context, call *sdk.Call, p plan) (sdk.Outcome, error) {
	c, err := connect(ctx, call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	defer c.close()
	var devices []device
	for _, s := range p.Steps {
		devices = append(devices, s.Device)
	}
	if err := c.watch(ctx, idsOf(devices)); err != nil {
		return sdk.Outcome{}, err
	}
	taken, refused, err := c.callServices(ctx, p.Steps)
	if err != nil {
		return sdk.Outcome{}, sdk.MayHaveHappened(err)
	}
	if taken == nil {
		return sdk.Outcome{}, errors.New(strings.Join(refused, "; "))
	}
	following, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	// If this fails, the last states that came are what there is to tell.
	_ = c.readUntil(following, func() bool {
		return !slices.ContainsFunc(taken, func(s step) bool { return !s.reached(c.states[s.Device.ID]) && c.states[s.Device.ID].Value != jammed })
	})
	return report(call, p, taken, refused, c.states)
}

// callServices sends every call before it waits for any, so that a room's lights change together.
func (c *connection) callServices(ctx context.Context, steps []step) (taken []step, refused []string, err error) {
	ids := make([]int, len(steps))
	for i, s := range steps {
		fields := map[string]any{"domain": s.Device.domain(), "service": s.Service, "target": map[string]string{"entity_id": s.Device.ID}}
		if s.Data != nil {
			fields["service_data"] = s.Data
		}
		if ids[i], err = c.send(ctx, "call_service", fields); err != nil {
			return nil, nil, err
		}
	}
	for i, s := range steps {
		_, err := c.await(ctx, ids[i])
		switch _, isRefusal := errors.AsType[*refusal](err); {
		case isRefusal:
			refused = append(refused, say("refused", s.Device.Name, err))
		case err != nil:
			return nil, nil, err
		default:
			taken = append(taken, s)
		}
	}
	return taken, refused, nil
}

func report(call *sdk.Call, p plan, taken []step, refused []string, states map[string]state) (sdk.Outcome, error) {
	var all, followed, behind []device
	var sentences []string
	for _, s := range taken {
		all = append(all, s.Device)
		switch {
		case !s.reached(states[s.Device.ID]):
			behind = append(behind, s.Device)
		case s.Unseen != "":
			sentences = append(sentences, s.Unseen)
		default:
			followed = append(followed, s.Device)
		}
	}
	if followed != nil {
		sentences = append(sentences, tell(call, followed, states))
	}
	if behind != nil {
		lag := say("behind", tell(call, behind, states))
		if sentences == nil {
			failure := errors.New(strings.TrimSuffix(lag, "."))
			if slices.ContainsFunc(behind, func(d device) bool { return states[d.ID].Value != jammed }) { // it may only be slow
				failure = sdk.MayHaveHappened(failure)
			}
			return sdk.Outcome{}, failure
		}
		sentences = append(sentences, lag)
	}
	for _, reason := range slices.Concat(refused, p.Left) {
		sentences = append(sentences, call.Language().Sentence(reason))
	}
	result := map[string]any{"devices": results(all, states), "confirmed": behind == nil && refused == nil}
	maps.Copy(result, p.Undo)
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: result}, nil
}
