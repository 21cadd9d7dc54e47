package notes

import (
	"context"

	"pipit/plugins/sdk"
	"pipit/services/platform/wallclock"
)

const mostShown = 10

// things offers the newest notes.
func (f *folder) things(_ context.Context, call *sdk.Call) ([]sdk.Group, error) {
	all, err := f.notes(call)
	group, now := sdk.Group{Title: call.Say("heading")}, wallclock.Now()
	for _, n := range all[:min(len(all), mostShown)] {
		thing := sdk.Thing{ID: n.reference(), Title: opening(n.prose()), Detail: call.Language().Moment(n.changed, now)}
		if n.isOneLine() {
			thing.Removal = sdk.Removal{
				Action: "forget_note", Resolved: forgetting{[]string{thing.ID}}, Label: call.Say("delete"), ReadBack: call.Say("confirm", thing.Title),
			}
		}
		group.Things = append(group.Things, thing)
	}
	return []sdk.Group{group}, err
}
