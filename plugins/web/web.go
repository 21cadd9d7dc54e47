// Package web is the plugin that looks things up, on Wikipedia or through the user's SearXNG.
// Its answer is a passage of the source, chosen by code or by the reader: the chat model never sees the page.
package web

import (
	"cmp"
	"context"
	_ "embed"
	"net/url"
	"strings"
	"unicode/utf8"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/fetch"
	"pipit/services/platform/plaintext"
)

const maxQuery = 300 // characters, which is Wikipedia's limit

//go:embed en.toml
var words []byte

//go:embed en.requests.toml
var requests []byte

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "web", Uses: []string{rpc.Reader}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.Define(sdk.Action{Name: "search_web", Effect: sdk.Read, Network: true}, lookUp),
	}}
}

type searchParams struct {
	Query string `json:"query" slot:"text" jsonschema:"what to look up"`
}

// finding is an answer with its source. One without an Answer means that nothing was found.
type finding struct {
	Answer string `json:"answer"`
	Title  string `json:"title,omitempty"`
	Source string `json:"source,omitempty"`
	URL    string `json:"url,omitempty"`
	// Span is the words of Answer that answer a question. Nearest is set if there are none, and Answer only comes closest.
	Span    string `json:"span,omitempty"`
	Nearest bool   `json:"nearest,omitempty"`

	text string // all that the source gave
}

func lookUp(ctx context.Context, call *sdk.Call, params searchParams) (sdk.Outcome, error) {
	var config settings.Web
	if err := call.Settings(&config); err != nil {
		return sdk.Outcome{}, err
	}
	query := plaintext.Line(params.Query)
	if utf8.RuneCountInString(query) > maxQuery {
		return sdk.Outcome{}, call.Fail("too_long", maxQuery)
	}
	if withoutOperators(subjectOf(query)) == "" { // either service would answer with an error
		return sdk.Outcome{Reply: call.Say("nothing", query), Result: finding{}}, nil
	}
	find := askWikipedia
	if config.SearXNGURL != "" {
		find = askSearXNG
	}
	found, err := find(ctx, call, config, query)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if found.Answer == "" {
		return sdk.Outcome{Reply: call.Say("nothing", query), Result: found}, nil
	}
	if siteOf(found.URL) == "" {
		found.URL = ""
	}
	found.Title = plaintext.Opening(plaintext.Line(found.Title), 100)
	source := found.Source
	if found.Title != "" {
		source = call.Say("titled", source, found.Title)
	}
	// The sentence is given whole, since a bare figure from the web could be a dose.
	reply := call.Say("answer", call.Language().Sentence(found.Answer), source)
	if found.Nearest {
		reply = call.Say("nearest", reply)
	}
	read := sdk.Document{Title: cmp.Or(found.Title, found.Source), Location: found.URL, Body: cmp.Or(found.text, found.Answer), Quoted: found.Answer, Answer: found.Span}
	return sdk.Outcome{Reply: reply, Result: found, Untrusted: true, Source: sdk.FromDocument, Documents: []sdk.Document{read}}, nil
}

// siteOf is the host of a web address, and "" for any other kind of link.
func siteOf(link string) string {
	parsed, err := url.Parse(link)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return ""
	}
	return plaintext.Line(strings.TrimPrefix(parsed.Hostname(), "www."))
}

func userAgent(config settings.Web) string {
	if contact := plaintext.Line(config.Contact); contact != "" {
		return fetch.UserAgent + " (" + contact + ")"
	}
	return fetch.UserAgent
}
