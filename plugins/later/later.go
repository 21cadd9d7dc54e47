// Package later is the plugin that lists and cancels the actions that are set for later. The tools service sets and runs them.
package later

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/proto/rpc"
	"pipit/services/language/terms"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

const mostSaid = 5

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "later", Uses: []string{rpc.Schedule}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.Define(sdk.Action{Name: "list_later", Effect: sdk.Read}, list).Offering(things),
		sdk.DefineResolved(sdk.Action{Name: "cancel_later", Effect: sdk.Local}, resolveCancel, cancel),
	}}
}

type entry = schedulev1.Entry

func schedule(call *sdk.Call) schedulev1.ScheduleServiceClient {
	return schedulev1.NewScheduleServiceClient(call.Dial(rpc.Schedule))
}

func waiting(ctx context.Context, call *sdk.Call) ([]*entry, error) {
	listed, err := schedule(call).List(ctx, &schedulev1.ListRequest{Kind: schedulev1.Kind_KIND_ACTION})
	return listed.GetEntries(), err
}

func names(call *sdk.Call, entries []*entry) (all []string) {
	for _, e := range entries {
		all = append(all, call.Say("one", e.Label, call.Language().Moment(e.Due.AsTime(), wallclock.Now())))
	}
	return all
}

func said(call *sdk.Call, entries []*entry, conjunction string) string {
	items := names(call, entries[:min(len(entries), mostSaid)])
	if len(entries) > mostSaid {
		items = append(items, call.Say("more", len(entries)-mostSaid))
	}
	return call.Language().List(items, conjunction)
}

func result(entries []*entry) map[string]any {
	all := []map[string]string{}
	for _, e := range entries {
		all = append(all, map[string]string{"id": strconv.FormatInt(e.Id, 10), "words": e.Label, "due": e.Due.AsTime().In(wallclock.Zone()).Format(time.RFC3339)})
	}
	return map[string]any{"actions": all}
}

// A reply is marked as untrusted, which keeps a waiting message's words out of the history.
func list(ctx context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	all, err := waiting(ctx, call)
	if len(all) == 0 {
		return sdk.Outcome{Reply: call.Say("none"), Result: result(nil)}, err
	}
	return sdk.Outcome{Reply: call.Say("some", said(call, all, "and")), Result: result(all), Untrusted: true}, nil
}

func things(ctx context.Context, call *sdk.Call) ([]sdk.Group, error) {
	all, err := waiting(ctx, call)
	group := sdk.Group{Title: call.Say("heading")}
	for _, e := range all {
		group.Things = append(group.Things, sdk.Thing{
			ID: strconv.FormatInt(e.Id, 10), Title: e.Label, Detail: call.Language().Moment(e.Due.AsTime(), wallclock.Now()), Due: e.Due.AsTime(),
			Removal: sdk.Removal{Action: "cancel_later", Resolved: cancellation{[]int64{e.Id}}, Label: call.Say("cancel")},
		})
	}
	return []sdk.Group{group}, err
}

type cancelParams struct {
	About  string `json:"about,omitempty" jsonschema:"words from the action"`
	When   string `json:"when,omitempty" slot:"when"`
	Which  string `json:"which,omitempty" choices:"all next last"`
	Choice string `json:"choice,omitempty" jsonschema:"the answer to which one"`
	ID     string `json:"id,omitempty"`
}

type cancellation struct {
	IDs []int64 `json:"ids"`
}

func resolveCancel(ctx context.Context, call *sdk.Call, params cancelParams) (c cancellation, readBack string, err error) {
	found, err := waiting(ctx, call)
	if err != nil {
		return c, "", err
	}
	due, isTime := call.Language().ReadTime(params.When)
	if params.When != "" && !isTime {
		return c, "", call.Fail("unclear", params.When)
	}
	general := terms.Of(call.Say("words_for_any"))
	wanted := slices.DeleteFunc(terms.Of(params.About), func(term string) bool { return slices.Contains(general, term) })
	found = slices.DeleteFunc(found, func(e *entry) bool {
		return params.ID != "" && params.ID != strconv.FormatInt(e.Id, 10) ||
			len(wanted) > 0 && !terms.Of(e.Label).Cover(wanted) ||
			isTime && !due.Covers(when.Rule{Start: e.Due.AsTime()}, wallclock.Now())
	})
	choices := names(call, found[:min(len(found), mostSaid)])
	switch at := slices.Index(choices, params.Choice); {
	case len(found) == 0:
		return c, "", call.Fail("none")
	case at >= 0:
		found = found[at : at+1]
	case len(found) == 1 || params.Which == "next":
		found = found[:1]
	case params.Which == "last":
		found = []*entry{slices.MaxFunc(found, func(a, b *entry) int { return cmp.Compare(a.Id, b.Id) })}
	case params.Which == "all":
		readBack = call.Say("confirm", said(call, found, "and"))
	default:
		return c, "", &sdk.Question{Param: "choice", Choices: choices, Text: call.Say("which", said(call, found, "or"))}
	}
	for _, e := range found {
		c.IDs = append(c.IDs, e.Id)
	}
	return c, readBack, nil
}

func cancel(ctx context.Context, call *sdk.Call, c cancellation) (sdk.Outcome, error) {
	gone, err := schedule(call).Cancel(ctx, &schedulev1.CancelRequest{Ids: c.IDs})
	if status.Code(err) == codes.NotFound {
		err = call.Fail("too_late")
	}
	if err != nil {
		return sdk.Outcome{}, err
	}
	return sdk.Outcome{Reply: call.Say("cancelled", said(call, gone.Entries, "and")), Result: result(gone.Entries), Untrusted: true}, nil
}
