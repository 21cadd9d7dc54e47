package quantity

import (
	"math"
	"math/big"
	"strings"
	"unicode"
)

const (
	minute = 60
	hour   = 60 * minute
)

// ReadDuration reads "90s", "1h30m", "half an hour", "3 hours 45" or "two minutes and ten seconds", as whole seconds.
func (r *Reader) ReadDuration(said []string) (float64, bool) {
	said = apart(said)
	if r.run(said) < len(said) {
		return 0, false
	}
	total, lastUnit := 0.0, math.Inf(1)
	for len(said) > 0 {
		joined := total > 0 && r.at(said, 0).role == and
		if joined {
			said = said[1:]
		}
		at := 0
		for at < len(said) && r.at(said, at).seconds == 0 {
			at++
		}
		if at == len(said) {
			rest, ok := r.remainder(said, lastUnit, joined)
			return math.Round(total + rest), ok
		}
		count, unit := r.amount(said[:at]), float64(r.at(said, at).seconds)
		if count == nil || count.Sign() < 0 || unit >= lastUnit {
			return 0, false
		}
		units, _ := count.Float64()
		total, lastUnit, said = total+units*unit, unit, said[at+1:]
	}
	return math.Round(total), !math.IsInf(lastUnit, 1)
}

// remainder reads what follows the last unit and has none of its own: "and a half", the "45" of "3 hours 45", the "oh five" of "an hour oh five".
func (r *Reader) remainder(said []string, lastUnit float64, joined bool) (seconds float64, ok bool) {
	if len(said) == 0 {
		return 0, false
	}
	if part := r.fraction(said); joined && isProper(part) {
		share, _ := part.Float64()
		return share * lastUnit, true
	}
	padded := said[0][0] == '0'
	if len(said) == 2 && r.at(said, 0).role == zeroDigit {
		padded, said = true, said[1:]
	}
	count, used := r.LeadingSmall(said)
	// "5 minutes and 8" may be two timers, and in "an hour one" the one is no number.
	hasSixtieths := lastUnit == hour || lastUnit == minute && !joined
	return float64(count) * lastUnit / 60, hasSixtieths && used == len(said) && count < 60 && (count >= 5 || padded)
}

// amount reads what stands before a unit: a count, "five more" or "another".
func (r *Reader) amount(said []string) *big.Rat {
	if len(said) == 1 && r.at(said, 0).role == another {
		return big.NewRat(1, 1)
	}
	return r.count(r.without(said, more))
}

// apart parts digits from letters, so that "1h30m" is four words, and "2½" two.
func apart(said []string) []string {
	parted := make([]string, 0, len(said)+2)
	for _, word := range said {
		start, afterFigure := 0, false
		for i, r := range word {
			figure := unicode.IsDigit(r) || strings.ContainsRune(".,/-", r)
			if i > 0 && figure != afterFigure {
				parted, start = append(parted, word[start:i]), i
			}
			afterFigure = figure
		}
		if word != "" {
			parted = append(parted, word[start:])
		}
	}
	return parted
}
