// Package zim searches and reads Kiwix's ZIM files in place, through kiwix-serve.
//
// That program has no Unix socket, so it listens on the loopback address, under a random path.
package zim

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/services/platform/child"
	"pipit/services/platform/explain"
)

const (
	startPatience = 30 * time.Second
	callPatience  = 30 * time.Second
	longestPage   = 20 << 20
)

// ErrNoPage means that a path leads to no article.
var ErrNoPage = status.Error(codes.NotFound, "that article is not in the ZIM file")

// Is reports whether a file begins as a ZIM file does.
func Is(file string) bool {
	open, err := os.Open(file)
	if err != nil {
		return false
	}
	defer open.Close()
	magic, _ := io.ReadAll(io.LimitReader(open, 4))
	return string(magic) == "ZIM\x04"
}

// Missing gives the reason that a file cannot be served, as far as that shows without trying.
func Missing(file string) error {
	if _, err := os.Stat(file); err != nil {
		return status.Errorf(codes.FailedPrecondition, "%s is missing: put it back, or take it out with `pipit library rm`", file)
	}
	if _, err := exec.LookPath("kiwix-serve"); err != nil {
		return status.Error(codes.FailedPrecondition, "a ZIM file needs kiwix-serve: run `pkg install kiwix-tools` in Termux, or `sudo apt install kiwix-tools`")
	}
	return nil
}

// Archives runs a kiwix-serve for each file that is asked for, so that a damaged one does not stop the others.
// The zero value is ready, and may be shared between goroutines.
type Archives struct {
	mu      sync.Mutex
	serving map[string]*server
}

type server struct {
	base     string // its address, with the random path
	name     string // what it calls the file
	articles uint32
	file     os.FileInfo
	stop     context.CancelFunc
	ended    chan struct{}
}

// Entry is an article's title and its path in the file.
type Entry struct{ Title, Path string }

// Close stops serving a file.
func (a *Archives) Close(file string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.serving[file]; s != nil {
		s.stop()
		delete(a.serving, file)
	}
}

func (a *Archives) open(ctx context.Context, file string) (*server, error) {
	if err := Missing(file); err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	if s := a.serving[file]; s != nil {
		if !s.hasEnded() && os.SameFile(info, s.file) && info.ModTime().Equal(s.file.ModTime()) {
			return s, nil
		}
		s.stop()
	}
	s, err := start(ctx, file)
	if err != nil {
		return nil, err
	}
	if a.serving == nil {
		a.serving = map[string]*server{}
	}
	s.file, a.serving[file] = info, s
	return s, nil
}

func (s *server) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

func start(ctx context.Context, file string) (*server, error) {
	free, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address, root := free.Addr().(*net.TCPAddr), rand.Text()
	_ = free.Close()
	life, stop := context.WithCancel(context.Background())
	s := &server{base: "http://" + address.String() + "/" + root, stop: stop, ended: make(chan struct{})}
	wait, err := child.Begin(child.Command(life, "kiwix-serve", "--address="+address.IP.String(), "--port="+strconv.Itoa(address.Port),
		"--urlRootLocation="+root, "--threads=1", file))
	if err != nil {
		stop()
		return nil, err
	}
	var failure error
	go func() {
		defer close(s.ended)
		failure = wait()
	}()
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for s.describe(ctx) != nil {
		select {
		case <-time.After(5 * time.Millisecond):
		case <-s.ended:
			stop()
			return nil, explain.Statusf(codes.FailedPrecondition, "kiwix-serve cannot open %s, which may be damaged or cut short (%v)", file, failure)
		case <-ctx.Done():
			stop()
			return nil, status.Errorf(codes.FailedPrecondition, "kiwix-serve did not open %s in time", file)
		}
	}
	return s, nil
}

func (s *server) describe(ctx context.Context) error {
	var feed struct {
		Articles uint32 `xml:"entry>articleCount"`
		Links    []struct {
			Type string `xml:"type,attr"`
			Href string `xml:"href,attr"`
		} `xml:"entry>link"`
	}
	if err := s.getXML(ctx, "/catalog/v2/entries", &feed); err != nil {
		return err
	}
	for _, link := range feed.Links {
		if link.Type == "text/html" {
			s.name, s.articles = unescaped(path.Base(link.Href)), feed.Articles
			return nil
		}
	}
	return errors.New("the catalogue is empty")
}

func unescaped(link string) string {
	if plain, err := url.PathUnescape(link); err == nil {
		return plain
	}
	return link
}

// client uses no proxy, and follows the server's redirects only within the server.
var client = &http.Client{Transport: &http.Transport{DisableCompression: true}, CheckRedirect: func(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}}

func (s *server) get(ctx context.Context, target string) (body []byte, kind string, err error) {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base+target, nil)
	if err != nil {
		return nil, "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, "", errors.New("kiwix-serve did not answer: ask again")
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		body, err = io.ReadAll(io.LimitReader(response.Body, longestPage))
		return body, response.Header.Get("Content-Type"), err
	case http.StatusNotFound:
		return nil, "", ErrNoPage
	}
	return nil, "", fmt.Errorf("kiwix-serve answered %s, so the ZIM file may be damaged: check it with zimcheck", response.Status)
}

func (s *server) getXML(ctx context.Context, target string, into any) error {
	body, _, err := s.get(ctx, target)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict = false // some versions leave an & unescaped
	return decoder.Decode(into)
}

// Articles opens a file and counts its articles.
func (a *Archives) Articles(ctx context.Context, file string) (uint32, error) {
	s, err := a.open(ctx, file)
	if err != nil {
		return 0, err
	}
	return s.articles, nil
}

// Search gives the best of the articles that have all the words, and how many do. A file with no full-text index has none.
func (a *Archives) Search(ctx context.Context, file string, words []string, most int) (entries []Entry, total int, err error) {
	s, err := a.open(ctx, file)
	if err != nil {
		return nil, 0, err
	}
	var results struct {
		Total string `xml:"channel>totalResults"`
		Items []struct {
			Title string `xml:"title"`
			Link  string `xml:"link"`
		} `xml:"channel>item"`
	}
	query := url.Values{"content": {s.name}, "pattern": {strings.Join(words, " ")}, "format": {"xml"}, "pageLength": {strconv.Itoa(most)}}
	if err := s.getXML(ctx, "/search?"+query.Encode(), &results); err != nil && !errors.Is(err, ErrNoPage) {
		return nil, 0, err
	}
	for _, item := range results.Items {
		if _, inside, ok := strings.Cut(unescaped(item.Link), "/"+s.name+"/"); ok {
			entries = append(entries, Entry{item.Title, inside})
		}
	}
	total, _ = strconv.Atoi(strings.ReplaceAll(results.Total, ",", "")) // it is written as 1,234
	return entries, max(total, len(entries)), nil
}

// Titled gives the articles whose titles best match some words.
func (a *Archives) Titled(ctx context.Context, file, words string) (entries []Entry, err error) {
	s, err := a.open(ctx, file)
	if err != nil {
		return nil, err
	}
	// The space says that the last word is whole.
	body, _, err := s.get(ctx, "/suggest?"+url.Values{"content": {s.name}, "term": {words + " "}, "count": {"10"}}.Encode())
	if err != nil {
		return nil, err
	}
	var suggestions []struct{ Value, Kind, Path string }
	_ = json.Unmarshal(body, &suggestions) // old versions write a title with a backslash as bad JSON, and the search goes on without
	for _, suggestion := range suggestions {
		if suggestion.Kind == "path" {
			entries = append(entries, Entry{html.UnescapeString(suggestion.Value), html.UnescapeString(suggestion.Path)})
		}
	}
	return entries, nil
}

// Page gives an article's HTML.
func (a *Archives) Page(ctx context.Context, file, inside string) ([]byte, error) {
	s, err := a.open(ctx, file)
	if err != nil {
		return nil, err
	}
	body, kind, err := s.get(ctx, (&url.URL{Path: "/raw/" + s.name + "/content/" + inside}).EscapedPath())
	if err == nil && !strings.HasPrefix(kind, "text/html") {
		return nil, ErrNoPage
	}
	return body, err
}
