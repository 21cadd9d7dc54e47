package sdk

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"google.golang.org/grpc"

	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/platform/explain"
)

// Call is what a running tool can reach.
type Call struct {
	plugin *Plugin
	action Action
}

// Say fills in one of the action's Replies, or one that the plugin's actions share, as fmt.Sprintf does.
func (c *Call) Say(key string, values ...any) string {
	format, ok := c.action.Replies[key]
	if !ok {
		format, ok = c.plugin.sharedReplies[key]
	}
	if !ok {
		panic(fmt.Sprintf("%s has no reply %q", c.action.Name, key))
	}
	return explain.Sprintf(format, values...)
}

// Language reads and words numbers, times and lists as the user does.
func (*Call) Language() *language.Language { return language.English() }

// Fail is Say as an error.
func (c *Call) Fail(key string, values ...any) error { return errors.New(c.Say(key, values...)) }

var connections sync.Map

// Dial reaches a service that the plugin names in Uses.
func (c *Call) Dial(service string) grpc.ClientConnInterface {
	if !slices.Contains(c.plugin.Uses, service) {
		panic(fmt.Sprintf("plugin %s dials %s, which is not in its Uses", c.plugin.Name, service))
	}
	dial, _ := connections.LoadOrStore(service, sync.OnceValue(func() *grpc.ClientConn {
		return rpc.Dial(os.Getenv(rpc.PluginSocketsVariable), service)
	}))
	return dial.(func() *grpc.ClientConn)()
}

// Settings reads the plugin's own section of config.toml into a struct with json tags.
func (c *Call) Settings(into any) error {
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(rpc.PluginSettingsVariable), "null")), into); err != nil {
		return fmt.Errorf("the settings of plugin %s: %w", c.plugin.Name, err)
	}
	return nil
}

// DataFolder is where the plugin keeps its files. It exists, and only the user can read it.
func (c *Call) DataFolder() string { return os.Getenv(rpc.PluginDataVariable) }
