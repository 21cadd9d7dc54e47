package clock

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"time"

	"pipit/services/language"
	"pipit/services/language/alike"
)

//go:embed places.txt
var placeList string

const (
	severalZones  = "?"
	offsetLayout  = "UTC-07:00"
	longestPlace  = 6  // in words
	largestOffset = 14 // in hours
)

// place has its zones as places.txt gives them.
type place struct {
	name  string
	zones []string
}

var places = sync.OnceValue(func() map[string]place {
	byWords := map[string]place{}
	for line := range strings.Lines(placeList) {
		if zones, names, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && line[0] != '#' {
			for name := range strings.SplitSeq(names, ", ") {
				byWords[strings.Join(alike.Words(name), " ")] = place{name, strings.Fields(zones)}
			}
		}
	}
	return byWords
})

// findPlace takes a city, a state or a country, the name of a zone, or an offset from UTC.
func findPlace(said string) (place, bool) {
	if _, err := time.LoadLocation(said); err == nil && strings.Contains(said, "/") {
		return place{said, []string{said}}, true
	}
	if zone, ok := readOffset(said); ok {
		return place{zone, []string{zone}}, true
	}
	words := alike.Words(said)
	for len(words) > 1 && english.Means("before a place", words[0]) {
		words = words[1:]
	}
	for len(words) > 1 && english.Means("after a place", words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return within(words)
}

// within reads a place and the regions around it: "Austin, Texas, USA".
func within(words []string) (place, bool) {
	if found, ok := lookUp(words); ok || len(words) > longestPlace {
		return found, ok
	}
	for i := 1; i < len(words); i++ {
		region, ok := lookUp(words[i:])
		if !ok {
			continue
		}
		// Paris, Texas is not the Paris that is known.
		if city, known := within(words[:i]); known && region.holds(city) {
			return city, true
		}
		if len(region.zones) > 1 { // the town may be in any of them
			region.zones = []string{severalZones}
		}
		return region, true
	}
	return place{}, false
}

func (p place) holds(inner place) bool {
	return slices.ContainsFunc(p.zones, func(zone string) bool { return strings.HasPrefix(inner.zones[0], zone) })
}

// readOffset reads "UTC+3", "GMT-03:30" and "UTC plus five thirty", and gives them in offsetLayout.
func readOffset(said string) (zone string, ok bool) {
	words := strings.Fields(strings.NewReplacer("+", " + ", "-", " - ", "−", " − ", ":", " ").Replace(strings.ToLower(said)))
	at := slices.IndexFunc(words, func(word string) bool { return english.Means("plus", word) || english.Means("minus", word) })
	if at < 0 || !english.Means("universal time", words[:at]...) {
		return "", false
	}
	hours, used := language.English().LeadingSmall(words[at+1:])
	rest := words[at+1+used:]
	minutes, more := language.English().LeadingSmall(rest)
	if used == 1 && len(words[at+1]) == 4 && hours >= 30 && more == 0 { // "+0530"
		hours, minutes = hours/100, hours%100
	}
	seconds := 60 * (60*hours + minutes)
	if english.Means("minus", words[at]) {
		seconds = -seconds
	}
	zone = time.Now().In(time.FixedZone("", seconds)).Format(offsetLayout)
	return zone, used > 0 && more == len(rest) && hours <= largestOffset && minutes < 60
}

// lookUp falls back on the cities that zones are named after.
func lookUp(words []string) (place, bool) {
	if found, ok := places()[strings.Join(words, " ")]; ok {
		return found, true
	}
	var capitalised []string
	for _, word := range words {
		capitalised = append(capitalised, strings.ToUpper(word[:1])+word[1:])
	}
	for area := range strings.FieldsSeq("Europe America Asia Africa Australia Pacific Atlantic Indian") {
		zone := area + "/" + strings.Join(capitalised, "_")
		if _, err := time.LoadLocation(zone); err == nil {
			return place{strings.Join(capitalised, " "), []string{zone}}, true
		}
	}
	return place{}, false
}
