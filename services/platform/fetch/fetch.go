// Package fetch is where pipit's network connections come from. Go's defaults
// find neither a name server nor Termux's CA roots on Android; these do.
package fetch

import (
	"crypto/tls"
	"net/http"
	"sync"
)

// UserAgent names the program; some services refuse Go's default.
const UserAgent = "pipit/0.1 (offline voice agent)"

// Client has no time limit of its own: give each request a context that ends.
func Client() *http.Client { return &http.Client{Transport: named{shared()}} }

var shared = sync.OnceValue(Transport)

// Transport is a new copy of Go's default, with Dialer and Roots, for a caller that changes it.
func Transport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DialContext = Dialer().DialContext
	transport.TLSClientConfig = &tls.Config{RootCAs: Roots()}
	return transport
}

type named struct{ http.RoundTripper }

func (n named) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("User-Agent") == "" {
		request = request.Clone(request.Context())
		request.Header.Set("User-Agent", UserAgent)
	}
	return n.RoundTripper.RoundTrip(request)
}
