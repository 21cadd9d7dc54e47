package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

// site serves bodies by the query, or else by the path. A body may also be a status, "slow" or "hang up".
func site(t *testing.T, bodies map[string]string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if agent := r.UserAgent(); !strings.HasPrefix(agent, "pipit/") || !strings.Contains(agent, "owner@example.org") {
			t.Errorf("the User-Agent is %q", agent)
		}
		key := strings.TrimPrefix(r.URL.EscapedPath(), "/api/rest_v1/page/summary/")
		if key == "/w/rest.php/v1/search/page" || key == "/search" && r.FormValue("format") == "json" {
			key = "?" + r.FormValue("q")
		}
		switch body := bodies[key]; body {
		case "":
			http.NotFound(w, r)
		case "429":
			w.WriteHeader(http.StatusTooManyRequests)
		case "403":
			w.WriteHeader(http.StatusForbidden)
		case "hang up":
			panic(http.ErrAbortHandler)
		case "slow":
			<-r.Context().Done()
		default:
			fmt.Fprint(w, body)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestWikipedia(t *testing.T) {
	t.Parallel()
	const pipit = `{"pages": [{"key": "Pipit_(word)", "excerpt": null}, {"key": "Pipit", "title": "Pipit", "description": null}]}`
	server := site(t, map[string]string{
		"?pipit": pipit, "?pipits build nests": pipit,
		"Pipit_%28word%29": `{"type": "disambiguation", "extract": "Pipit may refer to:"}`,
		"Pipit": `{"type": "standard", "title": "Pipit", "content_urls": {"desktop": {"page": "https://wiki.example/Pipit"}},
			"extract": "Pipits are small \u001b[2Jbirds. ` + strings.Repeat("They are brown and streaked. ", 20) + `They nest on the ground."}`,
		"?A/B & C#":  `{"pages": [{"key": "A/B?", "title": "A/B"}]}`,
		"A%2FB%3F":   `{"type": "standard", "extract": "A band", "content_urls": {"desktop": {"page": "javascript:alert(1)"}}}`,
		"?moved":     `{"pages": [{"key": "Gone", "title": "Gone", "excerpt": "it <span class=\"searchmatch\">moved</span> &amp; stayed"}]}`,
		"?nothing":   `{"pages": []}`,
		"?null":      `{"pages": null}`,
		"?truncated": `{"pages": [`, "?busy": "429", "?slow": "slow", "?down": "hang up", "?" + strings.Repeat("é", 300): `{"pages": []}`,
	})
	p := testbed.New(t, fmt.Sprintf("[web]\nwikipedia_url = %q\ncontact = 'owner@example.org'", server.URL))
	used := p.Hears("search_web", `{"query": "What is a pipit?"}`, `Pipits are small [2Jbirds. They are brown…streaked. Source: Wikipedia, "Pipit".`)
	if !used.Untrusted || used.Result["url"] != "https://wiki.example/Pipit" || len(used.Reply) > 400 {
		t.Errorf("the outcome is %+v", used)
	}
	if used := p.Hears("search_web", `{"query": "A/B & C#"}`, `A band. Source: Wikipedia, "A/B".`); used.Result["url"] != nil {
		t.Errorf("the link is %v", used.Result["url"])
	}
	for query, want := range map[string]string{
		"how do pipits build nests": `They nest on the ground. Source…`,
		"moved":                     `The page says "it moved & stayed". Source: Wikipedia, "Gone".`,
		"nothing":                   `I found nothing about "nothing".`,
		"null":                      `I found nothing about "null".`,
		"truncated":                 "!Wikipedia gave an answer that I cannot read",
		"busy":                      "!Wikipedia has had too many requests…",
		"slow":                      "!Wikipedia did not answer in time…",
		"down":                      "!Wikipedia cannot be reached: you seem to be offline",
		"???":                       "I found nothing…",
		strings.Repeat("é", 300):    "I found nothing…",
		strings.Repeat("é", 301):    "!…the limit is 300 characters",
	} {
		p.Hears("search_web", fmt.Sprintf(`{"query": %q}`, query), want)
	}
}

func TestSearXNG(t *testing.T) {
	t.Parallel()
	server := site(t, map[string]string{
		"?result":    `{"answers": [], "results": [{"url": "https://a.example", "title": "A", "content": null}, {"url": "https://www.b.example/x", "title": "B", "content": "The gist."}]}`,
		"?answer":    `{"answers": [{"answer": "42", "url": null}], "results": [{"content": "No."}]}`,
		"?old":       `{"answers": ["43"]}`,
		"?g box":     `{"infoboxes": [{"infobox": "Box", "id": "https://c.example/box", "content": "A container."}]}`,
		"?nothing":   `{"results": [], "unresponsive_engines": []}`,
		"?down":      `{"results": [], "unresponsive_engines": [["one", "timeout"]]}`,
		"?forbidden": "403",
	})
	p := testbed.New(t, fmt.Sprintf("[web]\nsearxng_url = %q\nwikipedia_url = %[1]q\ncontact = 'owner@example.org'", server.URL))
	for query, want := range map[string]string{
		"result": `The gist. Source: b.example, "B".`, "answer": "42. Source: SearXNG.", "old": "43. Source: SearXNG.",
		"!!g box": `A container. Source: c.example, "Box".`, "nothing": "I found nothing…", "down": "!SearXNG got no answer…", "forbidden": "!…add json to search.formats…",
	} {
		p.Hears("search_web", fmt.Sprintf(`{"query": %q}`, query), want)
	}
}
