package feeds

import (
	"context"
	"strings"
	"time"

	"pipit/plugins/sdk"
	feedsv1 "pipit/proto/pipit/feeds/v1"
)

const (
	// A reading that is newer than this is never stale.
	alwaysFresh = 15 * time.Minute
	// An alert that has fired is mentioned for this long, since a move or an anomaly does not stay tripped.
	recentAlert = time.Hour
)

type reportParams struct {
	feedParams
	Asks string `json:"asks,omitempty" choices:"highest lowest average change names" jsonschema:"one figure, or the names of all feeds"`
	When string `json:"when,omitempty" slot:"when" jsonschema:"since when"`
}

func resolveReport(ctx context.Context, call *sdk.Call, params reportParams) (_ reportParams, _ string, err error) {
	if params.Asks != "names" {
		params.feedParams, _, err = resolveFeed(ctx, call, params.feedParams)
	}
	return params, "", err
}

func getReport(ctx context.Context, call *sdk.Call, params reportParams) (sdk.Outcome, error) {
	switch {
	case params.Asks == "names":
		return listFeeds(ctx, call)
	case params.Asks == "change" && params.When == "": // the report gives the trend
	case params.Asks != "":
		return oneFigure(ctx, call, params)
	}
	response, err := client(call).GetReport(ctx, &feedsv1.GetReportRequest{Name: params.Name})
	if err != nil {
		return sdk.Outcome{}, err
	}
	alerts, err := client(call).ListAlerts(ctx, &feedsv1.ListAlertsRequest{Name: params.Name})
	if err != nil {
		return sdk.Outcome{}, err
	}
	report, now := response.Report, time.Now()
	result := map[string]any{"name": report.Name, "count": report.Count, "rejected": report.Rejected}
	var last *feedsv1.Reading
	if report.Count > 0 {
		last = &feedsv1.Reading{Time: report.LastTime, Value: report.Last}
		result["last"], result["time"] = report.Last, report.LastTime.AsTime().Format(time.RFC3339)
		result["min"], result["max"], result["mean"], result["stddev"] = report.Min, report.Max, report.Mean, report.Stddev
	}
	tripped, stale := trippedOf(alerts.Rules, report.Name, last, now), isStale(report, now)
	result["tripped"], result["stale"] = texts(tripped), stale

	// What is wrong comes before the figures, for a listener who stops at the first sentence.
	var sentences []string
	if len(tripped) > 0 {
		sentences = append(sentences, call.Say("tripped", some(call, tripped, "and")))
	}
	if stale {
		sentences = append(sentences, call.Say("stale", call.Language().Roughly(now.Sub(report.LastTime.AsTime()))))
	}
	sentences = append(sentences, report.Brief)
	if len(tripped) == 0 && len(alerts.Fired) > 0 {
		latest := alerts.Fired[0]
		if ago := now.Sub(latest.Time.AsTime()); ago >= 0 && ago < recentAlert {
			sentences = append(sentences, call.Say("fired", call.Language().Roughly(max(ago, time.Second)), latest.Text))
		}
	}
	if report.SourceError != "" {
		sentences = append(sentences, call.Say("failing"))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: result}, nil
}

// trippedOf gives those of a feed's rules whose condition holds. A level goes by the last reading,
// since a rule's own mark misses imported readings and crossings during its cool-down.
func trippedOf(rules []*feedsv1.Rule, feed string, last *feedsv1.Reading, now time.Time) (tripped []*feedsv1.Rule) {
	for _, rule := range rules {
		holds := rule.Tripped
		if last != nil && (rule.Kind == above || rule.Kind == below) {
			beyond := rule.Kind == above && last.Value > rule.Level || rule.Kind == below && last.Value < rule.Level
			datedAhead := last.Time.AsTime().After(now)
			holds = beyond || rule.Tripped && datedAhead
		}
		if holds && rule.Feed == feed {
			tripped = append(tripped, rule)
		}
	}
	return tripped
}

// isStale reports whether two readings are overdue, at the quicker of the feed's mean pace and its latest.
func isStale(report *feedsv1.Report, now time.Time) bool {
	if report.Count == 0 {
		return false
	}
	last := report.LastTime.AsTime()
	var pace time.Duration
	if report.Count > 1 {
		mean := last.Sub(report.FirstTime.AsTime()) / time.Duration(report.Count-1)
		pace = min(mean, last.Sub(report.Previous.GetTime().AsTime()))
	}
	age := now.Sub(last)
	return age > alwaysFresh && age/2 > pace
}
