package clock

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/services/platform/alike"
)

//go:embed occasions.txt
var occasionList string

// findOccasion gives the next date of a holiday, as text that package when reads.
func findOccasion(said string, now time.Time) (date string, known bool) {
	plain := func(name string) string {
		return strings.Join(slices.DeleteFunc(alike.Words(name), func(word string) bool { return word == "day" || word == "next" }), " ")
	}
	for line := range strings.Lines(occasionList) {
		names, rule, ok := strings.Cut(strings.TrimSpace(line), ": ")
		if !ok || line[0] == '#' || !slices.ContainsFunc(strings.Split(names, ", "), func(name string) bool { return plain(name) == plain(said) }) {
			continue
		}
		today := now.Format(time.DateOnly)
		if date = occasionIn(now.Year(), rule).Format(time.DateOnly); date < today {
			date = occasionIn(now.Year()+1, rule).Format(time.DateOnly)
		}
		return date, true
	}
	return "", false
}

func occasionIn(year int, rule string) time.Time {
	var month, day, weekday int
	if _, err := fmt.Sscanf(rule, "easter %d", &day); err == nil {
		return easter(year).AddDate(0, 0, day)
	}
	count, _ := fmt.Sscanf(rule, "%d-%d weekday %d", &month, &day, &weekday)
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if count == 3 {
		date = date.AddDate(0, 0, (weekday+7-int(date.Weekday()))%7)
	}
	return date
}

// easter is the Western churches' Easter Sunday: the first Sunday after the full moon of the Gregorian tables.
func easter(year int) time.Time {
	golden, century := year%19, year/100
	afterEquinox := (19*golden + 15 + century - century/4 - (8*century+13)/25) % 30
	if afterEquinox == 29 || afterEquinox == 28 && golden > 10 {
		afterEquinox--
	}
	fullMoon := time.Date(year, time.March, 21+afterEquinox, 0, 0, 0, 0, time.UTC)
	return fullMoon.AddDate(0, 0, 7-int(fullMoon.Weekday()))
}
