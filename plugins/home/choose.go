package home

import (
	"context"
	"errors"
	"slices"

	"pipit/plugins/sdk"
)

// chosen is the devices that a request names, under their labels, as they are now.
type chosen struct {
	match
	states map[string]state
}

// choose asks Home Assistant what is exposed, and picks among that.
func choose(ctx context.Context, call *sdk.Call, pick func(*house) (match, error)) (chosen, error) {
	c, err := connect(ctx, call)
	if err != nil {
		return chosen{}, err
	}
	defer c.close()
	h, err := c.house(ctx, call.DataFolder(), false)
	if err != nil {
		return chosen{}, err
	}
	found, err := pick(h)
	if err != nil {
		return chosen{}, err
	}
	found.devices = slices.Clone(found.devices)
	for i, d := range found.devices {
		found.devices[i].Name = h.label(d)
	}
	return chosen{found, c.states}, c.watch(ctx, idsOf(found.devices))
}

// toChange finds what is to be changed, and asks if the words fit several but mean one.
func (t target) toChange(call *sdk.Call, domains []string) func(*house) (match, error) {
	return func(h *house) (match, error) {
		found := h.find(key(t.String()), h.inDomains(domains))
		switch {
		case found.devices == nil && h.find(key(t.String()), h.Devices).devices != nil:
			return found, errors.New(say("cannot", t))
		case found.devices == nil:
			return found, errors.New(say("unknown", t))
		case len(found.devices) == 1 || found.several || t.All:
			return found, nil
		}
		var choices []string
		for _, d := range found.devices {
			if slices.Contains(choices, h.label(d)) {
				return found, errors.New(say("same_name", h.label(d)))
			}
			choices = append(choices, h.label(d))
		}
		question := say("which", call.Language().List(choices[:min(len(choices), mostNamed)], say("or")))
		return found, &sdk.Question{Param: "device", Choices: choices, Text: question}
	}
}

var guardedDomains = []string{"lock", "cover", "valve", "alarm_control_panel", "siren", "script"}

// guarded reports whether a change could let somebody in or raise an alarm. So could a relay that is named for a
// door, a script, whose steps cannot be seen, and a scene or a group that has such a member.
func guarded(d device, now state) bool {
	if slices.Contains(guardedDomains, d.domain()) {
		return true
	}
	members := now.list("entity_id")
	isGuarded := func(id string) bool {
		member := device{ID: id, Name: id}
		return slices.Contains(guardedDomains, member.domain()) || mayBeRelay(member)
	}
	return mayBeRelay(d) || slices.ContainsFunc(members, isGuarded) || d.domain() == "scene" && members == nil
}

func mayBeRelay(d device) bool {
	_, isLight := endsWith(d.Name, english().Kinds[0].nouns())
	return d.isOneOf([]string{"switch", "input_boolean", "scene"}) && d.hasWord(english().Guarded) && !isLight
}
