package document

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"pipit/services/platform/plaintext"
)

// paragraph is a run of text that a browser would set on lines of its own.
type paragraph struct {
	text   string
	parent *html.Node
	linked int // bytes of the text that are links
}

const (
	// A paragraph with this share of links is a menu or a teaser, unless it is a sentence with words of its own.
	menuShare = 0.6
	// Text this long is prose even without a full stop.
	longText = 80
)

func (p paragraph) isSentence() bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(p.text, `"'”’»)]`))
	return len(p.text) >= longText || strings.ContainsRune(".!?:…。", last)
}

func (p paragraph) isMenu() bool {
	own := len(p.text) - p.linked
	if p.isSentence() && own > len(p.text)/10 {
		return false
	}
	return float64(p.linked) >= menuShare*float64(len(p.text)) && !isWithin(p.parent, atom.H1)
}

// prose gives a document's paragraphs, without menus, tables of data and code.
// Of a web page it gives only the article.
func prose(markup []byte, format Format) (string, error) {
	root, err := html.Parse(bytes.NewReader(markup))
	if err != nil {
		return "", err
	}
	var found collector
	found.walk(root, false)
	found.endParagraph()
	paragraphs := slices.DeleteFunc(found.paragraphs, paragraph.isMenu)
	if format == HTML {
		paragraphs = article(root, paragraphs)
	}
	texts := make([]string, len(paragraphs))
	for i, p := range paragraphs {
		texts[i] = p.text
	}
	return strings.Join(texts, "\n\n"), nil
}

// collector gathers the paragraphs of a tree.
type collector struct {
	paragraphs []paragraph
	text       strings.Builder
	parent     *html.Node
	linked     int
}

func (c *collector) walk(node *html.Node, inLink bool) {
	if node.Type == html.TextNode {
		c.add(node, inLink)
		return
	}
	if plaintext.IsBlock(node.DataAtom) {
		c.endParagraph()
		defer c.endParagraph()
	}
	if isNeverProse(node) {
		return
	}
	inLink = inLink || node.DataAtom == atom.A && attribute(node, "href") != ""
	for child := range node.ChildNodes() {
		c.walk(child, inLink)
	}
}

func (c *collector) add(node *html.Node, inLink bool) {
	plaintext.AppendApart(&c.text, node.Data)
	words := strings.TrimSpace(node.Data)
	if words == "" {
		return
	}
	if inLink {
		c.linked += len(words)
	}
	// A paragraph belongs to the outermost element that has words of it, so that a marked word does not decide for all.
	if c.parent == nil {
		c.parent = node.Parent
	}
	for c.parent != node.Parent && !isBelow(node, c.parent) {
		c.parent = c.parent.Parent
	}
}

func (c *collector) endParagraph() {
	if words := strings.Fields(c.text.String()); len(words) > 0 {
		c.paragraphs = append(c.paragraphs, paragraph{strings.Join(words, " "), c.parent, c.linked})
	}
	c.text.Reset()
	c.parent, c.linked = nil, 0
}

func isNeverProse(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Svg, atom.Math, atom.Nav, atom.Button, atom.Select, atom.Textarea, atom.Label, atom.Dialog, atom.Video, atom.Audio,
		atom.Pre, atom.Del, atom.S, atom.Strike:
		return true
	case atom.Sup: // the mark of a footnote
		return contains(node, atom.A)
	case atom.Table:
		return holdsData(node)
	case atom.A: // the sign beside a heading that links to it
		return strings.HasPrefix(attribute(node, "href"), "#") && node.FirstChild != nil && slices.Contains([]string{"¶", "#", "§"}, node.FirstChild.Data)
	}
	return plaintext.IsHidden(node)
}

// holdsData tells a table of data from one that lays out an old page or a newsletter, where a cell holds whole paragraphs.
func holdsData(table *html.Node) bool {
	const longestCell = 200
	cells, longest, current := 0, 0, 0
	for node := range table.Descendants() {
		switch {
		case node.DataAtom == atom.Table:
			return false
		case node.DataAtom == atom.Th || node.DataAtom == atom.Caption:
			return true
		case node.DataAtom == atom.Td:
			cells, current = cells+1, 0
		case node.Type == html.TextNode:
			current += len(strings.TrimSpace(node.Data))
			longest = max(longest, current)
		}
	}
	return cells > 1 && longest < longestCell && attribute(table, "role") != "presentation"
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func contains(node *html.Node, element atom.Atom) bool {
	for inner := range node.Descendants() {
		if inner.DataAtom == element {
			return true
		}
	}
	return false
}

func isBelow(node, ancestor *html.Node) bool {
	for above := range node.Ancestors() {
		if above == ancestor {
			return true
		}
	}
	return false
}

func isWithin(node *html.Node, elements ...atom.Atom) bool {
	for ; node != nil; node = node.Parent {
		if slices.Contains(elements, node.DataAtom) {
			return true
		}
	}
	return false
}
