package router_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/agent/router"
	"pipit/services/language/words"
)

func TestTheGrammarHasEveryChoiceAndName(t *testing.T) {
	var shades []string
	for _, tone := range []string{"pale", "deep", "very light", "a little bit of"} {
		for _, hue := range []string{"red", "green", "sky blue", "burnt orange", "grey"} {
			shades = append(shades, tone+" "+hue)
		}
	}
	r, problems := router.New(words.English(), []*pluginv1.Manifest{{Name: "home", Actions: []*pluginv1.Action{{
		Name: "paint", Effect: pluginv1.Effect_EFFECT_LOCAL, Patterns: []string{"paint the {room} [with {shade}] [now]"},
		ParamsSchema: fmt.Sprintf(`{"type": "object", "required": ["room"], "properties": {
			"room": {"type": "string", "x-slot": "choice", "enum": ["hall", "spare room"]},
			"shade": {"type": "string", "x-slot": "choice", "enum": ["%s"]}}}`, strings.Join(shades, `", "`)),
	}, {
		Name: "page", Effect: pluginv1.Effect_EFFECT_READ, Patterns: []string{"page {who} about {what}"},
		ParamsSchema: `{"type": "object", "required": ["who", "what"], "properties": {
			"who": {"type": "string", "x-slot": "contact"}, "what": {"type": "string", "x-slot": "text"}}}`,
	}}}}, router.Services{})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for _, names := range [][]string{{"ada"}, {"ada", "lin wu"}} {
		grammar := strings.Join(r.Phrases(names), "\n")
		for _, shade := range shades {
			if !strings.Contains(grammar, "with "+shade) {
				t.Errorf("%q is missing", shade)
			}
		}
		for _, name := range names {
			if !strings.Contains(grammar, "page "+name+" about "+router.AnyWords) {
				t.Errorf("%q is missing", name)
			}
		}
	}
	actions := r.SpokenActions()
	if paint := actions["paint"]; !paint.Changes || !slices.Equal(paint.OpenEndings, []string{"hall", "room"}) {
		t.Errorf("paint is %v", paint)
	}
	if page := actions["page"]; page.Changes || page.Slots["what"] != "text" || len(page.OpenEndings) > 0 {
		t.Errorf("page is %v", page)
	}
}
