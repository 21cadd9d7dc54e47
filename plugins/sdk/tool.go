// Package sdk makes a pipit plugin out of typed Go functions.
//
// A tool is a function of a struct. The struct gives the JSON Schema: a field is
// required unless its json tag has omitempty, and these tags refine it.
//
//	slot:"duration"    how it is said, if its type does not tell
//	choices:"a b c"    its only values
//	range:"1 100"      a number's bounds
//	jsonschema:"…"     its description
//
// Define turns the function into a Tool, and Plugin.Serve serves the tools.
// An error that a tool returns is said to the user, so word it for them.
package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/types/known/structpb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// What an action does to the world. Outward and Destructive ones wait for a confirmation.
const (
	Read        = pluginv1.Effect_EFFECT_READ
	Local       = pluginv1.Effect_EFFECT_LOCAL
	Outward     = pluginv1.Effect_EFFECT_OUTWARD
	Destructive = pluginv1.Effect_EFFECT_DESTRUCTIVE
)

// Whose words a reply is, if they are not the tool's own.
const (
	FromDocument = pluginv1.Source_SOURCE_DOCUMENT
	FromModel    = pluginv1.Source_SOURCE_MODEL
)

// Action describes a tool. What has a toml tag depends on the language, and may come from Plugin.Words instead.
type Action struct {
	Name    string          `toml:"-"`
	Effect  pluginv1.Effect `toml:"-"`
	Network bool            `toml:"-"` // it needs the internet

	// Choices gives the only values of parameters, where they are too many for a tag.
	Choices map[string][]string `toml:"-"`

	Description string `toml:"description"`
	// Patterns are whole sentences: (one|other), [optional], {param} and {param=fixed value}.
	Patterns []string `toml:"patterns"`
	// Hints are patterns that are tried only when nothing else has understood the request.
	Hints []string `toml:"hints"`
	// Examples are other ways that people ask for it. They may mark values: {param:the words} and {param=fixed value}.
	Examples []string `toml:"examples"`
	// Sample shows the chat model how the parameters are filled.
	Sample Sample `toml:"sample"`
	// Undo takes it back, for "undo that" and "no, make it ten".
	Undo Undo `toml:"undo"`
	// Questions ask for a required parameter that is missing, by its name.
	Questions map[string]string `toml:"questions"`
	// Replies are the formats for Call.Say, by key.
	Replies map[string]string `toml:"replies"`
}

// Sample is one request with the parameters that it means.
type Sample struct {
	Text   string         `toml:"text"`
	Params map[string]any `toml:"params"`
}

// Undo names an action and its parameters. "$name" stands for that field of the first action's result.
type Undo struct {
	Action string            `toml:"action"`
	Params map[string]string `toml:"params"`
}

// Outcome is what a tool did.
type Outcome struct {
	Reply     string          // the sentence for the user
	Result    any             // the same facts, as a struct or map
	Untrusted bool            // Reply holds text from outside, such as a message or a page
	Source    pluginv1.Source // FromDocument or FromModel; unset for the tool's own words
	Further   []Reading
	// Unanswered says that nothing was found, so the user's own documents are tried before Reply is given.
	Unanswered bool
	// Documents are the whole texts that Reply is from. The user's next question may be answered from them.
	Documents []Document
}

// Document is a message, a page or another text from outside.
type Document struct {
	Title, Location, Body string
	// Quoted is the sentence of it that the reply gives, and Answer the words of that which answer a question.
	Quoted, Answer string
}

// Reading is a call of an action that only reads, which may be another plugin's. The host adds its reply to the outcome's.
type Reading struct {
	Action string
	Params map[string]any
	// IfFailed is said in its place. Nothing is if the action is switched off, or needs the internet while pipit is offline.
	IfFailed string
}

// Question is the error for a parameter that is unclear. The user's answer
// replaces that parameter, and the tool is resolved again.
type Question struct {
	Param   string
	Text    string
	Choices []string
}

func (q *Question) Error() string { return q.Text }

// MayHaveHappened marks a failure after which the action may have been done all the same. Any other error says that nothing was.
func MayHaveHappened(err error) error { return unsettled{err} }

type unsettled struct{ error }

func (unsettled) Unwrap() error { return context.DeadlineExceeded }

// Tool is an action with the functions behind it.
type Tool struct {
	action  Action
	schema  func(Action) *jsonschema.Schema
	resolve func(context.Context, *Call, *structpb.Struct) (resolved any, readBack string, err error)
	run     func(context.Context, *Call, *structpb.Struct) (Outcome, error)
	things  func(context.Context, *Call) ([]Group, error)
}

// Define makes a tool of a function. Its context has a deadline.
func Define[Params any](action Action, run func(context.Context, *Call, Params) (Outcome, error)) Tool {
	return DefineResolved(action, func(_ context.Context, _ *Call, params Params) (Params, string, error) { return params, "", nil }, run)
}

// DefineResolved makes a tool of two steps. The first changes nothing: it turns
// what was said into what will be done, and words the read-back that the user
// confirms. The second gets exactly that value, perhaps in a later process, by way of JSON.
func DefineResolved[Params, Resolved any](
	action Action,
	resolve func(context.Context, *Call, Params) (resolved Resolved, readBack string, err error),
	run func(context.Context, *Call, Resolved) (Outcome, error),
) Tool {
	return Tool{
		action: action,
		schema: schemaFor[Params],
		resolve: func(ctx context.Context, call *Call, object *structpb.Struct) (any, string, error) {
			params, err := rpc.FromStruct[Params](object)
			// The schema has passed the value's type, but JSON's numbers are wider than Go's.
			if unfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && strings.HasPrefix(unfit.Value, "number ") {
				err = fmt.Errorf("%s is out of range for %s", strings.TrimPrefix(unfit.Value, "number "), unfit.Field)
			}
			if err != nil {
				return nil, "", err
			}
			return resolve(ctx, call, params)
		},
		run: func(ctx context.Context, call *Call, object *structpb.Struct) (Outcome, error) {
			resolved, err := rpc.FromStruct[Resolved](object)
			if err != nil {
				return Outcome{}, err
			}
			return run(ctx, call, resolved)
		},
	}
}
