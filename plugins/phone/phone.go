// Package phone is the plugin that works the phone through Termux's commands.
//
// Android reports little. Where the result cannot be read back, a reply says
// that the job was handed to the phone, not that it is done.
package phone

import (
	"context"
	_ "embed"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

//go:embed en.toml
var words []byte

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "phone", Words: words, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "send_sms", Effect: sdk.Outward}, resolveSMS, sendSMS),
		sdk.Define(sdk.Action{Name: "toggle_wifi", Effect: sdk.Local}, toggleWifi),
		sdk.DefineResolved(sdk.Action{Name: "open_app", Effect: sdk.Local}, resolveApp, openApp),
		sdk.Define(sdk.Action{Name: "speak", Effect: sdk.Local}, speak),
	}}
}

type speakParams struct {
	Text string `json:"text"`
}

func speak(ctx context.Context, call *sdk.Call, params speakParams) (sdk.Outcome, error) {
	return sdk.Outcome{Reply: call.Say("handed"), Result: params}, termux.Do(ctx, params.Text, "termux-tts-speak")
}
