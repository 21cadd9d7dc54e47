package table

import (
	"errors"
	"hash/maphash"
	"slices"
	"time"

	"pipit/services/feeds/clean"
)

const (
	// These bound the memory for rows of one time, and for the days that have been seen.
	longestRun     = 100_000
	mostRemembered = 1_000_000
)

// placer keeps rows of one time from replacing each other where they are not corrections, as a day's payments are not.
type placer struct {
	// Rows of one time that agree in these columns are one reading. With none, no two are.
	columns     []int
	newestFirst bool // among the rows of one time
	remembers   bool // rows of one day need not stand together
	used        bool // the first rows have several of one time

	run, buffer []keyed // rows of one time, to be given next
	ahead       keyed   // the row after them
	hasAhead    bool
	err         error          // what came instead
	places      map[uint64]int // by the hashes of the time and of the columns
	counts      map[uint64]int // by the time's hash
}

type keyed struct {
	clean.Raw
	key uint64
}

var errNoOrder = errors.New("all its rows have one date, so nothing shows which balance is the last: export more days, or with the amounts")

// newPlacer gives nil for a table in which a row with an earlier one's time corrects it.
func (r *Reader) newPlacer(data []sorted) (*placer, error) {
	l := &r.layout
	o := r.orderOf(data)
	p := &placer{newestFirst: o.falls > o.rises, remembers: l.times.wholeDays, used: o.shared > 0, places: map[uint64]int{}, counts: map[uint64]int{}}
	if o.followsAbove != o.followsBelow {
		p.newestFirst = o.followsBelow > o.followsAbove
	} else if l.value == l.statement.balance && o.shared > 0 && o.rises+o.falls == 0 && l.times.wholeDays {
		return nil, errNoOrder
	}
	times := o.rises + o.falls + 1
	switch {
	case l.statement.sure && l.statement.balance == none: // the same payment may be made twice
	case l.statement.balance != none || l.times.wholeDays && o.shared > 1 && 2*o.shared >= times:
		p.columns = l.columns()
	case l.mixed:
		p.columns = slices.Concat(l.texts, l.codes)
	default:
		p.columns = keep(l.texts, func(column int) bool { return !l.isSubject(column) })
	}
	if len(p.columns) == 0 && !l.statement.sure {
		return nil, nil
	}
	return p, nil
}

// order is what neighbouring rows show.
type order struct {
	rises, falls int
	shared       int // times that several different rows have
	// Rows whose balance follows from that of the row above, or below, at the same time.
	followsAbove, followsBelow int
}

func (r *Reader) orderOf(data []sorted) (o order) {
	var above entry
	var counted time.Time
	for i, next := range data {
		e := entry{at: r.timeOf(next.row), payment: r.layout.statement.paymentOf(next.row, r.Format.Decimal)}
		switch {
		case e.at.IsZero():
			continue
		case above.at.IsZero():
		case e.at.After(above.at):
			o.rises++
		case e.at.Before(above.at):
			o.falls++
		case !slices.Equal(next.cells, data[i-1].cells):
			if !e.at.Equal(counted) {
				o.shared, counted = o.shared+1, e.at
			}
			if e.payment.follows(above.payment) {
				o.followsAbove++
			}
			if above.payment.follows(e.payment) {
				o.followsBelow++
			}
		}
		above = e
	}
	return o
}

func (p *placer) keyOf(r row) uint64 {
	if p.columns == nil {
		return uint64(r.line)
	}
	var key uint64
	for _, column := range p.columns {
		key = 31*key + maphash.String(seed, r.cell(column))
	}
	return key
}

// next gives what read does, with a place after each time that an earlier row has.
func (p *placer) next(read func() (keyed, error)) (clean.Raw, error) {
	if len(p.run) == 0 {
		p.fill(read)
	}
	if len(p.run) == 0 {
		return clean.Raw{}, p.err
	}
	first := p.run[0]
	p.run = p.run[1:]
	return first.Raw, nil
}

func (p *placer) fill(read func() (keyed, error)) {
	p.run = p.buffer[:0]
	if p.hasAhead {
		p.run, p.hasAhead = append(p.run, p.ahead), false
	}
	for p.err == nil && !p.hasAhead {
		var next keyed
		if next, p.err = read(); p.err != nil {
			break
		}
		if len(p.run) > 0 && next.Time != p.run[0].Time || len(p.run) == longestRun {
			p.ahead, p.hasAhead = next, true
		} else {
			p.run = append(p.run, next)
		}
	}
	if p.buffer = p.run; len(p.run) > 1 || len(p.run) == 1 && p.remembers {
		p.place()
	}
}

func (p *placer) place() {
	if p.run[0].Time == "" {
		return
	}
	at := maphash.String(seed, p.run[0].Time)
	if !p.remembers && p.counts[at] < longestRun || len(p.places) > mostRemembered {
		clear(p.places)
		clear(p.counts)
	}
	oldestFirst := slices.All(p.run)
	if p.newestFirst {
		oldestFirst = slices.Backward(p.run)
	}
	for i, next := range oldestFirst {
		place, seen := p.places[at^next.key]
		if !seen {
			place = p.counts[at]
			p.places[at^next.key], p.counts[at] = place, place+1
		}
		p.run[i].Time = clean.WithPlace(next.Time, place)
	}
}

func (p *placer) reset() {
	if p != nil {
		p.run, p.hasAhead, p.err = nil, false, nil
		clear(p.places)
		clear(p.counts)
	}
}
