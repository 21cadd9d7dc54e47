package lists

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/language/alike"
	"pipit/services/platform/sqlite"
)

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
	params.Item = strings.TrimRight(params.Item, ", ")
	if picked, ok := strings.CutSuffix(params.Item, " "+english.Say("one")); ok && all.exactly(params.Item) == nil {
		params.Item = picked
	}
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
	// "The first" of one list is an item by its place, which is read back.
	place, isPlace := call.Language().ReadOrdinal(strings.Fields(alike.Gist(params.Item)))
	if found, _ := all.like(params.Item); found == nil && isPlace && len(all.lists()) == 1 && place >= 1 && place <= len(all) {
		r.take(all[place-1 : place])
		return r, call.Say("confirm_near", all[place-1].Text, r.List), nil
	}
	parts := []string{params.Item}
	if _, fit := all.like(params.Item); fit != alike.Wholly {
		parts = split(params.Item, "")
	}
	searches := 0
	var near []string // what may be meant, or may be another thing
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
			r.take(found)
			if !found[0].surelyIs(part, fit) {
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
		reply += " " + call.Say("missing", call.Language().List(r.Missing, english.Say("or")))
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
