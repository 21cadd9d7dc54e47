package table

import (
	"slices"
	"time"

	"pipit/services/feeds/clean"
)

// kind is what a cell holds.
type kind int

const (
	blank kind = iota
	words
	number
	date
	clock
	kinds
)

// mostColumns is how many of a row's cells are looked at.
const mostColumns = 256

func kindOf(cell string) kind {
	if cell == "" {
		return blank
	}
	if clean.IsClock(cell) {
		return clock
	}
	amount, _ := cutMark(cell, plainMarks)
	for _, decimal := range []string{clean.Point, clean.Comma} {
		if _, err := clean.Number(amount, decimal); err == nil {
			return number
		}
	}
	if isTime(cell) {
		return date
	}
	for _, dash := range rangeDashes {
		if start, _, found := cutRange(cell, dash); found {
			return kindOf(start)
		}
	}
	return words
}

// isTime takes either order of day and month.
func isTime(cell string) bool {
	for _, order := range []string{clean.DayFirst, clean.MonthFirst} {
		if !clean.When(cell, clean.Format{Dates: order}, time.UTC).IsZero() {
			return true
		}
	}
	return false
}

// sorted is a row with the kinds of its cells.
type sorted struct {
	row
	kinds []kind
}

func sortCells(r row) sorted {
	s := sorted{row: r.clone()}
	for _, cell := range r.cells[:min(len(r.cells), mostColumns)] {
		s.kinds = append(s.kinds, kindOf(cell))
	}
	return s
}

func (s sorted) count(wanted ...kind) (n int) {
	for _, k := range s.kinds {
		if slices.Contains(wanted, k) {
			n++
		}
	}
	return n
}

// isRecord tells a row of data, spoilt or not, from titles and headers.
func (s sorted) isRecord() bool { return s.count(date) > 0 || s.count(number) > 1 }

func (s sorted) isDatedReading() bool { return s.count(date) > 0 && s.count(number) > 0 }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// hasTwoFigures is a quick test that most records pass, and no header.
func hasTwoFigures(r row) bool {
	figures := 0
	for _, cell := range r.cells {
		if len(cell) > 1 && cell[0] == '-' {
			cell = cell[1:]
		}
		if cell == "" || !isDigit(cell[0]) {
			continue
		}
		if last := cell[len(cell)-1]; isDigit(last) || last == 'Z' {
			figures++
		}
	}
	return figures > 1
}

// byKind sorts the columns by what they hold. A third of numbers or dates is enough: the rest may be "n/a".
func byKind(data []sorted) (columns [kinds][]int) {
	var tallies [][kinds]int
	for _, r := range data {
		for column, k := range r.kinds {
			if column == len(tallies) {
				tallies = append(tallies, [kinds]int{})
			}
			tallies[column][k]++
		}
	}
	for column, tally := range tallies {
		tally[blank], tally[words] = 0, (tally[words]+1)/2
		if most := slices.Max(tally[:]); most > 0 {
			k := kinds - 1
			for tally[k] != most {
				k--
			}
			columns[k] = append(columns[k], column)
		}
	}
	return columns
}
