package report

import (
	"fmt"
	"html"
	"math"
	"strings"
	"time"

	"github.com/guptarohit/asciigraph"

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
	layout := "2006-01-02 15:04"
	if t.Previous.Time-t.Origin > (10 * 24 * time.Hour).Microseconds() {
		layout = time.DateOnly
	}
	p.first, p.last = time.UnixMicro(t.Origin).In(zone).Format(layout), time.UnixMicro(t.Previous.Time).In(zone).Format(layout)
	return p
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
	labels := map[int]string{0: Figure(p.high), textRows / 2: Figure(p.low/2 + p.high/2), textRows: Figure(p.low)}
	width := max(len(labels[0]), len(labels[textRows/2]), len(labels[textRows]))
	var chart strings.Builder
	for i, line := range drawn {
		fmt.Fprintf(&chart, "%*s %s\n", width, labels[i], strings.TrimRight(strings.TrimLeft(line, " .0123456789"), " "))
	}
	fmt.Fprintf(&chart, "%*s %s%*s", width, "", p.first, textColumns-len(p.first), p.last)
	return chart.String()
}

// SVGChart draws the closing values over a band of each bar's range, broken at
// gaps, in the text's colour. It is empty for fewer than two readings.
func SVGChart(name string, t *analysis.Transform, zone *time.Location) string {
	if t.Count < 2 {
		return ""
	}
	const width, height, top, bottom, right = 480, 220, 10, 196, 476
	p := newPlot(t, zone)
	levels := []float64{p.low, p.low/2 + p.high/2, p.high}
	left := 0
	for _, level := range levels {
		left = max(left, 10+8*len(Figure(level)))
	}
	y := func(value float64) float64 { return bottom - p.share(value)*(bottom-top) }
	step := float64(right-left) / float64(len(p.bars)-1)
	var line, band, svg strings.Builder
	for i, bar := range p.bars {
		x := float64(left) + float64(i)*step
		if bar.Filled && (i == 0 || bar.AfterGap && !p.bars[i-1].Filled) {
			fmt.Fprintf(&line, "M%.1f %.1fh0", x, y(bar.Close))
		} else if bar.Filled {
			fmt.Fprintf(&line, "L%.1f %.1f", x, y(bar.Close))
		}
		if bar.Low < bar.High {
			fmt.Fprintf(&band, "M%.1f %.1fV%.1f", x, y(bar.Low), y(bar.High))
		}
	}
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" role="img" aria-label="%s from %s to %s" fill="currentColor" font-family="sans-serif" font-size="13">`,
		width, height, html.EscapeString(name), p.first, p.last)
	for _, level := range levels {
		fmt.Fprintf(&svg, `<path d="M%d %.1fH%d" stroke="currentColor" opacity=".2"/><text x="%d" y="%.1f" text-anchor="end">%s</text>`, left, y(level), right, left-6, y(level)+4, Figure(level))
	}
	fmt.Fprintf(&svg, `<text x="%d" y="%d">%s</text><text x="%d" y="%[2]d" text-anchor="end">%[5]s</text>`, left, height-4, p.first, right, p.last)
	fmt.Fprintf(&svg, `<path d="%s" stroke="#2b8a78" stroke-width="%.1f" opacity=".35"/>`, band.String(), step)
	fmt.Fprintf(&svg, `<path d="%s" fill="none" stroke="#2b8a78" stroke-width="1.6" stroke-linejoin="round" stroke-linecap="round"/></svg>`, line.String())
	return svg.String()
}
