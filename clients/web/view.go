// Package web is `pipit web`: one phone-sized page, served on loopback to whoever has its token.
//
// # Adding a view
//
// A view is a tab. It takes two new files and changes no other. NAME.go registers it and its routes:
//
//	func init() {
//		register(view{Name: "notes", Title: "Notes", Order: 30, Icon: "M5 6h14M5 12h14M5 18h9", routes: func(p *page) {
//			p.handle("GET /api/notes", func(r *http.Request) (any, error) {
//				return notesv1.NewNotesServiceClient(p.Conn(rpc.Notes)).List(r.Context(), &notesv1.ListRequest{})
//			})
//		}})
//	}
//
// Use page.handle for one JSON value, page.stream for a line of JSON at a time, and decode for a
// request's body. Every route is behind the token and the Host and Origin checks. A GET must change nothing.
//
// static/NAME.js is a module that exports mount(root), which is called when the tab is first opened.
// It may return {show(signal)}: that is called each time the tab comes into sight, and the signal
// aborts when it goes out of it.
//
//	import { el, get } from "./kit.js";
//
//	/** @type {import("./kit.js").Mount} */
//	export function mount(root) {
//		return { async show(signal) { root.replaceChildren(el("p", {}, (await get("api/notes", signal)).text)); } };
//	}
//
// static/kit.js has the helpers: el and svg build nodes whose text stays text; get, post and stream
// call the routes; typeset sets maths; every polls. Addresses are relative, since the path holds the
// token. The page's policy forbids innerHTML, inline scripts and anything from outside.
//
// static/page.css has the colours and the common classes (scroll, card, rows, row, grow, muted, badge,
// button, primary, field, error). static/NAME.css is loaded with the view if it exists.
// `make lint` checks the scripts' JSDoc types. In a test, openPage gives a browser on a running page.
package web

import (
	"cmp"
	"io/fs"
	"slices"
)

// view is a tab of the page.
type view struct {
	Name  string `json:"name"` // of its script and its style sheet
	Title string `json:"title"`
	Order int    `json:"-"`    // lowest first; the chat is 0 and the console 100
	Icon  string `json:"icon"` // an SVG path to be stroked, on a 24 by 24 grid

	Styled bool `json:"styled"` // filled in
	routes func(*page)
}

var views []view

func register(v view) { views = append(views, v) }

func listViews() []view {
	listed := slices.SortedFunc(slices.Values(views), func(a, b view) int { return cmp.Compare(a.Order, b.Order) })
	for i, v := range listed {
		_, err := fs.Stat(static, "static/"+v.Name+".css")
		listed[i].Styled = err == nil
	}
	return listed
}
