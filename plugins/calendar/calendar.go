// Package calendar is the plugin that reads and changes the user's calendars, and sums up their day.
package calendar

import (
	_ "embed"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

// New makes the plugin. No action is marked as needing the network, since files and saved copies are read without it.
func New() *sdk.Plugin {
	s := &shelf{}
	return &sdk.Plugin{Name: "calendar", Uses: []string{rpc.Schedule}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.Define(sdk.Action{Name: "list_events", Effect: sdk.Read}, s.list).Offering(s.things),
		sdk.Define(sdk.Action{Name: "check_free", Effect: sdk.Read}, s.checkFree),
		sdk.Define(sdk.Action{Name: "get_day", Effect: sdk.Read}, s.day),
		sdk.DefineResolved(sdk.Action{Name: "add_event", Effect: sdk.Local}, resolveAdd, s.add),
		sdk.DefineResolved(sdk.Action{Name: "move_event", Effect: sdk.Local}, s.resolveMove, s.change),
		sdk.DefineResolved(sdk.Action{Name: "cancel_event", Effect: sdk.Local}, s.resolveCancel, s.change),
		sdk.Define(sdk.Action{Name: "list_calendars", Effect: sdk.Read}, s.calendars),
	}}
}
