// Package sdktest calls a plugin's tools in a test as pipit would, without a process around them.
//
//	host := sdktest.New(t, plugin)
//	if got := host.Call("roll_dice", `{"sides": 6}`); got.Err != nil { … }
//
// A tool that dials a service needs a running pipit, and is not for this package.
package sdktest

import (
	"context"
	"errors"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"pipit/plugins/sdk"
	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// Host stands where the tools service does.
type Host struct {
	// Folder is the plugin's DataFolder, empty at first.
	Folder string
	// Timeout bounds each step of a call.
	Timeout time.Duration

	t       testing.TB
	server  sdk.Server
	schemas map[string]params.Schema
}

// New fails the test if the plugin's manifest is unsound. It sets environment variables, so the test cannot be parallel.
func New(t testing.TB, plugin *sdk.Plugin) *Host {
	t.Helper()
	h := &Host{Folder: t.TempDir(), Timeout: time.Minute, t: t, server: plugin.Server(), schemas: map[string]params.Schema{}}
	t.Setenv(rpc.PluginDataVariable, h.Folder)
	h.Configure("null")
	for _, action := range plugin.Manifest().Actions {
		schema, err := params.Parse(action.ParamsSchema)
		if err != nil {
			t.Fatalf("%s: %v", action.Name, err)
		}
		h.schemas[action.Name] = schema
	}
	return h
}

// Configure gives the plugin its settings, as JSON.
func (h *Host) Configure(settings string) { h.t.Setenv(rpc.PluginSettingsVariable, settings) }

// Answer is how far a call got, and what it gave.
type Answer struct {
	// Question is set if a parameter is missing or unclear. Then nothing ran.
	Question *pluginv1.Question
	// ReadBack is what the user is asked to confirm.
	ReadBack  string
	Reply     string
	Result    map[string]any
	Untrusted bool
	Err       error

	call *pluginv1.CallRequest
}

// String is what the user would hear last.
func (a Answer) String() string {
	switch {
	case a.Err != nil:
		return a.Err.Error()
	case a.Question != nil:
		return a.Question.Text
	case a.Reply == "":
		return a.ReadBack
	}
	return a.Reply
}

// Call prepares and commits an action, confirming it if need be. The parameters are a JSON object.
func (h *Host) Call(action, parameters string) Answer {
	h.t.Helper()
	return h.Commit(h.Prepare(action, parameters))
}

// Prepare checks the parameters against the schema and resolves them. It runs nothing.
func (h *Host) Prepare(action, parameters string) Answer {
	h.t.Helper()
	schema, known := h.schemas[action]
	values := &structpb.Struct{}
	if err := values.UnmarshalJSON([]byte(parameters)); err != nil || !known {
		h.t.Fatalf("there is no action %s, or %s is not a JSON object", action, parameters)
	}
	if missing, err := schema.Check(values.AsMap()); err != nil {
		return Answer{Err: err}
	} else if missing != "" {
		return Answer{Question: &pluginv1.Question{Param: missing, Text: schema.Question(missing)}}
	}
	ctx, cancel := context.WithTimeout(h.t.Context(), h.Timeout)
	defer cancel()
	resolved, err := h.server.Resolve(ctx, &pluginv1.ResolveRequest{Action: action, Params: values})
	if err != nil {
		return Answer{Err: errors.New(explain.Error(err))}
	}
	return Answer{Question: resolved.Question, ReadBack: resolved.ReadBack, call: &pluginv1.CallRequest{Action: action, Resolved: resolved.Resolved}}
}

// Commit runs what was prepared, unless that was a question or a failure.
func (h *Host) Commit(prepared Answer) Answer {
	if prepared.Err != nil || prepared.Question != nil {
		return prepared
	}
	ctx, cancel := context.WithTimeout(h.t.Context(), h.Timeout)
	defer cancel()
	called, err := h.server.Call(ctx, prepared.call)
	if err != nil {
		return Answer{ReadBack: prepared.ReadBack, Err: errors.New(explain.Error(err))}
	}
	outcome := called.Outcome
	return Answer{ReadBack: prepared.ReadBack, Reply: outcome.Reply, Result: outcome.Result.AsMap(), Untrusted: outcome.Untrusted}
}

// Expect makes a Call, and fails the test unless the user would hear exactly that.
func (h *Host) Expect(action, parameters, heard string) Answer {
	h.t.Helper()
	answer := h.Call(action, parameters)
	if answer.String() != heard {
		h.t.Errorf("%s %s\n gives: %s\n wanted: %s", action, parameters, answer, heard)
	}
	return answer
}
