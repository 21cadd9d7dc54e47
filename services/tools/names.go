package tools

import (
	"context"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
)

// Far beyond any address book, and within a gRPC message.
const mostNameBytes = 1 << 20

func (s *server) Names(context.Context, *toolsv1.NamesRequest) (*toolsv1.NamesResponse, error) {
	state := os.DirFS(s.registry.home.State)
	paths, err := fs.Glob(state, "plugins/*/*"+rpc.PluginNamesSuffix)
	var names []string
	room := int64(mostNameBytes)
	for _, path := range paths {
		file, err := state.Open(path)
		if err != nil {
			continue
		}
		text, _ := io.ReadAll(io.LimitReader(file, room))
		_ = file.Close()
		room -= int64(len(text))
		for line := range strings.Lines(strings.ToValidUTF8(string(text), "")) {
			if name := strings.TrimSpace(line); name != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return &toolsv1.NamesResponse{Names: slices.Compact(names)}, err
}
