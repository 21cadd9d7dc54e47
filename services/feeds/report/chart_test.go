package report

import (
	"slices"
	"testing"
	"time"

	"pipit/services/feeds/analysis"
	"pipit/services/feeds/series"
)

func TestAChartsLabelsDifferAndInventNoMidnight(t *testing.T) {
	start := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		apart     time.Duration
		low, high float64
		want      []string
	}{
		{72 * time.Hour, 10, 30, []string{"30", "20", "10", "2026-03-01", "2026-03-04"}},
		{90 * time.Minute, 1000.001, 1000.003, []string{"1,000.003", "1,000.002", "1,000.001", "2026-03-01 00:00", "2026-03-01 01:30"}},
		{20 * time.Second, 5, 5, []string{"5", "2026-03-01 00:00:00", "2026-03-01 00:00:20"}},
		{250 * time.Millisecond, -1, 1, []string{"1", "0", "-1", "00:00:00.000", "00:00:00.250"}},
	} {
		var bars analysis.Transform
		bars.Add([]series.Point{{Time: start.UnixMicro(), Value: c.low}, {Time: start.Add(c.apart).UnixMicro(), Value: c.high}})
		chart := Chart(&bars, time.UTC)
		if labels := append(chart.Levels, chart.First, chart.Last); !slices.Equal(labels, c.want) {
			t.Errorf("the labels are %q, not %q", labels, c.want)
		}
	}
}
