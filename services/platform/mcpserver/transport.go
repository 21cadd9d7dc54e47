package mcpserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pipit/services/platform/child"
	"pipit/services/platform/fetch"
	"pipit/services/platform/plaintext"
)

const (
	// What a server may send or print for one call.
	mostOutput = 4 << 20
	// A process that has closed its output has this long to exit, so that its last words can be reported.
	exitGrace = 500 * time.Millisecond
)

func (s *Session) transport(d *Definition) (mcp.Transport, error) {
	if d.URL != "" {
		client := &http.Client{
			Transport: &webTransport{s, d.Headers, fetch.Client().Transport},
			// A redirect would carry the headers to another server.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		return &mcp.StreamableClientTransport{Endpoint: d.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true}, nil
	}
	cmd := child.Command(s.alive, d.Command[0], d.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = d.Folder, child.CleanEnvironment(), s.output
	for name, value := range d.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, childsEnd, err := os.Pipe() // StdoutPipe's is closed by Wait, with an answer still unread
	if err != nil {
		return nil, err
	}
	defer childsEnd.Close()
	context.AfterFunc(s.alive, func() { _ = stdout.Close() })
	cmd.Stdout = childsEnd
	if err := child.Start(cmd); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return &mcp.IOTransport{Writer: stdin, Reader: &counted{stdout, s.output, func() {
		select {
		case <-exited:
		case <-time.After(exitGrace):
		}
		s.end(errors.New("stopped"))
	}}}, nil
}

// webTransport adds the user's headers, and ends the session with a plain reason where HTTP gives one.
type webTransport struct {
	session *Session
	headers map[string]string
	next    http.RoundTripper
}

func (w *webTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range w.headers {
		request.Header.Set(name, value)
	}
	response, err := w.next.RoundTrip(request)
	if err != nil {
		if request.Context().Err() == nil {
			w.session.end(errors.New("cannot be reached: check that it runs, and its address")) // err would quote any key in the address
		}
		return nil, err
	}
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		w.session.end(errors.New(`wants a login: add it with --header "Authorization: Bearer TOKEN"`))
	}
	response.Body = &counted{response.Body, w.session.output, func() {}}
	return response, nil
}

// output ends a server that floods, and keeps the last line of its log.
type output struct {
	end context.CancelCauseFunc

	mu    sync.Mutex
	total int
	last  string
}

func (o *output) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total, o.last = 0, ""
}

func (o *output) count(size int) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.total += size; o.total <= mostOutput {
		return nil
	}
	err := fmt.Errorf("flooded its output, past the limit of %d MiB", mostOutput>>20)
	o.end(err)
	return err
}

// Write takes the server's log.
func (o *output) Write(printed []byte) (int, error) {
	if text := bytes.TrimSpace(printed); len(text) > 0 {
		o.mu.Lock()
		o.last = fmt.Sprintf("%.200s", text[bytes.LastIndexByte(text, '\n')+1:])
		o.mu.Unlock()
	}
	return len(printed), o.count(len(printed))
}

func (o *output) lastWords() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.last == "" {
		return ""
	}
	return " (it said: " + plaintext.Line(o.last) + ")"
}

type counted struct {
	io.ReadCloser
	output *output
	atEnd  func()
}

func (c *counted) Read(buffer []byte) (int, error) {
	size, err := c.ReadCloser.Read(buffer)
	if errors.Is(err, io.EOF) {
		c.atEnd()
	}
	if flooded := c.output.count(size); flooded != nil {
		return 0, flooded
	}
	return size, err
}
