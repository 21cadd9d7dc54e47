package source

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	feedsv1 "pipit/proto/pipit/feeds/v1"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func outcome(t *testing.T, source *feedsv1.Source, limits Limits) string {
	rows, err := Poll(t.Context(), source, limits)
	if err != nil {
		return err.Error()
	}
	last := rows[len(rows)-1]
	if last.Fault != "" {
		return last.Fault
	}
	return fmt.Sprintf("%d: %s", len(rows), last.Value)
}

func TestExtraction(t *testing.T) {
	for _, c := range []struct {
		answer, want string
		source       *feedsv1.Source
	}{
		{`{"error":[],"result":{"XXBTZUSD":{"c":["61234.5","1"]}}}`, "1: 61234.5", &feedsv1.Source{Path: "result.*.c.0"}},
		{`{"error":["EQuery:Unknown asset pair"]}`, "Unknown asset pair", &feedsv1.Source{Path: "result.*.c.0"}},
		{`{"prices":[[1700000000000,1],[1700000060000,2]]}`, "2: 2", &feedsv1.Source{Path: "prices.#.1", Time: "prices.#.0"}},
		{`{"prices":[1,2]}`, "--time", &feedsv1.Source{Path: "prices"}},
		{`{"data":{"amount":"7"}}`, "data.amount (7)", &feedsv1.Source{}},
		{`<h1>Down`, "not JSON", &feedsv1.Source{Path: "a"}},
		{strings.Repeat("[", 201), "nested more than", &feedsv1.Source{Path: "a"}},
		{"<p id=a>Now <b class=p>\n€1,50 </b>", "1: €1,50", &feedsv1.Source{Selector: "#a .p"}},
		{`<meta itemprop=price content="9.5">`, "1: 9.5", &feedsv1.Source{Selector: "[itemprop=price]", Attribute: "content"}},
		{"<p>Level 3: 4.5 m", "1: 4.5", &feedsv1.Source{Selector: "p", Pattern: `: (\S+)`}},
		{"<meta charset=windows-1252><p>1,50\xa0\x80", "1: 1,50 €", &feedsv1.Source{Selector: "p"}},
		{"<p>", "nothing on the page", &feedsv1.Source{Selector: "b["}},
		{strings.Repeat("[", 200) + "7" + strings.Repeat("]", 200), "1: 7", &feedsv1.Source{Path: strings.Repeat("0.", 199) + "0"}},
		{"[1" + strings.Repeat(",1", mostReadings-1) + "]", "100000: 1", &feedsv1.Source{Path: "@this", Time: "@this"}},
		{"[1" + strings.Repeat(",1", mostReadings) + "]", "more than 100000 values", &feedsv1.Source{Path: "@this", Time: "@this"}},
		{strings.Repeat("<br>", mostTags-1) + "<b>7", "1: 7", &feedsv1.Source{Selector: "b"}},
		{strings.Repeat("<br>", mostTags) + "<b>7", "more than 100000 tags", &feedsv1.Source{Selector: "b"}},
		{strings.Repeat("<div>", 513) + "<b>7", "512", &feedsv1.Source{Selector: "b"}},
		{strings.Repeat(" ", largestAnswer-1) + "7", "1: 7", &feedsv1.Source{}},
		{strings.Repeat("1", largestAnswer+1), "larger than 4 MB", &feedsv1.Source{}},
	} {
		c.source.Url = serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, c.answer)
		})
		if got := outcome(t, c.source, Limits{Timeout: time.Minute}); !strings.Contains(got, c.want) {
			t.Errorf("%.60q gives %.200q", c.answer, got)
		}
	}
}

func TestCommandsAndLimits(t *testing.T) {
	patient, hasty := Limits{Timeout: time.Minute, Offline: true}, Limits{Timeout: 50 * time.Millisecond}
	hanging := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for _, c := range [][2]string{
		{outcome(t, &feedsv1.Source{Command: `echo '{"percentage": 81}'`, Path: "percentage"}, patient), "1: 81"},
		{outcome(t, &feedsv1.Source{Command: "echo no sensor >&2; exit 3"}, patient), "no sensor"},
		{outcome(t, &feedsv1.Source{Command: "yes"}, patient), "larger than"},
		{outcome(t, &feedsv1.Source{Command: "sleep 600"}, hasty), "no answer within"},
		{outcome(t, &feedsv1.Source{Url: hanging}, hasty), "no answer within"},
		{outcome(t, &feedsv1.Source{Url: hanging}, patient), "offline"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("%q lacks %q", c[0], c[1])
		}
	}
}

func TestAKeyStaysWithItsHost(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key")+r.Referer() != "" {
			t.Errorf("the other host gets %v", r.Header)
		}
		w.Header().Set("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	first := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusFound) })
	_, err := Poll(t.Context(), &feedsv1.Source{Url: first + "?key=secret", Headers: map[string]string{"X-Key": "secret"}}, Limits{Timeout: time.Minute})
	if busy, _ := errors.AsType[Busy](err); busy.RetryAfter < 50*time.Minute || strings.Contains(err.Error(), "secret") {
		t.Errorf("it gives %v, to retry after %v", err, busy.RetryAfter)
	}
}
