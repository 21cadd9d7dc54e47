package home

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"pipit/plugins/sdk"
)

type readingParams struct {
	Device  string `json:"device,omitempty" slot:"choice"`
	Area    string `json:"area,omitempty" slot:"choice"`
	State   string `json:"state,omitempty" choices:"on off open closed locked unlocked armed" jsonschema:"what it is asked whether it is"`
	Reading string `json:"reading,omitempty" choices:"temperature humidity"`
}

// reading is the answer, since finding the devices has already read them.
type reading struct {
	Reply     string           `json:"reply"`
	Devices   []map[string]any `json:"devices"`
	Untrusted bool             `json:"untrusted"`
}

// tellers gives the entities that can answer whether something is in a state. A door's lock does not know if it is shut.
func tellers(asked string) []string {
	switch asked {
	case "locked", "unlocked":
		return []string{"lock", "binary_sensor.lock"}
	case "open", "closed":
		return []string{"cover", "valve", "binary_sensor"}
	case "armed":
		return []string{"alarm_control_panel"}
	}
	return nil
}

func (p readingParams) pick(h *house) (match, error) {
	if p.Device == "" && p.Reading == "" {
		return match{}, &sdk.Question{Param: "device", Text: say("which_device")}
	}
	said, pool := target{Device: p.Device, Area: p.Area}.String(), h.Devices
	if sorts := tellers(p.State); sorts != nil {
		pool = those(pool, func(d device) bool { return d.isOneOf(sorts) })
	}
	if p.Device == "" {
		return p.pickMeters(h)
	}
	found := h.find(key(said), pool)
	switch {
	case found.devices != nil:
		return found, nil
	case h.find(key(said), h.Devices).devices != nil:
		return found, errors.New(say("cannot_tell", said, p.State))
	}
	return found, errors.New(say("unknown", said))
}

// pickMeters takes an area's sensors, or else its thermostats.
func (p readingParams) pickMeters(h *house) (match, error) {
	pool := h.Devices
	if p.Area != "" {
		at := slices.IndexFunc(h.Areas, func(a area) bool { return slices.Contains(a.Names, p.Area) })
		if at < 0 {
			return match{}, errors.New(say("unknown", p.Area))
		}
		pool = h.Areas[at].holding(pool)
	}
	sorts := []string{"sensor." + p.Reading, "climate"}
	if p.Area == "" { // a sensor may be outside or in the freezer
		slices.Reverse(sorts)
	}
	for _, sort := range sorts {
		if devices := those(pool, func(d device) bool { return d.isOneOf([]string{sort}) }); devices != nil {
			return match{devices: devices}, nil
		}
	}
	return match{}, errors.New(say("unknown", strings.TrimSpace(p.Area+" "+p.Reading)))
}

func resolveReading(ctx context.Context, call *sdk.Call, params readingParams) (reading, string, error) {
	c, err := choose(ctx, call, params.pick)
	if err != nil {
		return reading{}, "", err
	}
	if params.Reading != "" {
		if c.devices = c.measuring(params.Reading); c.devices == nil {
			return reading{}, "", call.Fail("no_reading", params.Reading)
		}
	}
	// A sensor may hold any text, such as a mail's subject.
	hasText := slices.ContainsFunc(c.devices, func(d device) bool {
		_, err := strconv.ParseFloat(c.states[d.ID].Value, 64)
		return err != nil && !slices.Contains(slices.Concat(domainsOf["switch_device"], domainsOf["operate_device"], []string{"binary_sensor"}), d.domain())
	})
	return reading{tell(call, c.devices, c.states), results(c.devices, c.states), hasText}, "", nil
}

// measuring keeps the devices that have a reading, and makes that the state of any that has it as an attribute.
func (c chosen) measuring(what string) (kept []device) {
	for _, d := range c.devices {
		if measured, has := c.states[d.ID].number("current_" + what); has {
			c.states[d.ID] = state{figure(measured), map[string]any{"unit_of_measurement": say("unit_of_" + what)}}
			d.Name = say("reading_of", what, d.Name)
		} else if d.Class != what {
			continue
		}
		kept = append(kept, d)
	}
	return kept
}

func tellReading(_ context.Context, _ *sdk.Call, r reading) (sdk.Outcome, error) {
	return sdk.Outcome{Reply: r.Reply, Result: map[string]any{"devices": r.Devices}, Untrusted: r.Untrusted}, nil
}

func listDevices(ctx context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	c, err := connect(ctx, call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	defer c.close()
	h, err := c.house(ctx, call.DataFolder(), true)
	if err != nil {
		return sdk.Outcome{}, err
	}
	var names []string
	for _, d := range h.Devices {
		names = append(names, d.Name)
	}
	result := map[string]any{"devices": h.Devices, "areas": h.areaNames()}
	if names == nil {
		return sdk.Outcome{Reply: call.Say("none"), Result: result}, nil
	}
	return sdk.Outcome{Reply: call.Say("some", call.Language().Count(len(names), call.Say("noun")), listed(call, names)), Result: result}, nil
}
