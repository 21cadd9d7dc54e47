package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const mostTransposed = 1_000_000 // cells

// acrossTheTop finds the row of times in a table that has a row for each thing, as Home Assistant's energy export does.
func acrossTheTop(sample []sorted) (line int, found bool) {
	at := slices.IndexFunc(sample, func(r sorted) bool { return r.count(date) > 1 && r.count(number) == 0 })
	if at == none || at+1 == len(sample) || slices.ContainsFunc(sample[at+1:], func(r sorted) bool { return r.count(date) > 0 }) {
		return 0, false
	}
	first := slices.Index(sample[at].kinds, date)
	hasValues := func(r sorted) bool { return len(r.kinds) > first && slices.Contains(r.kinds[first:], number) }
	return sample[at].line, first > 0 && len(sample[at].cells) == len(sample[at+1].cells) && slices.ContainsFunc(sample[at+1:], hasValues)
}

// transposed gives a table's columns as rows. A row's line is its column's number.
type transposed struct {
	table  []row
	column int
	first  int // the first column of times
}

func transpose(from rows, top int) (*transposed, error) {
	defer from.Close()
	t := &transposed{}
	for cells := 0; cells <= mostTransposed; {
		next, err := from.next()
		if errors.Is(err, io.EOF) && len(t.table) > 0 {
			t.first = max(1, slices.Index(sortCells(t.table[0]).kinds, date))
			return t, nil
		} else if err != nil {
			return nil, err
		}
		if next.line >= top {
			t.table, cells = append(t.table, next.clone()), cells+max(len(next.cells), mostColumns)
		}
	}
	return nil, fmt.Errorf("its times run across the top of more than %d cells: save it with a row for each time", mostTransposed)
}

func (t *transposed) next() (row, error) {
	if t.column >= len(t.table[0].cells) {
		return row{}, io.EOF
	}
	next := row{line: t.column + 1}
	for _, r := range t.table {
		next.cells = append(next.cells, r.cell(t.column))
	}
	if t.column == 0 {
		next.cells[0] = "time"
		for i, r := range t.table[1:] {
			if next.cells[i+1] == "" { // a sum of others has only a type
				next.cells[i+1] = strings.TrimSpace(strings.Join(r.cells[:min(t.first, len(r.cells))], " "))
			}
		}
	}
	t.column = max(t.column+1, t.first)
	return next, nil
}

func (*transposed) Close() error { return nil }
