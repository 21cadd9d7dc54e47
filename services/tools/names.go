package tools

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
)

const (
	// Far beyond any address book, and within a gRPC message.
	mostNameBytes = 1 << 20
	// Items are many and change often, so in the recogniser's grammar they would crowd out the contacts.
	itemNoun = "item"
)

func (s *server) Names(context.Context, *toolsv1.NamesRequest) (*toolsv1.NamesResponse, error) {
	s.missingNames.Do(s.writeMissingNames)
	lists, err := readNameLists(os.DirFS(s.registry.home.State))
	return &toolsv1.NamesResponse{Names: forRecogniser(lists), Lists: lists}, err
}

func readNameLists(state fs.FS) ([]*toolsv1.NameList, error) {
	paths, err := fs.Glob(state, "plugins/*/*"+rpc.PluginNamesSuffix)
	var lists []*toolsv1.NameList
	room := int64(mostNameBytes)
	for _, at := range paths {
		file, err := state.Open(at)
		if err != nil {
			continue
		}
		text, _ := io.ReadAll(io.LimitReader(file, room))
		_ = file.Close()
		room -= int64(len(text))
		var names []string
		for line := range strings.Lines(strings.ToValidUTF8(string(text), "")) {
			if name := strings.TrimSpace(line); name != "" {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		folder, base := path.Split(strings.ToValidUTF8(at, ""))
		lists = append(lists, &toolsv1.NameList{Plugin: path.Base(folder), Noun: strings.TrimSuffix(base, rpc.PluginNamesSuffix), Names: slices.Compact(names)})
	}
	return lists, err
}

func forRecogniser(lists []*toolsv1.NameList) []string {
	var names []string
	for _, list := range lists {
		if list.Plugin != "lists" || list.Noun != itemNoun {
			names = append(names, list.Names...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
