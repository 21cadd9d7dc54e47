package table

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"time"

	"pipit/services/feeds/clean"
)

// Options say which file to read, and settle what it may leave open.
type Options struct {
	File                       string
	Table, Column, Time, Where string
	Credit                     string // "positive" or "negative"
	Feed                       string // a column of this name is preferred
	Format                     clean.Format
	ZoneGiven                  bool           // the user has named the zone, so the file's word on it does not count
	Home                       *time.Location // the user's zone, whose abbreviation the file may use
	Growing                    bool           // another program may be in the middle of a line
	Checked                    bool           // an earlier Open has seen that all of it is one series
}

// Mark is a place in a file, with a checksum of the rows before it.
type Mark struct {
	Rows int
	Sum  uint32
}

// Reader gives a file's readings as text.
type Reader struct {
	Format clean.Format
	Layout string // how the file is read, in words
	Mark   Mark   // after the last row given

	options  Options
	layout   layout
	timesRow int      // the line of a transposed table's times
	spans    []span   // the table's lines, if the file has others
	whole    []sorted // the table's rows, if they are few
	unit     unit
	subjects []condition // the labels that every row should have
	stranger *stranger   // nil if all the file's tables are known
	placer   *placer

	rows   rows
	summed []byte
}

// Open starts after the mark if the file is unchanged up to there, and otherwise at the top.
func Open(options Options, after Mark) (_ *Reader, err error) {
	r := &Reader{options: options, Format: options.Format}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	if err := r.study(); err != nil {
		return nil, err
	}
	if _, err = r.rewind(); err != nil {
		return nil, err
	}
	for err == nil && r.Mark.Rows < after.Rows {
		_, err = r.Next()
	}
	if r.Mark != after {
		_, err = r.rewind()
	}
	return r, err
}

// study works out how the file is to be read.
func (r *Reader) study() error {
	table, kind, err := r.findTable()
	if err != nil {
		return err
	}
	var data []sorted
	if r.layout, data, err = survey(table.sample, r.options); err != nil {
		return table.explain(err)
	}
	if !table.cut && len(table.spans) == 1 {
		r.whole = data
	}
	if err := r.checkWidth(data); err != nil {
		return err
	}
	if err := r.settleFormat(data, kind); err != nil {
		return err
	}
	if err := r.checkOneSeries(data); err != nil {
		return err
	}
	if err := r.settleZone(data, slices.Concat(table.notes, r.layout.notes)); err != nil {
		return err
	}
	if r.placer, err = r.newPlacer(data); err != nil {
		return err
	}
	r.unit = usualUnit(&r.layout, data)
	r.describe(kind, table)
	return nil
}

func (r *Reader) findTable() (table choice, kind string, err error) {
	if kind, err = r.rewind(); err != nil {
		return table, "", err
	}
	sections, complete, err := outline(r.rows, r.options)
	if err != nil {
		return table, "", err
	}
	table = choose(sections, r.options.Column)
	text, isText := r.rows.(*delimited)
	if !isText {
		return table, kind, nil
	}
	if line, found := acrossTheTop(table.sample); found {
		r.timesRow = line
		table, _, err = r.findTable()
		return table, kind, err
	}
	for _, comment := range text.comments {
		table.notes = append(table.notes, row{cells: []string{comment}})
	}
	if len(sections) > 1 || table.line > 0 {
		r.spans = table.spans
	}
	if !complete {
		r.stranger = &stranger{}
	}
	return table, kind, nil
}

// rewind goes to the table's first row of data.
func (r *Reader) rewind() (kind string, err error) {
	r.Close()
	opened, kind, err := open(r.options)
	if err == nil && r.timesRow > 0 {
		opened, err = transpose(opened, r.timesRow)
	}
	if err != nil {
		return "", err
	}
	r.rows, r.Mark = opened, Mark{}
	if r.spans != nil {
		r.rows = &within{opened, r.spans}
	}
	if r.stranger != nil {
		*r.stranger = stranger{}
	}
	r.placer.reset()
	r.layout.times.lastDate = ""
	for i := 0; i < r.layout.skip && err == nil; i++ {
		_, err = r.rows.next()
	}
	return kind, err
}

// scan visits the rows that are to be read, from the first, until visit says no more.
func (r *Reader) scan(visit func(row) bool) error {
	if r.whole != nil {
		for i := 0; i < len(r.whole) && visit(r.whole[i].row); {
			i++
		}
		return nil
	}
	_, err := r.rewind()
	for more := true; more && err == nil; {
		var next row
		if next, err = r.nextRow(); err == nil {
			more = visit(next)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// timeOf is the zero time for a row that has none.
func (r *Reader) timeOf(next row) time.Time {
	return clean.When(r.layout.times.of(next), r.Format, time.UTC)
}

// Close may be repeated.
func (r *Reader) Close() {
	if r.rows != nil {
		_ = r.rows.Close()
		r.rows = nil
	}
}

// Next gives the next reading, or io.EOF.
func (r *Reader) Next() (raw clean.Raw, err error) {
	if r.placer != nil {
		raw, err = r.placer.next(r.nextKeyed)
	} else {
		var next row
		if next, err = r.nextRow(); err == nil {
			raw = r.rawOf(next)
		}
	}
	if err == nil {
		r.summed = append(append(append(r.summed[:0], raw.Time...), 0), raw.Value...)
		r.Mark = Mark{r.Mark.Rows + 1, crc32.Update(r.Mark.Sum, crc32.IEEETable, r.summed)}
	}
	return raw, err
}

func (r *Reader) nextKeyed() (keyed, error) {
	next, err := r.nextRow()
	if err != nil {
		return keyed{}, err
	}
	return keyed{r.rawOf(next), r.placer.keyOf(next)}, nil
}

func (r *Reader) nextRow() (row, error) {
	l := &r.layout
	for {
		next, err := r.rows.next()
		if err != nil {
			return row{}, err
		}
		when := next.cell(l.times.main)
		mayBeHeader := when == "" || !isDigit(when[0])
		if mayBeHeader && (l.isRepeatedIn(next) || l.isExtendedBy(next)) {
			l.width = max(l.width, len(next.cells))
			r.stranger.leave()
			continue
		}
		if r.stranger != nil && (mayBeHeader || r.stranger.isWatching()) {
			r.stranger.watch(&next)
		}
		if l.keeps(next) {
			return next, nil
		}
	}
}

func (r *Reader) rawOf(next row) clean.Raw {
	l := &r.layout
	if next.fault != "" {
		return clean.Raw{Line: next.line, Value: next.cells[0], Fault: next.fault}
	}
	value, mark := l.signs.signed(next, l.value)
	raw := clean.Raw{Line: next.line, Time: l.times.of(next), Value: value}
	switch {
	case r.overflows(next):
		raw.Value = strings.Join(next.cells[min(l.value, len(next.cells)):], ",")
		raw.Fault = fmt.Sprintf("the row has %d cells instead of %d", len(next.cells), l.width)
	case r.unit.differs(value):
		raw.Fault = fmt.Sprintf("%q is not in %s, as other rows are", value, r.unit.name)
	case mark == credit && !l.signs.settled:
		raw.Fault = "it is marked as a credit, and the first rows have no mark: " + creditAdvice
	}
	for _, subject := range r.subjects {
		if label := next.cell(subject.column); label != "" && !strings.EqualFold(label, subject.text) {
			raw.Fault = fmt.Sprintf("it is of %.60q, and the first rows are of %.60q: choose with %s", label, subject.text, l.with(subject.name, label))
		}
	}
	return raw
}

// overflows finds a row such as 2024-01-31,1,234.5, where a number's comma was taken for a separator.
func (r *Reader) overflows(next row) bool {
	if len(next.cells) <= r.layout.width || !slices.ContainsFunc(next.cells[r.layout.width:], func(cell string) bool { return cell != "" }) && r.layout.endsOpen {
		return false
	}
	after := next.cell(r.layout.value + 1)
	return r.layout.value < r.layout.times.main || after != "" && isDigit(after[0])
}

func (r *Reader) checkWidth(data []sorted) error {
	// Some banks end every row with a separator, but not the header.
	r.layout.endsOpen = !slices.ContainsFunc(data, func(next sorted) bool {
		return next.isRecord() && (len(next.cells) != r.layout.width+1 || next.cell(r.layout.width) != "")
	})
	long := slices.DeleteFunc(slices.Clone(data), func(next sorted) bool { return !r.overflows(next.row) })
	if 2*len(long) > len(data) {
		return fmt.Errorf("line %d has %d cells under %d names: if its numbers have commas, put them in quotes or separate the cells with semicolons",
			long[0].line, len(long[0].cells), r.layout.width)
	}
	return nil
}

func (r *Reader) describe(kind string, table choice) {
	l := &r.layout
	parts := []string{kind, "times in column " + l.list(l.times.all()), "values in column " + l.list([]int{l.value})}
	add := func(holds bool, part string) {
		if holds {
			parts = append(parts, part)
		}
	}
	add(r.timesRow > 0, "rows and columns swapped")
	add(r.Format.Decimal == clean.Comma, "decimal commas")
	add(r.Format.Dates != "", "dates: "+r.Format.Dates)
	add(r.Format.Zone != "", "zone: "+r.Format.Zone)
	add(l.times.hour != none && l.times.hours == countedHours, "hour 1 begins at midnight")
	add(l.signs.column != none, "signs in column "+l.list([]int{max(l.signs.column, 0)}))
	add(r.placer != nil && r.placer.used, "rows of one time are all kept, in their order")
	add(len(table.leftOut) > 0, "left out: "+strings.Join(table.leftOut, ", "))
	r.Layout = strings.Join(parts, "; ")
}
