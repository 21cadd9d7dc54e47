package document

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"pipit/services/platform/plaintext"
)

var notProse = []atom.Atom{atom.Svg, atom.Nav, atom.Aside, atom.Footer, atom.Button, atom.Select}

// prose gives a page's paragraphs, without its menus and scripts. If the page marks its main part, it gives only that.
func prose(page []byte) (string, error) {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return "", err
	}
	for node := range root.Descendants() {
		if node.DataAtom == atom.Main && !plaintext.IsHidden(node) {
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
		case slices.Contains(notProse, node.DataAtom) || plaintext.IsHidden(node):
			return
		case node.DataAtom == atom.Td || node.DataAtom == atom.Th:
			current.WriteByte(' ')
		case plaintext.IsBlock(node.DataAtom):
			end()
			defer end()
		}
		for child := range node.ChildNodes() {
			walk(child)
		}
	}
	walk(root)
	end()
	return strings.Join(paragraphs, "\n\n"), nil
}
