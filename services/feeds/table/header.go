package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const none = -1

// header is the rows above a table's data.
type header struct {
	skip  int      // how many there are
	width int      // cells in a row; a longer one has been split in the wrong place
	names []string // the row that names the columns, if there is one
	// The rows next to it that say more of each column, such as its unit or its ticker.
	extra []row
	notes []row // titles, and whatever else stands above
}

// findHeader takes, among the rows above the first reading, the one that looks most like names: titles, notes and units do less so.
func findHeader(sample []sorted) (h header) {
	first := firstReading(sample)
	if first == none {
		return header{skip: len(sample)}
	}
	h.width = len(sample[first].cells)
	best, at := 0, none
	for i, r := range sample[:first] {
		if score := scoreAsNames(r, h.width); score > 0 && score >= best {
			best, at = score, i
		}
	}
	// Below the names, a row of units or notes is no reading, but a row with a date or a number may be a spoilt one.
	h.skip = at + 1
	for i := at + 1; i < first && (at == none || sample[i].count(date) == 0); i++ {
		if sample[i].count(number, date) == 0 {
			h.skip = i + 1
		}
	}
	top := h.skip
	if at != none {
		h.names, h.width, top = sample[at].cells, len(sample[at].cells), at
		for top > 0 && spansColumns(sample[top-1], sample[top].row) {
			top--
		}
	}
	for i, r := range sample[:h.skip] {
		switch {
		case i < top:
			h.notes = append(h.notes, r.row)
		case i < at:
			h.extra = append(h.extra, spread(r.row))
		case i > at:
			h.extra = append(h.extra, r.row)
		}
	}
	return h
}

// firstReading passes over the figures of a preamble if the table's rows have dates.
func firstReading(sample []sorted) int {
	hasFigures := func(r sorted) bool { return r.count(number) > 0 && r.count(number, date) > 1 }
	dated, undated := 0, 0
	for _, r := range sample {
		if r.count(date) > 0 {
			dated++
		} else if hasFigures(r) {
			undated++
		}
	}
	tests := []func(sorted) bool{sorted.isDatedReading, hasFigures, func(r sorted) bool { return r.count(number, date) > 0 }}
	if undated > 2*dated {
		tests = tests[1:]
	}
	for _, test := range tests {
		if first := slices.IndexFunc(sample, test); first != none {
			return first
		}
	}
	return none
}

// scoreAsNames is 0 for a row that cannot name the columns of a table so wide.
func scoreAsNames(r sorted, width int) int {
	if r.count(date) > 0 || r.fault != "" || r.count(words, number) < min(2, width) {
		return 0
	}
	distinct := map[string]bool{}
	for column, k := range r.kinds {
		if k != blank {
			distinct[r.cells[column]] = true
		}
	}
	if slices.ContainsFunc(r.cells, namesTime) {
		return len(distinct) + width
	}
	return len(distinct)
}

// spansColumns tells an upper row of a header from a title, which has only its first cell.
func spansColumns(r sorted, below row) bool {
	return r.line+1 == below.line && len(r.cells) == len(below.cells) && len(r.cells) > 2 && r.count(date) == 0 && r.count(words, number) > 1
}

// spread gives the columns under a merged cell its text.
func spread(r row) row {
	r = r.clone()
	for i := 2; i < len(r.cells); i++ {
		if r.cells[i] == "" {
			r.cells[i] = r.cells[i-1]
		}
	}
	return r
}

// parts gives all that the header says of a column, its name first.
func (h header) parts(column int) (parts []string) {
	for _, r := range append([]row{{cells: h.names}}, h.extra...) {
		if part := r.cell(column); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// name is the shortest that tells a column from the others, or else its number.
func (h header) name(column int) string {
	parts := h.parts(column)
	if len(parts) == 0 {
		return strconv.Itoa(column + 1)
	}
	if at := slices.Index(h.names, parts[0]); at != none && slices.Contains(h.names[at+1:], parts[0]) {
		return strings.Join(parts, " ")
	}
	if timely := slices.IndexFunc(parts, namesTime); column == 0 && timely != none {
		return parts[timely] // pandas puts the index's name in a row of its own
	}
	return parts[0]
}

func (h header) list(columns []int) string {
	var names []string
	const mostNamed = 20
	for _, column := range columns[:min(len(columns), mostNamed)] {
		names = append(names, fmt.Sprintf("%.60q", h.name(column)))
	}
	if len(columns) > mostNamed {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

func (h header) columns() []int {
	all := make([]int, h.width)
	for i := range all {
		all[i] = i
	}
	return all
}

// keep gives the columns that pass a test.
func keep(columns []int, test func(column int) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return !test(column) })
}

// called gives those of the columns that have a name: in full, or else in one row of the header, or else but for a unit.
func (h header) called(name string, among []int) (found []int) {
	for _, spellings := range []func(column int) []string{
		func(column int) []string { return []string{row{cells: h.names}.cell(column)} },
		h.spellings,
		func(column int) []string { return []string{withoutUnit(row{cells: h.names}.cell(column))} },
	} {
		found = keep(among, func(column int) bool {
			return slices.ContainsFunc(spellings(column), func(other string) bool { return other != "" && strings.EqualFold(other, name) })
		})
		if len(found) > 0 {
			break
		}
	}
	return found
}

// spellings takes the header's rows alone, together, and in pairs of either order.
func (h header) spellings(column int) []string {
	parts := h.parts(column)
	all := append(slices.Clone(parts), strings.Join(parts, " "))
	for i := 1; i < len(parts); i++ {
		all = append(all, parts[0]+" "+parts[i], parts[i]+" "+parts[0])
	}
	return all
}

// column finds one by its name, or its number from 1.
func (h header) column(name string) (int, error) {
	name = strings.TrimSpace(name)
	found := h.called(name, h.columns())
	if len(found) == 1 {
		return found[0], nil
	}
	if position, err := strconv.Atoi(name); err == nil && position >= 1 && position <= h.width {
		return position - 1, nil
	}
	if len(found) > 1 {
		return none, fmt.Errorf("%q could be column %s: give one's full name, or its number such as %d", name, h.list(found), found[0]+1)
	}
	return none, fmt.Errorf("it has no column %q; it has %s", name, h.list(h.columns()))
}

// isRepeatedIn finds the header again, as files that were joined have it.
func (h header) isRepeatedIn(r row) bool {
	return slices.EqualFunc(r.cells, h.names, strings.EqualFold) ||
		slices.ContainsFunc(h.extra, func(extra row) bool { return slices.Equal(r.cells, extra.cells) })
}

// isExtendedBy finds the header with columns added at its end, or taken from there, as by a logger's new version.
func (h header) isExtendedBy(r row) bool {
	shared := min(len(r.cells), len(h.names))
	return shared > 1 && slices.EqualFunc(r.cells[:shared], h.names[:shared], strings.EqualFold)
}
