package analysis

import (
	"math"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/series"
)

const (
	learning    = 20 // changes seen before any is judged
	memory      = 50 // changes that the usual size is an average of
	deviations  = 6
	keptRecent  = 5
	steadyShare = 0.05 // of its value, by which a series that has never moved may move
)

// Anomaly is a reading that jumped from the one before.
type Anomaly struct {
	Sample
	Previous float64
}

// Anomalies finds changes far beyond the usual recent ones. Judging changes
// rather than values means that a trend is not one long anomaly.
type Anomalies struct {
	Count           int64
	Previous        float64
	Drift, Variance float64 // of the changes
	Resolution      float64 // the smallest change so far: a sensor's one step is never an anomaly
	Jumped          bool    // the reading before was an anomaly
	Found           int64
	Recent          [keptRecent]Anomaly // a ring
}

// Add implements Fold.
func (a *Anomalies) Add(points []series.Point) { a.Find(points) }

// Find is Add that also gives the anomalies among these points.
func (a *Anomalies) Find(points []series.Point) (found []Anomaly) {
	for _, p := range points {
		jumped := a.Count > 0 && !p.AfterGap && a.judge(p.Value)
		if jumped {
			found = append(found, Anomaly{sample(p), a.Previous})
			a.Recent[a.Found%keptRecent] = found[len(found)-1]
			a.Found++
		}
		a.Previous, a.Jumped = p.Value, jumped
		a.Count++
	}
	return found
}

func (a *Anomalies) judge(value float64) (anomalous bool) {
	limit := max(deviations*math.Sqrt(a.Variance), 3*a.Resolution)
	if a.Resolution == 0 {
		limit = steadyShare * math.Abs(a.Previous)
	}
	if a.Jumped && math.Abs(value-a.Recent[(a.Found-1)%keptRecent].Previous) <= limit {
		return false // the way back from a spike
	}
	change := value - a.Previous
	surprise := change - a.Drift
	if anomalous = a.Count > learning && math.Abs(surprise) > limit; anomalous && limit > 0 {
		// One jump must not hide the next, yet a lasting unrest becomes usual.
		surprise = math.Copysign(limit, surprise)
	}
	weight := 1 / float64(min(a.Count, memory))
	a.Drift += weight * surprise
	a.Variance += weight * (surprise*surprise - a.Variance)
	if size := math.Abs(change); size > 0 && !anomalous && (a.Resolution == 0 || size < a.Resolution) {
		a.Resolution = size
	} else if anomalous && a.Resolution == 0 {
		a.Resolution = math.Abs(surprise) / 3
	}
	return anomalous
}

// Fill implements Fold.
func (a *Anomalies) Fill(r *feedsv1.Report) {
	r.Anomalies = uint32(a.Found)
	for i := max(0, a.Found-keptRecent); i < a.Found; i++ {
		found := a.Recent[i%keptRecent]
		r.RecentAnomalies = append(r.RecentAnomalies, &feedsv1.Anomaly{Reading: found.Reading(), Previous: found.Previous})
	}
}
