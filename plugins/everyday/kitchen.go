package everyday

import (
	"cmp"
	"context"
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"

	"pipit/plugins/sdk"
)

//go:embed en.ingredients.txt
var ingredients string

const cupML = 236.5882365

// measures gives a weight in grams, or a volume in millilitres. Cups and spoons are American.
var measures = map[string]struct{ grams, millilitres float64 }{
	"grams": {grams: 1}, "kilograms": {grams: 1000}, "ounces": {grams: 28.349523125}, "pounds": {grams: 453.59237}, "sticks": {grams: 113.5},
	"cups": {millilitres: cupML}, "tablespoons": {millilitres: cupML / 16}, "teaspoons": {millilitres: cupML / 48}, "millilitres": {millilitres: 1},
}

type ingredientParams struct {
	Amount     *float64 `json:"amount,omitempty" range:"0 100000"`
	From       string   `json:"from" choices:"cups tablespoons teaspoons millilitres grams kilograms ounces pounds sticks"`
	To         string   `json:"to,omitempty" choices:"cups tablespoons teaspoons millilitres grams kilograms ounces pounds sticks"`
	Ingredient string   `json:"ingredient" slot:"name"`
	About      string   `json:"about,omitempty" jsonschema:"where the amount comes from, which changes nothing"`
}

// findIngredient takes only whole names: almond flour is not flour.
func findIngredient(said string) (name string, gramsPerCup float64, found bool) {
	said = strings.Join(strings.Fields(strings.NewReplacer("-", " ", "'", "", "’", "").Replace(strings.ToLower(said))), " ")
	for line := range strings.Lines(ingredients) {
		weight, rest, isRow := strings.Cut(strings.TrimSpace(line), " | ")
		if names := strings.Split(rest, ", "); isRow && slices.Contains(names, said) {
			gramsPerCup, _ = strconv.ParseFloat(weight, 64)
			return names[0], gramsPerCup, true
		}
	}
	return said, 0, false
}

func weighIngredient(_ context.Context, call *sdk.Call, params ingredientParams) (sdk.Outcome, error) {
	amount, from := *cmp.Or(params.Amount, new(1.0)), measures[params.From]
	if params.To == "" && from.grams > 0 && params.From != "sticks" {
		params.To = "cups"
	}
	params.To = cmp.Or(params.To, "grams")
	to := measures[params.To]
	name, gramsPerCup, known := findIngredient(params.Ingredient)
	switch {
	case (params.From == "sticks" || params.To == "sticks") && name != "butter":
		return sdk.Outcome{}, call.Fail("stick")
	case !known && (from.grams > 0) != (to.grams > 0):
		return sdk.Outcome{}, call.Fail("unknown", name)
	case !known:
		gramsPerCup = cupML // it cancels out
	}
	density := gramsPerCup / cupML
	value := amount * (from.grams + from.millilitres*density) / (to.grams + to.millilitres*density)
	reply := call.Say("about", quantity(call, amount, params.From, 4), name, quantity(call, value, params.To, 3))
	return sdk.Outcome{Reply: reply, Result: map[string]any{"value": value, "unit": params.To, "ingredient": name}}, nil
}

func quantity(call *sdk.Call, value float64, unit string, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	singular, plural, _ := strings.Cut(call.Say(unit), "|")
	if rounded == 1 {
		plural = singular
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + plural
}

// oven is one row of the table that British recipes use, whose Celsius is rounded to an oven's dial.
type oven struct{ mark, celsius, fahrenheit float64 }

var ovens = []oven{
	{0.25, 110, 225}, {0.5, 120, 250}, {1, 140, 275}, {2, 150, 300}, {3, 160, 325}, {4, 180, 350},
	{5, 190, 375}, {6, 200, 400}, {7, 220, 425}, {8, 230, 450}, {9, 240, 475}, {10, 260, 500},
}

const (
	fanAllowance = 20
	// A temperature further than this from every mark has none.
	nearEnough = 15
)

type gasMarkParams struct {
	Mark    *float64 `json:"mark,omitempty"`
	Degrees *float64 `json:"degrees,omitempty"`
	Scale   string   `json:"scale,omitempty" choices:"celsius fahrenheit fan" jsonschema:"of the degrees that are given or wanted; fan is Celsius in a fan oven"`
}

func (o oven) on(scale string) float64 {
	switch scale {
	case "fahrenheit":
		return o.fahrenheit
	case "fan":
		return o.celsius - fanAllowance
	}
	return o.celsius
}

func (o oven) outcome(reply string) (sdk.Outcome, error) {
	return sdk.Outcome{Reply: reply, Result: map[string]float64{"mark": o.mark, "celsius": o.celsius, "fan": o.on("fan"), "fahrenheit": o.fahrenheit}}, nil
}

func convertGasMark(_ context.Context, call *sdk.Call, params gasMarkParams) (sdk.Outcome, error) {
	if params.Mark != nil {
		at := slices.IndexFunc(ovens, func(o oven) bool { return o.mark == *params.Mark })
		if at < 0 {
			return sdk.Outcome{}, call.Fail("no_mark")
		}
		o := ovens[at]
		if params.Scale != "" {
			return o.outcome(call.Say("mark", o.mark, call.Say(params.Scale, o.on(params.Scale))))
		}
		return o.outcome(call.Say("mark", o.mark, call.Say("all", o.celsius, o.on("fan"), o.fahrenheit)))
	}
	if params.Degrees == nil {
		return sdk.Outcome{}, call.Fail("which")
	}
	degrees, scale := *params.Degrees, params.Scale
	if scale == "" && degrees > ovens[len(ovens)-1].celsius {
		scale = "fahrenheit"
	}
	scale = cmp.Or(scale, "celsius")
	off := func(o oven) float64 { return math.Abs(o.on(scale) - degrees) }
	nearest := slices.MinFunc(ovens, func(a, b oven) int { return cmp.Compare(off(a), off(b)) })
	switch {
	case off(nearest) > nearEnough:
		return sdk.Outcome{}, call.Fail("out_of_range", call.Say(scale, degrees))
	case off(nearest) > 0:
		return nearest.outcome(call.Say("nearest", call.Say(scale, degrees), nearest.mark, nearest.on(scale)))
	}
	return nearest.outcome(call.Say("degrees", call.Say(scale, degrees), nearest.mark))
}
