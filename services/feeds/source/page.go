package source

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/clean"
)

func fromPage(page []byte, source *feedsv1.Source, pattern *regexp.Regexp) ([]clean.Raw, error) {
	if bytes.Count(page, []byte("<")) > mostTags {
		return nil, fmt.Errorf("the page has more than %d tags", mostTags)
	}
	document, err := goquery.NewDocumentFromReader(bytes.NewReader(page))
	if err != nil {
		return nil, err
	}
	element := document.FindMatcher(goquery.Single(source.Selector))
	if element.Length() == 0 {
		return nil, fmt.Errorf("nothing on the page matches the selector %q", source.Selector)
	}
	var shown elementText
	if source.Attribute == "" {
		shown.addContent(element.Get(0))
	} else if attribute, found := element.Attr(source.Attribute); found {
		shown.add(attribute)
	} else {
		return nil, fmt.Errorf("the element has no attribute %q", source.Attribute)
	}
	text := shown.text.String()
	start, end, found := locate(text, pattern)
	if !found {
		return []clean.Raw{{Value: text, Fault: noMatch}}, nil
	}
	row := clean.Raw{Value: text[start:end]}
	if slices.ContainsFunc(shown.seams, func(seam int) bool { return start < seam && seam < end-1 }) {
		row.Fault = fmt.Sprintf("%.80q has digits in separate elements of the page: choose a narrower selector, or an attribute that holds the whole number", row.Value)
	}
	return []clean.Raw{row}, nil
}

// elementText is an element's text on one line. Where digits of two elements meet, as
// cents or a struck-out price do, it has a seam: a space that does not group thousands.
type elementText struct {
	text  strings.Builder
	seams []int // the offsets of those spaces
	// What has passed since the last word.
	space, tag, separator bool
}

func (e *elementText) addContent(element *html.Node) {
	for child := range element.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			e.add(child.Data)
		case child.Type == html.ElementNode && child.DataAtom != atom.Script && child.DataAtom != atom.Style:
			e.passTag(child.DataAtom)
			e.addContent(child)
			e.passTag(child.DataAtom)
		}
	}
}

func (e *elementText) passTag(tag atom.Atom) {
	e.tag = true
	switch tag {
	case atom.Td, atom.Th, atom.Li, atom.Dd, atom.Option, atom.P, atom.Br, atom.S, atom.Del, atom.Strike:
		e.separator = true
	}
}

func (e *elementText) add(text string) {
	for i, r := range text {
		if unicode.IsSpace(r) {
			e.space = true
			continue
		}
		if e.tag && e.continuesNumber(text[i:]) {
			e.seams, e.space = append(e.seams, e.text.Len()), true
		}
		if e.space && e.text.Len() > 0 {
			e.text.WriteByte(' ')
		}
		e.text.WriteRune(r)
		e.space, e.tag, e.separator = false, false, false
	}
}

// continuesNumber lets a decimal mark join the parts of a price, as in 1<sup>.99</sup>, but not two cells or lines.
func (e *elementText) continuesNumber(next string) bool {
	before := e.text.String()
	if e.separator {
		before, next = strings.TrimRight(before, ".,"), strings.TrimLeft(next, ".,")
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(next)
	return unicode.IsDigit(last) && unicode.IsDigit(first)
}
