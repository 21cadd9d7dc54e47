package analysis

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/series"
)

// Summary gives the count, the extremes, the mean and the spread. Values are
// taken relative to the first, so that a large offset costs no digits.
type Summary struct {
	First, Previous, Last, Min, Max Sample
	Values, Neighbours              Moments
}

// Add implements Fold.
func (s *Summary) Add(points []series.Point) {
	for _, p := range points {
		if s.Values.N == 0 {
			s.First, s.Min, s.Max = sample(p), sample(p), sample(p)
		} else {
			s.Neighbours.add(s.Last.Value-s.First.Value, p.Value-s.First.Value)
		}
		s.Values.add(0, p.Value-s.First.Value)
		s.Previous, s.Last = s.Last, sample(p)
		if p.Value < s.Min.Value {
			s.Min = s.Last
		} else if p.Value > s.Max.Value {
			s.Max = s.Last
		}
	}
}

// Fill implements Fold.
func (s *Summary) Fill(r *feedsv1.Report) {
	if r.Count = uint32(s.Values.N); r.Count == 0 {
		return
	}
	r.First, r.FirstTime, r.Last, r.LastTime = s.First.Value, Stamp(s.First.Time), s.Last.Value, Stamp(s.Last.Time)
	r.Min, r.MinTime, r.Max, r.MaxTime = s.Min.Value, Stamp(s.Min.Time), s.Max.Value, Stamp(s.Max.Time)
	mean, pairs := s.Values.MeanY, s.Neighbours
	r.Mean, r.Stddev = s.First.Value+mean, s.Values.stddevY()
	r.Autocorrelation = finite((pairs.XY + pairs.N*(pairs.MeanX-mean)*(pairs.MeanY-mean)) / s.Values.YY)
	if r.Count > 1 {
		r.Previous = s.Previous.Reading()
	}
}

const (
	shortWindow = 10
	longWindow  = 50
	averageSpan = 20
)

// Trend gives the moving averages, and the direction that they show.
type Trend struct {
	Count       int64
	Recent      [longWindow]float64 // a ring
	Exponential float64
}

// Add implements Fold.
func (t *Trend) Add(points []series.Point) {
	for _, p := range points {
		if t.Count == 0 {
			t.Exponential = p.Value
		}
		t.Exponential += (p.Value - t.Exponential) * 2 / (averageSpan + 1)
		t.Recent[t.Count%longWindow] = p.Value
		t.Count++
	}
}

// Fill implements Fold.
func (t *Trend) Fill(r *feedsv1.Report) {
	if t.Count < 3 {
		return
	}
	var values []float64
	for i := max(0, t.Count-longWindow); i < t.Count; i++ {
		values = append(values, t.Recent[i%longWindow])
	}
	short := values[len(values)-min(shortWindow, len(values)/3):]
	long, spread := stat.MeanStdDev(values, nil)
	r.Trend = &feedsv1.Trend{
		ShortAverage: stat.Mean(short, nil), ShortWindow: uint32(len(short)), LongAverage: long, LongWindow: uint32(len(values)),
		ExponentialAverage: t.Exponential, Direction: "flat",
	}
	// Noise alone seldom parts the averages by half its spread; rounding can part those of a constant.
	if lead := r.Trend.ShortAverage - long; math.Abs(lead) > max(spread/2, math.Abs(long)*1e-12) {
		r.Trend.Direction = map[bool]string{true: "rising", false: "falling"}[lead > 0]
	}
}

const microsPerDay = 86400e6

// Regression fits a line to value against time.
type Regression struct {
	First    Sample
	LastTime int64
	Moments  Moments
}

// Add implements Fold.
func (g *Regression) Add(points []series.Point) {
	for _, p := range points {
		if g.Moments.N == 0 {
			g.First = sample(p)
		}
		g.Moments.add(float64(p.Time-g.First.Time)/microsPerDay, p.Value-g.First.Value)
		g.LastTime = p.Time
	}
}

// Fill implements Fold.
func (g *Regression) Fill(r *feedsv1.Report) {
	m := g.Moments
	if m.N < 3 {
		return
	}
	slope := m.XY / m.XX
	residual := math.Sqrt(max(0, m.YY-slope*m.XY) / (m.N - 2))
	line := func(x float64) float64 { return g.First.Value + m.MeanY + slope*(x-m.MeanX) }
	next := min(g.LastTime+(g.LastTime-g.First.Time)/int64(m.N-1), series.Latest)
	x := float64(next-g.First.Time) / microsPerDay
	margin := studentT(0.95, m.N-2) * residual * math.Sqrt(1+1/m.N+(x-m.MeanX)*(x-m.MeanX)/m.XX)
	r.Regression = &feedsv1.Regression{
		SlopePerDay: slope, SlopeError: residual / math.Sqrt(m.XX), Intercept: line(0), RSquared: min(1, finite(slope*m.XY/m.YY)), ResidualStddev: residual,
		Forecast: Sample{next, line(x)}.Reading(), ForecastLow: line(x) - margin, ForecastHigh: line(x) + margin,
	}
}

// studentT is the two-sided critical value. gonum's distuv has it too, but brings dozens of distributions along.
func studentT(confidence, freedom float64) float64 {
	share := mathext.InvRegIncBeta(0.5, freedom/2, confidence)
	return math.Sqrt(freedom * share / (1 - share))
}

// Risk gives the volatility and the drawdown.
type Risk struct {
	Returns            Moments
	High, Peak, Trough Sample
	Now, Deepest       float64
}

// Add implements Fold.
func (k *Risk) Add(points []series.Point) {
	for _, p := range points {
		if p.HasReturn {
			k.Returns.add(0, p.Return)
		}
		if p.Value > k.High.Value {
			k.High = sample(p)
		}
		if k.High.Value > 0 {
			if k.Now = 1 - p.Value/k.High.Value; k.Now > k.Deepest {
				k.Deepest, k.Peak, k.Trough = k.Now, k.High, sample(p)
			}
		}
	}
}

// Fill implements Fold.
func (k *Risk) Fill(r *feedsv1.Report) {
	if k.Returns.N < 2 {
		return
	}
	r.Risk = &feedsv1.Risk{Volatility: k.Returns.stddevY(), Returns: uint32(k.Returns.N), MaxDrawdown: finite(k.Deepest), Drawdown: finite(k.Now)}
	if k.Deepest > 0 {
		r.Risk.Peak, r.Risk.Trough = k.Peak.Reading(), k.Trough.Reading()
	}
}
