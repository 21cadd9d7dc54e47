// A pipit plugin. Build it, then: pipit plugin add ./dice
package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"pipit/plugins/sdk"
)

type rollParams struct {
	Sides int `json:"sides,omitempty" range:"2 1000"`
}

func roll(_ context.Context, _ *sdk.Call, params rollParams) (sdk.Outcome, error) {
	rolled := 1 + rand.N(cmp.Or(params.Sides, 6))
	return sdk.Outcome{Reply: fmt.Sprintf("You rolled %d.", rolled), Result: map[string]int{"rolled": rolled}}, nil
}

var plugin = &sdk.Plugin{Name: "dice", Tools: []sdk.Tool{
	sdk.Define(sdk.Action{
		Name: "roll_dice", Effect: sdk.Read, Description: "Roll a die",
		Patterns: []string{"roll (a|the) (die|dice) [with {sides} sides]", "roll (a|an) {sides} sided (die|dice)"},
		Examples: []string{"throw the dice for me", "give me a dice roll", "let's toss a die", "what do the dice say", "I need a roll for my board game"},
	}, roll),
}}

func main() { plugin.Serve() }
