package notes

import (
	"context"
	"slices"
	"strings"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/language/terms"
	"pipit/services/platform/wallclock"
)

type takeParams struct {
	Text  string `json:"text" jsonschema:"what to remember, in the user's words"`
	Lead  string `json:"lead,omitempty" jsonschema:"words that come before text"`
	Place string `json:"place,omitempty" jsonschema:"a word between lead and text"`
	Link  string `json:"link,omitempty" jsonschema:"words between text and more"`
	More  string `json:"more,omitempty" jsonschema:"words that come last"`
	Adds  bool   `json:"adds,omitempty" jsonschema:"text goes at the end of the newest note"`
	About string `json:"about,omitempty" slot:"name" jsonschema:"with adds, words from the note"`
}

// draft is what to write.
type draft struct {
	Text  string `json:"text"`
	Adds  bool   `json:"adds,omitempty"`
	About string `json:"about,omitempty"`
}

func resolveTake(_ context.Context, call *sdk.Call, params takeParams) (draft, string, error) {
	if len(params.Text)+len(params.More) > rpc.LongestRequest {
		return draft{}, "", call.Fail("too_long", rpc.LongestRequest)
	}
	said := params.Text
	if params.More != "" {
		said += " " + params.Link + " " + params.More
	}
	said = strings.Trim(said, ",;: \t\n")
	if order, rest, _ := strings.Cut(said, " "); call.IsOneOf(order, "words_for_keep") && !strings.HasPrefix(rest, call.Say("to")) {
		said = rest
	}
	if said == "" || call.IsOneOf(strings.TrimRight(said, "."), "words_for_nothing") {
		return draft{}, "", &sdk.Question{Param: "text", Text: call.Say("what")}
	}
	return draft{strings.TrimSpace(params.Lead + " " + strings.TrimSpace(params.Place+" "+said)), params.Adds, params.About}, "", nil
}

func (f *folder) take(ctx context.Context, call *sdk.Call, d draft) (sdk.Outcome, error) {
	if d.Adds {
		return f.addTo(ctx, call, d)
	}
	written, err := f.write(call, d.Text, wallclock.Now())
	if err != nil {
		return sdk.Outcome{}, err
	}
	result := map[string]any{"file": written.path, "text": d.Text, "reference": written.reference()}
	return f.announce(ctx, call, written, call.Say("noted", opening(d.Text)), result), nil
}

// addTo gives no reference, since an undo would delete all of the note.
func (f *folder) addTo(ctx context.Context, call *sdk.Call, d draft) (sdk.Outcome, error) {
	all, err := f.notes(call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	wanted := terms.Of(d.About)
	at := slices.IndexFunc(all, func(n *note) bool { return len(wanted) == 0 || terms.Of(n.prose()).Cover(wanted) })
	switch {
	case at < 0:
		return sdk.Outcome{}, call.Fail("none")
	case !all[at].isOneLine():
		return sdk.Outcome{}, call.Fail("longer", all[at].path)
	}
	text := call.Say("joined", strings.TrimRight(strings.TrimSpace(all[at].text), "."), d.Text)
	if err := f.rewrite(call, all[at], text); err != nil {
		return sdk.Outcome{}, err
	}
	outcome := f.announce(ctx, call, all[at], call.Say("added", opening(text)), map[string]any{"file": all[at].path, "text": text})
	outcome.Untrusted = true // any program may have written the rest
	return outcome, nil
}

func (f *folder) announce(ctx context.Context, call *sdk.Call, n *note, reply string, result map[string]any) sdk.Outcome {
	if f.refresh(ctx, call, n.folder) != nil {
		reply += " " + call.Say("not_indexed")
	}
	return sdk.Outcome{Reply: reply, Result: result}
}
