package tools

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// A request waits this long at most for names that are missing.
const missingNamesTimeout = 5 * time.Second

// writeMissingNames is for a home of the first release, which has feeds, lists and timers but no files of their names.
// Whoever owns them writes the file when they are read, even if it is empty, so each is read only once in a home.
func (s *server) writeMissingNames() {
	home := s.registry.home
	var reading sync.WaitGroup
	for _, owner := range []struct{ plugin, noun, database, action string }{
		{"feeds", "feed", home.Database(rpc.Feeds), "list_feed_alerts"},
		{"lists", "list", filepath.Join(home.PluginData("lists"), "lists.db"), "read_list"},
		{"clock", "timer", home.Database(rpc.Schedule), "get_timer"},
	} {
		if exists(owner.database) && !exists(filepath.Join(home.PluginData(owner.plugin), owner.noun+rpc.PluginNamesSuffix)) {
			reading.Go(func() { s.readUnasked(owner.action) })
		}
	}
	reading.Wait()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readUnasked runs an action that only reads, and drops its answer.
func (s *server) readUnasked(name string) {
	action, err := s.allowed(name, "")
	if err != nil {
		return // it is switched off
	}
	ctx, cancel := context.WithTimeout(context.Background(), missingNamesTimeout)
	defer cancel()
	err = action.process.use(ctx, func(ctx context.Context, plugin pluginv1.PluginServiceClient) error {
		resolution, err := plugin.Resolve(ctx, &pluginv1.ResolveRequest{Action: name, Params: &structpb.Struct{}})
		if err == nil {
			_, err = plugin.Call(ctx, &pluginv1.CallRequest{Action: name, Resolved: resolution.Resolved})
		}
		return err
	})
	if err != nil {
		log.Printf("%s gave no names: %v", name, err)
	}
}
