package table

import (
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"pipit/services/feeds/clean"
)

// A label is a cell that may say which of several things a row is about.

const (
	// These bound the memory of a census.
	mostTimes  = 8192
	mostLabels = 1024
	// A longer file is not read twice for a label that is the same at its start and end.
	alwaysCounted = 1 << 20
)

// isCode tells a sensor's number from a second measurement: it is whole, it recurs, and never at one time.
func (l *layout) isCode(data []sorted, column int) bool {
	codes, pairs := map[string]bool{}, map[[2]string]bool{}
	for _, r := range data {
		code := r.cell(column)
		if strings.Trim(code, "0123456789") != "" {
			return false
		}
		codes[code], pairs[[2]string{l.times.of(r.row), code}] = true, true
	}
	if name := l.name(column); l.isSubject(column) && (hasWord(name, subjectEndings) || !l.statement.sure && 2*len(codes) <= len(data)) {
		return true
	}
	return 2*len(codes) <= len(data) && len(pairs) == len(data) && !l.statement.sure
}

// isSubject reports whether a column's name says that it holds what was measured.
func (l *layout) isSubject(column int) bool {
	return namesSubject(l.name(column), accountNames) || !l.statement.sure && namesSubject(l.name(column), subjectNames)
}

// entry is what a census needs of a row.
type entry struct {
	at      time.Time
	value   float64
	payment payment
}

// census gathers the signs that a column's labels are of different things.
type census struct {
	column       int
	rows, blanks int
	first, other string             // the first two labels
	latest       map[string]float64 // each label's last value
	label        string             // the last row's
	last         entry

	changes int // rows whose label is not that of the row before
	carried int // changes over which a statement's balance runs on
	// Steps forwards and back in time, within a label and at a change.
	within, across [2]int
	// At a change back to a known label, how far the value is from that label's last, and from the row before.
	returns           int
	fromOwn, fromLast float64

	// An estimate of how many rows have the time of an earlier row with another label.
	clashes  int
	times    map[uint64]string // labels by the time's hash
	thinning uint64            // times whose hash has any of these bits are passed over
}

var seed = maphash.MakeSeed()

func (c *census) add(label string, e entry) {
	if label == "" {
		c.blanks++
		return
	}
	own, known := c.latest[label]
	steps := &c.within
	if c.rows == 0 {
		c.first = label
	} else if !strings.EqualFold(label, c.label) {
		c.changes++
		steps = &c.across
		if c.other == "" {
			c.other = label
		}
		if e.payment.follows(c.last.payment) || c.last.payment.follows(e.payment) {
			c.carried++
		}
		if known {
			c.returns++
			c.fromOwn += math.Abs(e.value - own)
			c.fromLast += math.Abs(e.value - c.last.value)
		}
	}
	if c.rows > 0 && e.at.After(c.last.at) {
		steps[0]++
	} else if c.rows > 0 && e.at.Before(c.last.at) {
		steps[1]++
	}
	if known || len(c.latest) < mostLabels {
		c.latest[label] = e.value
	}
	c.rows, c.label, c.last = c.rows+1, label, e
	c.addTime(label, e.at)
}

func (c *census) addTime(label string, at time.Time) {
	key := maphash.Comparable(seed, at.UnixMicro())
	if key&c.thinning != 0 {
		return
	}
	if before, seen := c.times[key]; seen && !strings.EqualFold(before, label) {
		c.clashes += int(c.thinning) + 1
	}
	if c.times[key] = label; len(c.times) > mostTimes {
		c.thinning = 2*c.thinning + 1
		maps.DeleteFunc(c.times, func(key uint64, _ string) bool { return key&c.thinning != 0 })
	}
}

func (c *census) recurs() bool { return 2*len(c.latest) <= c.rows+1 && len(c.latest) < mostLabels }

// sharesTimes holds where many times have several labels.
func (c *census) sharesTimes() bool {
	return c.clashes > 1 && (4*c.clashes > c.rows || c.changes < 2*len(c.latest) && 20*c.clashes > c.rows)
}

// isGrid holds where nearly every time has every label.
func (c *census) isGrid() bool {
	times := c.rows - c.clashes
	return times > 1 && 10*c.rows >= 9*times*len(c.latest) && c.rows <= times*len(c.latest)
}

// restarts holds where time runs one way within a label, and goes back as the next begins.
func (c *census) restarts() bool {
	onward, back := 0, 1
	if c.within[back] > c.within[onward] {
		onward, back = back, onward
	}
	return c.within[onward] > max(10*c.within[back], len(c.latest)-1) && 2*c.across[back] >= c.changes
}

// takesTurns holds where each label has values of its own, or where labels alternate as no state of one thing does.
func (c *census) takesTurns(wholeDays bool) bool {
	const workingWeek = 5
	alternates := 4*c.changes >= 3*(c.rows-1) && (!wholeDays || len(c.latest) < workingWeek)
	return c.returns > 1 && (alternates || 2*c.fromOwn < c.fromLast)
}

// isOfSeveral judges a census.
func (l *layout) isOfSeveral(c *census) bool {
	isText := slices.Contains(l.texts, c.column)
	switch {
	case c.changes == 0 || 2*c.carried > c.changes:
		return false
	case l.isSubject(c.column) || l.names == nil && isIdentifier(c.first) && isIdentifier(c.other):
		return true
	case !c.recurs():
		return false
	case l.statement.sure:
		return c.isGrid()
	case c.sharesTimes():
		return true
	case !isText || 10*c.blanks > c.rows || hasWord(l.name(c.column), remarkWords):
		return false
	}
	return c.restarts() || c.takesTurns(l.times.wholeDays)
}

// isIdentifier takes "sensor.shed_temp".
func isIdentifier(label string) bool {
	return strings.ContainsAny(label, "._") && !strings.Contains(label, " ")
}

// takeCensus counts the rows that each gives.
func (r *Reader) takeCensus(columns []int, each func(visit func(row) bool) error) ([]*census, error) {
	var all []*census
	for _, column := range columns {
		all = append(all, &census{column: column, latest: map[string]float64{}, times: map[uint64]string{}})
	}
	err := each(func(next row) bool {
		e := entry{at: r.timeOf(next), payment: r.layout.statement.paymentOf(next, r.Format.Decimal)}
		if e.at.IsZero() {
			return true // a footer's words are no label
		}
		e.value, _ = clean.Number(r.layout.valueOf(next), r.Format.Decimal)
		for _, c := range all {
			c.add(next.cell(c.column), e)
		}
		return true
	})
	return all, err
}

// checkOneSeries refuses a file that lists several things, since their readings would be mixed or replace each other.
// Unless the first rows are enough, it may read all.
func (r *Reader) checkOneSeries(data []sorted) error {
	l := &r.layout
	if l.mixed || len(l.texts)+len(l.codes) == 0 {
		return nil
	}
	// Named subjects come first, as the best to choose by.
	columns := slices.Concat(l.texts, l.codes)
	columns = slices.Concat(keep(columns, l.isSubject), keep(columns, func(column int) bool { return !l.isSubject(column) }))
	first, _ := r.takeCensus(columns, func(visit func(row) bool) error {
		for _, next := range data {
			visit(next.row)
		}
		return nil
	})
	if err := l.refuseSeveral(first); err != nil {
		return err
	}
	var doubted []int // the things may come one after another, and then the first rows show only one or two
	for _, c := range first {
		if c.changes == 0 && c.rows > 0 && l.isSubject(c.column) {
			r.subjects = append(r.subjects, condition{name: l.name(c.column), text: c.first, column: c.column})
		}
		if r.whole == nil && !r.options.Checked && c.changes <= 1 && (c.changes == 1 || !isLongAndEndsWith(r.options.File, c.first)) {
			doubted = append(doubted, c.column)
		}
	}
	if doubted == nil {
		return nil
	}
	all, err := r.takeCensus(doubted, r.scan)
	if err != nil {
		return err
	}
	return l.refuseSeveral(all)
}

func (l *layout) refuseSeveral(all []*census) error {
	at := slices.IndexFunc(all, l.isOfSeveral)
	if at == none {
		return nil
	}
	c, name := all[at], l.name(all[at].column)
	return fmt.Errorf("column %.60q tells apart rows of several things, such as %.60q and %.60q: choose one with %s, or take them for one series with %s",
		name, c.first, c.other, l.with(name, c.first), l.with(name, anyText))
}

// isLongAndEndsWith spares a pass over a file whose label never changes. In any doubt it says no.
func isLongAndEndsWith(path, cell string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if at, err := file.Seek(-1024, io.SeekEnd); err != nil || at < alwaysCounted {
		return false
	}
	tail, _ := io.ReadAll(io.LimitReader(file, 1024))
	text := strings.TrimSpace(string(tail))
	cells := strings.FieldsFunc(text[strings.LastIndexAny(text, "\r\n")+1:], func(r rune) bool { return strings.ContainsRune(",;|\t\"", r) })
	return slices.Contains(cells, cell)
}
