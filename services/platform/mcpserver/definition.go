// Package mcpserver reaches a server of the Model Context Protocol, and describes its tools as pipit's actions.
//
// Nothing that a server says of itself is trusted. A Definition holds the tools as the user
// accepted them, and only the user marks one as reading.
package mcpserver

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Definition is a server that the user has added. It is kept as JSON among their plugins.
type Definition struct {
	Name string `json:"name"`

	// Either Command is started in Folder, with Env added to a clean environment, or URL is asked with Headers.
	Command []string          `json:"command,omitempty"`
	Folder  string            `json:"folder,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	// Network has `offline = true` refuse its tools.
	Network bool `json:"network,omitempty"`
	// Defaults are the values of parameters that a request leaves out, for every tool that has them.
	Defaults map[string]string `json:"defaults,omitempty"`
	Tools    []Tool            `json:"tools"`
}

// Tool is what the server said of a tool, and what the user added.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	// Digest covers the server's whole definition, hints included.
	Digest string `json:"digest"`

	OnlyReads bool     `json:"only_reads,omitempty"`
	Patterns  []string `json:"patterns,omitempty"`
	Examples  []string `json:"examples,omitempty"`
}

// Read loads a definition.
func Read(path string) (*Definition, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var d Definition
	if json.Unmarshal(content, &d) != nil || len(d.Command) == 0 && d.URL == "" {
		return nil, fmt.Errorf("%s is damaged: add the server again with `pipit mcp add`", path)
	}
	return &d, nil
}

// Action names a tool's action: "git_status" of the server "work" is work_git_status.
func (d *Definition) Action(tool Tool) string {
	return d.Name + "_" + strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(tool.Name))
}

// Find gives the tool with the server's name for it, or nil.
func Find(tools []Tool, name string) *Tool {
	at := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == name })
	if at < 0 {
		return nil
	}
	return &tools[at]
}

// Accept takes the tools that the server now offers, and words each difference. A tool
// keeps the user's patterns and examples. One that has changed is no longer marked as reading.
func (d *Definition) Accept(offered []Tool) (differences []string) {
	const longestAction = 64
	var accepted []Tool
	for _, tool := range offered {
		action, old := d.Action(tool), Find(d.Tools, tool.Name)
		if len(action) > longestAction || slices.ContainsFunc(accepted, func(other Tool) bool { return d.Action(other) == action }) {
			differences = append(differences, fmt.Sprintf("%.80q is left out: its action's name would be too long, or another's", tool.Name))
			continue
		}
		switch {
		case old != nil && old.Digest == tool.Digest:
			tool = *old
		case old != nil:
			tool.Patterns, tool.Examples = old.Patterns, old.Examples
			differences = append(differences, fmt.Sprintf("%s has changed\n  was: %s\n  now: %s", action, old.summary(), tool.summary()))
		case d.Tools != nil:
			differences = append(differences, action+" is new")
		}
		accepted = append(accepted, tool)
	}
	for _, old := range d.Tools {
		if Find(offered, old.Name) == nil {
			differences = append(differences, d.Action(old)+" is gone")
		}
	}
	d.Tools = accepted
	return differences
}

// Inherit takes over what the user taught an earlier definition of the same name.
// A tool stays marked as reading only if neither it nor the server's command or URL has changed.
func (d *Definition) Inherit(earlier *Definition) {
	sameServer := d.URL == earlier.URL && slices.Equal(d.Command, earlier.Command)
	for _, old := range earlier.Tools {
		if tool := Find(d.Tools, old.Name); tool != nil {
			tool.Patterns, tool.Examples = old.Patterns, old.Examples
			tool.OnlyReads = old.OnlyReads && sameServer && old.Digest == tool.Digest
		}
	}
}

func (t Tool) summary() string {
	return fmt.Sprintf("%.600q with %.600s", t.Description, t.Schema)
}
