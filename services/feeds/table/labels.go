package table

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// mostTimes bounds the memory of a census.
const mostTimes = 8192

// isCode tells a sensor's number from a second measurement: it is whole, it recurs, and never at one time.
func (l layout) isCode(data []row, column int) bool {
	codes, pairs := map[string]bool{}, map[[2]string]bool{}
	for _, r := range data {
		code := l.cell(r, column)
		if strings.Trim(code, "0123456789") != "" {
			return false
		}
		codes[code], pairs[[2]string{l.timeOf(r), code}] = true, true
	}
	return column != l.time && column != l.value && 2*len(codes) <= len(data) && len(pairs) == len(data)
}

// census estimates how many rows have the time of an earlier row with another label.
type census struct {
	column        int
	labels        map[uint32]string // by the time's checksum
	thinning      uint32            // times whose checksum has any of these bits are passed over
	rows, clashes int
}

func (c *census) add(l layout, r row) {
	c.rows++
	key := crc32.ChecksumIEEE([]byte(l.timeOf(r)))
	if key&c.thinning != 0 {
		return
	}
	label := l.cell(r, c.column)
	if before, seen := c.labels[key]; seen && before != label {
		c.clashes += int(c.thinning) + 1
	}
	if c.labels[key] = strings.Clone(label); len(c.labels) > mostTimes {
		c.thinning = 2*c.thinning + 1
		maps.DeleteFunc(c.labels, func(key uint32, _ string) bool { return key&c.thinning != 0 })
	}
}

// checkOneSeries refuses a file that lists several things for each time, since each would replace the one before.
// Unless the first rows are enough, it may read all.
func (r *Reader) checkOneSeries(data []row, enough bool) error {
	l := r.layout
	refusal := func(c *census) error {
		return fmt.Errorf("it has several rows for each time, which differ in column %s: choose with --where %q", l.list([]int{c.column}), l.name(c.column)+"="+l.cell(data[0], c.column))
	}
	var doubted []*census // the things may come one after another, and then the first rows show only one or two
	for _, column := range l.labels {
		c, changes := &census{column: column, labels: map[uint32]string{}}, 0
		for i, next := range data {
			if c.add(l, next); i > 0 && l.cell(next, column) != l.cell(data[i-1], column) {
				changes++
			}
		}
		if c.clashes > 1 && 4*c.clashes > c.rows {
			return refusal(c)
		}
		if changes <= 1 && !enough && !lastLineHas(r.options.File, l.cell(data[0], column)) {
			doubted = append(doubted, &census{column: column, labels: map[uint32]string{}})
		}
	}
	if doubted == nil {
		return nil
	}
	_, err := r.rewind()
	for err == nil {
		var next row
		if next, err = r.rows.next(); err == nil {
			for _, c := range doubted {
				c.add(l, next)
			}
		}
	}
	if at := slices.IndexFunc(doubted, func(c *census) bool { return 20*c.clashes > c.rows }); at >= 0 {
		return refusal(doubted[at])
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// lastLineHas spares a pass over a file whose label never changes. In any doubt it says no.
func lastLineHas(path, cell string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, _ = file.Seek(-1024, io.SeekEnd) // a shorter file is read whole
	tail, _ := io.ReadAll(io.LimitReader(file, 1024))
	text := strings.TrimSpace(string(tail))
	cells := strings.FieldsFunc(text[strings.LastIndexAny(text, "\r\n")+1:], func(r rune) bool { return strings.ContainsRune(",;|\t\"", r) })
	return slices.Contains(cells, cell)
}
