package quantity

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// longestNumber is in words.
const longestNumber = 24

// ReadNumber reads "1,200", "2.5", "1 1/2", "two hundred and five", "minus three point five" or "a dozen and a half".
func (r *Reader) ReadNumber(said []string) (float64, bool) {
	negative := len(said) > 1 && r.at(said, 0).role == minus
	if negative {
		said = said[1:]
	}
	if r.run(said) < len(said) {
		return 0, false
	}
	exact := r.unsigned(said)
	if exact == nil || negative && exact.Sign() < 0 {
		return 0, false
	}
	value, _ := exact.Float64()
	if negative {
		value = -value
	}
	return value, !math.IsInf(value, 0)
}

// LeadingNumber reads the longest number that the words start with, less any word for its sign.
func (r *Reader) LeadingNumber(said []string) (value *big.Rat, used int) {
	for used = r.run(said); used > 0; used-- {
		if value = r.unsigned(said[:used]); value != nil {
			break
		}
	}
	return value, used
}

// run counts the first words that may belong to a quantity.
func (r *Reader) run(said []string) int {
	count := 0
	for count < min(len(said), longestNumber) && r.IsQuantityWord(said[count]) {
		count++
	}
	return count
}

// The readers below give nil unless all of the words are a number of their form.

func (r *Reader) unsigned(said []string) *big.Rat {
	if len(said) == 0 {
		return nil
	}
	if value := r.decimal(said); value != nil {
		return value
	}
	if value := r.mixed(said); value != nil {
		return value
	}
	if value := r.fraction(said); value != nil {
		return value
	}
	return r.scaled(said)
}

// scale is what a word multiplies by, as "thousand" and "dozen" do, or else 0.
func (m *meaning) scale() int64 {
	if m.cardinal >= 100 {
		return m.cardinal
	}
	return m.group
}

func isProper(fraction *big.Rat) bool {
	return fraction != nil && fraction.Sign() > 0 && fraction.Num().Cmp(fraction.Denom()) < 0
}

// scaled reads "2.5 million", "one and a half thousand", "a quarter of a million", "two dozen" and "1 million two hundred".
func (r *Reader) scaled(said []string) *big.Rat {
	at := 0
	for i := range said {
		if r.at(said, i).scale() > r.at(said, at).scale() || r.at(said, i).group > 0 {
			at = i
		}
	}
	if at == 0 {
		return nil
	}
	scale := big.NewRat(r.at(said, at).scale(), 1)
	count := r.count(said[:at])
	if count == nil || scale.Sign() == 0 || r.at(said, at-1).scale() >= 1000 {
		return nil
	}
	value := count.Mul(count, scale)
	rest := said[at+1:]
	if len(rest) == 0 {
		return value
	}
	if r.at(rest, 0).role == and {
		rest = rest[1:]
	}
	addend := r.unsigned(rest)
	switch {
	case addend == nil || !addend.IsInt() || addend.Cmp(scale) >= 0 || r.at(said, at).group != 0:
		return nil
	case at > 2 && r.at(said, at-2).role == of: // "half of a hundred and ten" is half of all that
		share := new(big.Rat).Quo(value, scale)
		return value.Add(value, addend.Mul(addend, share))
	case isDigit(said[0][0]):
		return value.Add(value, addend)
	}
	return nil
}

// count reads what stands before a unit or a scale: "a", "two", "half a", "three quarters of an", "a couple of".
func (r *Reader) count(said []string) *big.Rat {
	if len(said) == 1 && r.at(said, 0).role == article {
		return big.NewRat(1, 1)
	}
	number := r.without(r.without(said, article), of)
	if r.isCouple(number) {
		return big.NewRat(2, 1)
	}
	value := r.unsigned(number)
	if value != nil && len(number) < len(said) && value.IsInt() { // "two an hour" is a rate
		return nil
	}
	return value
}

func (r *Reader) isCouple(said []string) bool {
	last := len(said) - 1
	return r.at(said, last).role == couple && (last == 0 || last == 1 && r.at(said, 0).role == article)
}

// mixed reads "one and a half", "2 and a 1/2" and "1 1/2". In "a million and a half", the half is of a million.
func (r *Reader) mixed(said []string) *big.Rat {
	for at := max(len(said)-2, 1); at < len(said); at++ {
		part := r.fraction(said[at:])
		lead := r.without(said[:at], and)
		inFigures := at == len(said)-1 && r.at(said, at).denominator == 0
		if !isProper(part) || len(lead) == at && !inFigures {
			continue
		}
		whole := r.cardinal(lead)
		if whole == nil {
			whole = r.scaled(lead)
		}
		if whole == nil || !whole.IsInt() || whole.Sign() < 0 {
			continue
		}
		if scale := r.at(lead, len(lead)-1).scale(); scale > 0 && scale != 100 {
			part.Mul(part, big.NewRat(scale, 1))
		}
		return whole.Add(whole, part)
	}
	return nil
}

// fraction reads "half", "3/4", "a 1/2" and "two thirds".
func (r *Reader) fraction(said []string) *big.Rat {
	last := len(said) - 1
	if last == 0 || last == 1 && r.at(said, 0).role == article {
		if named := r.at(said, last).fraction; named != nil {
			return new(big.Rat).Set(named)
		}
		if over, under, found := strings.Cut(said[last], "/"); found {
			top, bottom := numeral(over), numeral(under)
			if top == nil || bottom == nil || bottom.Sign() <= 0 {
				return nil
			}
			return top.Quo(top, bottom)
		}
	}
	under := r.at(said, last).denominator
	if under == 0 || last == 0 {
		return nil
	}
	count := r.cardinal(said[:last])
	if last == 1 && r.at(said, 0).role == article {
		count = big.NewRat(1, 1)
	}
	// "Twenty third" is an ordinal, and "twenty thirds" a fraction.
	if _, isOrdinal := r.ReadOrdinal(said); count == nil || isOrdinal {
		return nil
	}
	return count.Quo(count, big.NewRat(under, 1))
}

// decimal reads a cardinal, "three point one four", "one point oh five" and "two point twenty five".
func (r *Reader) decimal(said []string) *big.Rat {
	at := slices.IndexFunc(said, func(word string) bool { return r.at([]string{word}, 0).role == point })
	if at < 0 {
		return r.cardinal(said)
	}
	whole := new(big.Rat)
	if at > 1 || at == 1 && r.at(said, 0).role != zeroDigit {
		whole = r.cardinal(said[:at])
	}
	places := said[at+1:]
	digits, ok := r.ReadDigits(places)
	if !ok || whole == nil || !whole.IsInt() || digits[0] == '+' || r.at(places, len(places)-1).scale() > 0 {
		return nil
	}
	if strings.HasPrefix(said[0], "-") {
		return whole.Sub(whole, numeral("0."+digits))
	}
	return whole.Add(whole, numeral("0."+digits))
}

func numeral(word string) *big.Rat {
	if word == "" || strings.Trim(word, "-0123456789.,") != "" {
		return nil
	}
	integer, _, _ := strings.Cut(word, ".")
	groups := strings.Split(strings.TrimPrefix(integer, "-"), ",")
	for _, group := range groups[1:] {
		if len(group) != 3 || len(groups[0]) > 3 || strings.Trim(groups[0], "0") == "" { // "1,5" is not fifteen, nor "0,500" five hundred
			return nil
		}
	}
	value, _ := new(big.Rat).SetString(strings.ReplaceAll(integer, ",", "") + word[len(integer):])
	return value
}

// cardinal reads a numeral, or a whole number in words.
func (r *Reader) cardinal(said []string) *big.Rat {
	if len(said) == 0 {
		return nil
	}
	if len(said) == 1 && !r.at(said, 0).isCardinal {
		return numeral(said[0])
	}
	var total, group float64
	lastScale := math.Inf(1)
	room := 1000.0 // the next word must be less than this: "twenty one" is a number, "one twenty" is not
	for i := range said {
		word, next := r.at(said, i), r.at(said, i+1)
		switch value := float64(word.cardinal); {
		case word.role == article && i == 0 && next.cardinal >= 100:
			group = 1
		case word.role == and && i > 0 && room >= 100 && next.isCardinal:
		case !word.isCardinal || value == 0 && len(said) > 1:
			return nil
		case value == 100 && group < 100:
			group, room = max(group, 1)*100, 100
		case value > 100 && (i == 0 || group > 0) && value*max(group, 1) < lastScale:
			total, group, room, lastScale = total+max(group, 1)*value, 0, 1000, value
		case value >= 1e6 && total > 0 && (total < value || total == value && group == 0): // "five thousand million"
			total, group, room, lastScale = (total+group)*value, 0, 1000, value
		case value >= min(room, 100):
			return nil
		case value >= 20:
			group, room = group+value, 10
		default:
			group, room = group+value, 0
		}
	}
	if total+group >= 1<<53 { // the sum may have been rounded
		return nil
	}
	return big.NewRat(int64(total+group), 1)
}

// LeadingSmall reads the numeral, or the words for 0 to 99, that the words start with.
func (r *Reader) LeadingSmall(said []string) (value, used int) {
	first, second := r.at(said, 0), r.at(said, 1)
	switch {
	case len(said) > 0 && isDigit(said[0][0]):
		if value, err := strconv.Atoi(said[0]); err == nil {
			return value, 1
		}
	case first.isTens() && second.cardinal >= 1 && second.cardinal <= 9:
		return int(first.cardinal + second.cardinal), 2
	case first.isCardinal && first.cardinal < 100:
		return int(first.cardinal), 1
	}
	return 0, 0
}

func (m *meaning) isTens() bool { return m.cardinal >= 20 && m.cardinal < 100 }

// ReadOrdinal reads "3rd", "third" or "twenty first".
func (r *Reader) ReadOrdinal(said []string) (int, bool) {
	value, used := r.LeadingOrdinal(said)
	return value, used > 0 && used == len(said)
}

// LeadingOrdinal reads the ordinal that the words start with.
func (r *Reader) LeadingOrdinal(said []string) (value, used int) {
	first, second := r.at(said, 0), r.at(said, 1)
	switch {
	case first.ordinal > 0:
		return int(first.ordinal), 1
	case first.isTens() && second.ordinal >= 1 && second.ordinal <= 9:
		return int(first.cardinal + second.ordinal), 2
	case len(said) > 0:
		ending := strings.TrimLeft(said[0], "0123456789")
		if len(ending) < len(said[0]) && r.IsOrdinalEnding(ending) {
			if value, _ = strconv.Atoi(strings.TrimSuffix(said[0], ending)); value > 0 {
				return value, 1
			}
		}
	}
	return 0, 0
}

// ReadHowOften reads "once" and "twice".
func (r *Reader) ReadHowOften(said []string) (int, bool) {
	times := r.at(said, 0).times
	return int(times), times > 0 && len(said) == 1
}
