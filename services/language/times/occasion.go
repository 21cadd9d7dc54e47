// Package times reads times that name a holiday: "on Easter Monday at five", "the day before Thanksgiving".
package times

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

//go:embed en.txt
var list string

// No time takes more to say.
const mostBytes = 200

type holiday struct {
	name []string
	rule string
}

// byFirstWord has the longest names first.
var byFirstWord = sync.OnceValue(func() map[string][]holiday {
	all := map[string][]holiday{}
	for line := range strings.Lines(list) {
		if names, rule, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && line[0] != '#' {
			for name := range strings.SplitSeq(names, ", ") {
				words := plain(name)
				all[words[0]] = append(all[words[0]], holiday{words, rule})
			}
		}
	}
	for _, alike := range all {
		slices.SortFunc(alike, func(a, b holiday) int { return len(b.name) - len(a.name) })
	}
	return all
})

func plain(text string) []string {
	words := strings.Fields(strings.ToLower(text))
	for i, word := range words {
		words[i] = strings.ReplaceAll(strings.ReplaceAll(strings.TrimRight(word, ".,!?"), "'", ""), "’", "")
	}
	return words
}

// find gives the rule of the first holiday among some words, and the words on either side of it.
func find(words []string) (rule string, before, after []string) {
	for at, word := range words {
		for _, h := range byFirstWord()[word] {
			if end := at + len(h.name); end <= len(words) && slices.Equal(words[at:end], h.name) {
				if end < len(words) && words[end] == "day" {
					end++
				}
				return h.rule, words[:at], words[end:]
			}
		}
	}
	return "", nil, nil
}

// Parse is when.Parse, with a holiday standing for its next date.
func Parse(text string) (when.When, bool) { return parse(text, wallclock.Now) }

func parse(text string, clock func() time.Time) (when.When, bool) {
	if len(text) > mostBytes {
		return when.When{}, false
	}
	rule, before, after := find(plain(text))
	if rule == "" {
		return when.Parse(text)
	}
	before, which := cutLast(before, "this", "next", "last")
	now := clock()
	in := func(year int) string { return dateIn(year, rule).Format(time.DateOnly) }
	year, after := cutYear(after, now.Year())
	if year == 0 {
		if year = now.Year(); in(year) < now.Format(time.DateOnly) {
			year++
		}
		if which == "last" {
			year--
		}
	}
	said, ok := when.Parse(strings.Join(slices.Concat(before, []string{in(year)}, after), " "))
	// A repetition keeps its date, which would be wrong for a holiday that moves.
	moves := strings.Contains(rule, " ")
	return said, ok && (said.Repeat.Unit == 0 || !moves)
}

// cutLast takes off the last word, if it is one of these.
func cutLast(words []string, these ...string) (rest []string, last string) {
	if end := len(words) - 1; end >= 0 && slices.Contains(these, words[end]) {
		return words[:end], words[end]
	}
	return words, ""
}

// cutYear takes "2030" or "next year" off the front. Without either it gives 0.
func cutYear(words []string, present int) (year int, rest []string) {
	if len(words) > 1 && words[1] == "year" {
		if at := slices.Index([]string{"last", "this", "next"}, words[0]); at >= 0 {
			return present + at - 1, words[2:]
		}
	}
	if len(words) > 0 {
		if year, _ = strconv.Atoi(words[0]); year >= 1600 && year <= 2999 {
			return year, words[1:]
		}
	}
	return 0, words
}

// SaysWhen reports whether a time that ends a reminder says when it is due, given any time that was said earlier.
// If not, it is part of what the reminder is about: "buy a card for Christmas", "on Monday, ask about the match on Thursday".
func SaysWhen(earlier, last string) bool {
	words := plain(last)
	own, _ := Parse(last)
	if _, joins := Parse(earlier + " " + last); !joins || len(words) == 0 || own.Bare || words[0] == "of" || earlier != "" && words[0] == "for" {
		return false
	}
	rule, before, after := find(words)
	before, article := cutLast(before, "for", "the")
	return rule == "" || len(after) > 0 || len(before) > 0 && article == ""
}

func dateIn(year int, rule string) time.Time {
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
