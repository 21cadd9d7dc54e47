package feeds

import (
	"context"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	feedsv1 "pipit/proto/pipit/feeds/v1"
)

// The kinds of rule that can be set in words.
const (
	above = "above"
	below = "below"
	move  = "move"
)

const (
	// The time that a move may take, if the rule names none.
	usualPeriod = 24 * time.Hour
	// A reply that is listened to names no more alerts than this.
	mostSaid = 5
)

type alertParams struct {
	Name  string  `json:"name,omitempty" slot:"name" jsonschema:"the feed, such as bitcoin"`
	Kind  string  `json:"kind,omitempty" choices:"above below move" jsonschema:"move is by a percentage, either way, within a day"`
	Level float64 `json:"level"`
}

// canBeSet reports whether set_feed_alert makes such a rule.
func canBeSet(rule *feedsv1.Rule) bool {
	return rule.Kind == above || rule.Kind == below || rule.Kind == move && rule.Period.AsDuration() == usualPeriod
}

func rulesOf(ctx context.Context, call *sdk.Call, name string) ([]*feedsv1.Rule, error) {
	listed, err := client(call).ListAlerts(ctx, &feedsv1.ListAlertsRequest{Name: name})
	return listed.GetRules(), err
}

func texts(rules []*feedsv1.Rule) []string {
	all := []string{}
	for _, rule := range rules {
		all = append(all, rule.Text)
	}
	return all
}

// some lists the first few rules, and counts the rest.
func some(call *sdk.Call, rules []*feedsv1.Rule, link string) string {
	var said []string
	for _, rule := range rules[:min(len(rules), mostSaid)] {
		said = append(said, call.Say("rule", rule.Text))
	}
	if len(rules) > mostSaid {
		said = append(said, call.Say("more", len(rules)-mostSaid))
	}
	return call.Language().List(said, link)
}

// resolveAlert takes "when it hits 70000" as a crossing from the side that the feed is on now.
func resolveAlert(ctx context.Context, call *sdk.Call, params alertParams) (alertParams, string, error) {
	feed, err := findFeed(ctx, call, params.Name)
	if err != nil {
		return params, "", err
	}
	unnamed := params.Name == ""
	params.Name = feed.Name
	switch {
	case params.Kind != "":
	case feed.Last == nil || feed.Last.Value == params.Level:
		return params, "", &sdk.Question{Param: "kind", Text: call.Say("side"), Choices: []string{above, below}}
	case feed.Last.Value < params.Level:
		params.Kind = above
	default:
		params.Kind = below
	}
	if unnamed { // it is the only feed, but the request may not be about a feed at all
		return params, call.Say("confirm", feed.Name), nil
	}
	return params, "", nil
}

func setAlert(ctx context.Context, call *sdk.Call, params alertParams) (sdk.Outcome, error) {
	rules, err := rulesOf(ctx, call, params.Name)
	if err != nil {
		return sdk.Outcome{}, err
	}
	for _, rule := range rules {
		if canBeSet(rule) && rule.Kind == params.Kind && rule.Level == params.Level {
			// Adding it again would reset its cool-down, and an undo would take away what was there before.
			return sdk.Outcome{Reply: call.Say("already", rule.Text), Result: map[string]any{"id": rule.Id}}, nil
		}
	}
	added, err := client(call).AddAlert(ctx, &feedsv1.AddAlertRequest{Rule: &feedsv1.Rule{Feed: params.Name, Kind: params.Kind, Level: params.Level}})
	if err != nil {
		return sdk.Outcome{}, err
	}
	rule := added.Rule
	reply := call.Say("set", rule.Text)
	if rule.Tripped {
		reply += " " + call.Say("beyond", rule.Kind)
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{
		"id": rule.Id, "name": rule.Feed, "kind": rule.Kind, "level": rule.Level, "text": rule.Text, "tripped": rule.Tripped,
	}}, nil
}

// resolveFeedOrAll leaves the name empty for every feed.
func resolveFeedOrAll(ctx context.Context, call *sdk.Call, params feedParams) (feedParams, string, error) {
	if params.Name == "" {
		return params, "", nil
	}
	return resolveFeed(ctx, call, params)
}

func listAlerts(ctx context.Context, call *sdk.Call, params feedParams) (sdk.Outcome, error) {
	rules, err := rulesOf(ctx, call, params.Name)
	if err != nil {
		return sdk.Outcome{}, err
	}
	listed, err := client(call).List(ctx, &feedsv1.ListRequest{})
	if err != nil {
		return sdk.Outcome{}, err
	}
	var tripped []*feedsv1.Rule
	for _, feed := range listed.Feeds {
		tripped = append(tripped, trippedOf(rules, feed.Name, feed.Last, time.Now())...)
	}
	var reply string
	switch {
	case len(rules) > 0:
		reply = call.Say("alerts", call.Language().Count(len(rules), "feed alert"), some(call, rules, "and"))
	case params.Name != "":
		reply = call.Say("no_alerts_on", params.Name)
	default:
		reply = call.Say("no_alerts")
	}
	if len(tripped) > 0 {
		reply += " " + call.Say("tripped", some(call, tripped, "and"))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"alerts": texts(rules), "tripped": texts(tripped)}}, nil
}

type cancelParams struct {
	Name  string   `json:"name,omitempty" slot:"name" jsonschema:"the feed, such as bitcoin"`
	Kind  string   `json:"kind,omitempty" choices:"above below move"`
	Level *float64 `json:"level,omitempty" slot:"number"`
	All   bool     `json:"all,omitempty" jsonschema:"every one that fits"`
}

type cancellation struct {
	IDs []uint32 `json:"ids"`
}

// meant gives the rules that fit what was said. The name may be a rule's own words, as in the answer to a question or an undo.
func (p cancelParams) meant(ctx context.Context, call *sdk.Call) ([]*feedsv1.Rule, error) {
	rules, err := rulesOf(ctx, call, "")
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(rules, func(rule *feedsv1.Rule) bool { return strings.EqualFold(rule.Text, p.Name) }); at >= 0 {
		return rules[at : at+1], nil
	}
	feed, _, err := resolveFeedOrAll(ctx, call, feedParams{p.Name})
	return slices.DeleteFunc(rules, func(rule *feedsv1.Rule) bool {
		otherFeed := feed.Name != "" && rule.Feed != feed.Name
		otherKind := p.Kind != "" && rule.Kind != p.Kind
		otherLevel := p.Level != nil && rule.Level != *p.Level
		return otherFeed || otherKind || otherLevel
	}), err
}

// resolveCancel asks for a yes where an undo could not bring the alerts back, or where nothing was said of which is meant.
func resolveCancel(ctx context.Context, call *sdk.Call, params cancelParams) (cancellation, string, error) {
	var chosen cancellation
	rules, err := params.meant(ctx, call)
	switch {
	case err != nil:
		return chosen, "", err
	case len(rules) == 0:
		return chosen, "", call.Fail("no_such")
	case len(rules) > 1 && !params.All:
		return chosen, "", &sdk.Question{Param: "name", Text: call.Say("which_alert", some(call, rules, "or")), Choices: texts(rules)}
	}
	for _, rule := range rules {
		chosen.IDs = append(chosen.IDs, rule.Id)
	}
	unspecified := params.Name == "" && params.Level == nil
	if len(rules) > 1 || !canBeSet(rules[0]) || unspecified {
		return chosen, call.Say("confirm", call.Language().Count(len(rules), "feed alert"), some(call, rules, "and")), nil
	}
	return chosen, "", nil
}

func cancelAlerts(ctx context.Context, call *sdk.Call, chosen cancellation) (sdk.Outcome, error) {
	rules, err := rulesOf(ctx, call, "")
	if err != nil {
		return sdk.Outcome{}, err
	}
	rules = slices.DeleteFunc(rules, func(rule *feedsv1.Rule) bool { return !slices.Contains(chosen.IDs, rule.Id) })
	if len(rules) == 0 {
		return sdk.Outcome{}, call.Fail("no_such")
	}
	for _, rule := range rules {
		if _, err := client(call).RemoveAlert(ctx, &feedsv1.RemoveAlertRequest{Id: rule.Id}); err != nil {
			return sdk.Outcome{}, err
		}
	}
	result := map[string]any{"cancelled": texts(rules)}
	if len(rules) == 1 && canBeSet(rules[0]) {
		result["name"], result["kind"], result["level"] = rules[0].Feed, rules[0].Kind, rules[0].Level
	}
	return sdk.Outcome{Reply: call.Say("cancelled", call.Language().Count(len(rules), "feed alert"), some(call, rules, "and")), Result: result}, nil
}
