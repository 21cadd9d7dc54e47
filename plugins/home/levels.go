package home

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"pipit/plugins/sdk"
)

// scale is how a domain's level is read and set. A level is in percent, in degrees or in a number's own unit.
type scale struct {
	// attribute holds the level, times factor. Without one, the state does.
	attribute string
	factor    float64
	// service takes the level as field, times factor.
	service, field string
	// The attributes that bound it, if it is not in percent, and the one that holds its least step.
	least, most, notch string
	// usualStep is for "up" and "down".
	usualStep float64
	degrees   bool
}

var scales = map[string]scale{
	"light":        {attribute: "brightness", factor: 2.55, service: "turn_on", field: "brightness", usualStep: 20},
	"fan":          {attribute: "percentage", factor: 1, service: "set_percentage", field: "percentage", notch: "percentage_step", usualStep: 20},
	"cover":        {attribute: "current_position", factor: 1, service: "set_cover_position", field: "position", usualStep: 20},
	"media_player": {attribute: "volume_level", factor: 0.01, service: "volume_set", field: "volume_level", usualStep: 10},
	"humidifier":   {attribute: "humidity", factor: 1, service: "set_humidity", field: "humidity", least: "min_humidity", most: "max_humidity", usualStep: 5},
	"climate":      {attribute: "temperature", factor: 1, service: "set_temperature", field: "temperature", least: "min_temp", most: "max_temp", notch: "target_temp_step", usualStep: 1, degrees: true},
	"water_heater": {attribute: "temperature", factor: 1, service: "set_temperature", field: "temperature", least: "min_temp", most: "max_temp", usualStep: 1, degrees: true},
	"number":       {factor: 1, service: "set_value", field: "value", least: "min", most: "max", notch: "step"},
	"input_number": {factor: 1, service: "set_value", field: "value", least: "min", most: "max", notch: "step"},
}

func (s scale) level(now state) (float64, bool) {
	if s.attribute == "" {
		level, err := strconv.ParseFloat(now.Value, 64)
		return level, err == nil
	}
	level, known := now.number(s.attribute)
	return level / s.factor, known
}

func (s scale) bounds(now state) (least, most float64) {
	least, _ = now.number(s.least)
	most, known := now.number(s.most)
	if !known {
		most = 100
	}
	return least, most
}

type settingParams struct {
	target
	Level  *float64 `json:"level,omitempty" jsonschema:"percent, or a thermostat's degrees"`
	Step   *float64 `json:"step,omitempty" jsonschema:"with up or down, by how much"`
	Unit   string   `json:"unit,omitempty" choices:"percent degrees"`
	Change string   `json:"change,omitempty" choices:"up down max min"`
	Color  string   `json:"color,omitempty" choices:"red orange yellow green blue purple pink turquoise white warm_white cool_white"`
}

func resolveSetting(ctx context.Context, call *sdk.Call, params settingParams) (plan, string, error) {
	if params.Level == nil && params.Change == "" && params.Color == "" {
		return plan{}, "", &sdk.Question{Param: "level", Text: call.Say("how")}
	}
	c, err := choose(ctx, call, params.toChange(call, domainsOf["set_device"]))
	if err != nil {
		return plan{}, "", err
	}
	readBack := func(names string) string {
		switch {
		case params.Color != "":
			return call.Say("confirm", names, strings.ReplaceAll(params.Color, "_", " "))
		case params.Level != nil:
			return call.Say("confirm", names, figure(*params.Level))
		}
		return call.Say("confirm_"+params.Change, names)
	}
	return c.plan(call, params.target, readBack, func(d device, now state) (step, error) { return params.step(call, d, now) })
}

func (p settingParams) step(call *sdk.Call, d device, now state) (step, error) {
	next := step{}
	if p.Level != nil || p.Change != "" {
		var err error
		if next, err = p.levelStep(call, d, now); err != nil {
			return next, err
		}
	}
	if p.Color == "" {
		return next, nil
	}
	modes := now.list("supported_color_modes")
	kelvin := map[string]int{"warm_white": 2700, "cool_white": 5500, "white": 4000}[p.Color]
	hasColor := slices.ContainsFunc(modes, func(mode string) bool { return mode == "hs" || mode == "xy" || strings.HasPrefix(mode, "rgb") })
	if !hasColor && (kelvin == 0 || !slices.Contains(modes, "color_temp")) {
		return next, call.Fail("no_color", d.Name)
	}
	data := map[string]any{"color_name": p.Color}
	if kelvin != 0 {
		data = map[string]any{"color_temp_kelvin": kelvin}
	}
	maps.Copy(data, next.Data)
	// Each make reports a colour in its own way, so only "on" is checked.
	next.Service, next.Data, next.Wanted = "turn_on", data, []string{"on"}
	next.Unseen = call.Say("colored", d.Name, strings.ReplaceAll(p.Color, "_", " "))
	return next, nil
}

func (p settingParams) levelStep(call *sdk.Call, d device, now state) (step, error) {
	s := scales[d.domain()]
	switch {
	case slices.Equal(now.list("supported_color_modes"), []string{"onoff"}):
		return step{}, call.Fail("no_level", d.Name)
	case p.Unit == "percent" && s.degrees, p.Unit == "degrees" && !s.degrees && s.attribute != "":
		return step{}, call.Fail("wrong_unit", d.Name, p.Unit)
	}
	wanted, err := p.wanted(call, d, now)
	if err != nil {
		return step{}, err
	}
	value := math.Round(wanted*s.factor*100) / 100
	if !s.degrees && s.attribute != "" && s.factor >= 1 { // these services take whole numbers
		value = math.Round(value)
	}
	// A fan with three speeds takes the next of them.
	notch, _ := now.number(s.notch)
	slack := max(notch*0.99, 1.5)
	if s.degrees || s.attribute == "" {
		slack = cmp.Or(notch, 1) / 2
	}
	return step{Service: s.service, Data: map[string]any{s.field: value}, Level: &wanted, Slack: slack}, nil
}

func (p settingParams) wanted(call *sdk.Call, d device, now state) (float64, error) {
	s := scales[d.domain()]
	least, most := s.bounds(now)
	if p.Level != nil {
		level := *p.Level
		if 0 < level && level < 1 && s.least == "" && p.Unit == "" { // "half"
			level *= 100
		}
		if level < least || level > most {
			return 0, call.Fail("range", d.Name, figure(least), figure(most))
		}
		return level, nil
	}
	if d.domain() == "light" {
		least = 1 // dimming never switches it off
	}
	current, known := s.level(now)
	notch, _ := now.number(s.notch)
	by := max(s.usualStep, notch)
	if p.Step != nil {
		by = math.Abs(*p.Step)
	}
	switch {
	case p.Change == "max":
		return most, nil
	case p.Change == "min":
		return least, nil
	case now.Value == "off" && p.Change == "down" && !s.degrees:
		return 0, errors.New(say("is_off", d.Name))
	case !known && (now.Value != "off" || s.degrees):
		return 0, call.Fail("no_level", d.Name)
	case p.Change == "down":
		return max(current-by, least), nil
	}
	return min(current+by, most), nil
}
