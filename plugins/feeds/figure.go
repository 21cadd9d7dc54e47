package feeds

import (
	"context"
	"strconv"
	"strings"
	"time"

	"pipit/plugins/sdk"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/platform/wallclock"
)

func listFeeds(ctx context.Context, call *sdk.Call) (sdk.Outcome, error) {
	listed, err := client(call).List(ctx, &feedsv1.ListRequest{})
	names := []string{}
	for _, feed := range listed.GetFeeds() {
		names = append(names, feed.Name)
	}
	reply := call.Say("none")
	if len(names) > 0 {
		reply = call.Say("names", call.Language().Count(len(names), "feed"), call.Language().List(names, "and"))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"names": names}}, err
}

// oneFigure always runs to the last reading, so its reply says "since".
func oneFigure(ctx context.Context, call *sdk.Call, params reportParams) (sdk.Outcome, error) {
	now, request := wallclock.Now(), &feedsv1.GetReportRequest{Name: params.Name}
	if params.When != "" {
		asked, isTime := call.Language().ReadTime(params.When)
		past, err := asked.Past(now)
		if !isTime || err != nil {
			return sdk.Outcome{}, call.Fail("not_past", params.When)
		}
		request.Since = past.From.Format(time.RFC3339)
	}
	response, err := client(call).GetReport(ctx, request)
	if err != nil {
		return sdk.Outcome{}, err
	}
	r := response.Report
	if r.Count == 0 {
		return sdk.Outcome{Reply: call.Say("no_readings", r.Name), Result: map[string]any{"name": r.Name, "count": 0}}, nil
	}
	amount := func(value float64) string { return strings.TrimSpace(figure(value) + " " + r.Unit) }
	moment := func(at time.Time) string { return call.Language().Moment(at.In(now.Location()), now) }
	since := moment(r.FirstTime.AsTime())
	var reply string
	switch params.Asks {
	case "highest":
		reply = call.Say("highest", since, r.Name, amount(r.Max), moment(r.MaxTime.AsTime()))
	case "lowest":
		reply = call.Say("lowest", since, r.Name, amount(r.Min), moment(r.MinTime.AsTime()))
	case "average":
		reply = call.Say("average", since, r.Name, amount(r.Mean))
	default:
		reply = call.Say("change", r.Name, amount(r.First), since, amount(r.Last), moment(r.LastTime.AsTime()))
	}
	result := map[string]any{"name": r.Name, "count": r.Count, "first": r.First, "last": r.Last, "min": r.Min, "max": r.Max, "mean": r.Mean}
	return sdk.Outcome{Reply: reply, Result: result}, nil
}

// figure keeps six significant digits, and never writes an exponent.
func figure(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
