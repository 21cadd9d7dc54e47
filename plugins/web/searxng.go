package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"pipit/plugins/internal/webapi"
	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/plaintext"
)

// An instance waits for its own engines, three seconds each by default, before it answers.
const searxngThinks = 8 * time.Second

type directAnswer struct{ Answer, URL string }

// UnmarshalJSON also takes the bare string that older instances send.
func (a *directAnswer) UnmarshalJSON(encoded []byte) error {
	if json.Unmarshal(encoded, &a.Answer) == nil {
		return nil
	}
	type object directAnswer
	return json.Unmarshal(encoded, (*object)(a))
}

func askSearXNG(ctx context.Context, call *sdk.Call, config settings.Web, query string) (finding, error) {
	searxng := webapi.Service{Name: "SearXNG", Base: config.SearXNGURL, UserAgent: userAgent(config), Thinks: searxngThinks}
	var page struct {
		Answers      []directAnswer
		Infoboxes    []struct{ Infobox, ID, Content string }
		Results      []struct{ URL, Title, Content string }
		Unresponsive []any `json:"unresponsive_engines"`
	}
	err := searxng.Get(ctx, "/search", url.Values{"q": {withoutOperators(query)}, "format": {"json"}}, &page)
	if webapi.Status(err) == http.StatusForbidden {
		return finding{}, call.Fail("json_off")
	}
	if err != nil {
		return finding{}, err
	}
	var candidates []finding
	add := func(text, title, link string) {
		if plaintext.Line(text) != "" {
			candidates = append(candidates, finding{text: text, Title: title, URL: link, Source: cmp.Or(siteOf(link), searxng.Name)})
		}
	}
	for _, answer := range page.Answers {
		add(answer.Answer, "", answer.URL)
	}
	if len(candidates) > 0 { // an engine has worked it out
		candidates[0].Answer = passage(candidates[0].text, query, "")
		return candidates[0], nil
	}
	for _, box := range page.Infoboxes {
		add(box.Content, box.Infobox, box.ID)
	}
	for _, result := range page.Results {
		add(result.Content, result.Title, result.URL)
	}
	for _, result := range page.Results {
		add(result.Title, "", result.URL)
	}
	if len(candidates) > 0 {
		found, _ := settle(ctx, call, query, candidates)
		return found, nil
	}
	if len(page.Unresponsive) > 0 {
		return finding{}, call.Fail("engines_down")
	}
	return finding{}, nil
}
