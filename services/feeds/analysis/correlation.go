package analysis

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/series"
)

const (
	fewestPeriods = 10
	mostPeriods   = 1000
	day           = 24 * time.Hour
)

var periods = [...]time.Duration{
	100 * time.Millisecond, time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, day, 7 * day, 28 * day,
}

// Paced is a series with the time that it ends and the period that suits it.
type Paced struct {
	series.Series
	last   int64
	period time.Duration // 0 if it is too short
}

// Pace takes the shortest round period that the series' recent readings fill.
func Pace(s series.Series) (Paced, error) {
	tail, err := s.Tail(32, series.End)
	if len(tail) < fewestPeriods {
		return Paced{}, err
	}
	var intervals []int64
	for i, p := range tail[1:] {
		intervals = append(intervals, p.Time-tail[i].Time)
	}
	slices.Sort(intervals)
	fitting, _ := slices.BinarySearch(periods[:], time.Duration(min(intervals[len(intervals)/2], (365*day).Microseconds()))*time.Microsecond*9/10)
	return Paced{s, tail[len(tail)-1].Time, periods[min(fitting, len(periods)-1)]}, err
}

// Correlate compares two series over the last periods that both cover, at the slower one's pace. It gives nil if they share too few.
func Correlate(a, b Paced, zone *time.Location) (*feedsv1.Correlation, error) {
	if a.period == 0 || b.period == 0 {
		return nil, nil
	}
	every := max(a.period, b.period)
	_, end := period(min(a.last, b.last), every, zone)
	var closes [2][]series.Point
	for i, s := range []Paced{a, b} {
		for points, err := range Resample(s.Read(end-mostPeriods*every.Microseconds(), end-1), every, zone) {
			if err != nil {
				return nil, err
			}
			closes[i] = append(closes[i], points...)
		}
	}
	var x, y []float64
	for _, p := range closes[0] {
		if i, found := series.Search(closes[1], p.Time); found {
			x, y = append(x, p.Value), append(y, closes[1][i].Value)
		}
	}
	if len(x) < fewestPeriods || floats.Min(x) == floats.Max(x) || floats.Min(y) == floats.Max(y) {
		return nil, nil
	}
	changes := func(values []float64) []float64 {
		return floats.SubTo(make([]float64, len(values)-1), values[1:], values[:len(values)-1])
	}
	return &feedsv1.Correlation{
		Coefficient: finite(stat.Correlation(x, y, nil)), OfChanges: finite(stat.Correlation(changes(x), changes(y), nil)),
		Periods: uint32(len(x)), Period: durationpb.New(every),
	}, nil
}
