// Package feeds is the plugin that says how a feed is doing.
package feeds

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"time"
	"unicode"

	"pipit/plugins/sdk"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

//go:embed en.toml
var words []byte

//go:embed en.requests.toml
var requests []byte

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "feeds", Uses: []string{rpc.Feeds}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "get_report", Effect: sdk.Read}, findFeed, getReport),
	}}
}

type reportParams struct {
	Name string `json:"name,omitempty" slot:"name" jsonschema:"the feed, such as bitcoin"`
}

func client(call *sdk.Call) feedsv1.FeedsServiceClient {
	return feedsv1.NewFeedsServiceClient(call.Dial(rpc.Feeds))
}

func findFeed(ctx context.Context, call *sdk.Call, params reportParams) (reportParams, string, error) {
	listed, err := client(call).List(ctx, &feedsv1.ListRequest{})
	if err != nil {
		return params, "", err
	}
	var names []string
	for _, feed := range listed.Feeds {
		names = append(names, feed.Name)
	}
	found := matching(names, params.Name)
	addable := matching(append(listed.Unused, listed.Presets...), params.Name)
	switch {
	case len(found) == 1:
		return reportParams{found[0]}, "", nil
	case len(found) > 1:
		return params, "", &sdk.Question{Param: "name", Text: call.Say("which", call.Language().List(found, "or")), Choices: found}
	case params.Name != "" && len(addable) == 1:
		return params, "", call.Fail("not_added", addable[0])
	case len(names) == 0:
		return params, "", call.Fail("none")
	}
	return params, "", call.Fail("unknown", params.Name, call.Language().List(names, "and"))
}

// matching prefers the name itself, then names within what was said ("the bitcoin price"), then names that hold it.
func matching(names []string, said string) []string {
	heard := wordsOf(said)
	within := func(part, whole []string) bool {
		return !slices.ContainsFunc(part, func(word string) bool { return !slices.Contains(whole, word) })
	}
	for _, matches := range []func(name []string) bool{
		func(name []string) bool { return strings.Join(name, "") == strings.Join(heard, "") },
		func(name []string) bool { return within(name, heard) },
		func(name []string) bool { return within(heard, name) },
	} {
		if found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matches(wordsOf(name)) }); len(found) > 0 {
			if slices.Contains(found, said) {
				return []string{said}
			}
			return found
		}
	}
	return nil
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func getReport(ctx context.Context, call *sdk.Call, params reportParams) (sdk.Outcome, error) {
	response, err := client(call).GetReport(ctx, &feedsv1.GetReportRequest{Name: params.Name})
	if err != nil {
		return sdk.Outcome{}, err
	}
	report := response.Report
	reply := report.Brief
	if report.SourceError != "" {
		reply += " " + call.Say("failing")
	}
	result := map[string]any{"name": report.Name, "count": report.Count, "rejected": report.Rejected}
	if report.Count > 0 {
		result["last"], result["time"] = report.Last, report.LastTime.AsTime().Format(time.RFC3339)
		result["min"], result["max"], result["mean"], result["stddev"] = report.Min, report.Max, report.Mean, report.Stddev
	}
	return sdk.Outcome{Reply: reply, Result: result}, nil
}
