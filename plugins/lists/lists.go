// Package lists is the plugin that keeps shopping, to-do and other lists.
package lists

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/platform/alike"
	"pipit/services/platform/spoken"
	"pipit/services/platform/sqlite"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

const (
	mostItems   = 10_000
	longestItem = 1000
	longestName = 100
	mostSaid    = 30
	// Finding an item that is not said exactly goes through them all, so one removal does it only so often.
	mostSearches = 30
)

// New makes the plugin.
func New() *sdk.Plugin {
	s := &store{}
	return &sdk.Plugin{Name: "lists", Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "add_to_list", Effect: sdk.Local}, s.resolveAdd, s.add),
		sdk.Define(sdk.Action{Name: "read_list", Effect: sdk.Read}, s.read),
		sdk.DefineResolved(sdk.Action{Name: "remove_from_list", Effect: sdk.Local}, s.resolveRemove, s.remove),
	}}
}

func which(call *sdk.Call, key, param string, choices []string) error {
	return &sdk.Question{Param: param, Choices: choices, Text: call.Say(key, spoken.List(choices[:min(len(choices), 5)], "or"))}
}

type addParams struct {
	Item string `json:"item" jsonschema:"one, or several with commas or and between them"`
	List string `json:"list,omitempty" slot:"name"`
}

func (s *store) resolveAdd(ctx context.Context, call *sdk.Call, params addParams) (addParams, string, error) {
	if len(params.Item) > rpc.LongestRequest || len(params.List) > longestName {
		return params, "", call.Fail("too_long", longestItem, longestName, rpc.LongestRequest)
	}
	if strings.Trim(params.Item, "., ") == "" {
		return params, "", &sdk.Question{Param: "item", Text: call.Say("what")}
	}
	all, err := s.load(ctx, call)
	if params.List = all.listName(params.List); params.List == "" {
		lists := all.lists()
		if len(lists) > 1 {
			return params, "", which(call, "which", "list", lists)
		}
		params.List = append(lists, shopping)[0]
	}
	if slices.ContainsFunc(split(params.Item, params.List), func(text string) bool { return len(text) > longestItem }) {
		return params, "", call.Fail("too_long", longestItem, longestName, rpc.LongestRequest)
	}
	return params, "", err
}

func (s *store) add(ctx context.Context, call *sdk.Call, params addParams) (sdk.Outcome, error) {
	added, already := []string{}, []string{}
	err := s.change(ctx, call, func(tx *sql.Tx) error {
		all, err := selectAll(ctx, tx)
		if err != nil {
			return err
		}
		have := map[string]bool{}
		for _, it := range all.on(params.List) {
			have[strings.ToLower(it.Text)] = true
		}
		for _, text := range split(params.Item, params.List) {
			if have[strings.ToLower(text)] {
				already = append(already, text)
				continue
			}
			if len(all)+len(added) >= mostItems {
				return call.Fail("full", mostItems)
			}
			if _, err := tx.Exec(`INSERT INTO items (list, text) VALUES (?, ?)`, params.List, text); err != nil {
				return err
			}
			added, have[strings.ToLower(text)] = append(added, text), true
		}
		return nil
	})
	var sentences []string
	if len(added) > 0 {
		sentences = append(sentences, call.Say("added", said(call, added), params.List))
	}
	if len(already) > 0 {
		sentences = append(sentences, call.Say("already", said(call, already), params.List))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: map[string]any{"list": params.List, "added": added, "already": already}}, err
}

type readParams struct {
	List string `json:"list,omitempty" slot:"name"`
	Item string `json:"item,omitempty" jsonschema:"only check for this"`
}

func (s *store) read(ctx context.Context, call *sdk.Call, params readParams) (sdk.Outcome, error) {
	all, err := s.load(ctx, call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	list, lists := all.listName(params.List), all.lists()
	if list == "" && len(lists) == 1 {
		list = lists[0]
	}
	if list != "" {
		all = all.on(list)
	}
	result := map[string]any{"list": list, "items": all.texts(), "lists": append([]string{}, lists...)}
	var reply string
	switch found, fit := all.like(params.Item); {
	case params.Item != "" && fit == alike.Misspelt:
		reply, result["found"] = call.Say("near", params.Item, found[0].List, found[0].Text), false
	case params.Item != "" && len(found) > 0:
		reply, result["found"] = call.Say("has", found[0].List, said(call, found.on(found[0].List).texts())), true
	case params.Item != "" && list != "":
		reply, result["found"] = call.Say("lacks", params.Item, list), false
	case params.Item != "":
		reply, result["found"] = call.Say("nowhere", params.Item), false
	case list != "" && len(all) > 0:
		reply = call.Say("items", list, spoken.Count(len(all), "item"), said(call, all.texts()))
	case list != "":
		reply = call.Say("empty", list)
	case len(lists) == 0:
		reply = call.Say("no_lists")
	default:
		counted := slices.Clone(lists)
		for i, name := range lists[:min(len(lists), mostSaid)] {
			counted[i] = call.Say("counted", name, spoken.Count(len(all.on(name)), "item"))
		}
		reply = call.Say("lists", spoken.Count(len(lists), "list"), said(call, counted))
	}
	return sdk.Outcome{Reply: reply, Result: result}, nil
}

func said(call *sdk.Call, texts []string) string {
	if len(texts) > mostSaid {
		texts = append(texts[:mostSaid:mostSaid], call.Say("more", len(texts)-mostSaid))
	}
	return spoken.List(texts, "and")
}

type removeParams struct {
	Item string `json:"item,omitempty"`
	List string `json:"list,omitempty" slot:"name"`
	All  bool   `json:"all,omitempty" jsonschema:"clear the whole list"`
}

type removal struct {
	List    string   `json:"list"`
	IDs     []int64  `json:"ids"`
	Whole   bool     `json:"whole"`
	Missing []string `json:"missing"`
}

func (r *removal) take(found items) {
	for _, it := range found {
		r.List, r.IDs = it.List, append(r.IDs, it.ID)
	}
}

func (s *store) resolveRemove(ctx context.Context, call *sdk.Call, params removeParams) (removal, string, error) {
	if len(params.Item) > rpc.LongestRequest {
		return removal{}, "", call.Fail("too_long", rpc.LongestRequest)
	}
	all, err := s.load(ctx, call)
	r := removal{List: all.listName(params.List), Whole: params.All && params.Item == "" || meansEverything(params.Item)}
	if r.List != "" {
		all = all.on(r.List)
	}
	switch {
	case err != nil:
		return r, "", err
	case len(all) == 0 && r.List != "":
		return r, "", call.Fail("empty", r.List)
	case len(all) == 0:
		return r, "", call.Fail("no_lists")
	case r.Whole && len(all.lists()) > 1:
		return r, "", which(call, "which", "list", all.lists())
	case r.Whole:
		r.take(all)
		return r, call.Say("confirm", r.List, spoken.Count(len(all), "item")), nil
	case params.Item == "":
		return r, "", &sdk.Question{Param: "item", Text: call.Say("what")}
	}
	parts := []string{params.Item}
	if _, fit := all.like(params.Item); fit != alike.Wholly {
		parts = split(params.Item, "")
	}
	searches := 0
	var near []string // a letter away may be a slip, or another thing: batter and butter
	for _, part := range parts {
		found, fit := all.exactly(part), alike.Wholly
		if found == nil && searches < mostSearches {
			found, fit = all.like(part)
			searches++
		}
		switch {
		case len(found.lists()) > 1:
			return r, "", which(call, "which", "list", found.lists())
		case len(found) > 1 && len(parts) == 1:
			return r, "", which(call, "which_item", "item", found.texts())
		case len(found) == 1:
			if r.List == "" {
				all = all.on(found[0].List)
			}
			if r.take(found); fit == alike.Misspelt {
				near = append(near, found[0].Text)
			}
		default:
			r.Missing = append(r.Missing, part)
		}
	}
	switch {
	case near != nil:
		return r, call.Say("confirm_near", said(call, near), r.List), nil
	case r.IDs != nil:
		return r, "", nil
	case r.List == "":
		return r, "", call.Fail("nowhere", params.Item)
	}
	return r, "", call.Fail("lacks", params.Item, r.List)
}

func (s *store) remove(ctx context.Context, call *sdk.Call, r removal) (sdk.Outcome, error) {
	var removed []string
	var remaining int
	err := s.change(ctx, call, func(tx *sql.Tx) error {
		texts, err := sqlite.Select(ctx, tx, func(text *string) []any { return []any{text} },
			`DELETE FROM items WHERE id IN (SELECT value FROM json_each(?)) RETURNING text`, idArray(r.IDs))
		if removed = texts; len(texts) == 0 {
			return cmp.Or(err, call.Fail("gone"))
		}
		return tx.QueryRow(`SELECT count(*) FROM items WHERE list = ?`, r.List).Scan(&remaining)
	})
	reply := call.Say("removed", said(call, removed), r.List)
	if r.Whole && remaining == 0 {
		reply = call.Say("cleared", r.List)
	}
	if r.Missing != nil {
		reply += " " + call.Say("missing", spoken.List(r.Missing, "or"))
	}
	result := map[string]any{"list": r.List, "removed": removed, "remaining": remaining}
	if together := strings.Join(removed, ", "); len(together) <= rpc.LongestRequest && slices.Equal(split(together, r.List), removed) {
		result["to_restore"] = together // adding this gives back just the same items
	}
	return sdk.Outcome{Reply: reply, Result: result}, err
}

func idArray(ids []int64) string {
	encoded, _ := json.Marshal(ids) // numbers always encode
	return string(encoded)
}
