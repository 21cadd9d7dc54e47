package report

import (
	"fmt"
	"html"
	"math"
	"strings"
	"time"

	"github.com/guptarohit/asciigraph"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/analysis"
)

// plot is the bars that hold readings, with the range that they cover.
type plot struct {
	bars        []analysis.Bar
	low, high   float64
	first, last string
}

func newPlot(t *analysis.Transform, zone *time.Location) plot {
	p := plot{bars: t.Bars[:(t.Previous.Time-t.Origin)/t.Width+1], low: math.Inf(1), high: math.Inf(-1)}
	for _, bar := range p.bars {
		if bar.Filled {
			p.low, p.high = min(p.low, bar.Low), max(p.high, bar.High)
		}
	}
	p.first, p.last = ends(time.UnixMicro(t.Origin).In(zone), time.UnixMicro(t.Previous.Time).In(zone))
	return p
}

// ends labels the two ends of the time axis, with no more of the time of day than it takes.
func ends(first, last time.Time) (string, string) {
	layout := "2006-01-02 15:04"
	switch span := last.Sub(first); {
	case span > 10*24*time.Hour || isMidnight(first) && isMidnight(last) && span >= time.Second:
		layout = time.DateOnly
	case span < time.Second:
		layout = "15:04:05.000"
	case span < time.Minute:
		layout = time.DateTime
	}
	return first.Format(layout), last.Format(layout)
}

// levels labels the top, the middle and the bottom, with the digits that it takes to tell them apart.
func (p plot) levels() []string {
	if p.low == p.high {
		return []string{Figure(p.low)}
	}
	for more := 0; ; more++ {
		high, middle, low := figure(p.high, more), figure(p.low/2+p.high/2, more), figure(p.low, more)
		if high != middle && middle != low || more == 15 {
			return []string{high, middle, low}
		}
	}
}

// levelAt is how far down the chart one of several levels lies, from 0 to 1.
func levelAt(i, levels int) float64 {
	if levels == 1 {
		return 0.5
	}
	return float64(i) / float64(levels-1)
}

// share is how far up the range a value lies, from 0 to 1.
func (p plot) share(value float64) float64 {
	if p.high == p.low {
		return 0.5
	}
	return (value - p.low) / (p.high - p.low)
}

// A phone's terminal has about 50 columns.
const textColumns, textRows = 38, 10

// TextChart is empty for fewer than two readings.
func TextChart(t *analysis.Transform, zone *time.Location) string {
	if t.Count < 2 {
		return ""
	}
	p := newPlot(t, zone)
	// Each column shows its value that is furthest from the column before, so that no spike is lost.
	rows, shown := make([]float64, textColumns), p.bars[0].Close
	for column := range rows {
		from := column * len(p.bars) / textColumns
		before, closing := shown, shown
		for _, bar := range p.bars[from:max(from+1, (column+1)*len(p.bars)/textColumns)] {
			for _, value := range []float64{bar.Low, bar.High} {
				if bar.Filled && math.Abs(value-before) >= math.Abs(shown-before) {
					shown, closing = value, bar.Close
				}
			}
		}
		rows[column], shown = p.share(shown)*textRows, closing
	}
	// Drawn in rows and labelled here, since the library's own scale fails on very large or very close values.
	drawn := strings.Split(asciigraph.Plot(rows, asciigraph.LowerBound(0), asciigraph.UpperBound(textRows), asciigraph.Height(textRows)), "\n")
	labels, levels, width := map[int]string{}, p.levels(), 0
	for i, level := range levels {
		labels[int(levelAt(i, len(levels))*textRows)], width = level, max(width, len(level))
	}
	var chart strings.Builder
	for i, line := range drawn {
		fmt.Fprintf(&chart, "%*s %s\n", width, labels[i], strings.TrimRight(strings.TrimLeft(line, " .0123456789"), " "))
	}
	fmt.Fprintf(&chart, "%*s %s %*s", width, "", p.first, textColumns-len(p.first)-1, p.last)
	return chart.String()
}

// paths gives the closing values, broken at gaps, and a stroke over each bar's range, in a box.
func (p plot) paths(left, top, right, bottom float64) (line, band string, barWidth float64) {
	y := func(value float64) float64 { return bottom - p.share(value)*(bottom-top) }
	barWidth = (right - left) / float64(len(p.bars)-1)
	var closes, ranges strings.Builder
	for i, bar := range p.bars {
		x := left + float64(i)*barWidth
		if bar.Filled && (i == 0 || bar.AfterGap && !p.bars[i-1].Filled) {
			fmt.Fprintf(&closes, "M%.1f %.1fh0", x, y(bar.Close))
		} else if bar.Filled {
			fmt.Fprintf(&closes, "L%.1f %.1f", x, y(bar.Close))
		}
		if bar.Low < bar.High {
			fmt.Fprintf(&ranges, "M%.1f %.1fV%.1f", x, y(bar.Low), y(bar.High))
		}
	}
	return closes.String(), ranges.String(), barWidth
}

// Chart gives the parts of a chart, or nil for fewer than two readings.
func Chart(t *analysis.Transform, zone *time.Location) *feedsv1.Chart {
	if t.Count < 2 {
		return nil
	}
	p := newPlot(t, zone)
	line, band, barWidth := p.paths(0, 0, 1000, 1000)
	return &feedsv1.Chart{Line: line, Band: band, BarWidth: float32(barWidth), Levels: p.levels(), First: p.first, Last: p.last}
}

// SVGChart draws a whole chart in the text's colour. It is empty for fewer than two readings.
func SVGChart(name string, t *analysis.Transform, zone *time.Location) string {
	if t.Count < 2 {
		return ""
	}
	const width, height, top, bottom, right = 480, 220, 10, 196, 476
	p := newPlot(t, zone)
	levels, left := p.levels(), 0
	for _, level := range levels {
		left = max(left, 10+8*len(level))
	}
	line, band, barWidth := p.paths(float64(left), top, right, bottom)
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" role="img" aria-label="%s from %s to %s" fill="currentColor" font-family="sans-serif" font-size="13">`,
		width, height, html.EscapeString(name), p.first, p.last)
	for i, level := range levels {
		y := top + levelAt(i, len(levels))*(bottom-top)
		fmt.Fprintf(&svg, `<path d="M%d %.1fH%d" stroke="currentColor" opacity=".2"/><text x="%d" y="%.1f" text-anchor="end">%s</text>`, left, y, right, left-6, y+4, level)
	}
	fmt.Fprintf(&svg, `<text x="%d" y="%d">%s</text><text x="%d" y="%[2]d" text-anchor="end">%[5]s</text>`, left, height-4, p.first, right, p.last)
	fmt.Fprintf(&svg, `<path d="%s" stroke="#2b8a78" stroke-width="%.1f" opacity=".35"/>`, band, barWidth)
	fmt.Fprintf(&svg, `<path d="%s" fill="none" stroke="#2b8a78" stroke-width="1.6" stroke-linejoin="round" stroke-linecap="round"/></svg>`, line)
	return svg.String()
}
