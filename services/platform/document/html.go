package document

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	notProse = []atom.Atom{atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Nav, atom.Aside, atom.Footer, atom.Button, atom.Select}
	blocks   = []atom.Atom{
		atom.P, atom.Div, atom.Br, atom.Li, atom.Tr, atom.Blockquote, atom.Pre, atom.Section, atom.Article, atom.Header, atom.Figcaption,
		atom.Dt, atom.Dd, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Hr,
	}
)

// prose gives a page's paragraphs, without its menus and scripts. If the page marks its main part, it gives only that.
func prose(page []byte) (string, error) {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return "", err
	}
	for node := range root.Descendants() {
		if node.DataAtom == atom.Main {
			root = node
			break
		}
	}
	var paragraphs []string
	var current strings.Builder
	end := func() {
		if words := strings.Fields(current.String()); len(words) > 0 {
			paragraphs = append(paragraphs, strings.Join(words, " "))
		}
		current.Reset()
	}
	var walk func(*html.Node)
	walk = func(node *html.Node) {
		switch {
		case node.Type == html.TextNode:
			current.WriteString(node.Data)
		case slices.Contains(notProse, node.DataAtom) || slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "hidden" }):
			return
		case slices.Contains(blocks, node.DataAtom):
			end()
			defer end()
		case node.DataAtom == atom.Td || node.DataAtom == atom.Th:
			current.WriteByte(' ')
		}
		for child := range node.ChildNodes() {
			walk(child)
		}
	}
	walk(root)
	end()
	return strings.Join(paragraphs, "\n\n"), nil
}
