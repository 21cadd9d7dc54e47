// Package plaintext makes text from outside fit to be printed and said.
package plaintext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"pipit/services/platform/sentence"
)

// Line gives the text on one line, without the characters that would steer a
// terminal, reverse the order of what is shown, or pad it invisibly.
func Line(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		const nonJoiner, joiner, graphemeJoiner = '\u200c', '\u200d', '\u034f'
		switch {
		case unicode.IsSpace(r), r == nonJoiner, r == joiner: // the joiners are part of some scripts' spelling
			return r
		case unicode.IsControl(r), unicode.Is(unicode.Cf, r), r == graphemeJoiner:
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\ufffd"))), " ")
}

// Opening gives as many of the first sentences as fit in limit bytes, or else the first words.
func Opening(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head := strings.ToValidUTF8(text[:limit], "")
	if sentences := sentence.Split(head); len(sentences) > 1 {
		return strings.TrimSpace(strings.Join(sentences[:len(sentences)-1], ""))
	}
	if space := strings.LastIndexByte(head, ' '); space > 0 {
		head = head[:space]
	}
	return head + "…"
}

// FromHTML gives what a reader would see, a line for each block. A quoted block's lines begin with ">".
func FromHTML(markup string) string {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil { // nested beyond the parser's limit
		return ""
	}
	var text strings.Builder
	writeVisible(&text, root, "\n")
	return strings.TrimSpace(text.String())
}

func writeVisible(text *strings.Builder, node *html.Node, newline string) {
	if node.Type == html.TextNode {
		AppendApart(text, strings.ReplaceAll(node.Data, "\n", " "))
	}
	if IsHidden(node) {
		return
	}
	inner := newline
	if node.DataAtom == atom.Blockquote {
		inner = "\n> "
	}
	if IsBlock(node.DataAtom) {
		text.WriteString(inner)
		defer text.WriteString(newline)
	}
	for child := range node.ChildNodes() {
		writeVisible(text, child, inner)
	}
}

// AppendApart adds one element's words to another's, with a space where digits would meet: 19<sup>99</sup> is not 1999.
func AppendApart(text *strings.Builder, words string) {
	last, _ := utf8.DecodeLastRuneInString(text.String())
	first, _ := utf8.DecodeRuneInString(words)
	if unicode.IsDigit(last) && unicode.IsDigit(first) {
		text.WriteByte(' ')
	}
	text.WriteString(words)
}

// IsBlock reports whether an element stands on lines of its own.
func IsBlock(element atom.Atom) bool {
	switch element {
	case atom.P, atom.Div, atom.Br, atom.Hr, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Td, atom.Th, atom.Pre, atom.Blockquote,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Section, atom.Article, atom.Header, atom.Footer, atom.Center, atom.Figcaption,
		atom.Main, atom.Nav, atom.Aside, atom.Form, atom.Table, atom.Address, atom.Summary:
		return true
	}
	return false
}

// IsHidden reports whether a reader would not see an element.
func IsHidden(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Template, atom.Title, atom.Noscript, atom.Iframe:
		return true
	}
	for _, attribute := range node.Attr {
		if attribute.Key == "hidden" {
			return true
		}
		if attribute.Key == "style" {
			style := strings.ToLower(strings.ReplaceAll(attribute.Val, " ", ""))
			if strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden") {
				return true
			}
		}
	}
	return false
}
