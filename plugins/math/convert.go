package math

import (
	"context"
	"errors"
	"math/big"
	"strings"

	"pipit/plugins/math/expr"
	"pipit/plugins/math/notation"
	"pipit/plugins/math/units"
	"pipit/plugins/sdk"
)

// measuredDigits is how many significant digits a conversion shows.
const measuredDigits = 5

type convertParams struct {
	Amount string `json:"amount,omitempty" slot:"expression" jsonschema:"how much; 1 if left out"`
	From   string `json:"from" slot:"unit"`
	To     string `json:"to" slot:"unit"`
	// A slot holds one number or one unit, so a pattern needs these for "5 foot 10" and "feet and inches".
	More     string `json:"more,omitempty" slot:"expression" jsonschema:"a second amount, as the 10 of 5 foot 10"`
	MoreFrom string `json:"more_from,omitempty" slot:"unit"`
	MoreTo   string `json:"more_to,omitempty" slot:"unit"`
	About    string `json:"about,omitempty" jsonschema:"what was measured, which changes nothing"`
	Reading  string `json:"reading,omitempty" choices:"difference below_zero" jsonschema:"of a temperature: the amount is a rise or a fall, or is so far below zero"`
}

func convertUnits(ctx context.Context, call *sdk.Call, params convertParams) (sdk.Outcome, error) {
	quantity := strings.Join([]string{params.Amount, params.From, params.More, params.MoreFrom}, " ")
	conversion, err := units.Convert(quantity, params.To+" "+params.MoreTo, params.Reading == "difference", func(text string) (*big.Rat, error) {
		value, ok := amount(ctx, text)
		if !ok {
			return nil, call.Fail("amount", text)
		}
		if params.Reading == "below_zero" {
			value = new(big.Rat).Neg(new(big.Rat).Abs(value))
		}
		return value, nil
	})
	if refusal, ok := errors.AsType[*units.Refusal](err); ok {
		return sdk.Outcome{}, call.Fail(refusal.Key, refusal.Values...)
	} else if err != nil {
		return sdk.Outcome{}, err
	}
	from, _ := measured(conversion.From, shownDigits)
	to, exact := measured(conversion.To, measuredDigits)
	key := "exactly"
	if conversion.Average {
		key = "on_average"
	} else if !exact {
		key = "about"
	}
	if params.Reading == "difference" {
		from = call.Say("difference", from)
	}
	var parts []any
	for _, part := range conversion.To {
		value, _ := part.Value.Float64()
		parts = append(parts, map[string]any{"value": value, "unit": part.Unit.Plural})
	}
	value, _ := conversion.To[0].Value.Float64()
	return sdk.Outcome{Reply: call.Say(key, from, to), Result: map[string]any{
		"value": value, "unit": conversion.To[0].Unit.Plural, "parts": parts, "plain": to, "read": from, "exact": key == "exactly",
	}}, nil
}

// amount reads what stands before a unit: "2.5", "half a", "three quarters of an", or nothing for one.
func amount(ctx context.Context, text string) (value *big.Rat, ok bool) {
	words := units.BareAmount(text)
	if len(words) == 0 {
		return big.NewRat(1, 1), true
	}
	written, err := notation.Parse(strings.Join(words, " "))
	if err != nil {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	err = expr.Run(ctx, func() {
		e := written.Value()
		if estimate := expr.Evaluate(e, nil); estimate.Finite() && estimate.Value < 1e100 && estimate.Value > -1e100 {
			if value = e.Rat; value == nil {
				value = new(big.Rat).SetFloat64(estimate.Value)
			}
		}
	})
	return value, err == nil && value != nil
}

func measured(amounts []units.Amount, digits int) (text string, exact bool) {
	var parts []string
	exact = true
	for _, a := range amounts {
		if a.Value.Sign() == 0 && len(amounts) > 1 && (len(parts) > 0 || a != amounts[len(amounts)-1]) {
			continue
		}
		number, isExact := decimal(a.Value, digits)
		if len(strings.Trim(number, "-0.")) > digits+2 && !a.Value.IsInt() && a.Value.Cmp(big.NewRat(10000, 1)) < 0 {
			number, isExact = new(big.Float).SetRat(a.Value).Text('g', digits), false
		}
		unit := a.Unit.Plural
		if number == "1" {
			unit = a.Unit.Singular
		}
		parts, exact = append(parts, notation.Decimal(number).Text()+" "+unit), exact && isExact
	}
	return strings.Join(parts, " "), exact
}
