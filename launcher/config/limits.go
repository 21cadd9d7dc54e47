package config

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"

	"pipit/proto/settings"
)

const (
	// The decoder's time grows with the square of the first, and the encoder's memory with the square of the second.
	mostKeys, deepest = 10_000, 64
	// A plugin's settings are one environment variable, and the kernel takes 128 KiB.
	largestPluginSettings = 120 << 10
)

// checkShape takes one pass, before the decoder. It leaves mistakes of syntax to that.
func checkShape(content []byte) error {
	var parser unstable.Parser
	parser.Reset(content)
	var keys, tableDepth int
	var depthOf func(*unstable.Node) int
	depthOf = func(node *unstable.Node) (depth int) {
		switch node.Kind {
		case unstable.Table, unstable.ArrayTable:
			keys++
			return len(keyOf(node))
		case unstable.KeyValue:
			keys++
			return len(keyOf(node)) + depthOf(node.Value())
		}
		for children := node.Children(); children.Next(); {
			depth = max(depth, depthOf(children.Node()))
		}
		if node.Kind == unstable.Array {
			depth++
		}
		return depth
	}
	for parser.NextExpression() {
		expression := parser.Expression()
		depth := depthOf(expression)
		if expression.Kind == unstable.KeyValue {
			depth += tableDepth
		} else {
			tableDepth = depth
		}
		first := expression.Key()
		first.Next()
		switch at := (line{start: int(first.Node().Raw.Offset)}); {
		case depth > deepest:
			return fmt.Errorf("line %d: it is nested more than %d deep", at.number(content), deepest)
		case keys > mostKeys:
			return fmt.Errorf("line %d: the file has more than %d keys", at.number(content), mostKeys)
		}
	}
	return nil
}

// checkHandover refuses what would keep a service or a plugin from starting.
func checkHandover(file settings.File) error {
	if _, err := json.Marshal(file); err != nil {
		return errors.New("a setting cannot be nan or infinite")
	}
	for name, own := range file.ForTools().Plugins {
		if encoded, _ := json.Marshal(own); len(encoded) > largestPluginSettings {
			return fmt.Errorf("the settings of the plugin %s take more than %d KB", name, largestPluginSettings>>10)
		}
	}
	return nil
}
