// Package analysis holds the arithmetic. Each analysis is a fold: a state of
// fixed size that takes the readings in time order. Its result therefore does
// not depend on how they arrived, to the last bit, and a late reading costs
// only a replay from the last saved state before it.
package analysis

import (
	"math"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/series"
)

// Fold is one analysis. It is a pointer to a struct that encoding/binary can
// save, so a change of its fields needs a migration that has every feed replayed.
type Fold interface {
	Add(points []series.Point)
	// Fill writes its own figures into a report.
	Fill(report *feedsv1.Report)
}

// Sample is a reading as a fold remembers it.
type Sample struct {
	Time  int64
	Value float64
}

func sample(p series.Point) Sample { return Sample{p.Time, p.Value} }

// Stamp converts a point's time.
func Stamp(micros int64) *timestamppb.Timestamp { return timestamppb.New(time.UnixMicro(micros)) }

// Reading converts it for the contract.
func (s Sample) Reading() *feedsv1.Reading {
	return &feedsv1.Reading{Time: Stamp(s.Time), Value: s.Value}
}

// Moments are the means and the sums of squared deviations of pairs, by
// Welford's method, which gonum has only for slices that are held whole.
type Moments struct {
	N, MeanX, MeanY, XX, XY, YY float64
}

func (m *Moments) add(x, y float64) {
	m.N++
	dx, dy := x-m.MeanX, y-m.MeanY
	m.MeanX += dx / m.N
	m.MeanY += dy / m.N
	m.XX += dx * (x - m.MeanX)
	m.XY += dx * (y - m.MeanY)
	m.YY += dy * (y - m.MeanY)
}

func (m *Moments) stddevY() float64 { return finite(math.Sqrt(m.YY / (m.N - 1))) }

// finite makes a figure that is undefined 0.
func finite(figure float64) float64 {
	if math.IsNaN(figure) || math.IsInf(figure, 0) || figure == 0 {
		return 0
	}
	return figure
}
