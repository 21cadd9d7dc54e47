package sdk_test

import (
	"context"
	"fmt"

	"pipit/plugins/sdk"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// A function of a struct is a tool. A plugin's main would end with plugin.Serve().
func ExampleDefine() {
	type params struct {
		Name string `json:"name" slot:"name"`
	}
	greet := func(_ context.Context, _ *sdk.Call, p params) (sdk.Outcome, error) {
		return sdk.Outcome{Reply: "Hello, " + p.Name + "."}, nil
	}
	plugin := &sdk.Plugin{Name: "manners", Tools: []sdk.Tool{
		sdk.Define(sdk.Action{Name: "greet", Effect: sdk.Read, Description: "Greet someone", Patterns: []string{"greet {name}"}}, greet),
	}}

	said, _ := rpc.ToStruct(params{Name: "Sam"})
	called, _ := plugin.Server().Call(context.Background(), &pluginv1.CallRequest{Action: "greet", Resolved: said})
	fmt.Println(called.Outcome.Reply)
	// Output: Hello, Sam.
}

// The first step asks about what is unclear, and words what the user confirms.
func ExampleDefineResolved() {
	type params struct {
		Door string `json:"door"`
	}
	resolve := func(_ context.Context, _ *sdk.Call, p params) (params, string, error) {
		if p.Door != "front" && p.Door != "back" {
			return p, "", &sdk.Question{Param: "door", Text: "Front or back?", Choices: []string{"front", "back"}}
		}
		return p, "Ring the " + p.Door + " door's bell?", nil
	}
	ring := func(context.Context, *sdk.Call, params) (sdk.Outcome, error) {
		return sdk.Outcome{Reply: "I rang it."}, nil
	}
	plugin := &sdk.Plugin{Name: "doors", Tools: []sdk.Tool{sdk.DefineResolved(sdk.Action{Name: "ring_bell", Effect: sdk.Outward}, resolve, ring)}}

	for _, door := range []string{"side", "back"} {
		said, _ := rpc.ToStruct(params{Door: door})
		resolved, _ := plugin.Server().Resolve(context.Background(), &pluginv1.ResolveRequest{Action: "ring_bell", Params: said})
		fmt.Println(resolved.Question.GetText() + resolved.ReadBack)
	}
	// Output:
	// Front or back?
	// Ring the back door's bell?
}
