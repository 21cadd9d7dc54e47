// Package webapi asks a JSON service a question for someone who is waiting.
// It never retries, and its errors are fit to be said aloud.
package webapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"time"

	"pipit/services/platform/fetch"
)

// Patience is how long a step (the name's look-up, connecting, the handshake, the
// answer) may show no progress. So a dead link is reported soon, and a slow one still works.
const Patience = 2500 * time.Millisecond

const maxBody = 4 << 20

var errSilent = errors.New("no progress")

// Service is one server.
type Service struct {
	Name      string        // as it is said in an error
	Base      string        // its URL
	UserAgent string        // optional
	Thinks    time.Duration // how long it may take to begin its answer; Patience by default
}

// StatusError is an answer other than 200.
type StatusError struct {
	Service string
	Code    int
}

func (e *StatusError) Error() string {
	if e.Code == http.StatusTooManyRequests {
		return e.Service + " has had too many requests: try again in a minute"
	}
	return fmt.Sprintf("%s answered with error %d", e.Service, e.Code)
}

// Status is the HTTP status that an error stands for, or 0.
func Status(err error) int {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Code
	}
	return 0
}

// Get decodes the answer at a path, which must already be escaped.
func (s Service) Get(ctx context.Context, path string, query url.Values, into any) error {
	body, err := s.ask(ctx, http.MethodGet, path, query)
	if err == nil && json.Unmarshal(body, into) != nil {
		return fmt.Errorf("%s gave an answer that I cannot read", s.Name)
	}
	return err
}

// Reach fails if the server gives no answer of any kind. It leaves the connection open for a Get.
func (s Service) Reach(ctx context.Context) error {
	if _, err := s.ask(ctx, http.MethodHead, "/", nil); Status(err) == 0 {
		return err
	}
	return nil
}

func (s Service) ask(ctx context.Context, method, path string, query url.Values) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(Patience, func() { cancel(errSilent) })
	defer watchdog.Stop()
	progress := func() { watchdog.Reset(Patience) }
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSDone:      func(info httptrace.DNSDoneInfo) { onSuccess(info.Err, progress) },
		ConnectDone:  func(_, _ string, err error) { onSuccess(err, progress) },
		WroteRequest: func(httptrace.WroteRequestInfo) { watchdog.Reset(cmp.Or(s.Thinks, Patience)) },
	})

	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(s.Base, "/")+path, nil)
	if err != nil || request.URL.Host == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, fmt.Errorf("the address that is set for %s must be a URL that begins with https:// or http://", s.Name)
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", s.UserAgent)
	response, err := fetch.Client().Do(request)
	if err != nil {
		return nil, s.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, &StatusError{s.Name, response.StatusCode}
	}
	body, err := io.ReadAll(io.LimitReader(progressing{response.Body, progress}, maxBody+1))
	if err != nil {
		return nil, s.unreachable(ctx, err)
	}
	if len(body) > maxBody {
		return nil, fmt.Errorf("%s gave an answer of more than %d MB", s.Name, maxBody>>20)
	}
	return body, nil
}

func onSuccess(err error, do func()) {
	if err == nil {
		do()
	}
}

// unreachable leaves the cause's text out, since that quotes the query.
func (s Service) unreachable(ctx context.Context, cause error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		return fmt.Errorf("the certificate of %s cannot be trusted: this network may want you to sign in", s.Name)
	}
	if name, ok := fetch.UnknownName(cause); ok {
		return fmt.Errorf("%s cannot be reached: this network knows no %s, so check its address in config.toml", s.Name, name)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("%s did not answer in time: you may be offline", s.Name)
	}
	return fmt.Errorf("%s cannot be reached: you seem to be offline", s.Name)
}

type progressing struct {
	io.Reader
	progress func()
}

func (p progressing) Read(buffer []byte) (int, error) {
	p.progress()
	return p.Reader.Read(buffer)
}
