package units

import (
	"embed"
	"math/big"
	"strings"
	"sync"
	"unicode"

	"github.com/hbollon/go-edlib"

	"pipit/services/language/lexicon"
)

//go:embed en.txt en.words.txt
var files embed.FS

var smallWords = lexicon.NewTable(files, "en.words.txt")

// Unit is a measure of one kind of quantity.
type Unit struct {
	Singular, Plural string
	Kind             string
	size, zero       *big.Rat
	average          bool // months and years vary in length
	reciprocal       bool
	next             string // the unit of a number that follows it, as in "5 foot 10"
}

// prefixMark goes before a prefix in the table, where no word can find it.
const prefixMark = " "

// table lists the units of each name, the likeliest first.
var table = sync.OnceValue(func() map[string][]Unit {
	all := map[string][]Unit{}
	kind := ""
	for line := range strings.Lines(lexicon.Text(files, "en.txt")) {
		if strings.HasPrefix(line, "[") {
			kind = strings.Trim(line, "[]\n")
		}
		fields := strings.Split(line, "|")
		if len(fields) < 4 || line[0] == '#' {
			continue
		}
		unit := Unit{Singular: strings.TrimSpace(fields[1]), Plural: strings.TrimSpace(fields[2]), Kind: kind}
		unit.next = strings.TrimSpace(strings.Join(fields[4:], ""))
		size := strings.TrimSpace(fields[0])
		size, unit.average = strings.CutPrefix(size, "~")
		size, unit.reciprocal = strings.CutPrefix(size, "1/ ")
		size, zero, _ := strings.Cut(size, " +")
		unit.size, _ = new(big.Rat).SetString(size)
		unit.zero, _ = new(big.Rat).SetString("0" + zero)
		for name := range strings.SplitSeq(strings.ToLower(fields[1]+","+fields[2])+","+fields[3], ",") {
			if name = strings.Join(split(name), " "); name != "" {
				if kind == "prefix" {
					name = prefixMark + name
				}
				all[name] = append(all[name], unit)
			}
		}
	}
	return all
})

// split parts a text into words, with digits apart from letters.
func split(text string) []string {
	var spaced strings.Builder
	var before rune
	runes := []rune(strings.NewReplacer("'s", "", "’s", "", "°", " degrees ", "º", " degrees ", "²", " squared", "^2", " squared", "³", " cubed", "^3", " cubed",
		"’", "'", "′", "'", "”", `"`, "″", `"`, "μ", "µ").Replace(text))
	for i, r := range runes {
		exponent := r == 'e' && i+1 < len(runes) && (unicode.IsDigit(runes[i+1]) || runes[i+1] == '-') // 1e6
		switch {
		case r == '/' && unicode.IsLetter(before):
			spaced.WriteString(" per ")
		case strings.ContainsRune(`'"$€£¥₹`, r):
			spaced.WriteString(" " + string(r) + " ")
		case (r == '-' || r == '.') && unicode.IsLetter(before) && before != 'e' || r == '-' && i+1 < len(runes) && before != 0 && unicode.IsLetter(runes[i+1]):
			spaced.WriteByte(' ')
		case unicode.IsLetter(r) && unicode.IsDigit(before) && !exponent:
			spaced.WriteString(" " + string(r))
		default:
			spaced.WriteRune(r)
		}
		before = r
	}
	return strings.Fields(spaced.String())
}

// named finds what some words may mean. With forgiving set, a slip in the spelling is allowed.
func named(words []string, forgiving bool) []Unit {
	if len(words) == 0 {
		return nil
	}
	typed := strings.Join(words, " ")
	lower := strings.ToLower(typed)
	for _, system := range smallWords.Ways("systems") {
		if first, rest, _ := strings.Cut(lower, " "); rest != "" && smallWords.Means(system, first) {
			lower = system + " " + rest
		}
	}
	for _, name := range []string{typed, strings.ToLower(typed), lower} {
		if found := table()[name]; found != nil {
			return found
		}
	}
	if found := prefixed(lower); found != nil {
		return found
	}
	if found := derived(words, forgiving); found != nil || !forgiving || len(lower) < 5 {
		return found
	}
	var nearest []Unit
	least := 1 + len(lower)/9 + 1
	for name, units := range table() {
		switch distance := edlib.OSADamerauLevenshteinDistance(lower, name); {
		case name[0] != lower[0] || strings.Count(name, " ") != len(words)-1:
		case distance < least:
			nearest, least = units, distance
		case distance == least && nearest != nil && nearest[0].Singular != units[0].Singular:
			nearest = nil
		}
	}
	return nearest
}

// prefixed builds "decameters" and "pebibytes", which are a slip away from other units.
func prefixed(name string) []Unit {
	for length := 3; length <= min(5, len(name)-3); length++ {
		if prefix, base := table()[prefixMark+name[:length]], table()[name[length:]]; prefix != nil && base != nil && base[0].zero.Sign() == 0 {
			scale, unit := prefix[0], base[0]
			unit.Singular, unit.Plural, unit.size = scale.Singular+unit.Singular, scale.Singular+unit.Plural, new(big.Rat).Mul(scale.size, unit.size)
			return []Unit{unit}
		}
	}
	return nil
}

func ofKind(words []string, kind string, forgiving bool) (Unit, bool) {
	for _, unit := range named(words, forgiving) {
		if unit.Kind == kind {
			return unit, true
		}
	}
	return Unit{}, false
}

// derived builds "square miles", "cm3" and "feet per minute".
func derived(words []string, forgiving bool) []Unit {
	first, last := strings.ToLower(words[0]), strings.ToLower(words[len(words)-1])
	var length []string
	power := 0
	switch {
	case smallWords.Means("square", first):
		length, power = words[1:], 2
	case smallWords.Means("cubic", first):
		length, power = words[1:], 3
	case smallWords.Means("squared", last):
		length, power = words[:len(words)-1], 2
	case smallWords.Means("cubed", last):
		length, power = words[:len(words)-1], 3
	}
	if digit := last[len(last)-1]; len(words) == 1 && len(last) > 1 && (digit == '2' || digit == '3') {
		length, power = []string{last[:len(last)-1]}, int(digit-'0')
	}
	if power > 0 {
		if side, ok := ofKind(length, "length", forgiving); ok {
			size, prefix, kind := new(big.Rat).Mul(side.size, side.size), smallWords.Ways("square")[0]+" ", "area"
			if power == 3 {
				size, prefix, kind = size.Mul(size, side.size), smallWords.Ways("cubic")[0]+" ", "volume"
			}
			return []Unit{{Singular: prefix + side.Singular, Plural: prefix + side.Plural, Kind: kind, size: size, zero: side.zero}}
		}
	}
	if at := len(words) - 2; at > 0 && smallWords.Means("per", words[at]) {
		time, isTime := ofKind(words[at+1:], "time", forgiving)
		for top, kind := range map[string]string{"length": "speed", "data": "data rate", "volume": "flow"} {
			if unit, ok := ofKind(words[:at], top, forgiving); ok && isTime {
				per := " " + smallWords.Ways("per")[0] + " " + time.Singular
				size := new(big.Rat).Quo(unit.size, time.size)
				return []Unit{{Singular: unit.Singular + per, Plural: unit.Plural + per, Kind: kind, size: size, zero: unit.zero, average: time.average}}
			}
		}
	}
	return nil
}
