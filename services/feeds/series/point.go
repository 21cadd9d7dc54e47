// Package series stores readings in time order, in blocks, so that a row of
// the database carries thousands of them and an append rewrites only a few.
package series

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// The times before and after every reading.
const (
	Start int64 = math.MinInt64
	End   int64 = math.MaxInt64
)

// The range of a reading's time: the years 1 to 9999, in any zone.
const (
	Earliest int64 = -62135510400e6
	Latest   int64 = 253402214400e6
)

// Point is one reading. All but its time and value come from the transform agent.
type Point struct {
	Time      int64 // Unix microseconds
	Value     float64
	Return    float64 // the change from the reading before, as a fraction of that
	HasReturn bool
	AfterGap  bool
}

const (
	hasReturn = 1 << iota
	afterGap
	flagBits = iota
)

// Encode appends the points to data. Their times must lie from Earliest to Latest.
func Encode(data []byte, points []Point) []byte {
	data = binary.AppendUvarint(slices.Grow(data, 14*len(points)), uint64(len(points)))
	var before, interval int64
	for _, p := range points {
		// The change of the interval is mostly 0, and then shares one byte with the flags.
		head := (p.Time - before - interval) << flagBits
		before, interval = p.Time, p.Time-before
		if p.HasReturn {
			head |= hasReturn
		}
		if p.AfterGap {
			head |= afterGap
		}
		data = binary.LittleEndian.AppendUint64(binary.AppendVarint(data, head), math.Float64bits(p.Value))
		if p.HasReturn {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(p.Return))
		}
	}
	return data
}

var errDamaged = errors.New("stored readings are damaged")

// Decode appends what Encode wrote to points.
func Decode(points []Point, data []byte) ([]Point, error) {
	count, n := binary.Uvarint(data)
	if n <= 0 || count > uint64(len(data)) {
		return nil, errDamaged
	}
	points, data = slices.Grow(points, int(count)), data[n:]
	var before, interval int64
	for range count {
		head, n := binary.Varint(data)
		size := n + 8 + 8*int(head&hasReturn)
		if n <= 0 || size > len(data) {
			return nil, errDamaged
		}
		interval += head >> flagBits
		before += interval
		p := Point{Time: before, Value: math.Float64frombits(binary.LittleEndian.Uint64(data[n:])), HasReturn: head&hasReturn != 0, AfterGap: head&afterGap != 0}
		if p.HasReturn {
			p.Return = math.Float64frombits(binary.LittleEndian.Uint64(data[n+8:]))
		}
		points, data = append(points, p), data[size:]
	}
	return points, nil
}

// Search gives the index of the first point at or after the time, and whether it is at it.
func Search(points []Point, time int64) (int, bool) {
	return slices.BinarySearchFunc(points, time, func(p Point, time int64) int { return cmp.Compare(p.Time, time) })
}

// Sort orders points by time. Those of one time stay in their order.
func Sort(points []Point) {
	falling := true
	for i := 1; i < len(points) && falling; i++ {
		falling = points[i].Time < points[i-1].Time
	}
	byTime := func(a, b Point) int { return cmp.Compare(a.Time, b.Time) }
	if falling {
		slices.Reverse(points)
	} else if !slices.IsSortedFunc(points, byTime) {
		slices.SortStableFunc(points, byTime)
	}
}
