package weather

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"pipit/services/platform/wallclock"
)

// units are named as Open-Meteo's parameters name them.
type units struct {
	Temperature   string `json:"temperature"`
	Wind          string `json:"wind"`
	Precipitation string `json:"precipitation"`
}

func unitsFor(asked, configured, placeCountry string) units {
	if configured == "auto" {
		configured = systemOf(cmp.Or(userCountry(), placeCountry))
	}
	chosen := units{"celsius", "kmh", "mm"}
	switch configured {
	case "imperial":
		chosen = units{"fahrenheit", "mph", "inch"}
	case "uk":
		chosen.Wind = "mph"
	}
	chosen.Temperature = cmp.Or(asked, chosen.Temperature)
	return chosen
}

func systemOf(country string) string {
	switch country {
	case "US", "PR", "GU", "VI", "AS", "MP", "BS", "BZ", "KY", "LR", "PW", "FM", "MH":
		return "imperial"
	case "GB":
		return "uk"
	}
	return "metric"
}

const unitedStatesZones = `US/ America/New_York America/Chicago America/Denver America/Los_Angeles America/Phoenix America/Detroit
	America/Boise America/Indiana America/Kentucky/ America/Louisville America/North_Dakota/ America/Menominee America/Anchorage America/Juneau
	America/Sitka America/Nome America/Yakutat America/Metlakatla America/Adak America/Puerto_Rico Pacific/Honolulu Pacific/Guam`

// userCountry trusts the time zone before the locale, which Termux sets to en_US everywhere.
// It tells apart only the countries whose units differ.
func userCountry() string {
	zone := wallclock.Zone().String()
	if zone == "Local" {
		link, _ := os.Readlink("/etc/localtime")
		_, zone, _ = strings.Cut(link, "zoneinfo/")
	}
	switch {
	case slices.ContainsFunc(strings.Fields(unitedStatesZones), func(prefix string) bool { return strings.HasPrefix(zone, prefix) }):
		return "US"
	case zone == "Europe/London":
		return "GB"
	case strings.Contains(zone, "/") && !strings.HasPrefix(zone, "Etc/"):
		return "elsewhere"
	}
	_, region, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MEASUREMENT"), os.Getenv("LANG")), "_")
	return region[:min(2, len(region))]
}
