package web

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/webapi"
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
	for _, answer := range page.Answers {
		candidates = append(candidates, finding{Answer: answer.Answer, URL: answer.URL})
	}
	for _, box := range page.Infoboxes {
		candidates = append(candidates, finding{Answer: box.Content, Title: box.Infobox, URL: box.ID})
	}
	for _, result := range page.Results {
		candidates = append(candidates, finding{Answer: result.Content, Title: result.Title, URL: result.URL})
	}
	for _, result := range page.Results {
		candidates = append(candidates, finding{Answer: result.Title, URL: result.URL})
	}
	for _, found := range candidates {
		if found.Answer = passage(found.Answer, query, found.Title); found.Answer != "" {
			found.Source = cmp.Or(siteOf(found.URL), searxng.Name)
			return found, nil
		}
	}
	if len(page.Unresponsive) > 0 {
		return finding{}, call.Fail("engines_down")
	}
	return finding{}, nil
}
