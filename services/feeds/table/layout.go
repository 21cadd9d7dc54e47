package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"pipit/services/feeds/clean"
)

const none = -1

// layout is where a file's readings are.
type layout struct {
	skip               int      // rows above the data
	names              []string // the header, if there is one
	width              int      // cells in a row; a longer one has been split in the wrong place
	time, clock, value int      // columns; clock is a time of day beside a date
	filter             int
	wanted             string
	labels             []int // columns that may say which of several things a row is about
}

func (l layout) cell(r row, column int) string {
	if column == none || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (l layout) name(column int) string {
	if name := l.cell(row{cells: l.names}, column); name != "" {
		return name
	}
	return strconv.Itoa(column + 1)
}

func (l layout) list(columns []int) string {
	var names []string
	const mostNamed = 20
	for _, column := range columns[:min(len(columns), mostNamed)] {
		names = append(names, fmt.Sprintf("%.40q", l.name(column)))
	}
	if len(columns) > mostNamed {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

func (l layout) timeOf(r row) string {
	if clock := l.cell(r, l.clock); clock != "" {
		return l.cell(r, l.time) + " " + clock
	}
	return l.cell(r, l.time)
}

func (l layout) keeps(r row) bool {
	return l.filter == none || r.fault != "" || strings.EqualFold(l.cell(r, l.filter), l.wanted)
}

type kind int

const (
	blank kind = iota
	words
	number
	date
	clock
	kinds
)

func kindOf(cell string) kind {
	if cell == "" {
		return blank
	}
	if clean.IsClock(cell) {
		return clock
	}
	for _, decimal := range []string{clean.Point, clean.Comma} {
		if _, err := clean.Number(cell, decimal); err == nil {
			return number
		}
	}
	for _, order := range []string{clean.DayFirst, clean.MonthFirst} {
		if _, err := clean.Time(cell, order, time.UTC); err == nil {
			return date
		}
	}
	return words
}

var (
	timeNames  = []string{"timestamp", "datetime", "date", "time", "ts", "t", "epoch", "unix", "when", "day", "month", "year", "datum", "zeit", "fecha", "at"}
	valueNames = []string{"value", "price", "close", "last", "reading"}
	// Columns that only number the rows.
	counterNames = []string{"id", "index", "no", "nr", "row", "rowid", "#"}
)

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func namesTime(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(timeNames, word) })
}

var errNoRows = errors.New("it has no rows with a time and a number")

// survey finds the layout in a file's first rows.
func survey(sample []row, options Options) (layout, error) {
	l := layout{time: none, clock: none, value: none, filter: none}
	cellKinds := make([][]kind, len(sample))
	for i, r := range sample {
		for _, cell := range r.cells[:min(len(r.cells), 256)] {
			cellKinds[i] = append(cellKinds[i], kindOf(cell))
		}
	}
	l.findHeader(sample, cellKinds)
	if l.skip == len(sample) {
		return l, errNoRows
	}
	columns := byKind(cellKinds[l.skip:])
	if err := l.findTime(sample[l.skip:], columns, options); err != nil {
		return l, err
	}
	if err := l.findValue(columns[number], options); err != nil {
		return l, err
	}
	if options.Where != "" {
		name, wanted, _ := strings.Cut(options.Where, "=")
		var err error
		l.wanted = strings.TrimSpace(wanted)
		l.filter, err = l.column(name)
		return l, err
	}
	l.labels = slices.Concat(columns[words], slices.DeleteFunc(columns[number], func(column int) bool { return !l.isCode(sample[l.skip:], column) }))
	return l, nil
}

func count(row []kind, wanted ...kind) (n int) {
	for _, k := range row {
		if slices.Contains(wanted, k) {
			n++
		}
	}
	return n
}

// findHeader takes, among the rows above the first reading, the one that looks most like names: titles, notes and units do less so.
func (l *layout) findHeader(sample []row, cellKinds [][]kind) {
	isReading := func(row []kind) bool { return count(row, number) > 0 && count(row, number, date) > 1 }
	first := slices.IndexFunc(cellKinds, isReading)
	if first < 0 {
		first = slices.IndexFunc(cellKinds, func(row []kind) bool { return count(row, number, date) > 0 })
	}
	if first < 0 {
		l.skip = len(sample)
		return
	}
	best := 0
	for i, r := range sample[:first] {
		score := count(cellKinds[i], words, number)
		if count(cellKinds[i], date) > 0 || r.fault != "" || score < min(2, len(sample[first].cells)) {
			continue
		}
		if slices.ContainsFunc(r.cells, namesTime) {
			score += len(sample[first].cells)
		}
		if score >= best {
			best, l.names, l.skip = score, r.cells, i+1
		}
	}
	// Below the header, a row of units or notes is no reading, but a row with a digit may be a spoilt one.
	for l.skip < first && (l.names == nil && count(cellKinds[l.skip], number, date) == 0 || !strings.ContainsAny(strings.Join(sample[l.skip].cells, ""), "0123456789")) {
		l.skip++
	}
	if l.width = len(l.names); l.names == nil {
		l.width = len(sample[first].cells)
	}
}

// byKind sorts the columns by what they hold. A third of numbers or dates is enough: the rest may be "n/a".
func byKind(cellKinds [][]kind) (columns [kinds][]int) {
	var tallies [][kinds]int
	for _, row := range cellKinds {
		for column, k := range row {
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

// column finds one by its name, or its number from 1.
func (l layout) column(name string) (int, error) {
	name = strings.TrimSpace(name)
	if column := slices.IndexFunc(l.names, func(other string) bool { return strings.EqualFold(other, name) }); column != none {
		return column, nil
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= l.width {
		return position - 1, nil
	}
	all := make([]int, l.width)
	for i := range all {
		all[i] = i
	}
	return none, fmt.Errorf("it has no column %q; it has %s", name, l.list(all))
}

func (l *layout) findTime(data []row, columns [kinds][]int, options Options) (err error) {
	named := func(among []int) []int {
		return slices.DeleteFunc(slices.Clone(among), func(column int) bool { return !namesTime(l.name(column)) })
	}
	candidates := columns[date]
	if len(candidates) > 1 && len(named(candidates)) > 0 {
		candidates = named(candidates)
	} else if len(candidates) == 0 {
		candidates = named(columns[number])
	}
	if len(candidates) == 0 && slices.Contains(columns[number], 0) && len(columns[number]) > 1 {
		if first, _ := clean.Number(l.cell(data[0], 0), ""); first >= 19000101 { // a Unix time, or a date without separators
			candidates = []int{0}
		}
	}
	switch {
	case options.Time != "":
		l.time, err = l.column(options.Time)
	case len(candidates) == 0:
		return fmt.Errorf("no column holds dates or times (line %d is %.60q): name one with --time", data[0].line, strings.Join(data[0].cells, ","))
	case len(candidates) > 1:
		return fmt.Errorf("the time could be in column %s: say which with --time", l.list(candidates))
	default:
		l.time = candidates[0]
	}
	if len(columns[clock]) > 0 && !slices.ContainsFunc(data, func(r row) bool { return strings.Contains(l.cell(r, l.time), ":") }) && slices.Contains(columns[date], l.time) {
		l.clock = columns[clock][0]
	}
	return err
}

func (l *layout) findValue(numbers []int, options Options) (err error) {
	if options.Column != "" {
		l.value, err = l.column(options.Column)
		return err
	}
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(column int) bool {
		name := strings.ToLower(l.name(column))
		unnamedIndex := column == 0 && len(numbers) > 1 && l.names != nil && l.names[0] == "" // as pandas writes
		return column == l.time || column >= l.width || unnamedIndex || slices.Contains(counterNames, name) || slices.Contains(timeNames, name)
	})
	if len(numbers) == 0 {
		return errors.New("no column beside the time holds numbers")
	}
	if l.value = numbers[0]; len(numbers) == 1 {
		return nil
	}
	for _, wanted := range append([]string{options.Feed}, valueNames...) {
		if i := slices.IndexFunc(numbers, func(column int) bool { return strings.EqualFold(l.name(column), wanted) }); i != none {
			l.value = numbers[i]
			return nil
		}
	}
	return fmt.Errorf("the values could be in column %s: say which with --column", l.list(numbers))
}
