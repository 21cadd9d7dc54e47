package everyday

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strconv"

	"pipit/plugins/sdk"
)

type coinParams struct {
	Count int `json:"count,omitempty" range:"1 20"`
}

func flipCoin(_ context.Context, call *sdk.Call, params coinParams) (sdk.Outcome, error) {
	var sides, said []string
	for range cmp.Or(params.Count, 1) {
		side := []string{"heads", "tails"}[rand.N(2)]
		sides, said = append(sides, side), append(said, call.Say(side))
	}
	return sdk.Outcome{Reply: call.Say("landed", call.Language().List(said, "and")), Result: map[string]any{"sides": sides}}, nil
}

type diceParams struct {
	Count int `json:"count,omitempty" range:"1 20"`
	Sides int `json:"sides,omitempty" range:"2 1000"`
}

func rollDice(_ context.Context, call *sdk.Call, params diceParams) (sdk.Outcome, error) {
	var rolls []int
	var said []string
	total := 0
	for range cmp.Or(params.Count, 1) {
		roll := 1 + rand.N(cmp.Or(params.Sides, 6))
		rolls, said, total = append(rolls, roll), append(said, strconv.Itoa(roll)), total+roll
	}
	reply := call.Say("one", total)
	if len(rolls) > 1 {
		reply = call.Say("several", call.Language().List(said, "and"), total)
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"rolls": rolls, "total": total}}, nil
}

type numberParams struct {
	From *int64 `json:"from,omitempty" range:"-1e15 1e15"`
	To   *int64 `json:"to,omitempty" range:"-1e15 1e15"`
}

func pickNumber(_ context.Context, call *sdk.Call, params numberParams) (sdk.Outcome, error) {
	from, to := *cmp.Or(params.From, new(int64(1))), *cmp.Or(params.To, new(int64(100)))
	from, to = min(from, to), max(from, to)
	number := from + rand.Int64N(to-from+1)
	return sdk.Outcome{Reply: call.Say("picked", from, to, number), Result: map[string]int64{"number": number, "from": from, "to": to}}, nil
}
