// Package report words, draws and exports what the analysis found. It computes no figure of its own.
package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/types/known/timestamppb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/language"
)

// Figure gives two decimals, or four significant digits if that is more.
func Figure(value float64) string { return figure(value, 0) }

// Exact is for a number that the user gave.
func Exact(value float64) string {
	if size := math.Abs(value); size >= 1e15 || size < 1e-9 {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return humanize.Commaf(value)
}

// Apart is Figure for two values that are compared, with the digits that it takes to tell them apart.
func Apart(a, b float64) (string, string) {
	more := 0
	for a != b && more < 10 && figure(a, more) == figure(b, more) {
		more++
	}
	return figure(a, more), figure(b, more)
}

func figure(value float64, more int) string {
	size := math.Abs(value)
	switch {
	case size == 0:
		return "0"
	case size >= 1e15 || size < 1e-9:
		return strconv.FormatFloat(value, 'g', 4+more, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', more+max(2, 3-int(math.Floor(math.Log10(size)))), 64), 64)
	return humanize.Commaf(rounded)
}

// Amount is a figure with a unit, which may be empty.
func Amount(figure, unit string) string { return strings.TrimSpace(figure + " " + unit) }

// Percent words the size of a fraction.
func Percent(fraction float64) string {
	percent, digits := math.Abs(fraction)*100, 2
	if percent >= 10 {
		digits = 3
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(percent, 'g', digits, 64), 64)
	return Figure(rounded) + "%"
}

// Moment gives a date, and the time of day unless that is midnight.
func Moment(at time.Time) string {
	if isMidnight(at) {
		return at.Format("2 January 2006")
	}
	return at.Format("2 January 2006 at 15:04")
}

func isMidnight(at time.Time) bool {
	hour, minute, second := at.Clock()
	return hour+minute+second == 0
}

func counted(n uint32, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

type writer struct {
	*feedsv1.Report
	zone *time.Location
}

func (w writer) on(at *timestamppb.Timestamp) string { return "on " + Moment(at.AsTime().In(w.zone)) }

// Write fills in the report's summary from its figures.
func Write(r *feedsv1.Report, zone *time.Location) {
	w := writer{r, zone}
	paragraphs := [][]string{{language.English().Sentence(r.Name + " has no readings")}}
	if r.Count > 0 {
		paragraphs = [][]string{{language.English().Sentence(w.latest("was", " "+w.on(r.LastTime))), w.span()}, {w.trend(), w.line()}, {w.risk(), w.anomalies()}, w.correlations()}
	}
	var written []string
	for _, sentences := range append(paragraphs, w.quality()) {
		if paragraph := strings.TrimSpace(strings.Join(sentences, " ")); paragraph != "" {
			written = append(written, paragraph)
		}
	}
	r.Summary = strings.Join(written, "\n\n")
}

// NoneSince is the summary of a stretch without readings.
func NoneSince(name string, since time.Time) string {
	return language.English().Sentence(name + " has no readings since " + Moment(since))
}

// Brief is what is said aloud. A reading that is not recent is given with its time.
func Brief(r *feedsv1.Report, now time.Time) string {
	w := writer{r, now.Location()}
	if r.Count == 0 {
		return language.English().Sentence(r.Name + " has no readings yet")
	}
	brief := w.latest("is", "")
	if now.Sub(r.LastTime.AsTime()).Abs() > 15*time.Minute {
		brief = w.latest("was", " "+w.on(r.LastTime))
	}
	if isAhead(r, now) {
		brief += " That date is in the future, so it may be a slip."
	}
	if r.Trend != nil {
		brief += fmt.Sprintf(" The trend is %s.", r.Trend.Direction)
	}
	if r.Min < r.Max {
		low, high := Apart(r.Min, r.Max)
		brief += fmt.Sprintf(" It has ranged from %s to %s.", low, high)
	}
	return language.English().Sentence(brief)
}

// isAhead reports whether the last reading is further ahead than a wrong zone explains.
func isAhead(r *feedsv1.Report, now time.Time) bool {
	return r.LastTime.AsTime().Sub(now) > 24*time.Hour
}

func (w writer) latest(verb, when string) string {
	last, previous := Apart(w.Last, w.Previous.GetValue())
	text := fmt.Sprintf("%s %s %s%s", w.Name, verb, Amount(last, w.Unit), when)
	switch before := w.Previous.GetValue(); {
	case w.Previous == nil:
		return text + "."
	case w.Last > before:
		return fmt.Sprintf("%s, up from %s.", text, previous)
	case w.Last < before:
		return fmt.Sprintf("%s, down from %s.", text, previous)
	}
	return text + ", unchanged."
}

func (w writer) span() string {
	if w.Count == 1 {
		return "That is its only reading."
	}
	return fmt.Sprintf("Its %s begin %s. The lowest was %s %s, and the highest %s %s. Their mean is %s, with a standard deviation of %s.",
		counted(w.Count, "reading", "readings"), w.on(w.FirstTime), Figure(w.Min), w.on(w.MinTime), Figure(w.Max), w.on(w.MaxTime), Figure(w.Mean), Figure(w.Stddev))
}

func (w writer) trend() string {
	t := w.Trend
	if t == nil {
		return ""
	}
	return fmt.Sprintf("The trend is %s: the average is %s over the last %s and %s over the last %d.",
		t.Direction, Figure(t.ShortAverage), counted(t.ShortWindow, "reading", "readings"), Figure(t.LongAverage), t.LongWindow)
}

func (w writer) line() string {
	g := w.Regression
	if g == nil || w.Min == w.Max {
		return ""
	}
	return fmt.Sprintf("A straight line through all of them changes by %s a day and explains %s of the variance. It puts the next reading at %s, with a 95%% interval from %s to %s.",
		Figure(g.SlopePerDay), Percent(g.RSquared), Figure(g.Forecast.Value), Figure(g.ForecastLow), Figure(g.ForecastHigh))
}

func (w writer) risk() string {
	k := w.Risk
	if k == nil {
		return ""
	}
	text := fmt.Sprintf("Volatility is %s a reading.", Percent(k.Volatility))
	if k.Peak != nil {
		text += fmt.Sprintf(" The deepest fall was %s, from %s %s to %s %s.", Percent(k.MaxDrawdown), Figure(k.Peak.Value), w.on(k.Peak.Time), Figure(k.Trough.Value), w.on(k.Trough.Time))
	}
	return text
}

func (w writer) anomalies() string {
	if w.Anomalies == 0 {
		return ""
	}
	last := w.RecentAnomalies[len(w.RecentAnomalies)-1]
	return fmt.Sprintf("It has had %s, most recently a jump from %s to %s %s.",
		counted(w.Anomalies, "anomaly", "anomalies"), Figure(last.Previous), Figure(last.Reading.Value), w.on(last.Reading.Time))
}

func (w writer) correlations() (sentences []string) {
	for _, c := range w.Correlations[:min(3, len(w.Correlations))] {
		sentences = append(sentences, fmt.Sprintf("Its correlation with %s is %.2f over %s, and that of their changes is %.2f.",
			c.Feed, c.Coefficient, counted(c.Periods, "period", "periods"), c.OfChanges))
	}
	return sentences
}

func (w writer) quality() (sentences []string) {
	if w.Gaps > 0 {
		sentences = append(sentences, fmt.Sprintf("The series has %s.", counted(w.Gaps, "gap", "gaps")))
	}
	if w.Rejected > 0 {
		sentences = append(sentences, fmt.Sprintf("%s in quarantine.", counted(w.Rejected, "row is", "rows are")))
	}
	return sentences
}
