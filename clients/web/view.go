// Package web is `pipit web`: one phone-sized page, served on loopback to whoever has its token.
//
// # Adding a view
//
// A view is a tab. It takes a row of the table views, a Go file with its routes, a script and a style sheet.
//
//	func notesRoutes(p *page) {
//		p.handle("GET /api/notes", func(r *http.Request) (any, error) {
//			return notesv1.NewNotesServiceClient(p.Conn(rpc.Notes)).List(r.Context(), &notesv1.ListRequest{})
//		})
//	}
//
// Use page.handle for one JSON value, page.stream for a line of JSON at a time, and decode for a
// request's body. Every route is behind the token and the Host and Origin checks. A GET must change nothing.
//
// static/NAME.js is a module that exports mount(root), which is called when the tab is first opened.
// It may return {show(signal)}: that is called each time the tab comes into sight, and when pipit
// stops or comes back. The signal aborts before the next call, and when the tab goes out of sight.
//
//	import { el, get } from "./kit.js";
//
//	/** @type {import("./kit.js").Mount} */
//	export function mount(root) {
//		return { async show(signal) { root.replaceChildren(el("p", {}, (await get("api/notes", signal)).text)); } };
//	}
//
// static/kit.js has the helpers: el and svg build nodes whose text stays text; get, post and stream
// call the routes; attempt shows a failure; draw leaves alone what has not changed. To stay current without
// keeping a service awake, use whenever from static/events.js. Addresses are relative, since the path holds the
// token. The page's policy forbids innerHTML, inline scripts and anything from outside.
//
// static/page.css has the colours and the common classes (scroll, card, rows, row, grow, muted, badge,
// button, primary, field, error). static/NAME.css is loaded with the view.
// `make lint` checks the scripts' JSDoc types. In a test, openPage gives a browser on a running page.
package web

// view is a tab of the page.
type view struct {
	Name  string `json:"name"` // of its script and its style sheet
	Title string `json:"title"`
	Icon  string `json:"icon"` // an SVG path to be stroked, on a 24 by 24 grid

	routes func(*page)
}

// views are in the order of their tabs. The page opens on the first.
var views = []view{
	{"chat", "Chat", "M4 5h16v11H10l-4 4v-4H4z", chatRoutes},
	{"today", "Today", "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4M9 15l2 2 4-4", todayRoutes},
	{"analyze", "Analyze", "M4 5h16M4 10h7M4 15h5M15.5 12a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M18 18l3 3", analyzeRoutes},
	{"feeds", "Feeds", "M3 4v16h18M6 15l4-5 4 3 6-7", feedsRoutes},
	{"console", "Console", "M3 5h18v14H3zM7 9l3 3-3 3M13 15h4", consoleRoutes},
}
