package home

import (
	"context"
	"errors"
	"maps"
	"slices"

	"pipit/plugins/sdk"
)

type switchParams struct {
	target
	On bool `json:"on"`
}

func resolveSwitch(ctx context.Context, call *sdk.Call, params switchParams) (plan, string, error) {
	c, err := choose(ctx, call, params.toChange(call, domainsOf["switch_device"]))
	if err != nil {
		return plan{}, "", err
	}
	way, stepFor := "off", switchOff
	if params.On {
		way, stepFor = "on", c.switchOn
	}
	p, readBack, err := c.plan(call, params.target, func(names string) string { return call.Say(way, names) }, stepFor)
	if len(p.Steps) == 1 && p.Steps[0].Unseen == "" && !p.Steps[0].reached(c.states[p.Steps[0].Device.ID]) && c.mode == "" {
		p.Undo = map[string]any{"switched": p.Steps[0].Device.Name, "was_on": !params.On}
	}
	return p, readBack, err
}

func (c chosen) switchOn(d device, _ state) (step, error) {
	switch domain := d.domain(); {
	case domain == "scene" || domain == "script":
		return step{Service: "turn_on", Unseen: say("started", d.Name)}, nil
	case domain == "vacuum":
		return step{Service: "start", Wanted: []string{"cleaning"}}, nil
	case domain == "climate" && c.mode != "": // turn_on could heat where the air conditioning was asked for
		return step{Service: "set_hvac_mode", Data: map[string]any{"hvac_mode": c.mode}, Wanted: []string{c.mode}}, nil
	}
	return step{Service: "turn_on", Unwanted: []string{"off", "standby", "unknown"}}, nil
}

func switchOff(d device, _ state) (step, error) {
	switch d.domain() {
	case "scene":
		return step{}, errors.New(say("scene_off", d.Name))
	case "vacuum":
		return step{Service: "return_to_base", Wanted: []string{"returning", "docked"}}, nil
	}
	return step{Service: "turn_off", Wanted: []string{"off", "standby"}}, nil
}

type operationParams struct {
	target
	Command string `json:"command" choices:"lock unlock open close stop arm arm_home arm_night disarm"`
}

// operations gives a command's step for each domain that takes it. A device that is on its way has followed.
var operations = map[string]map[string]step{
	"lock":   {"lock": {Service: "lock", Wanted: []string{"locked"}}},
	"unlock": {"lock": {Service: "unlock", Wanted: []string{"unlocked", "open"}}},
	"open": {
		"cover": {Service: "open_cover", Wanted: []string{"open", "opening"}},
		"valve": {Service: "open_valve", Wanted: []string{"open", "opening"}},
	},
	"close": {
		"cover": {Service: "close_cover", Wanted: []string{"closed", "closing"}},
		"valve": {Service: "close_valve", Wanted: []string{"closed", "closing"}},
	},
	"stop": {
		"cover": {Service: "stop_cover", Unwanted: []string{"opening", "closing"}},
		"valve": {Service: "stop_valve", Unwanted: []string{"opening", "closing"}},
	},
	"arm":       {"alarm_control_panel": {Service: "alarm_arm_away", Wanted: []string{"armed_away", "arming"}}},
	"arm_home":  {"alarm_control_panel": {Service: "alarm_arm_home", Wanted: []string{"armed_home", "arming"}}},
	"arm_night": {"alarm_control_panel": {Service: "alarm_arm_night", Wanted: []string{"armed_night", "arming"}}},
	"disarm":    {"alarm_control_panel": {Service: "alarm_disarm", Wanted: []string{"disarmed"}}},
}

func resolveOperation(ctx context.Context, call *sdk.Call, params operationParams) (plan, string, error) {
	steps := operations[params.Command]
	c, err := choose(ctx, call, params.toChange(call, slices.Collect(maps.Keys(steps))))
	if err != nil {
		return plan{}, "", err
	}
	readBack := func(names string) string { return call.Say(params.Command, names) }
	return c.plan(call, params.target, readBack, func(d device, _ state) (step, error) { return steps[d.domain()], nil })
}
