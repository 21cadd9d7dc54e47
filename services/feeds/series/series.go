package series

import (
	"database/sql"
	"errors"
	"iter"
	"slices"
)

// Schema is the package's part of the database. The table feeds must exist.
const Schema = `CREATE TABLE blocks (
	feed   INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
	layer  INTEGER NOT NULL,
	first  INTEGER NOT NULL,
	points BLOB NOT NULL,
	UNIQUE (feed, layer, first)
);`

const (
	largestBlock = 4096
	// A block of this size takes no more appends, so that a live reading rewrites one page.
	closedBlock = 128
)

// Layer is one of a feed's two series.
type Layer int

// The layers.
const (
	Ordered     Layer = iota // the readings
	Transformed              // the same with returns and gaps, which the analysis reads
)

// DB is a database or a transaction.
type DB interface {
	Exec(query string, args ...any) (sql.Result, error)
	QueryRow(query string, args ...any) *sql.Row
}

// Series is one layer of one feed.
type Series struct {
	DB    DB
	Feed  int64
	Layer Layer
}

func (s Series) block(into []Point, condition string, time int64) ([]Point, error) {
	var data []byte
	err := s.DB.QueryRow(`SELECT points FROM blocks WHERE feed = ? AND layer = ? AND `+condition+` LIMIT 1`, s.Feed, s.Layer, time).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return into[:0], nil
	} else if err != nil {
		return nil, err
	}
	return Decode(into[:0], data)
}

const (
	holding   = `first <= ? ORDER BY first DESC`
	following = `first > ? ORDER BY first`
)

// Read ranges over the points from one time through another, a block at a time.
// Each slice is valid until the next. It holds no lock in between.
func (s Series) Read(from, through int64) iter.Seq2[[]Point, error] {
	return func(yield func([]Point, error) bool) {
		points, err := s.block(nil, holding, from)
		for after := from; err == nil; {
			if len(points) > 0 {
				after = points[len(points)-1].Time
				low, _ := Search(points, from)
				high, found := Search(points, through)
				if found {
					high++
				}
				if low < high && !yield(points[low:high], nil) || after >= through {
					return
				}
			}
			if points, err = s.block(points, following, after); err == nil && len(points) == 0 {
				return
			}
		}
		yield(nil, err)
	}
}

// Tail gives the last n points through a time.
func (s Series) Tail(n int, through int64) (tail []Point, err error) {
	for len(tail) < n {
		points, err := s.block(nil, holding, through)
		if err != nil || len(points) == 0 {
			return tail, err
		}
		tail = append(slices.DeleteFunc(points, func(p Point) bool { return p.Time > through }), tail...)
		through = tail[0].Time - 1
	}
	return tail[len(tail)-n:], nil
}

// Blocks counts the blocks that begin between two times.
func (s Series) Blocks(from, through int64) (n int, err error) {
	err = s.DB.QueryRow(`SELECT count(*) FROM blocks WHERE feed = ? AND layer = ? AND first BETWEEN ? AND ?`, s.Feed, s.Layer, from, through).Scan(&n)
	return n, err
}

// Tally is what merging did.
type Tally struct {
	Added, Corrected, Repeated int
	From                       int64 // the earliest time that changed, or End
}

// Merge adds points that are sorted by time. A later one replaces an earlier one of the same time.
func (s Series) Merge(points []Point) (Tally, error) {
	tally := Tally{From: End}
	for len(points) > 0 {
		old, err := s.block(nil, holding, points[0].Time)
		if err != nil {
			return tally, err
		}
		if len(old) >= closedBlock && old[len(old)-1].Time < points[0].Time {
			old = nil
		}
		share := len(points)
		if share > 1 {
			var next int64
			if err := s.DB.QueryRow(`SELECT coalesce(min(first), ?) FROM blocks WHERE feed = ? AND layer = ? AND first > ?`, End, s.Feed, s.Layer, points[0].Time).Scan(&next); err != nil {
				return tally, err
			}
			share, _ = Search(points, next)
		}
		changes := tally.Added + tally.Corrected
		if merged := merge(old, points[:share], &tally); tally.Added+tally.Corrected > changes {
			if err := s.write(merged); err != nil {
				return tally, err
			}
		}
		points = points[share:]
	}
	return tally, nil
}

func merge(old, fresh []Point, tally *Tally) []Point {
	merged := make([]Point, 0, len(old)+len(fresh))
	for _, p := range fresh {
		for len(old) > 0 && old[0].Time <= p.Time {
			merged, old = append(merged, old[0]), old[1:]
		}
		switch last := len(merged) - 1; {
		case last < 0 || merged[last].Time != p.Time:
			merged = append(merged, p)
			tally.Added++
		case merged[last] == p:
			tally.Repeated++
			continue
		default:
			merged[last] = p
			tally.Corrected++
		}
		tally.From = min(tally.From, p.Time)
	}
	return append(merged, old...)
}

// write replaces the block that begins with the same time, and splits evenly what is too long.
func (s Series) write(points []Point) error {
	if len(points) == 0 {
		return nil
	}
	blocks := (len(points) + largestBlock - 1) / largestBlock
	for block := range slices.Chunk(points, (len(points)+blocks-1)/blocks) {
		if _, err := s.DB.Exec(`INSERT INTO blocks VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET points = excluded.points`,
			s.Feed, s.Layer, block[0].Time, Encode(nil, block)); err != nil {
			return err
		}
	}
	return nil
}

// DropFrom deletes the points at and after a time.
func (s Series) DropFrom(time int64) error {
	if _, err := s.DB.Exec(`DELETE FROM blocks WHERE feed = ? AND layer = ? AND first >= ?`, s.Feed, s.Layer, time); err != nil {
		return err
	}
	points, err := s.block(nil, holding, time)
	if cut, _ := Search(points, time); cut < len(points) {
		return s.write(points[:cut])
	}
	return err
}

// Drop deletes the points from one time through another.
func (s Series) Drop(from, through int64) error {
	first, err := s.block(nil, holding, from)
	if err != nil {
		return err
	}
	last, err := s.block(nil, holding, through)
	if err != nil {
		return err
	}
	if _, err := s.DB.Exec(`DELETE FROM blocks WHERE feed = ? AND layer = ? AND first BETWEEN ? AND ?`, s.Feed, s.Layer, from, through); err != nil {
		return err
	}
	before, _ := Search(first, from)
	after, found := Search(last, through)
	if found {
		after++
	}
	return errors.Join(s.write(first[:before]), s.write(last[after:]))
}

// DropBefore deletes the points before a time, and reports whether there were any.
func (s Series) DropBefore(time int64) (bool, error) {
	points, err := s.block(nil, holding, time-1)
	if err != nil || len(points) == 0 {
		return false, err
	}
	if _, err := s.DB.Exec(`DELETE FROM blocks WHERE feed = ? AND layer = ? AND first < ?`, s.Feed, s.Layer, time); err != nil {
		return false, err
	}
	cut, _ := Search(points, time)
	return true, s.write(points[cut:])
}
