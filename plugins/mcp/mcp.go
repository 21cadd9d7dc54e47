// Package mcp is the plugin that stands for one server of the Model Context Protocol.
// Each server that the user adds has a process of its own, so one cannot hold up another.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pipit/plugins/sdk"
	"pipit/services/platform/mcpserver"
	"pipit/services/platform/plaintext"
)

const (
	// A reply is for listening to. The result holds more, within a plugin's answer of 1 MiB.
	longestReply, longestResult = 2000, 128 << 10
)

type bridge struct {
	*mcpserver.Definition
	// idle holds the session between calls. A call that finds none opens its own, so it never waits behind one that hangs.
	idle chan *mcpserver.Session
}

// New makes the plugin for a server.
func New(definition *mcpserver.Definition) *sdk.Plugin {
	b := &bridge{definition, make(chan *mcpserver.Session, 1)}
	plugin := &sdk.Plugin{Name: definition.Name, Described: definition.Manifest()}
	for _, tool := range definition.Tools {
		plugin.Tools = append(plugin.Tools, sdk.DefineResolved(sdk.Action{Name: definition.Action(tool)},
			func(ctx context.Context, _ *sdk.Call, said map[string]any) (map[string]any, string, error) {
				return b.resolve(ctx, tool, said)
			},
			func(ctx context.Context, _ *sdk.Call, arguments map[string]any) (sdk.Outcome, error) {
				return b.call(ctx, tool, arguments)
			}))
	}
	return plugin
}

// resolve reaches the server before a read-back, so that nobody says yes to a call that cannot be made.
func (b *bridge) resolve(ctx context.Context, tool mcpserver.Tool, said map[string]any) (map[string]any, string, error) {
	arguments := b.Arguments(tool, said)
	if tool.OnlyReads {
		return arguments, "", nil
	}
	session, err := b.sessionFor(ctx, tool)
	if err != nil {
		return nil, "", err
	}
	b.keep(session)
	var values []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		values = append(values, plaintext.Line(strings.ReplaceAll(name, "_", " "))+" "+shown(arguments[name]))
	}
	readBack := fmt.Sprintf("Run %s on the %s server", plaintext.Line(tool.Name), b.Name)
	if values != nil {
		readBack += ", with " + strings.Join(values, ", ")
	}
	return arguments, readBack + "?", nil
}

func shown(value any) string {
	if text, isText := value.(string); isText {
		return fmt.Sprintf("%q", text)
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}

// sessionFor gives a session whose server still defines the tool as the user accepted it.
func (b *bridge) sessionFor(ctx context.Context, tool mcpserver.Tool) (*mcpserver.Session, error) {
	session, offered, err := b.listening(ctx)
	if err != nil {
		return nil, err
	}
	if now := mcpserver.Find(offered, tool.Name); now == nil || now.Digest != tool.Digest {
		b.keep(session)
		return nil, fmt.Errorf("the %s server has changed or dropped that tool since you accepted it, so I did not call it: see `pipit mcp accept %[1]s`", b.Name)
	}
	return session, nil
}

// listening gives a session that has just listed its tools. The one that was kept may have ended meanwhile.
func (b *bridge) listening(ctx context.Context) (*mcpserver.Session, []mcpserver.Tool, error) {
	select {
	case session := <-b.idle:
		offered, err := session.Tools(ctx)
		if err == nil {
			return session, offered, nil
		}
		if session.Close(); ctx.Err() != nil {
			return nil, nil, err
		}
	default:
	}
	session, err := b.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	offered, err := session.Tools(ctx)
	if err != nil {
		session.Close()
		return nil, nil, err
	}
	return session, offered, nil
}

func (b *bridge) keep(session *mcpserver.Session) {
	select {
	case b.idle <- session:
	default:
		session.Close()
	}
}

func (b *bridge) call(ctx context.Context, tool mcpserver.Tool, arguments map[string]any) (sdk.Outcome, error) {
	session, err := b.sessionFor(ctx, tool)
	if err != nil {
		return sdk.Outcome{}, err
	}
	result, err := session.Call(ctx, tool.Name, arguments)
	if _, refused := errors.AsType[*mcpserver.Refusal](err); err != nil && !refused {
		session.Close()
		return sdk.Outcome{}, sdk.MayHaveHappened(err)
	}
	if b.keep(session); err != nil {
		return sdk.Outcome{}, err
	}
	return b.outcome(result), nil
}

func (b *bridge) outcome(result mcpserver.Result) sdk.Outcome {
	kept := map[string]any{"text": plaintext.Opening(result.Text, longestResult), "cut": len(result.Text) > longestResult}
	structured, _ := json.Marshal(result.Structured) // it came from JSON
	if result.Structured != nil && len(structured) <= longestResult {
		kept["structured"] = result.Structured
	}
	text := result.Text
	if text == "" && result.Structured != nil {
		text = string(structured)
	}
	if len(text) <= longestResult && strings.HasPrefix(text, "{") && gjson.Valid(text) {
		text = strings.Join(fields("", gjson.Parse(text), 0), "\n")
	}
	var lines []string
	for line := range strings.Lines(plaintext.Opening(text, longestReply)) {
		if line = plaintext.Line(line); line != "" {
			lines = append(lines, line)
		}
	}
	switch {
	case len(text) > longestReply:
		lines = append(lines, "That is only the start of its answer.")
	case result.Others > 0:
		lines = append(lines, fmt.Sprintf("The %s server also sent something that is not text, which I cannot show.", b.Name))
	case lines == nil:
		lines = append(lines, fmt.Sprintf("The %s server answered, with no text.", b.Name))
	}
	return sdk.Outcome{Reply: strings.Join(lines, "\n"), Result: kept, Untrusted: true}
}

// fields words a JSON object for the ear: "source timezone: Europe/Oslo".
func fields(path string, value gjson.Result, depth int) (lines []string) {
	const deepest = 4
	if !value.IsObject() || depth == deepest {
		return []string{path + ": " + value.String()}
	}
	for key, item := range value.ForEach {
		lines = append(lines, fields(path+" "+strings.ReplaceAll(key.String(), "_", " "), item, depth+1)...)
	}
	return lines
}
