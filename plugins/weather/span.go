package weather

import (
	"time"

	"pipit/services/language"
	"pipit/services/platform/when"
)

// span is the time asked about, at the place. It includes its last day or hour.
type span struct {
	first, last time.Time
	hourly      bool // it is a time of day, or a part of one
	present     bool // the conditions now are wanted too
}

func spanOf(said string, now time.Time) (span, bool) {
	if said == "" {
		return span{first: now, last: now, present: true}, true
	}
	meant, ok := language.English().ReadTime(said)
	if !ok {
		return span{}, false
	}
	from, to, err := meant.Span(now)
	if err != nil {
		return span{}, false
	}
	days := span{first: from, last: to.Add(-time.Minute)}
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	if meant.HasClock() {
		at, err := meant.Resolve(now)
		if err != nil { // earlier today, or before
			return days, true
		}
		if at.Equal(now) {
			return spanOf("", now)
		}
		at = at.Add(-time.Duration(at.Minute()) * time.Minute)
		return span{first: at, last: at, hourly: true}, true
	}
	const dawn = 6
	var hours []time.Time
	for hour := time.Date(from.Year(), from.Month(), from.Day(), from.Hour()+dawn, 0, 0, 0, from.Location()); hour.Before(from.AddDate(0, 0, 1)); hour = hour.Add(time.Hour) {
		if meant.Covers(when.Rule{Start: hour}, today) {
			hours = append(hours, hour)
		}
	}
	oneDay := to.Equal(from.AddDate(0, 0, 1))
	if oneDay && len(hours) > 0 && len(hours) < 24-dawn {
		return span{first: hours[0], last: hours[len(hours)-1], hourly: true}, true
	}
	days.present = oneDay && from.Equal(today)
	return days, true
}
