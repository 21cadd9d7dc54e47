package analysis

import (
	"iter"
	"math"
	"time"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/series"
)

const (
	intervalsKept = 15
	mostBars      = 240
	largestReturn = 1e100 // its square still fits
)

// Bar is the readings of one stretch of time.
type Bar struct {
	Low, High, Close float64
	Filled, AfterGap bool
}

func (b Bar) then(next Bar) Bar {
	if !b.Filled {
		return next
	} else if next.Filled {
		b.Low, b.High, b.Close = min(b.Low, next.Low), max(b.High, next.High), next.Close
	}
	return b
}

// Transform marks gaps and works out returns in the points that it is given,
// and resamples the whole series into bars, whose width doubles as it grows.
type Transform struct {
	Count, Gaps   int64
	Previous      Sample
	Intervals     [intervalsKept]int64 // a ring
	Origin, Width int64                // of the bars
	Bars          [mostBars]Bar
}

// Add implements Fold.
func (t *Transform) Add(points []series.Point) {
	for i := range points {
		p := &points[i]
		*p = series.Point{Time: p.Time, Value: p.Value}
		if t.Count == 0 {
			t.Origin, t.Width = p.Time, 1
		} else {
			interval := p.Time - t.Previous.Time
			if p.AfterGap = t.isGap(interval); p.AfterGap {
				t.Gaps++
			} else if change := p.Value/t.Previous.Value - 1; t.Previous.Value > 0 && math.Abs(change) < largestReturn {
				p.Return, p.HasReturn = change, true // a share of zero or less means nothing
			}
			t.Intervals[(t.Count-1)%intervalsKept] = interval
		}
		for p.Time-t.Origin >= mostBars*t.Width {
			t.widen()
		}
		bar := &t.Bars[(p.Time-t.Origin)/t.Width]
		*bar = bar.then(Bar{p.Value, p.Value, p.Value, true, p.AfterGap})
		t.Previous = sample(*p)
		t.Count++
	}
}

// isGap holds for an interval half as long again as all but one of the recent
// ones. So one missed reading in a regular series is a gap, and a market's weekend is not.
func (t *Transform) isGap(interval int64) bool {
	seen := min(t.Count-1, intervalsKept)
	usual := interval * 2 / 3
	if seen < intervalsKept {
		usual = interval / 4 // no weekend may have come yet
	}
	asLong := 0
	for _, earlier := range t.Intervals[:seen] {
		if earlier == 1 {
			return false // rows of one time, such as a day's payments, keep to no pace
		}
		if earlier >= usual {
			if asLong++; asLong > 1 {
				return false
			}
		}
	}
	return seen >= 3
}

func (t *Transform) widen() {
	for i := range mostBars / 2 {
		t.Bars[i] = t.Bars[2*i].then(t.Bars[2*i+1])
	}
	clear(t.Bars[mostBars/2:])
	t.Width *= 2
}

// Fill implements Fold.
func (t *Transform) Fill(r *feedsv1.Report) { r.Gaps = uint32(t.Gaps) }

// Resample gives the last reading of each period that has one, timed at the
// period's start. Periods follow the zone's clock, and weeks begin on Monday.
func Resample(blocks iter.Seq2[[]series.Point, error], every time.Duration, zone *time.Location) iter.Seq2[[]series.Point, error] {
	return func(yield func([]series.Point, error) bool) {
		var closes []series.Point
		end := series.Start
		for points, err := range blocks {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, p := range points {
				if p.Time >= end {
					var start int64
					if start, end = period(p.Time, every, zone); len(closes) == 0 || start > closes[len(closes)-1].Time {
						closes = append(closes, series.Point{Time: start})
					}
				}
				closes[len(closes)-1].Value = p.Value
			}
			open := closes[len(closes)-1]
			if len(closes) > 1 && !yield(closes[:len(closes)-1], nil) {
				return
			}
			closes = append(closes[:0], open)
		}
		if len(closes) > 0 {
			yield(closes, nil)
		}
	}
}

func period(micros int64, every time.Duration, zone *time.Location) (start, end int64) {
	at := time.UnixMicro(micros).In(zone)
	_, seconds := at.Zone()
	offset := time.Duration(seconds) * time.Second
	wall := at.Add(offset).UTC().Truncate(every)
	if every%(24*time.Hour) != 0 {
		return wall.Add(-offset).UnixMicro(), wall.Add(every - offset).UnixMicro()
	}
	midnight := time.Date(wall.Year(), wall.Month(), wall.Day(), 0, 0, 0, 0, zone)
	return midnight.UnixMicro(), midnight.AddDate(0, 0, int(every/(24*time.Hour))).UnixMicro()
}
