package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/services/feeds/clean"
)

// hours is how a column of whole numbers gives the time of day.
type hours int

const (
	clockHours   hours = iota // 0 to 23
	countedHours              // 1 to 24, for the hours that end then
	clockDigits               // 1430
)

// timeColumns is where a row's time is. Only main is always there.
type timeColumns struct {
	main                  int // a date, a whole time, or the year
	month, day, dayOfYear int // beside a year
	clock                 int // a time of day beside a date
	hour, minute          int // the same as numbers
	hours                 hours
	dash                  string // between a period's start and end in one cell
	zone                  int
	zones                 map[string]string // what that column's cells stand for
	wholeDays             bool              // no row has a time of day

	// The row before, for a day whose hours are numbered by the clock although it changed.
	lastDate string
	lastHour int
	byClock  bool
}

func (t *timeColumns) all() []int {
	return keep([]int{t.main, t.month, t.day, t.dayOfYear, t.clock, t.hour, t.minute, t.zone}, func(column int) bool { return column != none })
}

// of gives a row's time as one text. It expects the rows in their order.
func (t *timeColumns) of(r row) string {
	text := t.dateOf(r)
	switch {
	case t.clock != none && r.cell(t.clock) != "":
		text = withoutMidnight(text) + " " + t.startOf(r.cell(t.clock))
	case t.hour != none:
		text = t.withHour(withoutMidnight(text), r)
	}
	if name := r.cell(t.zone); name != "" {
		if zone, known := t.zones[name]; known {
			name = zone
		} else if zone, ok := zoneOfCell(name, nil); ok {
			name, t.zones[strings.Clone(name)] = zone, zone
		}
		text = clean.WithZone(text, name)
	}
	return text
}

func (t *timeColumns) dateOf(r row) string {
	text := r.cell(t.main)
	if t.dayOfYear != none {
		year, _ := wholeNumber(text)
		day, _ := wholeNumber(r.cell(t.dayOfYear))
		if at := time.Date(year, 1, day, 0, 0, 0, 0, time.UTC); at.Year() == year {
			return at.Format(time.DateOnly)
		}
		return text + ", day " + r.cell(t.dayOfYear)
	}
	if t.month == none {
		return t.startOf(text)
	}
	month, day := r.cell(t.month), "1"
	if t.day != none {
		day = r.cell(t.day)
	}
	if month != "" && !isDigit(month[0]) {
		if named, err := time.Parse("Jan", month[:min(3, len(month))]); err == nil {
			month = strconv.Itoa(int(named.Month()))
		}
	}
	return inDigits(text) + "-" + inDigits(month) + "-" + inDigits(day)
}

// wholeNumber also takes the "7.0" that pandas writes in a column with gaps.
func wholeNumber(cell string) (int, bool) {
	if whole, err := strconv.Atoi(cell); err == nil || cell == "" {
		return whole, err == nil
	}
	number, err := clean.Number(strings.Replace(cell, ",", ".", 1), clean.Point)
	return int(number), err == nil && number == float64(int32(number))
}

func inDigits(cell string) string {
	if whole, ok := wholeNumber(cell); ok {
		return strconv.Itoa(whole)
	}
	return cell
}

// withoutMidnight takes off the time that a spreadsheet gives every date.
func withoutMidnight(date string) string {
	for _, midnight := range []string{" 00:00:00", "T00:00:00", " 00:00", " 0:00"} {
		date = strings.TrimSuffix(date, midnight)
	}
	return date
}

func (t *timeColumns) withHour(date string, r row) string {
	hour, ok := wholeNumber(r.cell(t.hour))
	if !ok {
		return fmt.Sprintf("%s, hour %q", date, r.cell(t.hour))
	}
	minute, _ := wholeNumber(r.cell(t.minute))
	switch t.hours {
	case clockDigits:
		hour, minute = hour/100, hour%100
	case countedHours:
		// When the clocks change, most meters count on to 23 or 25. Some leave out or repeat a number instead.
		step := hour - t.lastHour
		t.byClock = date == t.lastDate && (t.byClock || step == 0 || step == 2)
		t.lastDate, t.lastHour = date, hour
		if !t.byClock && hour > 0 {
			return clean.WithHour(date, hour)
		}
		hour--
	case clockHours:
	}
	return fmt.Sprintf("%s %02d:%02d", date, hour, minute)
}

var rangeDashes = []string{" to ", " - ", "–", "-"}

// cutRange splits "00:00-00:30".
func cutRange(cell, dash string) (start, end string, found bool) {
	colon := strings.IndexByte(cell, ':')
	if colon < 0 {
		return cell, "", false
	}
	at := strings.Index(cell[colon:], dash)
	if at < 0 || !strings.Contains(cell[colon+at:], ":") {
		return cell, "", false
	}
	return strings.TrimSpace(cell[:colon+at]), cell[colon+at+len(dash):], true
}

func (t *timeColumns) startOf(cell string) string {
	if t.dash != "" {
		cell, _, _ = cutRange(cell, t.dash)
	}
	return cell
}

// findDash tells "00:00-01:00" from a time with an offset: a period's end moves with its start.
func findDash(data []sorted, column int) string {
	for _, dash := range rangeDashes {
		ends := map[string]bool{}
		for _, r := range data {
			if _, end, found := cutRange(r.cell(column), dash); found {
				ends[end] = true
			}
		}
		const mostOffsets = 2 // summer's and winter's
		if len(ends) > mostOffsets || len(ends) > 0 && (dash != "-" || kindOf(data[0].cell(column)) == clock && len(ends) == len(data)) {
			return dash
		}
	}
	return ""
}

func findTime(h header, data []sorted, columns [kinds][]int, options Options) (t timeColumns, err error) {
	t = timeColumns{month: none, day: none, dayOfYear: none, clock: none, hour: none, minute: none, zone: none}
	named := func(names []string, among ...[]int) int {
		if found := keep(slices.Concat(among...), func(column int) bool { return isOneOf(h.name(column), names) }); len(found) > 0 {
			return found[0]
		}
		return none
	}
	year := named(yearNames, columns[number])
	switch {
	case options.Time != "":
		t.main, err = h.column(options.Time)
	case year != none && len(columns[date]) == 0:
		t.main = year
	default:
		t.main, err = findMainTime(h, data, columns)
	}
	if err != nil {
		return t, err
	}
	if t.main == year {
		if t.month = named(monthNames, columns[number], columns[words]); t.month != none {
			t.day = named(dayNames, columns[number])
		} else {
			t.dayOfYear = named(dayOfYearNames, columns[number])
		}
	}
	if t.wholeDays = t.areWholeDays(data); t.wholeDays {
		others := keep(columns[number], func(column int) bool {
			return column != t.main && !slices.Contains(h.called(options.Column, h.columns()), column)
		})
		t.findTimeOfDay(h, data, columns[clock], others)
		if minute := named(minuteNames, others); t.hour != none && minute != none {
			t.minute, t.hours = minute, clockHours
		}
	}
	if t.dash = findDash(data, t.main); t.clock != none {
		t.dash = findDash(data, t.clock)
	}
	return t, nil
}

func findMainTime(h header, data []sorted, columns [kinds][]int) (int, error) {
	narrowed := func(among []int, test func(column int) bool) []int {
		if fewer := keep(among, test); len(fewer) > 0 {
			return fewer
		}
		return among
	}
	isNamed := func(column int) bool { return slices.ContainsFunc(h.parts(column), namesTime) }
	candidates := narrowed(columns[date], func(column int) bool { return !hasWord(h.name(column), secondTimeWords) })
	candidates = narrowed(candidates, isNamed)
	if len(candidates) == 0 {
		candidates = keep(columns[number], func(column int) bool { return namesTime(h.name(column)) })
		candidates = narrowed(candidates, func(column int) bool { return !hasWord(h.name(column), secondTimeWords) })
		candidates = narrowed(candidates, func(column int) bool { return isLongTime(data[0].cell(column)) })
	}
	if len(candidates) == 0 && len(columns[number]) > 1 {
		candidates = keep(columns[number], func(column int) bool {
			name := strings.ToLower(h.name(column))
			return isLongTime(data[0].cell(column)) && (column == 0 || strings.Contains(name, "date") || strings.Contains(name, "datum") || name == "yyyymmdd")
		})
	}
	if len(candidates) == 0 {
		return none, fmt.Errorf("no column holds dates or times (line %d is %.60q): name one with --time", data[0].line, strings.Join(data[0].cells, ","))
	}
	if len(candidates) > 1 {
		return none, fmt.Errorf("the time could be in column %s: say which with --time", h.list(candidates))
	}
	return candidates[0], nil
}

// isLongTime takes a Unix time, or a date without separators.
func isLongTime(cell string) bool {
	number, _ := clean.Number(cell, "")
	return number >= 19000101
}

func (t *timeColumns) areWholeDays(data []sorted) bool {
	return !slices.ContainsFunc(data, func(r sorted) bool {
		text := withoutMidnight(t.dateOf(r.row))
		if r.kinds != nil && t.main < len(r.kinds) && r.kinds[t.main] == number && t.month == none && t.dayOfYear == none {
			const longestDate = len("20060102")
			return len(text) > longestDate || strings.ContainsAny(text, ".,")
		}
		return strings.Contains(text, ":") && r.count(date) > 0
	})
}

func (t *timeColumns) findTimeOfDay(h header, data []sorted, clocks, numbers []int) {
	if len(clocks) > 0 {
		t.clock, t.wholeDays = clocks[0], false
		if starts := keep(clocks, func(column int) bool { return !hasWord(h.name(column), secondTimeWords) }); len(starts) > 0 {
			t.clock = starts[0]
		}
		return
	}
	data = slices.DeleteFunc(slices.Clone(data), func(r sorted) bool { return !isTime(t.dateOf(r.row)) }) // a row of totals sums the hours too
	days := map[string]bool{}
	for _, r := range data {
		days[t.dateOf(r.row)] = true
	}
	for _, column := range numbers {
		name := h.name(column)
		if !isOneOf(name, hourNames) && (!isOneOf(name, doubtfulHourNames) || 2*len(days) > len(data)) {
			continue
		}
		if kind, ok := hoursIn(data, column); ok {
			t.hour, t.hours, t.wholeDays = column, kind, false
			if kind == clockHours && hasWord(name, []string{"ending", "he"}) {
				t.hours = countedHours
			}
			return
		}
	}
}

func hoursIn(data []sorted, column int) (_ hours, ok bool) {
	var all []int
	for _, r := range data {
		if hour, ok := wholeNumber(r.cell(column)); ok {
			all = append(all, hour)
		}
	}
	if 2*len(all) <= len(data) || slices.Min(all) < 0 {
		return 0, false
	}
	const longestDay = 25
	switch least, most := slices.Min(all), slices.Max(all); {
	case most > longestDay:
		return clockDigits, most >= 100 && most <= 2400 && !slices.ContainsFunc(all, func(digits int) bool { return digits%100 > 59 })
	case least == 1 || least > 0 && most >= 24:
		return countedHours, true
	}
	return clockHours, true
}
