package mail

import (
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/when"
)

// pastSpan reads a time backwards, as mail needs: "Monday" is the one that has been.
func pastSpan(call *sdk.Call, said string, now time.Time) (first, end time.Time, ok bool) {
	said, tomorrow := strings.ToLower(said), now.AddDate(0, 0, 1)
	if call.IsOneOf(said, "words_for_lately") {
		return now.AddDate(0, 0, -7), tomorrow, true
	}
	said, since := strings.CutPrefix(said, call.Say("since"))
	meant, isTime := call.Language().ReadTime(said)
	if all := strings.Fields(said); !isTime || len(all) > 2 { // "last week" is the calendar's, but "in the last week" a length
		length := all
		for len(length) > 0 && call.IsOneOf(length[0], "words_before_length") {
			length = length[1:]
		}
		if len(length) == 1 {
			length = []string{call.Say("one"), length[0]}
		}
		if seconds, isLength := call.Language().ReadDuration(length); isLength && seconds > 0 && seconds < 1e9 {
			return now.Add(-time.Duration(seconds) * time.Second), tomorrow, true
		}
	}
	if !isTime || isAhead(meant, now) {
		return first, end, false
	}
	for _, from := range []time.Time{now, now.AddDate(0, 0, -6), now.AddDate(0, -1, 1), now.AddDate(-1, 0, 1)} {
		var err error
		if first, end, err = meant.Span(from); err != nil {
			return first, end, false
		}
		if !first.After(now) {
			break
		}
	}
	// Package when starts "this week" at today.
	for earlier := first.AddDate(0, 0, -1); ; earlier = earlier.AddDate(0, 0, -1) {
		start, sameEnd, err := meant.Span(earlier)
		if err != nil || !sameEnd.Equal(end) || !start.Before(first) {
			break
		}
		first = start
	}
	if since {
		end = tomorrow
	}
	return first, end, true
}

// isAhead is true of "tomorrow" and "next week", which lie ahead of whatever day they are said on.
func isAhead(meant when.When, now time.Time) bool {
	for back := range 366 {
		then := now.AddDate(0, 0, -back)
		if first, _, err := meant.Span(then); err != nil || !first.After(then) {
			return false
		}
	}
	return true
}
