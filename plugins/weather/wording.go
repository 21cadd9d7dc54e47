package weather

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/language"
)

// daysListed is as many days as are said one by one; more are summed up.
const daysListed = 3

// The WMO's codes for the sky, as Open-Meteo uses them. A higher one is worse weather.
var (
	dryCodes  = []float64{0, 1, 2, 3, 45, 48}
	rainCodes = []float64{51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 80, 81, 82, 95, 96, 99}
	snowCodes = []float64{71, 73, 75, 77, 85, 86}
)

func hasCode(codes []float64, code *float64) bool {
	return code != nil && slices.Contains(codes, *code)
}

// period is a day or some hours, under the words for it.
type period struct {
	day
	label string
}

// wording turns a report into sentences. It leaves out whatever the service left out.
type wording struct {
	call *sdk.Call
	report
	now time.Time
}

func (w wording) answer(about string, wanted span) []string {
	periods := w.periods(wanted, about)
	var clauses []string
	switch about {
	case "rain", "snow":
		clauses = w.falling(about, periods)
	case "wind":
		clauses = w.each(periods, w.present(func(m *moment) string { return w.figure("wind_"+w.Units.Wind, m.Wind) }),
			func(p period) string { return w.figure("most_wind_"+w.Units.Wind, p.Wind) })
	case "humidity":
		clauses = w.each(periods, w.present(func(m *moment) string { return w.figure("humidity", m.Humidity) }),
			func(p period) string { return w.figure("most_humidity", p.Humidity) })
	case "sunrise":
		clauses = w.each(periods, "", func(p period) string { return w.clock("sunrise", p.Sunrise) })
	case "sunset":
		clauses = w.each(periods, "", func(p period) string { return w.clock("sunset", p.Sunset) })
	}
	if len(clauses) == 0 {
		clauses = w.general(periods)
	}
	if w.Name != "" {
		clauses[0] = w.call.Say("in_place", w.Name, clauses[0])
	}
	if len(w.Days) > 0 && w.Days[len(w.Days)-1].Date < wanted.last.Format(time.DateOnly) {
		clauses = append(clauses, w.call.Say("no_further"))
	}
	for i, clause := range clauses {
		clauses[i] = language.English().Sentence(clause)
	}
	return clauses
}

func (w wording) periods(wanted span, about string) (all []period) {
	if len(w.Hours) > 0 && about != "sunrise" && about != "sunset" {
		hours := period{label: w.call.Say("at_hour", w.dayName(wanted.first.Format(time.DateOnly)), wanted.first.Format("3 PM"))}
		if len(w.Hours) > 1 {
			hours.label = w.call.Say("between_hours", w.dayName(wanted.first.Format(time.DateOnly)), wanted.first.Format("3 PM"), wanted.last.Format("3 PM"))
		}
		for _, hour := range w.Hours {
			hours.widen(day{Code: hour.Code, High: hour.Temperature, Low: hour.Temperature, Chance: hour.Chance, Wind: hour.Wind, Humidity: hour.Humidity})
		}
		return []period{hours}
	}
	for _, one := range w.Days {
		all = append(all, period{day: one, label: w.dayName(one.Date)})
	}
	return all
}

// widen takes in another period's extremes.
func (d *day) widen(other day) {
	d.Code, d.High, d.Low = extreme(math.Max, d.Code, other.Code), extreme(math.Max, d.High, other.High), extreme(math.Min, d.Low, other.Low)
	d.Chance, d.Wind, d.Humidity = extreme(math.Max, d.Chance, other.Chance), extreme(math.Max, d.Wind, other.Wind), extreme(math.Max, d.Humidity, other.Humidity)
}

func extreme(pick func(a, b float64) float64, a, b *float64) *float64 {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(pick(*a, *b))
}

func (w wording) dayName(date string) string {
	then, _ := time.Parse(time.DateOnly, date)
	today, _ := time.Parse(time.DateOnly, w.now.Format(time.DateOnly))
	switch ahead := int(then.Sub(today).Hours()) / 24; {
	case ahead == 0:
		return w.call.Say("today")
	case ahead == 1:
		return w.call.Say("tomorrow")
	case ahead < 7:
		return then.Format("Monday")
	}
	return then.Format("Monday, January 2")
}

func (w wording) general(periods []period) []string {
	now := w.present(func(m *moment) string {
		feels := ""
		if m.Temperature != nil && m.FeelsLike != nil && math.Abs(*m.Temperature-*m.FeelsLike) >= 3 {
			feels = w.call.Say("feels_like", w.degrees(m.FeelsLike))
		}
		return joined(w.degrees(m.Temperature), w.sky(m.Code), feels)
	})
	if len(periods) <= daysListed {
		return w.each(periods, now, func(p period) string { return joined(w.sky(p.Code), w.temperatures(p.day), w.chance(p.day)) })
	}
	whole := period{label: w.extent(periods)}
	for _, p := range periods {
		whole.widen(p.day)
	}
	clauses := w.each([]period{whole}, now, func(p period) string { return w.temperatures(p.day) })
	clauses = append(clauses, w.falling("rain", periods)...)
	if slices.ContainsFunc(periods, func(p period) bool { return hasCode(snowCodes, p.Code) }) {
		clauses = append(clauses, w.falling("snow", periods)...)
	}
	if len(clauses) == 0 {
		return w.general(periods[:daysListed])
	}
	return clauses
}

// falling says on which days rain or snow is expected.
func (w wording) falling(kind string, periods []period) (clauses []string) {
	codes := map[string][]float64{"rain": rainCodes, "snow": snowCodes}[kind]
	if w.Now != nil && hasCode(codes, w.Now.Code) {
		clauses = append(clauses, w.present(func(m *moment) string { return w.sky(m.Code) }))
	}
	if len(periods) == 0 || slices.ContainsFunc(periods, func(p period) bool { return p.Code == nil }) {
		return nil // "none is expected" would be a guess
	}
	wet := slices.DeleteFunc(slices.Clone(periods), func(p period) bool {
		if kind == "snow" {
			return !hasCode(codes, p.Code) && (p.Snow == nil || *p.Snow == 0)
		}
		return !hasCode(codes, p.Code) && (hasCode(snowCodes, p.Code) || p.Chance == nil || *p.Chance < 50)
	})
	switch {
	case len(wet) == 0 && len(periods) == 1:
		return append(clauses, w.call.Say("period", periods[0].label, joined(w.call.Say("no_"+kind), w.sky(periods[0].Code), w.chance(periods[0].day))))
	case len(wet) == 0:
		return append(clauses, w.call.Say("none_in_range_"+kind, w.extent(periods)))
	case len(wet) > daysListed:
		var labels []string
		for _, p := range wet {
			labels = append(labels, strings.Replace(p.label, ",", "", 1))
		}
		return append(clauses, w.call.Say("days_of_"+kind, language.English().List(labels, w.call.Say("and"))))
	}
	return append(clauses, w.each(wet, "", func(p period) string {
		amount, unit := p.Amount, w.Units.Precipitation
		if kind == "snow" {
			amount, unit = p.Snow, strings.Replace(unit, "mm", "cm", 1) // as the API gives snow
		}
		if amount == nil || *amount < 0.05 {
			return joined(w.sky(p.Code), w.chance(p.day))
		}
		return joined(w.sky(p.Code), w.chance(p.day), w.call.Say("amount_"+unit, strconv.FormatFloat(math.Round(*amount*10)/10, 'f', -1, 64)))
	})...)
}

func (w wording) extent(periods []period) string {
	return w.call.Say("from_to", periods[0].label, periods[len(periods)-1].label)
}

// each gives a clause for the present, then one for every period of which describe has something to say.
func (w wording) each(periods []period, present string, describe func(period) string) (clauses []string) {
	if present != "" {
		clauses = append(clauses, present)
	}
	for _, p := range periods {
		if text := describe(p); text != "" {
			clauses = append(clauses, w.call.Say("period", p.label, text))
		}
	}
	return clauses
}

func (w wording) present(describe func(*moment) string) string {
	if w.Now == nil || describe(w.Now) == "" {
		return ""
	}
	return w.call.Say("period", w.call.Say("now"), describe(w.Now))
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func (w wording) figure(key string, value *float64) string {
	if value == nil {
		return ""
	}
	return w.call.Say(key, int(math.Round(*value)))
}

func (w wording) degrees(value *float64) string { return w.figure(w.Units.Temperature, value) }

func (w wording) temperatures(d day) string {
	high, low := w.degrees(d.High), w.degrees(d.Low)
	switch {
	case high == low:
		return high
	case low == "":
		return w.call.Say("high", high)
	case high == "":
		return w.call.Say("low", low)
	}
	return w.call.Say("high", high) + ", " + w.call.Say("low", low)
}

func (w wording) chance(d day) string {
	switch {
	case d.Chance == nil || *d.Chance == 0 && (d.Code != nil || d.High != nil || d.Low != nil):
		return ""
	case hasCode(snowCodes, d.Code):
		return w.figure("chance_of_snow", d.Chance)
	}
	return w.figure("chance_of_rain", d.Chance)
}

func (w wording) sky(code *float64) string {
	switch {
	case code == nil:
		return ""
	case hasCode(dryCodes, code), hasCode(rainCodes, code), hasCode(snowCodes, code):
		return w.call.Say("sky_" + strconv.Itoa(int(*code)))
	}
	return w.figure("sky_unknown", code)
}

func (w wording) clock(key string, at *string) string {
	if at == nil {
		return ""
	}
	parsed, err := time.Parse(minuteLayout, *at)
	if err != nil || parsed.Format("15:04") == "00:00" { // midnight stands for a polar day or night
		return ""
	}
	return w.call.Say(key, parsed.Format("3:04 PM"))
}
