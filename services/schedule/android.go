package schedule

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/platform/termux"
	"pipit/services/platform/when"
)

const (
	extra = "android.intent.extra.alarm."
	// am starts a Java VM, which can take seconds. An alarm nearer than
	// leastLead might be past by then, and the clock app would set it for tomorrow.
	amTimeout = 8 * time.Second
	leastLead = 20 * time.Second
)

// askClockApp sends one of the intents of android.provider.AlarmClock.
func askClockApp(ctx context.Context, action string, extras ...string) schedulev1.Handover {
	if !termux.Has("am") {
		return schedulev1.Handover_HANDOVER_UNSPECIFIED
	}
	limit := amTimeout
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)*3/4) // the caller must still hear what came of it
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := termux.Start(ctx, append([]string{termux.CheckOverlay, "-a", "android.intent.action." + action}, extras...)...)
	switch {
	case err == nil:
		return schedulev1.Handover_HANDOVER_TAKEN
	case errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		return schedulev1.Handover_HANDOVER_UNANSWERED
	}
	return schedulev1.Handover_HANDOVER_REFUSED
}

// am reads a leading zero as octal.
func timeExtras(t time.Time) []string {
	return []string{"--ei", extra + "HOUR", strconv.Itoa(t.Hour()), "--ei", extra + "MINUTES", strconv.Itoa(t.Minute())}
}

// reading is what the user's clock shows when the entry first rings.
func (e entry) reading(now time.Time) time.Time {
	if e.Rule.Floating {
		return e.Rule.Start.UTC()
	}
	return e.Rule.Start.In(now.Location())
}

// alarmExtras describes an alarm to the clock app, if that can ring it. It takes no
// date: only an hour and a minute, for their next coming or for days of every week.
func alarmExtras(e entry, now time.Time) ([]string, bool) {
	repeat, first, reading := e.Rule.Repeat, e.due(now), e.reading(now)
	days := when.EveryDay
	switch {
	case e.Kind != alarm || first.Sub(now) < leastLead || !first.Equal(first.Truncate(time.Minute)):
		return nil, false
	case !e.Rule.Until.IsZero() || e.Rule.Skips != nil:
		return nil, false
	case repeat.Unit == when.Week && repeat.Every == 1 && repeat.Days != 0:
		days = repeat.Days
	case repeat.Unit != 0 && repeat != when.Repeat{Every: 1, Unit: when.Day}:
		return nil, false
	}
	lastWeek := time.Date(now.Year(), now.Month(), now.Day()-7, reading.Hour(), reading.Minute(), 0, 0, time.UTC)
	if !(when.Rule{Start: lastWeek, Floating: true, Repeat: when.Repeat{Every: 1, Unit: when.Week, Days: days}}).After(now).Equal(first) {
		return nil, false
	}
	extras := append(timeExtras(reading), "--ez", extra+"SKIP_UI", "true")
	if label := plainLabel(e.Label); label != "" {
		extras = append(extras, "--es", extra+"MESSAGE", label)
	}
	if repeat.Unit != 0 {
		var numbers []string
		for d := range time.Weekday(7) {
			if days.Has(d) {
				numbers = append(numbers, strconv.Itoa(int(d)+1)) // java.util.Calendar's
			}
		}
		extras = append(extras, "--eial", extra+"DAYS", strings.Join(numbers, ","))
	}
	return extras, true
}

// plainLabel keeps what no option parser or wrapper script could take for anything but words.
func plainLabel(label string) string {
	return strings.Join(strings.FieldsFunc(label, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }), " ")
}

// dismiss has the clock app switch off a single alarm. Of a repeating one it skips only the next ring.
func dismiss(ctx context.Context, e entry, now time.Time) schedulev1.Handover {
	return askClockApp(ctx, "DISMISS_ALARM", append(timeExtras(e.reading(now)), "--es", extra+"SEARCH_MODE", "android.time")...)
}

func snoozeClockApp(ctx context.Context, length time.Duration) schedulev1.Handover {
	return askClockApp(ctx, "SNOOZE_ALARM", "--ei", extra+"SNOOZE_DURATION", strconv.Itoa(max(1, int(length.Minutes()))))
}
