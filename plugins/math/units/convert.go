// Package units converts between units of measure, exactly, from an embedded table.
package units

import (
	"math/big"
	"slices"
	"strings"

	"pipit/services/language"
)

// The limits of a unit's name and of a whole quantity, in words.
const (
	longestName = 5
	mostWords   = 40
)

// Amount is so much of a unit.
type Amount struct {
	Value *big.Rat
	Unit  Unit
}

// Conversion is one quantity in two ways. Each side may have several parts, as in 5 feet 3 inches.
type Conversion struct {
	From, To []Amount
	Average  bool // it rests on an average month or year
}

// Refusal is why there is no conversion: a key for the reply, and the values that go in it.
type Refusal struct {
	Key    string
	Values []any
}

func (r *Refusal) Error() string { return r.Key }

func refuse(key string, values ...any) error { return &Refusal{key, values} }

// part is a unit as it was said, with the words before it.
type part struct {
	amount []string
	units  []Unit
	name   string
}

// parts finds the units in a text. It returns the words that follow the last of them.
func parts(text string) (found []part, rest []string) {
	words := split(text)
	if len(words) > mostWords {
		return nil, words[:1]
	}
	for at := 0; at < len(words); {
		units, used := unitAt(words[at:])
		if used == 0 {
			rest, at = append(rest, words[at]), at+1
			continue
		}
		found, rest, at = append(found, part{rest, units, strings.ToLower(strings.Join(words[at:at+used], " "))}), nil, at+used
	}
	return found, rest
}

func unitAt(words []string) ([]Unit, int) {
	for used := min(len(words), longestName); used > 0; used-- {
		if units := named(words[:used], false); units != nil {
			if used == 1 && strings.HasPrefix(units[0].Singular, "degree") && len(words) > 1 { // "degrees celcius"
				if scale, ok := ofKind(words[1:2], "temperature", true); ok {
					return []Unit{scale}, 2
				}
			}
			return units, used
		}
	}
	if language.English().IsQuantityWord(strings.ToLower(words[0])) { // "eight" and "quarter" are each a slip away from a unit
		return nil, 0
	}
	for used := min(len(words), 3); used > 0; used-- {
		if units := named(words[:used], true); units != nil {
			return units, used
		}
	}
	return nil, 0
}

// Convert turns a quantity, such as "5 feet 3 inches", into the target, such as "cm" or "pounds and ounces".
// It calls number for each amount; none means one. A difference of temperatures ignores where the scales start.
// An error of its own is a *Refusal.
func Convert(quantity, target string, isDifference bool, number func(string) (*big.Rat, error)) (Conversion, error) {
	from, extra := parts(quantity)
	if last := len(from) - 1; last >= 0 && len(extra) > 0 && !smallWords.Means("of", extra[0]) {
		if value, err := number(strings.Join(extra, " ")); err == nil && value.Sign() > 0 {
			if value.Cmp(big.NewRat(1, 1)) < 0 { // "a mile and a half"
				from, extra = append(from, part{extra, from[last].units, from[last].name}), nil
			} else if next := from[last].units[0].next; next != "" {
				from, extra = append(from, part{extra, table()[next], next}), nil
			}
		}
	}
	to, extraTarget := parts(target)
	all := slices.Concat(from, to)
	if slices.ContainsFunc(all, func(p part) bool { return p.units[0].Kind == "money" }) {
		return Conversion{}, refuse("money")
	}
	if len(from) == 0 || len(extra) > 0 && !smallWords.Means("of", extra[0]) {
		return Conversion{}, refuse("unknown", strings.Join(extra[max(len(extra)-1, 0):], ""))
	}
	stray := func(p part) bool {
		return len(p.amount) > 1 || len(p.amount) == 1 && !smallWords.Means("before a unit", p.amount[0])
	}
	if len(to) == 0 || len(extraTarget) > 0 && !smallWords.Means("of", extraTarget[0]) || slices.ContainsFunc(to, stray) {
		return Conversion{}, refuse("unknown", strings.Join(split(target)[:min(len(split(target)), longestName)], " "))
	}
	chosen, err := sharedKind(all)
	if err != nil {
		return Conversion{}, err
	}
	keepImperial(all, chosen)
	if isDifference {
		for i := range chosen {
			chosen[i].zero = new(big.Rat)
		}
	}
	var c Conversion
	total := new(big.Rat)
	for i, p := range from {
		value, err := number(strings.Join(p.amount, " "))
		if err != nil {
			return Conversion{}, err
		}
		if i > 0 && (len(p.amount) == 0 || chosen[i].zero.Sign() != 0) {
			return Conversion{}, refuse("unknown", chosen[i-1].Plural+" "+chosen[i].Plural)
		}
		said := Amount{value, chosen[i]}
		if i > 0 && c.From[0].Value.Sign() < 0 {
			value = new(big.Rat).Neg(value)
		}
		if i == 1 && chosen[1].Singular == chosen[0].Singular {
			c.From[0].Value = new(big.Rat).Add(c.From[0].Value, value)
		} else {
			c.From = append(c.From, said)
		}
		if value.Sign() == 0 && chosen[i].reciprocal {
			return Conversion{}, refuse("zero")
		}
		total.Add(total, chosen[i].toBase(value))
	}
	if total.Sign() == 0 && chosen[len(from)].reciprocal {
		return Conversion{}, refuse("zero")
	}
	if total.Sign() < 0 && chosen[0].Kind == "temperature" && !isDifference {
		return Conversion{}, refuse("too_cold")
	}
	c.To = share(total, chosen[len(from):])
	c.Average = slices.ContainsFunc(chosen, func(u Unit) bool { return u.average != chosen[0].average })
	return c, nil
}

// BareAmount gives the words of an amount without the "and" before it, or the "of a" that joins it to its unit.
func BareAmount(text string) []string {
	words := strings.Fields(text)
	if len(words) > 0 && smallWords.Means("and", words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && smallWords.Means("after an amount", strings.ToLower(words[len(words)-1])) {
		words = words[:len(words)-1]
	}
	return words
}

// sharedKind picks for each part the meaning that lets all measure the same thing.
func sharedKind(all []part) ([]Unit, error) {
	for _, candidate := range all[0].units {
		var chosen []Unit
		for _, p := range all {
			if at := slices.IndexFunc(p.units, func(u Unit) bool { return u.Kind == candidate.Kind }); at >= 0 {
				chosen = append(chosen, p.units[at])
			}
		}
		if len(chosen) == len(all) {
			return chosen, nil
		}
	}
	from := all[0].units[0]
	to := all[slices.IndexFunc(all, func(p part) bool { return p.units[0].Kind != from.Kind })].units[0]
	switch kinds := from.Kind + " " + to.Kind; kinds {
	case "mass volume", "volume mass":
		return nil, refuse("density", from.Plural, to.Plural)
	case "angle temperature", "temperature angle":
		return nil, refuse("scale")
	}
	return nil, refuse("unlike", from.Plural, from.Kind, to.Plural, to.Kind)
}

// keepImperial reads the pints of "pints in a UK gallon" as imperial too.
func keepImperial(all []part, chosen []Unit) {
	at := slices.IndexFunc(chosen, func(u Unit) bool { return strings.HasPrefix(u.Singular, "imperial ") })
	for i, p := range all {
		if twin := table()["imperial "+p.name]; at >= 0 && twin != nil && twin[0].Kind == chosen[at].Kind && twin[0].Singular != chosen[at].Singular {
			chosen[i] = twin[0]
		}
	}
}

func (u Unit) toBase(value *big.Rat) *big.Rat {
	if u.reciprocal {
		return new(big.Rat).Quo(u.size, value)
	}
	base := new(big.Rat).Add(value, u.zero)
	return base.Mul(base, u.size)
}

func (u Unit) fromBase(base *big.Rat) *big.Rat {
	if u.reciprocal {
		return new(big.Rat).Quo(u.size, base)
	}
	value := new(big.Rat).Quo(base, u.size)
	return value.Sub(value, u.zero)
}

// share fills the larger units with whole numbers, and leaves the rest to the smallest.
func share(total *big.Rat, units []Unit) []Amount {
	if total.Sign() < 0 || units[0].Kind == "temperature" || units[0].Kind == "fuel economy" {
		units = units[:1]
	}
	slices.SortStableFunc(units, func(a, b Unit) int { return b.size.Cmp(a.size) })
	var amounts []Amount
	for i, unit := range units {
		value := unit.fromBase(total)
		if i < len(units)-1 {
			value.SetInt(new(big.Int).Quo(value.Num(), value.Denom()))
			total = new(big.Rat).Sub(total, unit.toBase(value))
		}
		amounts = append(amounts, Amount{value, unit})
	}
	return amounts
}
