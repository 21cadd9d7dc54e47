package clock

import (
	"context"
	"sync"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
)

// An older listing must not be written over a newer one.
var listingTimers sync.Mutex

// keepingNames has an action end by telling the router the labels of the timers that are set.
func keepingNames[Params any](run func(context.Context, *sdk.Call, Params) (sdk.Outcome, error)) func(context.Context, *sdk.Call, Params) (sdk.Outcome, error) {
	return func(ctx context.Context, call *sdk.Call, params Params) (sdk.Outcome, error) {
		outcome, err := run(ctx, call, params)
		if err == nil {
			keepNames(ctx, call)
		}
		return outcome, err
	}
}

func keepNames(ctx context.Context, call *sdk.Call) {
	listingTimers.Lock()
	defer listingTimers.Unlock()
	listed, err := schedule(call).List(ctx, &schedulev1.ListRequest{Kind: timer})
	if err != nil {
		return // the action is done even so, and the next one lists them again
	}
	var labels []string
	for _, e := range listed.Entries {
		labels = append(labels, e.Label)
	}
	sdk.KeepNames(call.DataFolder(), "timer", labels)
}
