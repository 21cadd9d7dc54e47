// Package clock is the plugin that tells the time and sets timers.
package clock

import (
	"context"
	_ "embed"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/spoken"
	"pipit/services/platform/wallclock"
)

//go:embed en.toml
var words []byte

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "clock", Uses: []string{rpc.Schedule}, Words: words, Tools: []sdk.Tool{
		sdk.Define(sdk.Action{Name: "get_time", Effect: sdk.Read}, getTime),
		sdk.Define(sdk.Action{Name: "set_timer", Effect: sdk.Local}, setTimer),
	}}
}

type timeParams struct {
	Of string `json:"of,omitempty" choices:"time date"`
}

func getTime(_ context.Context, call *sdk.Call, params timeParams) (sdk.Outcome, error) {
	now := wallclock.Now()
	reply := call.Say("time", now.Format("3:04 PM"))
	if params.Of == "date" {
		reply = call.Say("date", now.Format("Monday, January 2, 2006"))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"time": now.Format(time.RFC3339), "zone": now.Location().String()}}, nil
}

type timerParams struct {
	Seconds int    `json:"seconds" slot:"duration"`
	Label   string `json:"label,omitempty" slot:"name"`
}

func setTimer(ctx context.Context, call *sdk.Call, params timerParams) (sdk.Outcome, error) {
	added, err := schedulev1.NewScheduleServiceClient(call.Dial(rpc.Schedule)).AddTimer(ctx, &schedulev1.AddTimerRequest{
		Length: &durationpb.Duration{Seconds: int64(params.Seconds)}, Label: params.Label,
	})
	if err != nil {
		return sdk.Outcome{}, err
	}
	length := spoken.Duration(added.Entry.Length.AsDuration())
	reply := call.Say("set", length)
	if params.Label != "" {
		reply = call.Say("set_named", params.Label, length)
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{
		"id": added.Entry.Id, "seconds": params.Seconds, "due": added.Entry.Due.AsTime().Format(time.RFC3339),
	}}, nil
}
