package home

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
)

// state is an entity's, in Home Assistant's short form.
type state struct {
	Value      string         `json:"s"`
	Attributes map[string]any `json:"a"`
}

func (s state) text(attribute string) string {
	text, _ := s.Attributes[attribute].(string)
	return text
}

func (s state) number(attribute string) (float64, bool) {
	number, ok := s.Attributes[attribute].(float64)
	return number, ok
}

func (s state) list(attribute string) (texts []string) {
	items, _ := s.Attributes[attribute].([]any)
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

func (s state) unavailable() bool { return s.Value == "" || s.Value == "unavailable" }

func say(key string, values ...any) string { return fmt.Sprintf(english().Replies[key], values...) }

func figure(number float64) string {
	return strconv.FormatFloat(math.Round(number*100)/100, 'f', -1, 64)
}

// condition words a state: "on", "open", "21.5 degrees Celsius".
func (s state) condition(d device) string {
	v := english()
	if number, err := strconv.ParseFloat(s.Value, 64); err == nil {
		unit := plaintext.Line(s.text("unit_of_measurement"))
		return strings.TrimSpace(figure(number) + cmp.Or(v.Units[unit], " "+unit))
	}
	value := cmp.Or(s.Value, "unavailable")
	worded := cmp.Or(v.States[d.domain()+"."+d.Class+"."+value], v.States[d.domain()+"."+value], v.States[value])
	return cmp.Or(worded, plaintext.Opening(plaintext.Line(strings.ReplaceAll(value, "_", " ")), 200))
}

// detail words a device's level: ", at 40%".
func (s state) detail(d device) (text string) {
	if scale, has := scales[d.domain()]; has && scale.attribute != "" && s.Value != "closed" && (s.Value != "off" || scale.degrees) {
		switch level, known := scale.level(s); {
		case known && scale.degrees:
			text = say("set_to", figure(level))
		case known:
			text = say("at_"+d.domain(), figure(math.Round(level)))
		}
	}
	low, hasLow := s.number("target_temp_low")
	if high, hasHigh := s.number("target_temp_high"); hasLow && hasHigh && text == "" {
		text = say("set_between", figure(low), figure(high))
	}
	if current, known := s.number("current_temperature"); known {
		text += say("measures", figure(current))
	}
	return text
}

const (
	// More devices than this are told without their levels, and more names than mostNamed are counted.
	mostDetailed, mostNamed = 3, 6
)

// tell words the states of devices, those that are alike together.
func tell(call *sdk.Call, devices []device, states map[string]state) string {
	var conditions []string
	names := map[string][]string{}
	for _, d := range devices {
		condition := states[d.ID].condition(d)
		if len(devices) <= mostDetailed {
			condition += states[d.ID].detail(d)
		}
		if names[condition] == nil {
			conditions = append(conditions, condition)
		}
		names[condition] = append(names[condition], d.Name)
	}
	var sentences []string
	for _, condition := range conditions {
		form := "are"
		if _, plural := endsWith(names[condition][0], strings.Fields(say("plurals"))); len(names[condition]) == 1 && !plural {
			form = "is"
		}
		sentences = append(sentences, say(form, listed(call, names[condition]), condition))
	}
	return strings.Join(sentences, " ")
}

func listed(call *sdk.Call, names []string) string {
	if len(names) > mostNamed+1 {
		names = append(slices.Clone(names[:mostNamed]), say("more", len(names)-mostNamed))
	}
	return call.Language().List(names, say("and"))
}

func results(devices []device, states map[string]state) []map[string]any {
	all := []map[string]any{}
	for _, d := range devices {
		now := states[d.ID]
		result := map[string]any{"entity_id": d.ID, "name": d.Name, "state": now.Value}
		if scale, has := scales[d.domain()]; has {
			if level, known := scale.level(now); known {
				result["level"] = math.Round(level*100) / 100
			}
		}
		if unit := now.text("unit_of_measurement"); unit != "" {
			result["unit"] = unit
		}
		all = append(all, result)
	}
	return all
}
