package home_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
)

const (
	// Each line is a message: ">" from pipit, "<" from Home Assistant. An empty line ends a connection.
	recording = "testdata/replies.txt"
	// The token that pipit is given. The recorder sends the real one in its place.
	testToken = "sesame"
)

type recorder struct {
	*httptest.Server
	mu          sync.Mutex
	connections [][]string
}

// record stands between pipit and the real one.
func record(t *testing.T, address, token string) *recorder {
	r := &recorder{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		real, _, err := websocket.Dial(t.Context(), address+request.URL.Path, nil) //nolint:bodyclose // Dial closes it
		if err != nil {
			t.Error(err)
			return
		}
		real.SetReadLimit(-1)
		pipit, _ := websocket.Accept(w, request, nil)
		r.mu.Lock()
		at := len(r.connections)
		r.connections = append(r.connections, nil)
		r.mu.Unlock()
		relay := func(from, to *websocket.Conn, mark string) {
			defer func() { _ = to.CloseNow() }()
			for {
				kind, message, err := from.Read(t.Context())
				if err != nil {
					return
				}
				r.mu.Lock()
				r.connections[at] = append(r.connections[at], mark+strings.TrimSpace(string(message)))
				r.mu.Unlock()
				_ = to.Write(t.Context(), kind, bytes.ReplaceAll(message, []byte(testToken), []byte(token)))
			}
		}
		go relay(real, pipit, "<")
		relay(pipit, real, ">")
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *recorder) save(t *testing.T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var parts []string
	for _, lines := range r.connections {
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if err := os.WriteFile(recording, []byte(strings.Join(parts, "\n\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

func recorded(t *testing.T) []string {
	content, err := os.ReadFile(recording)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(content)), "\n\n")
}

// replay gives the recorded replies, and fails the test unless pipit sends exactly what the real one was sent.
func replay(t *testing.T, connections []string) *httptest.Server {
	waiting := make(chan string, len(connections))
	for _, connection := range connections {
		waiting <- connection
	}
	close(waiting)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		connection, more := <-waiting
		pipit, err := websocket.Accept(w, request, nil)
		if err != nil || !more || request.URL.Path != "/api/websocket" {
			t.Errorf("a connection that was not recorded: %v", err)
			return
		}
		defer func() { _ = pipit.CloseNow() }()
		for line := range strings.SplitSeq(connection, "\n") {
			if line == hangUp {
				return
			} else if line[0] == '<' {
				_ = pipit.Write(t.Context(), websocket.MessageText, []byte(line[1:]))
			} else if _, sent, _ := pipit.Read(t.Context()); string(bytes.TrimSpace(sent)) != line[1:] {
				t.Errorf("pipit sent %s\nwhere the real one got %s", sent, line[1:])
				return
			}
		}
		if _, sent, err := pipit.Read(t.Context()); err == nil {
			t.Errorf("pipit also sent %s", sent)
		}
	}))
	t.Cleanup(func() {
		if server.Close(); len(waiting) > 0 {
			t.Errorf("%d recorded connections were not made", len(waiting))
		}
	})
	return server
}

// hangUp, as a line of a connection, has the server drop it.
const hangUp = "hang up"
