package table

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/feeds/clean"
)

// vote gathers what the cells of one column show about their spelling.
type vote struct {
	shown   map[string]int
	doubt   string // the first cell that could be read in two ways
	line    int
	decided bool
}

func (v *vote) cast(cell string, line int, judge func(string) (string, bool)) {
	if v.decided {
		return
	}
	if choice, open := judge(cell); choice != "" {
		v.shown[choice]++
		v.decided = v.shown[choice] >= 20
	} else if open && v.doubt == "" {
		v.doubt, v.line = cell, line
	}
}

// winner is empty after a tie. Cells that contradict it are quarantined later, so one slip cannot turn a whole file.
func (v *vote) winner(a, b string) string {
	switch {
	case v.shown[a] > v.shown[b]:
		return a
	case v.shown[b] > v.shown[a]:
		return b
	}
	return ""
}

// settleFormat reads on until the numbers have shown their decimal mark and the dates their order.
func (r *Reader) settleFormat(data []sorted, kind string) error {
	l := &r.layout
	needsOrder := func(next sorted) bool { return clean.NeedsOrder(l.times.dateOf(next.row)) }
	decimal := vote{shown: map[string]int{}, decided: r.Format.Decimal != ""}
	order := vote{shown: map[string]int{}, decided: r.Format.Dates != "" || !slices.ContainsFunc(data, needsOrder)}
	// Semicolons, dates with dots, or 987 beside 1.234, suggest that a point may group thousands.
	european := kind == semicolons || strings.HasPrefix(kind, "CSV") && slices.ContainsFunc(data, func(next sorted) bool {
		value := next.cell(l.value)
		return needsOrder(next) && strings.Index(next.cell(l.times.main), ".") == 2 || len(value) == 3 && strings.Trim(value, "0123456789") == ""
	})
	if !decimal.decided || !order.decided {
		if err := r.scan(func(next row) bool {
			decimal.cast(l.valueOf(next), next.line, clean.DecimalOf)
			order.cast(l.times.dateOf(next), next.line, clean.OrderOf)
			return !decimal.decided || !order.decided
		}); err != nil {
			return err
		}
	}
	if r.Format.Decimal == "" {
		r.Format.Decimal = decimal.winner(clean.Point, clean.Comma)
	}
	if r.Format.Decimal == "" && decimal.doubt != "" && (european || strings.Contains(decimal.doubt, ",")) {
		return fmt.Errorf("%q on line %d is ambiguous: its mark could be a decimal or a thousands separator; say which is the decimal one with --decimal point or --decimal comma", decimal.doubt, decimal.line)
	}
	if r.Format.Decimal == "" && len(decimal.shown) == 0 {
		r.Format.Decimal = clean.Point
	}
	if r.Format.Dates == "" {
		r.Format.Dates = order.winner(clean.DayFirst, clean.MonthFirst)
	}
	if r.Format.Dates == "" && order.doubt != "" {
		return fmt.Errorf("the date %q on line %d is ambiguous: say --dates day-first or --dates month-first", order.doubt, order.line)
	}
	if r.Format.Dates == "" {
		r.Format.Dates = countedIn(l, data)
	}
	return nil
}

// countedIn tells years, months and a spreadsheet's days from Unix times, which would all lie in the first days of 1970.
func countedIn(l *layout, data []sorted) string {
	number, err := clean.Number(l.times.dateOf(data[len(data)/2].row), "")
	first, _ := clean.Number(l.times.dateOf(data[0].row), "") // seconds since a logger's start begin lower
	switch {
	case err != nil:
	case number <= 9999 && hasWord(l.name(l.times.main), yearNames), min(first, number) >= 1600 && max(first, number) < 2200:
		return clean.Years
	case min(first, number) > 160000 && max(first, number) < 220000:
		return clean.Months
	case number >= 10000 && number < 80000:
		return clean.Serial
	}
	return ""
}

// unit is the currency or unit that most of a column's first cells name, if any do.
type unit struct {
	name    string
	written string // what surrounds the digits of one such cell
}

// around trims digits, signs and marks, which in ASCII lie from the plus to the nine.
func around(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return r >= '+' && r <= '9' || r == ' ' })
}

func usualUnit(l *layout, data []sorted) (usual unit) {
	counts := map[string]int{}
	for _, r := range data {
		if name := clean.UnitOf(l.valueOf(r.row)); name != "" {
			if counts[name]++; counts[name] > counts[usual.name] {
				usual = unit{name, around(l.valueOf(r.row))}
			}
		}
	}
	return usual
}

// differs finds "800 m" among kilometres, whose number alone would be a wrong reading.
func (u unit) differs(cell string) bool {
	if u.name == "" || around(cell) == u.written {
		return false
	}
	name := clean.UnitOf(cell)
	return name != "" && !strings.EqualFold(strings.TrimSuffix(name, "s"), strings.TrimSuffix(u.name, "s"))
}
