package weather

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pipit/plugins/internal/webapi"
	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/plaintext"
)

const maxPlace = 200 // characters

// place has no Name when it is the phone's location or a pair of coordinates.
type place struct {
	Name        string  `json:"place,omitempty"`
	CountryCode string  `json:"country_code,omitempty"`
	Latitude    float64 `json:"latitude"`
	Longitude   float64 `json:"longitude"`
}

// locate takes the named place, else the phone's location, else the home.
func (l *link) locate(ctx context.Context, call *sdk.Call, config settings.Weather, name string) (place, error) {
	name = strings.Trim(plaintext.Line(name), "?!. ")
	atHome := call.IsOneOf(name, "words_for_home")
	if name != "" && !atHome && !call.IsOneOf(name, "words_for_here") {
		return l.find(ctx, call, config, name)
	}
	if !atHome || config.Home == "" {
		if here, ok := l.here(ctx, webapi.Service{Name: call.Say("service"), Base: config.ForecastURL}); ok {
			return here, nil
		}
	}
	if config.Home == "" && l.Down != "" {
		return place{}, errors.New(l.Down)
	} else if config.Home == "" {
		return place{}, &sdk.Question{Param: "place", Text: call.Say("where")}
	}
	return l.find(ctx, call, config, plaintext.Line(config.Home))
}

type candidate struct {
	Name, Admin1, Country string
	CountryCode           string `json:"country_code"`
	Latitude, Longitude   *float64
}

func (l *link) find(ctx context.Context, call *sdk.Call, config settings.Weather, name string) (place, error) {
	if utf8.RuneCountInString(name) > maxPlace {
		return place{}, call.Fail("long_place", maxPlace)
	}
	if at, ok := coordinates(name); ok {
		if !(math.Abs(at.Latitude) <= 90 && math.Abs(at.Longitude) <= 180) {
			return place{}, call.Fail("unknown_place", name)
		}
		return at, nil
	}
	known, err := remember(call.DataFolder(), config.GeocodingURL+" "+strings.ToLower(name), cacheKeeps, func() (place, error) {
		for _, reading := range readings(name) {
			var found struct{ Results []candidate }
			if err := l.get(ctx, call, config.GeocodingURL, "/v1/search", url.Values{"name": {reading.name}, "count": {reading.count()}, "language": {"en"}}, &found); err != nil {
				return place{}, err
			}
			if best, ok := reading.choose(found.Results); ok {
				return place{best.label(), best.CountryCode, *best.Latitude, *best.Longitude}, nil
			}
		}
		return place{}, call.Fail("unknown_place", name)
	})
	return known.value, err
}

// coordinates reads "38.7, -9.1" or "38.7° N, 9.1° W".
func coordinates(text string) (place, bool) {
	degrees := func(figure, ahead, behind string) (float64, bool) {
		figure, reversed := strings.CutSuffix(figure, behind)
		value, err := strconv.ParseFloat(strings.TrimSuffix(figure, ahead), 64)
		if reversed {
			value = -math.Abs(value)
		}
		return value, err == nil
	}
	first, second, _ := strings.Cut(strings.NewReplacer(" ", "", "°", "", "−", "-").Replace(strings.ToUpper(text)), ",")
	latitude, isLatitude := degrees(first, "N", "S")
	longitude, isLongitude := degrees(second, "E", "W")
	return place{Latitude: latitude, Longitude: longitude}, isLatitude && isLongitude
}

// reading is a way to take a name: "portland maine" is also Portland, in Maine.
type reading struct{ name, region string }

func readings(name string) []reading {
	all := []reading{{name: name}}
	if town, region, ok := strings.Cut(name, ","); ok {
		return append(all, reading{strings.TrimSpace(town), strings.TrimSpace(region)})
	}
	parts := strings.Fields(name)
	for cut := len(parts) - 1; cut >= max(1, len(parts)-2); cut-- {
		all = append(all, reading{strings.TrimSuffix(strings.Join(parts[:cut], " "), " in"), strings.Join(parts[cut:], " ")})
	}
	if bare, ok := strings.CutPrefix(strings.ToLower(name), "the "); ok {
		all[len(all)-1] = reading{name: bare}
	}
	return all
}

func (r reading) count() string {
	if r.region != "" {
		return "100"
	}
	return "10"
}

// choose takes the geocoder's order, but an exact name before one that merely begins so.
func (r reading) choose(candidates []candidate) (candidate, bool) {
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		return c.Latitude == nil || c.Longitude == nil || r.region != "" && !c.liesIn(r.region)
	})
	if len(candidates) == 0 {
		return candidate{}, false
	}
	if first := candidates[0]; strings.HasPrefix(strings.ToLower(first.Name), strings.ToLower(r.name)+" ") {
		return first, true // "Frankfurt" means Frankfurt am Main, not a village of just that name
	} else if !strings.HasPrefix(strings.ToLower(first.Name), strings.ToLower(r.name)) {
		return first, true // it matched by another of its names
	}
	return candidates[max(0, slices.IndexFunc(candidates, func(c candidate) bool { return strings.EqualFold(c.Name, r.name) }))], true
}

//go:embed en.regions.txt
var regionAbbreviations string

func (c candidate) liesIn(regions string) bool {
	for region := range strings.SplitSeq(regions, ",") {
		region = strings.ToLower(strings.TrimSpace(strings.ReplaceAll(region, ".", "")))
		_, rest, _ := strings.Cut("\n"+regionAbbreviations, "\n"+region+"=")
		spelled, _, _ := strings.Cut(rest, "\n")
		if !slices.ContainsFunc([]string{c.Admin1, c.Country, c.CountryCode}, func(name string) bool {
			return name != "" && (strings.EqualFold(name, region) || strings.EqualFold(name, spelled))
		}) {
			return false
		}
	}
	return true
}

// label says which place of that name it is, so that a wrong guess is heard.
func (c candidate) label() string {
	region := c.Country
	if slices.Contains([]string{"US", "CA", "AU"}, c.CountryCode) && c.Admin1 != c.Name {
		region = cmp.Or(c.Admin1, c.Country)
	}
	label := c.Name
	if region != "" && region != c.Name {
		label += ", " + region
	}
	return plaintext.Opening(plaintext.Line(label), 100)
}
