// Package lists is the plugin that keeps shopping, to-do and other lists.
package lists

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/language/alike"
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
	return &sdk.Question{Param: param, Choices: choices, Text: call.Say(key, call.Language().List(choices[:min(len(choices), 5)], english.Say("or")))}
}

type addParams struct {
	Item     string `json:"item" jsonschema:"one, or several with commas or and between them"`
	List     string `json:"list,omitempty" slot:"name"`
	First    string `json:"first,omitempty" slot:"name" jsonschema:"one that comes before item"`
	RanOut   bool   `json:"ran_out,omitempty" jsonschema:"the user only said that there is none left"`
	Move     bool   `json:"move,omitempty" jsonschema:"take it off the list that it is on"`
	Belongs  bool   `json:"belongs,omitempty" jsonschema:"move it if it is on another list, and otherwise add it"`
	From     string `json:"from,omitempty" slot:"name" jsonschema:"with move, that list"`
	Replaces string `json:"replaces,omitempty" slot:"name" jsonschema:"an item that it takes the place of"`
	Hinted   bool   `json:"hinted,omitempty" jsonschema:"no list was asked for, so only groceries are added without asking"`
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
	if params.Item = withoutCommand(params.Item); params.First != "" {
		params.Item = params.First + " " + english.Say("and") + " " + params.Item
	}
	if params.RanOut && english.Means("not for sale", alike.Words(params.Item)...) {
		return a, "", call.Fail("not_for_sale")
	}
	if strings.Trim(params.Item, "., ") == "" || namesNothing(params.Item) {
		return a, "", &sdk.Question{Param: "item", Text: call.Say("what")}
	}
	all, err := s.load(ctx, call)
	if err != nil {
		return a, "", err
	}
	if params.List == "" || params.List == all.listAtEnd(params.Item).name {
		end := all.listAtEnd(params.Item)
		params.Item, params.List = end.before, end.name
	}
	switch params.List = all.listName(params.List); {
	case params.Replaces != "":
		a.Drops, readBack, err = all.pick(call, removeParams{Item: params.Replaces, List: params.List})
		params.List = a.Drops.List
	case params.Move || params.Belongs || params.From != "":
		others := slices.DeleteFunc(slices.Clone(all), func(it item) bool { return it.List == params.List })
		if found, _ := others.like(params.Item); found != nil || !params.Belongs {
			a.Drops, readBack, err = others.pick(call, removeParams{Item: params.Item, List: params.From})
		}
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
		params.List = append(lists, shoppingList())[0]
	}
	if slices.ContainsFunc(split(params.Item, params.List), func(text string) bool { return len(text) > longestItem }) {
		return a, "", call.Fail("too_long", longestItem, longestName, rpc.LongestRequest)
	}
	if params.Hinted && !slices.ContainsFunc(split(params.Item, params.List), isProduct) {
		readBack = call.Say("confirm_hint", params.Item, params.List)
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
		sentences = append(sentences, call.Say("missing", call.Language().List(params.Drops.Missing, english.Say("or"))))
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
func (all items) check(call *sdk.Call, wanted, list string) (reply string, has bool) {
	found, fit := all.like(wanted)
	parts := split(strings.ReplaceAll(wanted, " "+english.Say("or")+" ", " "+english.Say("and")+" "), "")
	if fit != alike.Wholly && len(parts) > 1 && len(parts) <= mostSearches && !slices.Contains(parts, wanted) {
		has = true
		for _, part := range parts {
			sentence, there := all.check(call, part, list)
			reply, has = strings.TrimSpace(reply+" "+sentence), has && there
		}
		return reply, has
	}
	switch {
	case len(found) > 0 && !slices.ContainsFunc(found, func(it item) bool { return it.surelyIs(wanted, fit) }):
		return call.Say("near", wanted, found[0].List, found[0].Text), false
	case len(found) > 0:
		return call.Say("has", found[0].List, said(call, found.on(found[0].List).texts())), true
	case list != "":
		return call.Say("lacks", wanted, list), false
	}
	return call.Say("nowhere", wanted), false
}

func said(call *sdk.Call, texts []string) string {
	if len(texts) > mostSaid {
		texts = append(texts[:mostSaid:mostSaid], call.Say("more", len(texts)-mostSaid))
	}
	return call.Language().List(texts, english.Say("and"))
}
