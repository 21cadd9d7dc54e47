// Package notes is the plugin that keeps what the user asks it to remember, as Markdown files in a folder of theirs.
package notes

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/language/terms"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/wallclock"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

const (
	mostSaid    = 3
	mostFacts   = 100
	longestSaid = 400 // bytes of one note
)

// New makes the plugin.
func New() *sdk.Plugin { return (&folder{refresh: refresh}).plugin() }

func (f *folder) plugin() *sdk.Plugin {
	return &sdk.Plugin{Name: "notes", Uses: []string{rpc.Library}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "take_note", Effect: sdk.Local}, resolveTake, f.take),
		sdk.Define(sdk.Action{Name: "read_notes", Effect: sdk.Read}, f.read).Offering(f.things),
		sdk.DefineResolved(sdk.Action{Name: "forget_note", Effect: sdk.Local}, f.resolveForget, f.forget),
	}}
}

func opening(text string) string {
	return strings.TrimSuffix(plaintext.Opening(plaintext.Line(text), longestSaid), ".")
}

// choice is what the user said of the notes that they mean.
type choice struct {
	About string `json:"about,omitempty" jsonschema:"words from the note"`
	Thing string `json:"thing,omitempty" slot:"name" jsonschema:"a further word from it"`
	When  string `json:"when,omitempty" slot:"when" jsonschema:"when it was written"`
	Which string `json:"which,omitempty" choices:"all last"`
}

func (c choice) subject() string { return strings.TrimSpace(c.About + " " + c.Thing) }

// match is a note, and its part that was asked about.
type match struct {
	*note
	passage string
}

func (m match) facts(now time.Time) map[string]string {
	return map[string]string{"file": m.path, "text": opening(m.passage), "written": m.changed.In(now.Location()).Format(time.RFC3339)}
}

// find gives the notes that have every word that was asked about, newest first, and how many notes there are.
func (f *folder) find(call *sdk.Call, c choice, fits func(passage string) bool, now time.Time) (found []match, total int, err error) {
	all, err := f.notes(call)
	if err != nil {
		return nil, 0, err
	}
	total = len(all)
	if c.When != "" {
		w, ok := call.Language().ReadTime(c.When)
		if !ok {
			return nil, 0, call.Fail("unclear", c.When)
		}
		written, err := w.Past(now)
		if err != nil {
			return nil, 0, err
		}
		all = slices.DeleteFunc(all, func(n *note) bool { return n.changed.Before(written.From) || n.changed.After(written.To) })
	}
	wanted := terms.Of(c.subject())
	for _, n := range all {
		if c.subject() == "" {
			found = append(found, match{n, n.prose()})
		} else if passage, ok := n.about(wanted, fits); ok {
			found = append(found, match{n, passage})
		}
	}
	if c.Which == "last" {
		found = found[:min(len(found), 1)]
	}
	return found, total, nil
}

func anyPassage(string) bool { return true }

type readParams struct {
	choice
	Where    bool   `json:"where,omitempty" jsonschema:"the question is where something is"`
	Question string `json:"question,omitempty" jsonschema:"the rest of a question that a note may answer"`
}

func (f *folder) read(_ context.Context, call *sdk.Call, params readParams) (sdk.Outcome, error) {
	if params.Question != "" {
		return f.answer(call, params.Question)
	}
	now, fits := wallclock.Now(), anyPassage
	if params.Where { // a thing is where it was put last
		fits, params.Which = terms.SaysWhere, "last"
	}
	found, total, err := f.find(call, params.choice, fits, now)
	if err != nil {
		return sdk.Outcome{}, err
	}
	facts := []map[string]string{}
	for _, m := range found[:min(len(found), mostFacts)] {
		facts = append(facts, m.facts(now))
	}
	result := map[string]any{"count": len(found), "notes": facts}
	switch {
	case total == 0 && params.subject() == "":
		return sdk.Outcome{Reply: call.Say("empty"), Result: result}, nil
	case len(found) == 0:
		return sdk.Outcome{Reply: call.Say("none"), Result: result, Unanswered: params.subject() != ""}, nil
	}
	var sentences []string
	if len(found) > 1 {
		sentences = append(sentences, call.Say("some", call.Language().Count(len(found), "note")))
	}
	for _, m := range found[:min(len(found), mostSaid)] {
		sentences = append(sentences, call.Say("note", call.Language().Moment(m.changed, now), opening(m.passage)))
	}
	if len(found) > mostSaid {
		sentences = append(sentences, call.Say("more", len(found)-mostSaid))
	}
	// Any program may have written the files, and a password must not be copied into the history.
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: result, Untrusted: true, Source: sdk.FromDocument}, nil
}

type forgetParams struct {
	choice
	Reference string `json:"reference,omitempty" jsonschema:"from the result of take_note"`
}

type forgetting struct {
	References []string `json:"references"`
}

func (f *folder) resolveForget(_ context.Context, call *sdk.Call, params forgetParams) (gone forgetting, readBack string, err error) {
	if params.Reference != "" { // an undo
		return forgetting{[]string{params.Reference}}, "", nil
	}
	now := wallclock.Now()
	found, _, err := f.find(call, params.choice, anyPassage, now)
	if err != nil {
		return gone, "", err
	}
	if len(found) == 0 {
		return gone, "", call.Fail("none")
	}
	// A file with more in it is the user's own writing, of which one line was asked about.
	others := slices.Clone(found)
	if found = slices.DeleteFunc(found, func(m match) bool { return !m.isOneLine() }); len(found) == 0 {
		return gone, "", call.Fail("longer", others[0].path)
	}
	switch {
	case params.Which == "all" && len(found) > 1:
		readBack = call.Say("confirm_all", call.Language().Count(len(found), "note"))
	case len(found) > 1 && params.subject() != "":
		readBack, found = call.Say("confirm_newest", len(found), opening(found[0].passage)), found[:1]
	default:
		readBack, found = call.Say("confirm", opening(found[0].passage)), found[:1]
	}
	for _, m := range found {
		gone.References = append(gone.References, m.reference())
	}
	return gone, readBack, nil
}

func (f *folder) forget(ctx context.Context, call *sdk.Call, gone forgetting) (sdk.Outcome, error) {
	removed, err := f.remove(call, gone.References)
	if len(removed) == 0 {
		if err == nil {
			err = call.Fail("changed")
		}
		return sdk.Outcome{}, err
	}
	reply, result := call.Say("forgotten", call.Language().Count(len(removed), "note")), map[string]any{"removed": len(removed)}
	if len(gone.References) == 1 {
		reply, result["text"] = call.Say("forgotten_one"), strings.TrimSpace(removed[0].text)
	}
	if len(removed) < len(gone.References) {
		reply += " " + call.Say("partly")
	}
	if f.refresh(ctx, call, removed[0].folder) != nil {
		reply += " " + call.Say("still_indexed")
	}
	return sdk.Outcome{Reply: reply, Result: result}, nil
}
