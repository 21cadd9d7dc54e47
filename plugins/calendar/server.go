package calendar

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"pipit/plugins/calendar/ics"
	"pipit/plugins/internal/secret"
	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/fetch"
)

const mostRedirects = 5

// serverError is a failure in words for the user. It never quotes the address, which may hold a key, or the server.
type serverError struct {
	text   string
	status int // 0 if there was no answer
}

func (e *serverError) Error() string { return e.text }

// server makes the requests to one address.
type server struct {
	address            *url.URL
	username, password string
}

func newServer(address *url.URL, config settings.CalendarSource) (s server, err error) {
	s = server{address: address, username: config.Username}
	if address.User != nil {
		s.username = address.User.Username()
		s.password, _ = address.User.Password()
		address.User = nil
	}
	if s.username != "" && address.Scheme == "http" && !fetch.IsLocal(address.Hostname()) {
		return s, errors.New("its password would cross the internet unencrypted: use an address that begins with https://")
	}
	if config.PasswordFile != "" {
		s.password, err = secret.Read(settings.UserPath(config.PasswordFile), "password")
	}
	return s, err
}

// Do follows redirects itself, since Go's client would turn WebDAV's methods into GET.
func (s server) Do(request *http.Request) (*http.Response, error) {
	client := fetch.Client()
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for range mostRedirects {
		if s.username != "" {
			request.SetBasicAuth(s.username, s.password)
		}
		response, err := client.Do(request)
		if err != nil {
			return nil, unanswered(request, err)
		}
		if response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusNotModified {
			response.Body = http.MaxBytesReader(nil, response.Body, largestFile)
			return response, nil
		}
		_ = response.Body.Close()
		moved, err := response.Location()
		if err != nil || response.StatusCode >= http.StatusBadRequest {
			return nil, refusal(request, response.StatusCode)
		}
		if err := s.mayFollow(request.URL, moved); err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		if request.URL, request.Host = moved, ""; request.GetBody != nil {
			request.Body, _ = request.GetBody() // it is in memory
		}
	}
	return nil, &serverError{"its server redirects in a circle", http.StatusLoopDetected}
}

// mayFollow keeps the password at the server that it was given for, and a public server from pointing into the home network.
func (s server) mayFollow(from, to *url.URL) error {
	staysEncrypted := to.Scheme == "https" || from.Scheme == "http"
	sameServer := to.Host == from.Host
	turnsInward := fetch.IsLocal(to.Hostname()) && !fetch.IsLocal(from.Hostname())
	if staysEncrypted && (sameServer || s.username == "" && !turnsInward) {
		return nil
	}
	return &serverError{fmt.Sprintf("it has moved to %.100s: if you trust that, make it the address", to.Scheme+"://"+to.Host), http.StatusFound}
}

func isWrite(request *http.Request) bool {
	return request.Method == http.MethodPut || request.Method == http.MethodDelete
}

func unanswered(request *http.Request, cause error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		return &serverError{text: "its server's certificate cannot be trusted"}
	}
	if failure, ok := errors.AsType[*net.OpError](cause); ok && failure.Op == "dial" || !isWrite(request) {
		return &serverError{text: "its server cannot be reached"}
	}
	return sdk.MayHaveHappened(&serverError{text: "its server did not answer"})
}

func refusal(request *http.Request, status int) error {
	switch {
	case status == http.StatusPreconditionFailed, status == http.StatusNotFound && request.Method == http.MethodDelete:
		return errChanged
	case status == http.StatusUnauthorized:
		return &serverError{"its server refused the user name or password; many want an app password", status}
	case status == http.StatusForbidden:
		return &serverError{"its server does not allow that", status}
	case status == http.StatusNotFound:
		return &serverError{"its server has nothing at that address", status}
	}
	failure := &serverError{fmt.Sprint("its server answered with error ", status), status}
	if status >= http.StatusInternalServerError && isWrite(request) {
		return sdk.MayHaveHappened(failure)
	}
	return failure
}

// feed is an .ics file at a URL.
type feed struct{ server }

func (f feed) read(ctx context.Context, old snapshot) (snapshot, bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.address.String(), nil)
	if err != nil {
		return old, false, errors.New("its address is not a URL")
	}
	var known collection
	if len(old.Collections) > 0 {
		known = old.Collections[0]
	}
	if known.Token != "" {
		request.Header.Set("If-None-Match", known.Token)
	}
	response, err := f.Do(request)
	if err != nil {
		return old, false, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return old, false, nil
	}
	content, err := io.ReadAll(response.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return old, false, errTooLarge
	} else if err != nil {
		return old, false, unanswered(request, err)
	}
	file := object{Stamp: fmt.Sprintf("%x", sha256.Sum256(content))}
	if file.Stamp == known.Objects[""].Stamp {
		return old, false, nil
	}
	file.Calendar, err = ics.Read(content)
	return snapshot{Collections: []collection{{Token: response.Header.Get("ETag"), Objects: map[string]object{"": file}}}}, true, err
}
