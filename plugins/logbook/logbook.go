// Package logbook is the plugin that records what the user did and when, and answers only from that.
package logbook

import (
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/language/terms"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

const (
	longestEntry = 1000
	mostSaid     = 5
	// A second dose within this time is pointed out.
	repeatWithin = 4 * time.Hour
)

// New makes the plugin.
func New() *sdk.Plugin { return (&store{}).plugin() }

func (s *store) plugin() *sdk.Plugin {
	return &sdk.Plugin{Name: "log", Uses: []string{rpc.Schedule}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "add_to_log", Effect: sdk.Local}, resolveAdd, s.add),
		sdk.DefineResolved(sdk.Action{Name: "mark_done", Effect: sdk.Local}, resolveDone, s.markDone),
		sdk.Define(sdk.Action{Name: "read_log", Effect: sdk.Read}, s.read),
		sdk.DefineResolved(sdk.Action{Name: "remove_from_log", Effect: sdk.Local}, s.resolveRemove, s.remove),
	}}
}

// deed is what was done, and when. A pattern that lists its words gives them in pieces, in this order.
type deed struct {
	Who    string `json:"who,omitempty" jsonschema:"who did it, if not the user"`
	Verb   string `json:"verb,omitempty" jsonschema:"the word before what"`
	Whom   string `json:"whom,omitempty" slot:"name" jsonschema:"to whom it was given"`
	Amount string `json:"amount,omitempty" slot:"expression" jsonschema:"a number before what"`
	Whose  string `json:"whose,omitempty" jsonschema:"a word between verb and what"`
	Kind   string `json:"kind,omitempty" jsonschema:"a word between whose and what"`
	Value  string `json:"value,omitempty" slot:"expression" jsonschema:"a number after what"`
	More   string `json:"more,omitempty" jsonschema:"words that come last"`
	When   string `json:"when,omitempty" slot:"when"`
}

// whole joins the pieces, and takes out a time that free text has kept.
func (d deed) whole(call *sdk.Call, what string) (text, said string) {
	pieces := []string{d.Who, d.Verb, d.Whom, d.Amount, d.Whose, d.Kind, what, d.Value, d.More}
	// A length of time is part of what was done: "ran for 30 minutes", "today in 28 mins". So is the 3 of "12 stone 3".
	if w, ok := call.Language().ReadTime(d.When); ok && (w.IsExact() && !isPast(w) || w.Bare && d.Value != "") {
		pieces, d.When = append(pieces, d.When), ""
	}
	text = strings.TrimRight(plaintext.Line(strings.Join(pieces, " ")), ".,:?! ")
	for {
		first, rest, _ := strings.Cut(text, " ")
		if rest == "" || !call.IsOneOf(first, "words_for_me") {
			break
		}
		text = rest
	}
	rest, last := call.Language().CutTime(text)
	if w, isTime := call.Language().ReadTime(last + " " + d.When); last != "" && isTime && isPast(w) && strings.HasPrefix(text, rest) {
		return rest, last + " " + d.When
	}
	return text, d.When
}

func isPast(w when.When) bool {
	_, err := w.Past(wallclock.Now())
	return err == nil
}

func past(call *sdk.Call, said string, now time.Time) (when.Stretch, error) {
	w, ok := call.Language().ReadTime(said)
	if !ok {
		return when.Stretch{}, &sdk.Question{Param: "when", Text: call.Say("unclear")}
	}
	return w.Past(now)
}

type addParams struct {
	What string `json:"what" jsonschema:"what the user did"`
	deed
}

func resolveAdd(_ context.Context, call *sdk.Call, params addParams) (e entry, _ string, err error) {
	if len(params.What) > longestEntry {
		return e, "", call.Fail("too_long", longestEntry)
	}
	now := wallclock.Now()
	text, said := params.whole(call, params.What)
	if len(terms.Of(text)) == 0 {
		return e, "", &sdk.Question{Param: "what", Text: call.Say("what")}
	}
	done := when.Stretch{From: now, To: now}
	if said != "" {
		done, err = past(call, said, now)
	}
	return entry{Text: text, From: done.From.Unix(), To: done.To.Unix()}, "", err
}

func (s *store) add(ctx context.Context, call *sdk.Call, e entry) (sdk.Outcome, error) {
	now := wallclock.Now()
	earlier, err := s.matching(ctx, call, terms.Of(e.Text), mostSaid)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if e.ID, err = s.insert(ctx, call, e); err != nil {
		return sdk.Outcome{}, err
	}
	reply := call.Say("logged", e.Text, e.timing(call, now))
	if len(earlier) > 0 && (time.Duration(e.To-earlier[0].To)*time.Second).Abs() < repeatWithin {
		reply += " " + call.Say("also", earlier[0].said(call, now))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"entry": e.facts(now), "title": e.Text, "id": strconv.FormatInt(e.ID, 10)}}, nil
}

type readParams struct {
	What string `json:"what,omitempty" jsonschema:"what the user may have done"`
	deed
	Asks   string `json:"asks,omitempty" choices:"whether last count total"`
	Hinted bool   `json:"hinted,omitempty" jsonschema:"the log was not named, so the question may be about anything"`
}

func (s *store) read(ctx context.Context, call *sdk.Call, params readParams) (sdk.Outcome, error) {
	now := wallclock.Now()
	text, said := params.whole(call, params.What)
	wanted := telling(call, text)
	unanswered := sdk.Outcome{Reply: call.Say("no_record"), Result: map[string]any{"count": 0}, Unanswered: true}
	if asked, _ := call.Language().ReadTime(said); params.Hinted && (len(wanted) == 0 || said != "" && !isPast(asked)) {
		return unanswered, nil
	}
	if text != "" && len(wanted) == 0 {
		return sdk.Outcome{}, call.Fail("which")
	}
	all, err := s.matching(ctx, call, wanted, mostEntries)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if params.Hinted && len(all) == 0 {
		return unanswered, nil
	}
	if said == "" && params.Asks != "last" && (text != "" || params.Asks == "count") {
		said = call.Say("today")
	}
	found := all
	if said != "" {
		if found, err = during(call, all, said, now); err != nil {
			return sdk.Outcome{}, err
		}
	}
	if params.Asks == "last" {
		found = found[:min(len(found), 1)]
	}
	var reply string
	switch {
	case len(all) == 0 && text == "":
		reply = call.Say("empty")
	case len(all) == 0:
		reply = call.Say("no_record")
	case len(found) == 0:
		reply = call.Say("not_then", strings.TrimSpace(said), all[0].said(call, now))
	case params.Asks == "last":
		reply = call.Say("last", found[0].said(call, now), found[0].ago(call, now))
	case len(found) == 1 && params.Asks != "count":
		reply = call.Say("one", found[0].said(call, now))
	default:
		reply = call.Say("some", call.Language().Count(len(found), "entry"), listed(call, found, now))
	}
	if params.Asks == "total" && len(found) > 1 {
		reply = strings.TrimSpace(reply + " " + total(call, found))
	}
	recent := []facts{}
	for _, e := range found[:min(len(found), mostFacts)] {
		recent = append(recent, e.facts(now))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"count": len(found), "entries": recent}}, nil
}

// during keeps the entries of a time. People remember an hour only roughly, and "today" does not say which part of it.
func during(call *sdk.Call, all []entry, said string, now time.Time) ([]entry, error) {
	asked, err := past(call, said, now)
	if asked.IsMoment() {
		asked.From, asked.To = asked.From.Add(-time.Hour), asked.To.Add(time.Hour)
	} else if asked.To.Equal(now) {
		asked.To = now.Add(time.Second)
	}
	return slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return !e.stretch(now.Location()).Meets(asked) }), err
}

func listed(call *sdk.Call, entries []entry, now time.Time) string {
	var items []string
	for _, e := range entries[:min(len(entries), mostSaid)] {
		items = append(items, e.said(call, now))
	}
	if len(entries) > mostSaid {
		items = append(items, call.Say("more", len(entries)-mostSaid))
	}
	return call.Language().List(items, "and")
}

type removeParams struct {
	What string `json:"what,omitempty" jsonschema:"words from the entry; without them, the latest"`
	When string `json:"when,omitempty" slot:"when"`
	All  bool   `json:"all,omitempty" jsonschema:"every entry that fits, not only the latest"`
	ID   string `json:"id,omitempty"`
}

type removal struct {
	IDs  []int64 `json:"ids"`
	Said string  `json:"said"`
}

func (s *store) resolveRemove(ctx context.Context, call *sdk.Call, params removeParams) (r removal, readBack string, err error) {
	now := wallclock.Now()
	text, said := deed{When: params.When}.whole(call, params.What)
	found, err := s.matching(ctx, call, terms.Of(text), mostEntries)
	if err == nil && said != "" {
		found, err = during(call, found, said, now)
	}
	if params.ID != "" {
		found = slices.DeleteFunc(found, func(e entry) bool { return strconv.FormatInt(e.ID, 10) != params.ID })
	}
	switch {
	case err != nil:
		return r, "", err
	case len(found) == 0:
		return r, "", call.Fail("none")
	case params.All && len(found) > 1:
		r.Said = call.Language().Count(len(found), "entry")
	default:
		found, r.Said = found[:1], found[0].said(call, now)
	}
	for _, e := range found {
		r.IDs = append(r.IDs, e.ID)
	}
	if params.ID != "" { // an undo
		return r, "", nil
	}
	return r, call.Say("confirm", r.Said), nil
}

func (s *store) remove(ctx context.Context, call *sdk.Call, r removal) (sdk.Outcome, error) {
	removed, err := s.erase(ctx, call, r.IDs)
	if err == nil && removed == 0 {
		err = call.Fail("none")
	}
	return sdk.Outcome{Reply: call.Say("removed", r.Said), Result: map[string]any{"removed": removed}}, err
}
