// Package fetch is where pipit's HTTP clients come from.
package fetch

import "net/http"

// UserAgent names the program; some services refuse Go's default.
const UserAgent = "pipit/0.1 (offline voice agent)"

// Client has no time limit of its own: give each request a context that ends.
func Client() *http.Client { return &http.Client{Transport: named{http.DefaultTransport}} }

type named struct{ http.RoundTripper }

func (n named) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("User-Agent") == "" {
		request = request.Clone(request.Context())
		request.Header.Set("User-Agent", UserAgent)
	}
	return n.RoundTripper.RoundTrip(request)
}
