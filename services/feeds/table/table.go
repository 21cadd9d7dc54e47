package table

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"pipit/services/feeds/clean"
)

// The layout is found in the first rows: fewer of them if they are very wide.
const (
	sampleRows  = 200
	sampleCells = 500_000
)

// Options say which file to read, and settle what it may leave open.
type Options struct {
	File                       string
	Table, Column, Time, Where string
	Feed                       string // a column of this name is preferred
	Format                     clean.Format
	Growing                    bool // another program may be in the middle of a line
	Checked                    bool // an earlier Open has seen that all of it is one series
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

	options Options
	layout  layout
	rows    rows
	summed  []byte
	unit    unit
}

// Open starts after the mark if the file is unchanged up to there, and otherwise at the top.
func Open(options Options, after Mark) (_ *Reader, err error) {
	r := &Reader{options: options, Format: options.Format}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	kind, err := r.rewind()
	if err != nil {
		return nil, err
	}
	sample, whole, err := r.sample()
	if err != nil {
		return nil, err
	}
	if r.layout, err = survey(sample, options); err != nil {
		return nil, err
	}
	if err := r.checkWidth(sample[r.layout.skip:]); err != nil {
		return nil, err
	}
	if err := r.settleFormat(sample[r.layout.skip:], kind); err != nil {
		return nil, err
	}
	if err := r.checkOneSeries(sample[r.layout.skip:], whole || options.Checked); err != nil {
		return nil, err
	}
	r.unit = usualUnit(r.layout, sample[r.layout.skip:])
	r.describe(kind)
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

// sample gives the first rows, and whether they are all.
func (r *Reader) sample() (first []row, whole bool, err error) {
	for cells := 0; len(first) < sampleRows && cells < sampleCells; {
		next, err := r.rows.next()
		if errors.Is(err, io.EOF) {
			return first, true, nil
		} else if err != nil {
			return nil, false, err
		}
		next.cells = slices.Clone(next.cells)
		first, cells = append(first, next), cells+len(next.cells)
	}
	return first, false, nil
}

func (r *Reader) rewind() (kind string, err error) {
	r.Close()
	opened, kind, err := open(r.options)
	if err != nil {
		return "", err
	}
	r.rows, r.Mark = opened, Mark{}
	for i := 0; i < r.layout.skip && err == nil; i++ {
		_, err = r.rows.next()
	}
	return kind, err
}

// Close may be repeated.
func (r *Reader) Close() {
	if r.rows != nil {
		_ = r.rows.Close()
		r.rows = nil
	}
}

// Next gives the next reading, or io.EOF.
func (r *Reader) Next() (clean.Raw, error) {
	for {
		next, err := r.rows.next()
		if err != nil {
			return clean.Raw{}, err
		}
		if !r.layout.keeps(next) || slices.Equal(next.cells, r.layout.names) { // files that were joined repeat their header
			continue
		}
		raw := clean.Raw{Line: next.line, Time: r.layout.timeOf(next), Value: r.layout.cell(next, r.layout.value), Fault: next.fault}
		if raw.Fault != "" {
			raw.Time, raw.Value = "", next.cells[0]
		} else if r.overflows(next) {
			raw.Value = strings.Join(next.cells[min(r.layout.value, len(next.cells)):], ",")
			raw.Fault = fmt.Sprintf("the row has %d cells instead of %d", len(next.cells), r.layout.width)
		} else if r.unit.differs(raw.Value) {
			raw.Fault = fmt.Sprintf("%q is not in %s, as other rows are", raw.Value, r.unit.name)
		}
		r.summed = append(append(append(r.summed[:0], raw.Time...), 0), raw.Value...)
		r.Mark = Mark{r.Mark.Rows + 1, crc32.Update(r.Mark.Sum, crc32.IEEETable, r.summed)}
		return raw, nil
	}
}

// overflows finds a row such as 2024-01-31,1,234.5, where a number's comma was taken for a separator.
func (r *Reader) overflows(next row) bool {
	if len(next.cells) <= r.layout.width {
		return false
	}
	after := r.layout.cell(next, r.layout.value+1)
	return r.layout.value < r.layout.time || after != "" && after[0] >= '0' && after[0] <= '9'
}

func (r *Reader) checkWidth(data []row) error {
	long := slices.DeleteFunc(slices.Clone(data), func(next row) bool { return !r.overflows(next) })
	if 2*len(long) > len(data) {
		return fmt.Errorf("line %d has %d cells under %d names: if its numbers have commas, put them in quotes or separate the cells with semicolons",
			long[0].line, len(long[0].cells), r.layout.width)
	}
	return nil
}

func (r *Reader) describe(kind string) {
	l := r.layout
	times := []int{l.time}
	if l.clock != none {
		times = append(times, l.clock)
	}
	r.Layout = fmt.Sprintf("%s; times in column %s; values in column %s", kind, l.list(times), l.list([]int{l.value}))
	if r.Format.Decimal == clean.Comma {
		r.Layout += "; decimal commas"
	}
	if r.Format.Dates != "" {
		r.Layout += "; dates: " + r.Format.Dates
	}
}
