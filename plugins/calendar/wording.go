package calendar

import (
	"cmp"
	"slices"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/when"
)

const (
	mostSaid  = 8
	mostFacts = 200
)

// wording puts times into words, as they stand to now.
type wording struct {
	*sdk.Call
	now time.Time
}

func isMidnight(t time.Time) bool { return t.Hour() == 0 && t.Minute() == 0 }

func lastMoment(s when.Stretch) time.Time { return latest(s.From, s.To.Add(-time.Second)) }

func isOneDay(s when.Stretch) bool { return when.DaysBetween(s.From, lastMoment(s)) == 0 }

func (w wording) day(t time.Time) string { return w.Language().Day(t, w.now) }

// bareDay gives "Friday, March 12".
func (w wording) bareDay(t time.Time) string { return t.Format(w.Say("date")) }

// stretch gives "tomorrow", or "from 1:00 PM to 2:00 PM tomorrow".
func (w wording) stretch(s when.Stretch) string {
	clock, wholeDays := w.Language().Clock, isMidnight(s.From) && isMidnight(s.To) && !s.IsMoment()
	switch {
	case wholeDays && isOneDay(s):
		return w.day(s.From)
	case wholeDays:
		return w.Say("from_to", w.bareDay(s.From), w.bareDay(lastMoment(s)))
	case s.IsMoment():
		return w.Say("at", w.Language().Moment(s.From, w.now))
	case isOneDay(s):
		return w.Say("from_to", clock(s.From), clock(s.To)) + " " + w.day(s.From)
	}
	return w.Say("from_to", w.Language().Moment(s.From, w.now), w.Language().Moment(s.To, w.now))
}

// period words what was asked about from its dates, so that a misread day shows.
func (w wording) period(stretches []when.Stretch) string {
	if len(stretches) > 2 {
		return w.Say("at_those_times", w.bareDay(stretches[0].From), w.bareDay(stretches[len(stretches)-1].From))
	}
	var each []string
	for _, s := range stretches {
		each = append(each, w.stretch(s))
	}
	return w.Language().List(each, "and")
}

func (w wording) title(e event) string {
	title := cmp.Or(e.Title, w.Say("untitled"))
	if e.Place == "" {
		return title
	}
	return w.Say("placed", title, e.Place)
}

// timing leaves the day out if it is the given one.
func (w wording) timing(e event, on time.Time) string {
	clock := w.Language().Clock
	switch {
	case on.IsZero() || !isOneDay(e.Stretch) || when.DaysBetween(on, e.From) != 0:
		return w.stretch(e.Stretch)
	case e.Start.IsDate:
		return w.Say("all_day")
	case e.IsMoment():
		return w.Say("at", clock(e.From))
	}
	return w.Say("from_to", clock(e.From), clock(e.To))
}

func (w wording) event(e event) string { return w.title(e) + " " + w.stretch(e.Stretch) }

// events lists the first few of those in a period.
func (w wording) events(found []event, period []when.Stretch) string {
	var on time.Time
	if len(period) == 1 && isOneDay(period[0]) {
		on = period[0].From
	}
	var items []string
	for _, e := range found[:min(len(found), mostSaid)] {
		items = append(items, w.title(e)+" "+w.timing(e, on))
	}
	return w.some(items, len(found))
}

func (w wording) some(items []string, total int) string {
	if items = slices.Clip(items[:min(len(items), mostSaid)]); total > len(items) {
		items = append(items, w.Say("more", total-len(items)))
	}
	return w.Language().List(items, "and")
}

// stretches reads when something is asked about.
func (w wording) stretches(said string) ([]when.Stretch, error) {
	asked, ok := w.Language().ReadEventTime(said)
	if !ok {
		return nil, w.Fail("unreadable_time", said)
	}
	all, err := asked.Stretches(w.now)
	if err == nil && len(all) == 0 {
		err = w.Fail("unreadable_time", said)
	}
	return all, err
}

// facts is an event for a program.
type facts struct {
	Title    string `json:"title"`
	Place    string `json:"place,omitempty"`
	Start    string `json:"start"`
	End      string `json:"end"`
	AllDay   bool   `json:"all_day,omitempty"`
	Repeats  bool   `json:"repeats,omitempty"`
	Calendar string `json:"calendar,omitempty"`
}

func factsOf(found []event) []facts {
	all := []facts{}
	for _, e := range found[:min(len(found), mostFacts)] {
		all = append(all, facts{e.Title, e.Place, e.From.Format(time.RFC3339), e.To.Format(time.RFC3339), e.Start.IsDate, e.Repeats(), e.file.Source})
	}
	return all
}
