package math

import (
	_ "embed"

	"pipit/plugins/sdk"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "math", Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "calculate", Effect: sdk.Read}, complete, calculate),
		sdk.Define(sdk.Action{Name: "convert_units", Effect: sdk.Read}, convertUnits),
	}}
}
