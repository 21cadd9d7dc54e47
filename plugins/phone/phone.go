// Package phone is the plugin that works the phone through Termux's commands.
//
// Android reports little. Where the result cannot be read back, a reply says
// that the job was handed to the phone, not that it is done.
package phone

import (
	_ "embed"
	"slices"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
	//go:embed en.status.requests.toml
	statusRequests []byte
	//go:embed en.intents.requests.toml
	intentRequests []byte
)

// phone holds what is slow to ask Android for.
type phone struct {
	contacts cache[contact]
	apps     cache[app]
}

// New makes the plugin.
func New() *sdk.Plugin {
	p := &phone{cache[contact]{name: "contacts", fetch: fetchContacts}, cache[app]{name: "apps", fetch: fetchApps}}
	return &sdk.Plugin{Name: "phone", Uses: []string{rpc.TTS}, Words: words, Requests: slices.Concat(requests, statusRequests, intentRequests), Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "send_sms", Effect: sdk.Outward}, p.resolveSMS, p.sendSMS),
		sdk.DefineResolved(sdk.Action{Name: "read_sms", Effect: sdk.Read}, p.resolveInbox, readSMS),
		sdk.DefineResolved(sdk.Action{Name: "make_call", Effect: sdk.Outward}, p.resolveCall, p.makeCall),
		sdk.Define(sdk.Action{Name: "toggle_wifi", Effect: sdk.Local}, toggleWifi),
		sdk.DefineResolved(sdk.Action{Name: "open_app", Effect: sdk.Local}, p.resolveApp, p.openApp),
		sdk.Define(sdk.Action{Name: "speak", Effect: sdk.Local}, speak),
		sdk.Define(sdk.Action{Name: "set_torch", Effect: sdk.Local}, setTorch),
		sdk.DefineResolved(sdk.Action{Name: "set_volume", Effect: sdk.Local}, resolveVolume, setVolume),
		sdk.DefineResolved(sdk.Action{Name: "set_brightness", Effect: sdk.Local}, resolveBrightness, setBrightness),
		sdk.Define(sdk.Action{Name: "get_battery", Effect: sdk.Read}, getBattery),
		sdk.Define(sdk.Action{Name: "control_media", Effect: sdk.Local}, controlMedia),
		sdk.Define(sdk.Action{Name: "get_location", Effect: sdk.Read}, getLocation),
		sdk.DefineResolved(sdk.Action{Name: "read_calls", Effect: sdk.Read}, p.resolveCallLog, readCalls),
		sdk.DefineResolved(sdk.Action{Name: "get_contact", Effect: sdk.Read}, p.resolveContact, p.tellNumber),
		sdk.DefineResolved(sdk.Action{Name: "read_notifications", Effect: sdk.Read}, p.resolveNotifications, p.readNotifications),
		sdk.Define(sdk.Action{Name: "read_clipboard", Effect: sdk.Read}, readClipboard),
		sdk.DefineResolved(sdk.Action{Name: "copy_text", Effect: sdk.Local}, resolveCopy, copyText),
		sdk.Define(sdk.Action{Name: "get_volume", Effect: sdk.Read}, getVolume),
		sdk.Define(sdk.Action{Name: "get_wifi", Effect: sdk.Read}, getWifi),
		sdk.Define(sdk.Action{Name: "get_storage", Effect: sdk.Read}, getStorage),
		sdk.Define(sdk.Action{Name: "navigate", Effect: sdk.Local}, navigate),
		sdk.DefineResolved(sdk.Action{Name: "play_music", Effect: sdk.Local}, p.resolveMusic, playMusic),
		sdk.DefineResolved(sdk.Action{Name: "run_task", Effect: sdk.Outward}, resolveTask, runTask),
	}}
}
