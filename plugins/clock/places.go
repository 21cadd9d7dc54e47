package clock

import (
	_ "embed"
	"strings"
	"sync"
	"time"

	"pipit/services/language/alike"
)

//go:embed places.txt
var placeList string

const severalZones = "?"

type place struct{ name, zone string }

var places = sync.OnceValue(func() map[string]place {
	byWords := map[string]place{}
	for line := range strings.Lines(placeList) {
		if zone, names, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && line[0] != '#' {
			for name := range strings.SplitSeq(names, ", ") {
				byWords[strings.Join(alike.Words(name), " ")] = place{name, zone}
			}
		}
	}
	return byWords
})

// findZone takes a city, a state or a country, or the name of a zone. Of "Portland, Maine" the last part decides, unless it has several zones.
func findZone(said string) (zone, name string, known bool) {
	if _, err := time.LoadLocation(said); err == nil && strings.Contains(said, "/") {
		return said, said, true
	}
	words := alike.Words(said)
	for len(words) > 1 && (words[0] == "the" || words[0] == "in") {
		words = words[1:]
	}
	for len(words) > 1 && strings.Contains(" time zone timezone standard daylight now today ", " "+words[len(words)-1]+" ") {
		words = words[:len(words)-1]
	}
	if found, ok := lookUp(words); ok {
		return found.zone, found.name, true
	}
	for i := 1; i < min(len(words), 6); i++ {
		if region, ok := lookUp(words[i:]); ok {
			city, isCity := lookUp(words[:i])
			if isCity && (region.zone == severalZones || city.zone == region.zone) {
				return city.zone, city.name, true
			}
			return region.zone, region.name, true
		}
	}
	return "", "", false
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
			return place{strings.Join(capitalised, " "), zone}, true
		}
	}
	return place{}, false
}
