package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"pipit/plugins/internal/webapi"
	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/plaintext"
)

const pagesTried = 3

func askWikipedia(ctx context.Context, call *sdk.Call, config settings.Web, query string) (finding, error) {
	wikipedia := webapi.Service{Name: "Wikipedia", Base: config.WikipediaURL, UserAgent: userAgent(config)}
	var hits struct {
		Pages []struct{ Key, Title, Excerpt string }
	}
	if err := wikipedia.Get(ctx, "/w/rest.php/v1/search/page", url.Values{"q": {subjectOf(query)}, "limit": {strconv.Itoa(pagesTried)}}, &hits); err != nil {
		return finding{}, err
	}
	var excerpt, nearest finding
	for _, page := range hits.Pages[:min(len(hits.Pages), pagesTried)] {
		var summary struct {
			Type, Title, Extract string
			URLs                 struct{ Desktop struct{ Page string } } `json:"content_urls"`
		}
		key := url.PathEscape(page.Key)
		err := wikipedia.Get(ctx, "/api/rest_v1/page/summary/"+key, nil, &summary)
		if status := webapi.Status(err); err != nil && status != http.StatusNotFound && status != http.StatusBadRequest {
			if nearest.Answer != "" {
				break
			}
			return finding{}, err
		}
		found := finding{
			Source: wikipedia.Name, Title: cmp.Or(summary.Title, page.Title),
			URL: cmp.Or(summary.URLs.Desktop.Page, strings.TrimRight(config.WikipediaURL, "/")+"/wiki/"+key),
		}
		// Any other type, such as a disambiguation, has an extract that answers nothing.
		if found.text = plaintext.Line(summary.Extract); summary.Type == "standard" && found.text != "" {
			read, settled := settle(ctx, call, query, []finding{found})
			if settled {
				return read, nil
			}
			nearest = cmp.Or(nearest, read)
		}
		if text := plaintext.Line(plaintext.FromHTML(page.Excerpt)); err != nil && text != "" && excerpt.Answer == "" {
			excerpt = found
			excerpt.Answer = call.Say("excerpt", plaintext.Opening(text, answerBytes))
		}
	}
	return cmp.Or(nearest, excerpt), nil
}
