package math

import (
	gomath "math"
	"math/big"
	"strconv"
	"strings"

	"pipit/plugins/math/expr"
)

// shownDigits is how many significant digits a rounded answer has.
const shownDigits = 10

// decimal writes a number in full if that takes at most twice so many significant digits, and else rounds it to so many.
func decimal(r *big.Rat, digits int) (text string, exact bool) {
	if places, ends := r.FloatPrec(); ends {
		text = r.FloatString(places)
		if len(strings.Trim(text, "-0.")) <= 2*digits && len(text) <= 4*digits {
			return text, true
		}
	}
	value := new(big.Float).SetPrec(128).SetRat(r)
	if exponent := value.MantExp(nil); exponent > 3*digits && exponent < 50 { // millions read better than powers of ten
		return strings.TrimSuffix(strings.TrimRight(r.FloatString(2), "0"), "."), false
	}
	return value.Text('g', digits), false
}

// rounded writes the digits of an estimate that its error leaves sure, or nothing if those are too few.
func rounded(e expr.Estimate) string {
	if !e.Finite() || gomath.Abs(e.Value) < 1e-300 {
		return ""
	}
	digits := int(min(shownDigits, gomath.Log10(gomath.Abs(e.Value)/e.Error)-1))
	if digits < 3 {
		return ""
	}
	return strconv.FormatFloat(e.Value, 'g', digits, 64)
}
