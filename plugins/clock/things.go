package clock

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/platform/wallclock"
)

// things lists the entries of one kind that are still to ring, each with the action that cancels it.
func things(kind schedulev1.Kind, cancelling string) func(context.Context, *sdk.Call) ([]sdk.Group, error) {
	return func(ctx context.Context, call *sdk.Call) ([]sdk.Group, error) {
		listed, err := schedule(call).List(ctx, &schedulev1.ListRequest{Kind: kind})
		if err != nil {
			return nil, err
		}
		now, group := wallclock.Now(), sdk.Group{Title: call.Say("heading")}
		for _, e := range keep(listed.Entries, func(e *entry) bool { return e.Due != nil || e.PausedWith != nil }) {
			thing := thingOf(call, e, now)
			thing.Removal = sdk.Removal{Action: cancelling, Resolved: cancellation{IDs: []int64{e.Id}}, Label: call.Say("button")}
			if e.Rule.GetUnit() != 0 {
				thing.Removal.ReadBack = call.Say("for_good", name(e, now))
			}
			group.Things = append(group.Things, thing)
		}
		return []sdk.Group{group}, nil
	}
}

func thingOf(call *sdk.Call, e *entry, now time.Time) sdk.Thing {
	thing := sdk.Thing{ID: strconv.FormatInt(e.Id, 10)}
	if e.Due != nil {
		thing.Due = e.Due.AsTime()
	}
	switch e.Kind {
	case timer:
		thing.Title = cmp.Or(e.Label, call.Say("unnamed", call.Language().Length(e.Length.AsDuration())))
		thing.Countdown = e.Due != nil
		if e.PausedWith != nil {
			thing.Detail = call.Say("held", call.Language().Duration(left(e, now)))
		}
	case alarm:
		thing.Title, thing.Detail = timing(e, now), e.Label
		if e.OnPhone && e.Label != "" {
			thing.Detail += " · "
		}
		if e.OnPhone {
			thing.Detail += call.Say("on_phone")
		}
	default:
		thing.Title, thing.Detail = e.Label, timing(e, now)
	}
	return thing
}
