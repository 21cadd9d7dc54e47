// Package feeds is the plugin that says how a feed is doing, and sets its alerts.
package feeds

import (
	"context"
	_ "embed"
	"slices"
	"strings"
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
		sdk.DefineResolved(sdk.Action{Name: "get_report", Effect: sdk.Read}, resolveReport, getReport),
		sdk.DefineResolved(sdk.Action{Name: "set_feed_alert", Effect: sdk.Local}, resolveAlert, setAlert),
		sdk.DefineResolved(sdk.Action{Name: "list_feed_alerts", Effect: sdk.Read}, resolveFeedOrAll, listAlerts),
		sdk.DefineResolved(sdk.Action{Name: "cancel_feed_alert", Effect: sdk.Local}, resolveCancel, cancelAlerts),
	}}
}

type feedParams struct {
	Name string `json:"name,omitempty" slot:"name" jsonschema:"the feed, such as bitcoin"`
}

func client(call *sdk.Call) feedsv1.FeedsServiceClient {
	return feedsv1.NewFeedsServiceClient(call.Dial(rpc.Feeds))
}

func resolveFeed(ctx context.Context, call *sdk.Call, params feedParams) (feedParams, string, error) {
	feed, err := findFeed(ctx, call, params.Name)
	return feedParams{feed.GetName()}, "", err
}

func findFeed(ctx context.Context, call *sdk.Call, said string) (*feedsv1.Feed, error) {
	listed, err := client(call).List(ctx, &feedsv1.ListRequest{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, feed := range listed.Feeds {
		names = append(names, feed.Name)
	}
	found := matching(names, said)
	addable := matching(append(listed.Unused, listed.Presets...), said)
	switch {
	case len(found) == 1:
		return listed.Feeds[slices.Index(names, found[0])], nil
	case len(found) > 1:
		return nil, &sdk.Question{Param: "name", Text: call.Say("which", call.Language().List(found, "or")), Choices: found}
	case said != "" && len(addable) == 1:
		return nil, call.Fail("not_added", addable[0])
	case len(names) == 0:
		return nil, call.Fail("none")
	}
	return nil, call.Fail("unknown", said, call.Language().List(names, "and"))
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
