// Package lists is the plugin that keeps shopping, to-do and other lists.
package lists

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/language/alike"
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
		sdk.Define(sdk.Action{Name: "read_list", Effect: sdk.Read}, s.read).Offering(s.things),
		sdk.DefineResolved(sdk.Action{Name: "remove_from_list", Effect: sdk.Local}, s.resolveRemove, s.remove),
	}}
}

func which(call *sdk.Call, key, param string, choices []string) error {
	return &sdk.Question{Param: param, Choices: choices, Text: call.Say(key, call.Language().List(choices[:min(len(choices), 5)], "or"))}
}

type addParams struct {
	Item     string `json:"item" jsonschema:"one, or several with commas or and between them"`
	List     string `json:"list,omitempty" slot:"name"`
	Move     bool   `json:"move,omitempty" jsonschema:"take it off the list that it is on"`
	From     string `json:"from,omitempty" slot:"name" jsonschema:"with move, that list"`
	Replaces string `json:"replaces,omitempty" slot:"name" jsonschema:"an item that it takes the place of"`
}

// addition is what to add, and the items that go in the same step.
type addition struct {
	Item  string  `json:"item"`
	List  string  `json:"list"`
	Drops removal `json:"drops"`
}

func (s *store) resolveAdd(ctx context.Context, call *sdk.Call, params addParams) (a addition, readBack string, err error) {
	if len(params.Item) > rpc.LongestRequest || len(params.List) > longestName {
		return a, "", call.Fail("too_long", longestItem, longestName, rpc.LongestRequest)
	}
	if strings.Trim(params.Item, "., ") == "" || namesNothing(params.Item) {
		return a, "", &sdk.Question{Param: "item", Text: call.Say("what")}
	}
	all, err := s.load(ctx, call)
	if err != nil {
		return a, "", err
	}
	switch params.List = all.listName(params.List); {
	case params.Replaces != "":
		a.Drops, readBack, err = all.pick(call, removeParams{Item: params.Replaces, List: params.List})
		params.List = a.Drops.List
	case params.Move || params.From != "":
		others := slices.DeleteFunc(slices.Clone(all), func(it item) bool { return it.List == params.List })
		a.Drops, readBack, err = others.pick(call, removeParams{Item: params.Item, List: params.From})
	}
	if question, ok := errors.AsType[*sdk.Question](err); ok && params.Replaces != "" && question.Param == "item" {
		question.Param = "replaces"
	} else if ok && params.Replaces == "" && question.Param == "list" {
		question.Param = "from"
	}
	if err != nil {
		return a, "", err
	}
	if params.List == "" {
		lists := all.lists()
		if len(lists) > 1 {
			return a, "", which(call, "which", "list", lists)
		}
		params.List = append(lists, shopping)[0]
	}
	if slices.ContainsFunc(split(params.Item, params.List), func(text string) bool { return len(text) > longestItem }) {
		return a, "", call.Fail("too_long", longestItem, longestName, rpc.LongestRequest)
	}
	a.List = params.List
	if a.Drops.IDs == nil || params.Replaces != "" {
		a.Item = params.Item
	}
	return a, readBack, nil
}

func (s *store) add(ctx context.Context, call *sdk.Call, params addition) (sdk.Outcome, error) {
	added, already := []string{}, []string{}
	var dropped []string
	err := s.change(ctx, call, func(tx *sql.Tx) (err error) {
		if params.Drops.IDs != nil {
			if dropped, err = drop(ctx, call, tx, params.Drops.IDs); err != nil {
				return err
			}
		}
		texts := dropped // they move as they are written
		if params.Item != "" {
			texts = split(params.Item, params.List)
		}
		all, err := selectAll(ctx, tx)
		if err != nil {
			return err
		}
		have := map[string]bool{}
		for _, it := range all.on(params.List) {
			have[strings.ToLower(it.Text)] = true
		}
		for _, text := range texts {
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
	result := map[string]any{"list": params.List, "added": added, "already": already}
	if dropped != nil {
		sentences = append(sentences, call.Say("removed", said(call, dropped), params.Drops.List))
		result["removed"] = dropped
	} else {
		result["to_undo"] = added // taking off what was moved would lose it
	}
	if len(added) > 0 {
		sentences = append(sentences, call.Say("added", said(call, added), params.List))
	}
	if len(already) > 0 {
		sentences = append(sentences, call.Say("already", said(call, already), params.List))
	}
	if params.Drops.Missing != nil {
		sentences = append(sentences, call.Say("missing", call.Language().List(params.Drops.Missing, "or")))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: result}, err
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
	if namesNothing(params.Item) {
		params.Item = ""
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
	switch {
	case params.Item != "":
		reply, result["found"] = all.check(call, params.Item, list)
	case list != "" && len(all) > 0:
		reply = call.Say("items", list, call.Language().Count(len(all), "item"), said(call, all.texts()))
	case list != "":
		reply = call.Say("empty", list)
	case len(lists) == 0:
		reply = call.Say("no_lists")
	default:
		counted := slices.Clone(lists)
		for i, name := range lists[:min(len(lists), mostSaid)] {
			counted[i] = call.Say("counted", name, call.Language().Count(len(all.on(name)), "item"))
		}
		reply = call.Say("lists", call.Language().Count(len(lists), "list"), said(call, counted))
	}
	return sdk.Outcome{Reply: reply, Result: result}, nil
}

// check says whether an item is there, or each of several.
func (all items) check(call *sdk.Call, item, list string) (reply string, has bool) {
	found, fit := all.like(item)
	if parts := split(strings.ReplaceAll(item, " or ", " and "), ""); fit != alike.Wholly && len(parts) > 1 && len(parts) <= mostSearches && !slices.Contains(parts, item) {
		has = true
		for _, part := range parts {
			sentence, there := all.check(call, part, list)
			reply, has = strings.TrimSpace(reply+" "+sentence), has && there
		}
		return reply, has
	}
	switch {
	case fit == alike.Misspelt:
		return call.Say("near", item, found[0].List, found[0].Text), false
	case len(found) > 0:
		return call.Say("has", found[0].List, said(call, found.on(found[0].List).texts())), true
	case list != "":
		return call.Say("lacks", item, list), false
	}
	return call.Say("nowhere", item), false
}

func said(call *sdk.Call, texts []string) string {
	if len(texts) > mostSaid {
		texts = append(texts[:mostSaid:mostSaid], call.Say("more", len(texts)-mostSaid))
	}
	return call.Language().List(texts, "and")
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
	if err != nil {
		return removal{}, "", err
	}
	return all.pick(call, params)
}

// pick finds the items that are to go, and words a read-back if that needs one.
func (all items) pick(call *sdk.Call, params removeParams) (removal, string, error) {
	r := removal{List: all.listName(params.List), Whole: params.All && params.Item == "" || meansEverything(params.Item)}
	if r.List != "" {
		all = all.on(r.List)
	}
	switch {
	case len(all) == 0 && r.List != "":
		return r, "", call.Fail("empty", r.List)
	case len(all) == 0:
		return r, "", call.Fail("no_lists")
	case r.Whole && len(all.lists()) > 1:
		return r, "", which(call, "which", "list", all.lists())
	case r.Whole:
		r.take(all)
		return r, call.Say("confirm", r.List, call.Language().Count(len(all), "item")), nil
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
	err := s.erase(ctx, call, func(tx *sql.Tx) (err error) {
		if removed, err = drop(ctx, call, tx, r.IDs); err != nil {
			return err
		}
		return tx.QueryRow(`SELECT count(*) FROM items WHERE list = ?`, r.List).Scan(&remaining)
	})
	reply := call.Say("removed", said(call, removed), r.List)
	if r.Whole && remaining == 0 {
		reply = call.Say("cleared", r.List)
	}
	if r.Missing != nil {
		reply += " " + call.Say("missing", call.Language().List(r.Missing, "or"))
	}
	result := map[string]any{"list": r.List, "removed": removed, "remaining": remaining}
	if together := strings.Join(removed, ", "); len(together) <= rpc.LongestRequest && slices.Equal(split(together, r.List), removed) {
		result["to_restore"] = together // adding this gives back just the same items
	}
	return sdk.Outcome{Reply: reply, Result: result}, err
}

// drop deletes items and gives their texts. It fails if none is left to delete.
func drop(ctx context.Context, call *sdk.Call, tx *sql.Tx, ids []int64) ([]string, error) {
	encoded, _ := json.Marshal(ids) // numbers always encode
	texts, err := sqlite.Select(ctx, tx, func(text *string) []any { return []any{text} },
		`DELETE FROM items WHERE id IN (SELECT value FROM json_each(?)) RETURNING text`, string(encoded))
	if len(texts) == 0 {
		return nil, cmp.Or(err, call.Fail("gone"))
	}
	return texts, nil
}
