package lists

import (
	"context"
	"strconv"

	"pipit/plugins/sdk"
)

// things gives each list as a group, whose items are ticked off.
func (s *store) things(ctx context.Context, call *sdk.Call) ([]sdk.Group, error) {
	all, err := s.load(ctx, call)
	byList := map[string][]sdk.Thing{}
	for _, it := range all {
		byList[it.List] = append(byList[it.List], sdk.Thing{
			ID: strconv.FormatInt(it.ID, 10), Title: it.Text,
			Removal: sdk.Removal{Action: "remove_from_list", Resolved: removal{List: it.List, IDs: []int64{it.ID}}},
		})
	}
	var groups []sdk.Group
	for _, list := range all.lists() {
		groups = append(groups, sdk.Group{Title: call.Say("heading", list), Things: byList[list]})
	}
	return groups, err
}
