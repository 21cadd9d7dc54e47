package web_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

func call(t *testing.T, method, address, body string, header map[string]string) (int, string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	for name, value := range header {
		request.Header.Set(name, value)
	}
	request.Host = header["Host"]
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestOnlyTheTokenHolderGetsIn(t *testing.T) {
	p := testbed.New(t, "offline = true")
	address := serve(t, p).address
	parsed, _ := url.Parse(address)
	root, token := "http://"+parsed.Host, strings.Trim(parsed.Path, "/")
	if parsed.Hostname() != "127.0.0.1" || len(token) < 26 || strings.Contains(serve(t, p).address, token) {
		t.Fatalf("the address is %s", address)
	}
	const timer = `{"text": "set a timer for an hour"}`
	for _, c := range []struct {
		method, address string
		header          map[string]string
		want            int
	}{
		{"GET", address, nil, 200},
		{"GET", root + "/" + token, nil, 200},
		{"GET", address + "api/status", map[string]string{"Host": "localhost:" + parsed.Port(), "Origin": "http://localhost:" + parsed.Port()}, 200},
		{"GET", root + "/", nil, 401},
		{"GET", root + "/page.js", nil, 401},
		{"GET", root + "/api/events", nil, 401},
		{"POST", root + "/api/ask", nil, 401},
		{"POST", root + "//api/ask", nil, 401},
		{"POST", root + "/" + token[1:] + "/api/ask", nil, 401},
		{"POST", root + "/" + token + "A/api/ask", nil, 401},
		{"POST", address + "api/ask", map[string]string{"Host": "rebound.example:" + parsed.Port()}, 403},
		{"POST", address + "api/ask", map[string]string{"Origin": "https://other.example"}, 403},
		{"POST", address + "api/ask", map[string]string{"Origin": "http://127.0.0.1:1"}, 403},
		{"POST", address + "api/ask", map[string]string{"Origin": "null"}, 403},
		{"GET", address + "api/ask", nil, 404},
	} {
		if code, body := call(t, c.method, c.address, timer, c.header); code != c.want {
			t.Errorf("%s %s with %v gave %d %.80s, not %d", c.method, c.address, c.header, code, body, c.want)
		}
	}
	for _, body := range []string{"", "{", `{"text": 1}`, `{"text": ""}`, `{"text": "` + strings.Repeat("a", 9000) + `"}`} {
		if code, answer := call(t, "POST", address+"api/ask", body, nil); code != 400 || !strings.Contains(answer, `"error"`) {
			t.Errorf("%.20q gave %d %s", body, code, answer)
		}
	}
	if code, answer := call(t, "GET", address+"api/status", "", map[string]string{"X-Padding": strings.Repeat("a", 40<<10)}); code != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("long headers gave %d %.80s", code, answer)
	}
	for _, route := range []string{"api/ask", "api/jobs", "api/recordings/none"} {
		if code, answer := call(t, "POST", address+route, strings.Repeat(" ", 4<<20+1), nil); code != 400 || !strings.Contains(answer, "the limit is 4 MB") {
			t.Errorf("too much for %s gave %d %s", route, code, answer)
		}
	}
	for _, source := range []string{`{"command": "echo 1"}`, `{"file": "` + p.Home.ConfigFile + `"}`} {
		if code, answer := call(t, "POST", address+"api/feeds", `{"name": "mine", "source": `+source+`}`, nil); code != http.StatusForbidden {
			t.Errorf("a feed from %s gave %d %s", source, code, answer)
		}
	}
	if p.Saw("CLOCK SUCCESS") {
		t.Error("a refused request ran")
	}
	if log, _ := os.ReadFile(filepath.Join(p.Home.Logs, "pipit.log")); strings.Contains(string(log), token) {
		t.Error("the token is in the log")
	}
}

func TestAnOldButtonConfirmsNothingElse(t *testing.T) {
	h := sharedHome(t)
	phone, address := h.phone, h.address+"api/ask"
	readBack := func(text string) string {
		var sent struct{ Answer struct{ ID string } }
		_, body := call(t, "POST", address, fmt.Sprintf(`{"text": %q}`, text), nil)
		if json.Unmarshal([]byte(body), &sent) != nil || !strings.Contains(body, "needs_confirmation") {
			t.Fatalf("%s gave %s", text, body)
		}
		return sent.Answer.ID
	}
	old, current := readBack("text Sam that one"), readBack("text Sam that two")
	for _, press := range [][2]string{{old, "nothing waiting"}, {"", "nothing waiting"}, {current, "handed"}, {current, "nothing waiting"}} {
		if _, body := call(t, "POST", address, fmt.Sprintf(`{"text": "yes", "answers": %q}`, press[0]), nil); !strings.Contains(body, press[1]) {
			t.Errorf("a yes to %q gave %s", press[0], body)
		}
	}
	if sent := phone.Get("sent"); sent != "+15550100199: two\n" {
		t.Errorf("the phone sent %q", sent)
	}
}
