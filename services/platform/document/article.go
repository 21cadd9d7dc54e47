package document

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// go-readability is not used here. On a short page it keeps the menu and the cookie banner, on any page it
// keeps tables and code, and its regular expressions would cost each of pipit's processes 0.3 MB at start.

// Words of a class, id or role that mark what stands around an article.
var (
	// These parts can outweigh a short article.
	bulkyNames = strings.Fields(`comment comments commentlist disqus cookie cookies consent gdpr dialog alertdialog modal popup
		footer contentinfo sidebar complementary related`)
	marginNames = strings.Fields(`ad ads advert advertisement banner breadcrumb breadcrumbs byline caption credit masthead menu meta
		nav navbar navigation newsletter pagination promo recommended search share sharing signup skip social sponsor sponsored
		subscribe subscription tags toc toolbar widget`)
)

// weights gives, for each element, the bytes of sentences in it.
type weights map[*html.Node]int

func weigh(paragraphs []paragraph) weights {
	w := weights{}
	for _, p := range paragraphs {
		if p.isSentence() {
			for node := p.parent; node != nil; node = node.Parent {
				w[node] += len(p.text)
			}
		}
	}
	return w
}

// article picks the paragraphs that a page is there to show.
func article(root *html.Node, paragraphs []paragraph) []paragraph {
	paragraphs = withoutMargins(root, paragraphs)
	w := weigh(paragraphs)
	if w[root] == 0 {
		return paragraphs // a list or a poem
	}
	body := markedBody(root, w)
	paragraphs = slices.DeleteFunc(paragraphs, func(p paragraph) bool { return p.parent != body && !isBelow(p.parent, body) })
	return withoutLooseEnds(paragraphs)
}

// withoutMargins drops the parts that their element or name marks as no part of the article.
// A wrapper around the article often has such a name too ("has-sidebar"), and is told by what it holds.
func withoutMargins(root *html.Node, paragraphs []paragraph) []paragraph {
	w, holdsTitle := weigh(paragraphs), map[*html.Node]bool{}
	for node := range root.Descendants() {
		if node.DataAtom == atom.H1 || isMain(node) {
			for above := node; above != nil && !holdsTitle[above]; above = above.Parent {
				holdsTitle[above] = true
			}
		}
	}
	inMargin := map[*html.Node]bool{}
	for node := range root.Descendants() {
		if inMargin[node.Parent] {
			inMargin[node] = true
			continue
		}
		if node.Type != html.ElementNode || node.DataAtom == atom.Html || node.DataAtom == atom.Body || isMain(node) || isHeading(node) {
			continue
		}
		holdsMost, holdsAll := 2*w[node] > w[root], 10*w[node] > 9*w[root]
		switch names := namesOf(node); {
		case node.DataAtom == atom.Aside || node.DataAtom == atom.Footer || hasAny(names, bulkyNames):
			inMargin[node] = !holdsAll && (!holdsTitle[node] || 5*w[node] < w[root])
		case node.DataAtom == atom.Header:
			inMargin[node] = !holdsMost && !holdsTitle[node] && !isWithin(node, atom.Article, atom.Main, atom.Section)
		case node.DataAtom == atom.Form || node.DataAtom == atom.Figcaption || hasAny(names, marginNames):
			inMargin[node] = !holdsMost
		}
	}
	return slices.DeleteFunc(paragraphs, func(p paragraph) bool { return inMargin[p.parent] })
}

// namesOf gives the words of an element's class, id and role. It leaves out the names that tell what
// the element is about or is next to, such as a blog's "tag-cookies" and a manual's <section id="search">.
func namesOf(node *html.Node) (words []string) {
	names := attribute(node, "class") + " " + attribute(node, "role")
	if id := attribute(node, "id"); node.DataAtom != atom.Section && attribute(node, "class") != "section" || id == "comments" {
		names += " " + id
	}
	for name := range strings.FieldsSeq(names) {
		if parts := wordsOf(name); len(parts) > 0 && !slices.Contains([]string{"tag", "category", "has", "with", "no"}, parts[0]) {
			words = append(words, parts...)
		}
	}
	return words
}

// wordsOf splits cookie-bar, cookie_bar and cookieBar alike.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func isMain(node *html.Node) bool {
	return node.DataAtom == atom.Main || attribute(node, "role") == "main"
}

var headings = []atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}

func isHeading(node *html.Node) bool { return slices.Contains(headings, node.DataAtom) }

// markedBody is the innermost element that calls itself the main part or the article, and holds enough to be believed.
func markedBody(root *html.Node, w weights) *html.Node {
	body := root
	for node := range root.Descendants() {
		isBelievedMain := isMain(node) && 5*w[node] > w[body]
		isOnlyArticle := node.DataAtom == atom.Article && 2*w[node] > w[body] && !hasArticleBeside(node, w)
		if (isBelievedMain || isOnlyArticle) && isBelow(node, body) {
			body = node
		}
	}
	return body
}

// hasArticleBeside reports a page of several posts, which are all read. A teaser is too short to count.
func hasArticleBeside(node *html.Node, w weights) bool {
	for sibling := range node.Parent.ChildNodes() {
		if sibling != node && sibling.DataAtom == atom.Article && 5*w[sibling] > w[node] {
			return true
		}
	}
	return false
}

// withoutLooseEnds drops the labels before the first sentence and after the last, as a page without markup for its parts has them.
func withoutLooseEnds(paragraphs []paragraph) []paragraph {
	first := slices.IndexFunc(paragraphs, paragraph.isSentence)
	last := len(paragraphs) - 1
	for !paragraphs[last].isSentence() {
		last--
	}
	var kept []paragraph
	for i, p := range paragraphs {
		isTitle := i < first && isWithin(p.parent, headings...)
		if first <= i && i <= last || isTitle || isWithin(p.parent, atom.P, atom.Li, atom.Dd, atom.Blockquote) {
			kept = append(kept, p)
		}
	}
	return kept
}
