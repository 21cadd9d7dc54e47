package analysis

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/series"
)

func daily(values ...float64) (points []series.Point) {
	for i, value := range values {
		points = append(points, series.Point{Time: int64(i) * microsPerDay, Value: value})
	}
	return points
}

func analyse(points []series.Point) *feedsv1.Report {
	r := &feedsv1.Report{}
	for _, fold := range []Fold{new(Transform), new(Summary), new(Trend), new(Regression), new(Risk), new(Anomalies)} {
		fold.Add(points)
		fold.Fill(r)
	}
	return r
}

func near(t *testing.T, name string, got, want, digits float64) {
	t.Helper()
	if !(math.Abs(got-want) <= math.Abs(want)*math.Pow(10, -digits)) {
		t.Errorf("%s is %v, not %v", name, got, want)
	}
}

func TestFoldsAgreeWithGonumOnWholeSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var days, values, returns []float64
	for i := range 1000 {
		days, values = append(days, float64(i)), append(values, 100+float64(i)/10+random.NormFloat64())
		if i > 0 {
			returns = append(returns, values[i]/values[i-1]-1)
		}
	}
	r := analyse(daily(values...))
	intercept, slope := stat.LinearRegression(days, values, nil, false)
	near(t, "the mean", r.Mean, stat.Mean(values, nil), 12)
	near(t, "the deviation", r.Stddev, stat.StdDev(values, nil), 12)
	near(t, "the slope", r.Regression.SlopePerDay, slope, 12)
	near(t, "the intercept", r.Regression.Intercept, intercept, 12)
	near(t, "R²", r.Regression.RSquared, stat.RSquared(days, values, nil, intercept, slope), 12)
	near(t, "the volatility", r.Risk.Volatility, stat.StdDev(returns, nil), 12)
	near(t, "the short average", r.Trend.ShortAverage, stat.Mean(values[990:], nil), 12)
	if r.Trend.Direction != "rising" || r.Anomalies != 0 || r.Gaps != 0 {
		t.Errorf("a noisy ramp is %s, with %d anomalies and %d gaps", r.Trend.Direction, r.Anomalies, r.Gaps)
	}
}

func TestALargeOffsetCostsNoDigits(t *testing.T) {
	values := []float64{1e9 + 2}
	for range 500 {
		values = append(values, 1e9+1, 1e9+3)
	}
	r := analyse(daily(values...))
	near(t, "the deviation", r.Stddev, 1, 13)
	near(t, "the autocorrelation", r.Autocorrelation, -0.999, 13)
}

func TestForecastAndDrawdownOfFourReadings(t *testing.T) {
	// The line is 1.3 + 0.8x with a residual variance of 0.9, and t is 4.302653 for two degrees of freedom.
	r := analyse(daily(1, 3, 2, 4))
	near(t, "the forecast", r.Regression.Forecast.Value, 4.5, 12)
	near(t, "its upper end", r.Regression.ForecastHigh, 4.5+4.302653*math.Sqrt(0.9*(1+0.25+6.25/5)), 6)
	near(t, "the drawdown", r.Risk.MaxDrawdown, 1.0/3, 12)
	near(t, "t for many", studentT(0.95, 1e7), 1.959964, 5)
}

func TestASpikeIsOneAnomalyAndASensorsStepIsNone(t *testing.T) {
	values := make([]float64, 300)
	for i := range values {
		values[i] = float64(100 - i/70)
	}
	values[250] = 130
	if r := analyse(daily(values...)); r.Anomalies != 1 || r.RecentAnomalies[0].Reading.Value != 130 {
		t.Errorf("it finds %v", r.RecentAnomalies)
	}
}

func TestAMissedReadingIsAGapAndAWeekendIsNot(t *testing.T) {
	var weekdays, regular []series.Point
	for i, p := range daily(make([]float64, 100)...) {
		if p.Value = 5; i%7 < 5 {
			weekdays = append(weekdays, p)
		}
		if i != 40 {
			regular = append(regular, p)
		}
	}
	if gaps := analyse(weekdays).Gaps; gaps != 0 {
		t.Errorf("weekdays have %d gaps", gaps)
	}
	if analyse(regular).Gaps != 1 || !regular[40].AfterGap || regular[40].HasReturn {
		t.Errorf("after the missed one comes %+v", regular[40])
	}
}

func TestWeeksBeginOnMonday(t *testing.T) {
	points := daily(1, 2, 3, 4, 5, 6) // from a Thursday
	var got []series.Point
	for closes := range Resample(func(yield func([]series.Point, error) bool) { _ = yield(points[:2], nil) && yield(points[2:], nil) }, 7*day, time.UTC) {
		got = append(got, closes...)
	}
	if len(got) != 2 || got[0].Value != 4 || got[1] != (series.Point{Time: 4 * microsPerDay, Value: 6}) {
		t.Errorf("it gives %+v", got)
	}
}
