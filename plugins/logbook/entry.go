package logbook

import (
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/when"
)

// A result lists no more entries than this.
const mostFacts = 100

// entry is one thing that was done, at some time between From and To, in Unix seconds. They differ for "yesterday".
type entry struct {
	ID       int64
	Text     string
	From, To int64
	// Reminder is set if Text is a reminder's, which was marked done.
	Reminder bool
}

func (e entry) stretch(zone *time.Location) when.Stretch {
	return when.Stretch{From: time.Unix(e.From, 0).In(zone), To: time.Unix(e.To, 0).In(zone)}
}

// timing is no more exact than the user was.
func (e entry) timing(call *sdk.Call, now time.Time) string {
	done, words := e.stretch(now.Location()), call.Language()
	last := done.To.Add(-time.Second)
	switch startsDay := done.From.Hour() == 0 && done.From.Minute() == 0; {
	case done.IsMoment():
		return call.Say("at", words.Moment(done.From, now))
	case done.To.Sub(done.From) > 25*time.Hour:
		return call.Say("between_days", words.Day(done.From, now), words.Day(last, now))
	case startsDay && when.DaysBetween(done.From, done.To) > 0:
		return words.Day(done.From, now)
	case startsDay:
		return call.Say("by", words.Moment(done.To, now))
	case when.DaysBetween(done.From, last) > 0:
		return call.Say("between_days", words.Moment(done.From, now), words.Moment(done.To, now))
	}
	return call.Say("between", words.Clock(done.From), words.Clock(done.To), words.Day(done.From, now))
}

// said quotes the entry, so that an answer never says more than was recorded.
func (e entry) said(call *sdk.Call, now time.Time) string {
	if e.Reminder {
		return call.Say("marked", e.Text, e.timing(call, now))
	}
	return call.Say("entry", e.Text, e.timing(call, now))
}

func (e entry) ago(call *sdk.Call, now time.Time) string {
	done := e.stretch(now.Location())
	switch days := when.DaysBetween(done.From, now); {
	case done.To.Sub(done.From) > 25*time.Hour:
	case days > 1:
		return call.Say("ago", call.Language().Count(days, "day"))
	case done.IsMoment() && now.Sub(done.From) >= time.Minute:
		return call.Say("ago", call.Language().Roughly(now.Sub(done.From).Truncate(time.Minute)))
	}
	return ""
}

// facts is an entry for a program.
type facts struct {
	ID       int64  `json:"id"`
	Text     string `json:"text"`
	From     string `json:"from"`
	To       string `json:"to"`
	Reminder bool   `json:"reminder,omitempty"`
}

func (e entry) facts(now time.Time) facts {
	done := e.stretch(now.Location())
	return facts{e.ID, e.Text, done.From.Format(time.RFC3339), done.To.Format(time.RFC3339), e.Reminder}
}
