// Package everyday is the plugin of small exact tools: a stopwatch, chance, spelling and kitchen measures.
package everyday

import (
	_ "embed"

	"pipit/plugins/sdk"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "everyday", Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.Define(sdk.Action{Name: "control_stopwatch", Effect: sdk.Local}, controlStopwatch),
		sdk.Define(sdk.Action{Name: "read_stopwatch", Effect: sdk.Read}, readStopwatch),
		sdk.Define(sdk.Action{Name: "flip_coin", Effect: sdk.Read}, flipCoin),
		sdk.Define(sdk.Action{Name: "roll_dice", Effect: sdk.Read}, rollDice),
		sdk.Define(sdk.Action{Name: "pick_number", Effect: sdk.Read}, pickNumber),
		sdk.Define(sdk.Action{Name: "spell_word", Effect: sdk.Read}, spellWord),
		sdk.Define(sdk.Action{Name: "weigh_ingredient", Effect: sdk.Read}, weighIngredient),
		sdk.Define(sdk.Action{Name: "convert_gas_mark", Effect: sdk.Read}, convertGasMark),
	}}
}
