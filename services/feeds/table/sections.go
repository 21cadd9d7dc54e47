package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

const (
	// The layout is found in the first rows: fewer of them if they are very wide.
	sampleRows  = 200
	sampleCells = 500_000
	// A file's first table is taken for its only one after this many rows. Any later one is quarantined.
	outlinedRows = 10_000
	mostSections = 32
	// These stay in the sample whatever --where asks for, so that the header's end can be found.
	unfilteredRecords = 5
)

// section is one of a file's tables, with the titles above it.
type section struct {
	line    int // its first
	sample  []sorted
	records int
	cut     bool // the sample is not all of it
	dated   bool // it has a reading with a date
	// A single row that the next table repeats the header of, as "now" stands above a forecast.
	summary bool
}

// outliner splits a file into sections.
type outliner struct {
	wanted   string // a cell that a row has if --where keeps it
	sections []*section
	header   header   // the last section's
	above    []sorted // the rows since the last record
	lastLine int      // that record's
	cells    int      // in all samples
}

func (o *outliner) current() *section { return o.sections[len(o.sections)-1] }

// outline gives a file's sections, and whether it has read to the end.
func outline(from rows, options Options) (sections []*section, complete bool, err error) {
	o := outliner{sections: []*section{{}}}
	if conditions := splitConditions(options.Where); len(conditions) > 0 && conditions[0].text != anyText {
		o.wanted = conditions[0].text
	}
	for {
		next, err := from.next()
		if errors.Is(err, io.EOF) {
			o.flush()
			return o.sections, true, nil
		} else if err != nil {
			return nil, false, err
		}
		if err := o.add(next); err != nil {
			return nil, false, err
		}
		if o.current().records == outlinedRows && o.hasSeenEnough(options) {
			o.current().cut = true
			return o.sections, false, nil
		}
	}
}

// hasSeenEnough spares a long, plain file a second reading.
func (o *outliner) hasSeenEnough(options Options) bool {
	s := o.current()
	for _, earlier := range o.sections[:len(o.sections)-1] {
		if slices.ContainsFunc(earlier.sample, func(r sorted) bool { return r.count(number) > 1 }) {
			return false // a program that writes two tables may write three
		}
	}
	return s.has(options.Column) && (o.wanted == "" || len(s.sample) >= sampleRows)
}

func (o *outliner) add(next row) error {
	s := o.current()
	if len(o.above) == 0 && o.isFull(s) && hasTwoFigures(next) {
		s.records, s.cut, o.lastLine = s.records+1, true, next.line
		return nil
	}
	r := sortCells(next)
	if !r.isRecord() {
		o.above, o.cells = append(o.above, r), o.cells+len(r.cells)
		if len(o.above) > sampleRows || o.cells > 2*sampleCells {
			o.dropOldest()
		}
		return nil
	}
	if s.records > 0 && len(o.above) > 0 && len(o.sections) < mostSections {
		starts, err := o.startsTable(r)
		if err != nil {
			return err
		}
		if starts {
			s = &section{line: o.above[0].line}
			o.sections = append(o.sections, s)
		}
	}
	o.flush()
	s.records, s.dated, o.lastLine = s.records+1, s.dated || r.isDatedReading(), r.line
	isWanted := func(cell string) bool { return strings.EqualFold(cell, o.wanted) }
	if o.isFull(s) || o.wanted != "" && s.records > unfilteredRecords && !slices.ContainsFunc(r.cells, isWanted) {
		s.cut = true
	} else {
		s.sample, o.cells = append(s.sample, r), o.cells+len(r.cells)
	}
	if s.records <= unfilteredRecords {
		o.header = findHeader(s.sample)
	}
	return nil
}

// dropOldest bounds the memory for text without records. Above a table, the table's section then begins later.
func (o *outliner) dropOldest() {
	o.cells -= len(o.above[0].cells)
	o.above = o.above[1:]
	if s := o.current(); len(s.sample) == 0 && len(o.above) > 0 {
		s.line = o.above[0].line
	} else {
		s.cut = true
	}
}

func (o *outliner) isFull(s *section) bool {
	return s.records >= unfilteredRecords && (len(s.sample) >= sampleRows || o.cells >= sampleCells)
}

// flush gives the last section the rows that have waited for a record.
func (o *outliner) flush() {
	if s := o.current(); o.isFull(s) {
		s.cut = s.cut || len(o.above) > 0
		for _, r := range o.above {
			o.cells -= len(r.cells)
		}
	} else {
		s.sample = append(s.sample, o.above...)
	}
	o.above = nil
}

// startsTable reports whether the rows above a record hold the header of another table, rather than remarks within this one.
func (o *outliner) startsTable(record sorted) (bool, error) {
	s := o.current()
	names := sortCells(row{cells: findHeader(append(slices.Clone(o.above), record)).names})
	if !isHeaderShaped(names) {
		return false, nil
	}
	setOff := record.line-o.lastLine > len(o.above)+1
	if o.header.isRepeatedIn(names.row) || o.header.isExtendedBy(names.row) && !setOff {
		s.summary = s.records == 1 && setOff && len(o.sections) > 1
		if len(o.above) > 1+len(o.header.extra) && s.beginsOtherwise(record) {
			return false, fmt.Errorf("the table under %.60q on line %d has other values for the times of the one before it: save each as a file of its own",
				o.above[0].cell(0), o.above[0].line)
		}
		return s.summary, nil
	}
	if namesTimeOf(names, record) {
		return true, nil
	}
	// Without a name for the time, it takes dated rows of another shape than those before.
	first, column := s.firstDated()
	otherShape := len(first.cells) != len(record.cells) || setOff && len(first.cell(column)) != len(record.cell(column))
	return record.count(date) > 0 && otherShape && len(names.cells) >= len(record.cells)-1, nil
}

func isHeaderShaped(r sorted) bool {
	return r.count(words) > 1 && r.count(date) == 0 && r.count(number) < r.count(words)
}

// namesTimeOf reports whether a short name for a time stands above the record's.
func namesTimeOf(names, record sorted) bool {
	const mostWords = 3
	timeKind := date
	if record.count(date) == 0 {
		timeKind = number
	}
	for column, k := range record.kinds {
		if name := names.cell(column); k == timeKind && namesTime(name) && len(wordsOf(withoutUnit(name))) <= mostWords {
			return true
		}
	}
	return false
}

func (s *section) firstDated() (r sorted, column int) {
	if at := slices.IndexFunc(s.sample, sorted.isDatedReading); at != none {
		return s.sample[at], slices.Index(s.sample[at].kinds, date)
	}
	return r, none
}

// beginsOtherwise reports whether a record has the time of the section's first, and is not the same.
func (s *section) beginsOtherwise(record sorted) bool {
	first, column := s.firstDated()
	return column != none && first.cell(column) == record.cell(column) && !slices.Equal(first.cells, record.cells)
}

// has reports whether the section has a column of this name or number. Every section has the column "".
func (s *section) has(name string) bool {
	h := findHeader(s.sample)
	_, err := h.column(name)
	return name == "" || err == nil || len(h.called(name, h.columns())) > 1
}

// hasTimes tells a table of readings from one of a place's or an account's particulars.
func (s *section) hasTimes() bool {
	h := findHeader(s.sample)
	return s.dated || h.skip < len(s.sample) && slices.ContainsFunc(h.names, func(name string) bool { return isOneOf(name, timeWords) })
}

// choice is the table to read.
type choice struct {
	*section
	spans   []span   // its lines, in several pieces if files were joined
	notes   []row    // the sections above it that are no tables of readings
	leftOut []string // the other tables, in words
}

// span is the lines from one up to another.
type span struct{ from, to int }

// choose takes the longest table of readings among those that have the wanted column.
func choose(sections []*section, column string) choice {
	rank := func(s *section) []int {
		r := []int{0, 0, s.records}
		if s.hasTimes() {
			r[0] = 1
		}
		if s.has(column) {
			r[1] = 1
		}
		return r
	}
	c := choice{section: sections[0]}
	for _, s := range sections[1:] {
		if slices.Compare(rank(s), rank(c.section)) >= 0 {
			c.section = s
		}
	}
	h := findHeader(c.sample)
	isPiece := func(s *section) bool {
		return s == c.section || !s.summary && h.names != nil && slices.Equal(findHeader(s.sample).names, h.names)
	}
	c.section = sections[slices.IndexFunc(sections, isPiece)]
	for i, s := range sections {
		own := findHeader(s.sample)
		end := math.MaxInt
		if i+1 < len(sections) {
			end = sections[i+1].line
		}
		switch {
		case isPiece(s):
			c.spans = append(c.spans, span{s.line, end})
		case s.hasTimes() && own.names != nil:
			c.leftOut = append(c.leftOut, fmt.Sprintf("the table on line %d (%s)", max(s.line, 1), own.list(own.columns())))
		case s.line < c.line:
			for _, r := range s.sample {
				c.notes = append(c.notes, r.row)
			}
		}
	}
	return c
}

// within gives only the rows of some spans of lines.
type within struct {
	rows
	spans []span
}

func (w *within) next() (row, error) {
	for len(w.spans) > 0 {
		next, err := w.rows.next()
		for err == nil && len(w.spans) > 0 && next.line >= w.spans[0].to {
			w.spans = w.spans[1:]
		}
		if err != nil || len(w.spans) > 0 && next.line >= w.spans[0].from {
			return next, err
		}
	}
	return row{}, io.EOF
}

// explain adds the other tables to an error about this one's columns.
func (c choice) explain(err error) error {
	if len(c.leftOut) == 0 {
		return err
	}
	return fmt.Errorf("%w; --column may also name a column of %s", err, strings.Join(c.leftOut, " or "))
}

// stranger watches for another table in the part of a file that has not been outlined.
type stranger struct {
	names *sorted // the row before, if it may be a header
	line  int     // the other table's, while its rows come
}

func (s *stranger) isWatching() bool { return s.names != nil || s.line > 0 }

func (s *stranger) leave() {
	if s != nil {
		*s = stranger{}
	}
}

// watch gives the rows of another table a fault.
func (s *stranger) watch(next *row) {
	if s.line == 0 && (s.names != nil || !hasTwoFigures(*next)) {
		r := sortCells(*next)
		if s.names != nil && r.isRecord() && namesTimeOf(*s.names, r) {
			s.line = s.names.line
		}
		if s.names = nil; isHeaderShaped(r) {
			s.names = &r
		}
	}
	if s.line > 0 {
		next.fault = fmt.Sprintf("it belongs to another table, whose header is on line %d", s.line)
	}
}
