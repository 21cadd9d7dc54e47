package web

import (
	"crypto/subtle"
	_ "embed"
	"net/http"
	"strconv"
	"strings"
)

// KaTeX sets a few style attributes. Trusted Types make the browser refuse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; font-src 'self'; " +
	"img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// guard keeps out the other apps and sites that can reach loopback.
//
// The token is the path's first part. A cookie would not do: browsers send one to
// every port of a host, so any app that listens on loopback could collect it.
func guard(port int, token string, next http.Handler) http.Handler {
	suffix := ":" + strconv.Itoa(port)
	next = http.StripPrefix("/"+token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		given, _, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		switch {
		case r.Host != "127.0.0.1"+suffix && r.Host != "localhost"+suffix: // a site's own name, pointed at loopback
			http.Error(w, "pipit answers only as 127.0.0.1 or localhost", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "pipit does not answer other sites", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			refuseAddress(w, r)
		case !inside:
			http.Redirect(w, r, "/"+token+"/", http.StatusTemporaryRedirect)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// It can load no style sheet, since all of them are behind the token.
//
//go:embed old-address.html
var oldAddress []byte

func refuseAddress(w http.ResponseWriter, r *http.Request) {
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "Open the whole address that `pipit web` printed. It is new each time.", http.StatusUnauthorized)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = w.Write(oldAddress)
}
