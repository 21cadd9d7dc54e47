package document

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"pipit/services/platform/plaintext"
)

// Outline is all that a document says, for looking facts up: unlike its prose, it has the lists, tables and code.
type Outline struct {
	// Title is empty if the document gives itself none.
	Title    string
	Aliases  []string
	Sections []Section
}

// Section is the text under a heading. Paragraphs are parted by a blank line, and an item or a row is a line that begins with Bullet.
type Section struct {
	// Heading has the headings above it too, outermost first.
	Heading, Body string
}

// Bullet begins a list's item or a table's row.
const Bullet = "- "

// ReadOutline reads a document of a known format. An empty one has no sections.
func ReadOutline(source io.Reader, format Format) (outline Outline, err error) {
	content, err := decode(source)
	switch {
	case err != nil:
		return outline, err
	case format == Markdown:
		outline, err = outlineOfNote(content)
	case format == HTML:
		outline, err = outlineOfPage(content)
	case len(bytes.TrimSpace(content)) > 0:
		outline.Sections = []Section{{Body: withLineFeeds(content)}}
	}
	size := 0
	for _, section := range outline.Sections {
		size += len(section.Body)
	}
	if size > LongestText {
		return Outline{}, ErrTooLong
	}
	return outline, err
}

func outlineOfPage(markup []byte) (Outline, error) {
	root, err := html.Parse(bytes.NewReader(markup))
	if err != nil {
		return Outline{}, err
	}
	var o outliner
	named := ""
	for node := range root.Descendants() {
		if node.DataAtom == atom.Title && named == "" && node.FirstChild != nil {
			named = plaintext.Line(node.FirstChild.Data)
		}
		if node.DataAtom == atom.Main && !plaintext.IsHidden(node) {
			root = node
			break
		}
	}
	o.walk(root)
	o.endSection(1)
	o.Title = cmp.Or(o.Title, named)
	return o.Outline, nil
}

// outliner gathers the sections of a tree.
type outliner struct {
	Outline
	headings [6]string // by level
	level    int       // of the last heading
	line     strings.Builder
	body     strings.Builder
	// rows follow their section's prose, so that an article opens with its first sentence and not its fact box.
	rows []string
	gap  string // what parts the next line from the last
}

var headingLevels = []atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}

func (o *outliner) walk(node *html.Node) {
	level := slices.Index(headingLevels, node.DataAtom) + 1
	switch {
	case node.Type == html.TextNode:
		plaintext.AppendApart(&o.line, node.Data)
	case holdsNoFacts(node):
	case level > 0:
		o.beginSection(level, textOf(node))
	case node.DataAtom == atom.Table && holdsData(node) || hasClass(node, "infobox") && node.DataAtom == atom.Table:
		o.rows = append(o.rows, rowsOf(node)...)
	case node.DataAtom == atom.Br:
		o.endLine("\n")
	case node.DataAtom == atom.Pre:
		o.endLine("\n\n")
		for line := range strings.Lines(rawText(node)) {
			o.line.WriteString(line)
			o.endLine("\n")
		}
		o.endLine("\n\n")
	case node.DataAtom == atom.Li:
		o.endLine("\n")
		o.gap = "\n" + Bullet
		o.walkChildren(node)
		o.endLine("\n")
	case plaintext.IsBlock(node.DataAtom):
		o.endLine("\n\n")
		o.walkChildren(node)
		o.endLine("\n\n")
	default:
		o.walkChildren(node)
	}
}

func (o *outliner) walkChildren(node *html.Node) {
	for child := range node.ChildNodes() {
		o.walk(child)
	}
}

func (o *outliner) endLine(gap string) {
	line := plaintext.Line(o.line.String())
	o.line.Reset()
	if line != "" {
		o.body.WriteString(o.gap + line)
		o.gap = gap
	} else if len(gap) > len(o.gap) {
		o.gap = gap
	}
}

func (o *outliner) beginSection(level int, heading string) {
	o.endSection(level)
	if level == 1 && o.Title == "" && len(o.Sections) == 0 {
		o.Title = heading
		return
	}
	clear(o.headings[level:])
	o.headings[level-1], o.level = heading, level
}

func (o *outliner) endSection(nextLevel int) {
	o.endLine("\n\n")
	body := strings.TrimSpace(o.body.String() + "\n\n" + strings.Join(o.rows, "\n"))
	if body == "" && nextLevel <= o.level {
		body = o.headings[o.level-1] // a heading with nothing under it may be the fact itself
	}
	if body != "" {
		headings := slices.DeleteFunc(slices.Clone(o.headings[:]), func(heading string) bool { return heading == "" })
		o.Sections = append(o.Sections, Section{strings.Join(headings, ", "), body})
	}
	o.body.Reset()
	o.rows = nil
}

// MediaWiki's names for what is not the article's own text.
var furniture = []string{
	"reference", "mw-ref", "references", "reflist", "mw-references-wrap", "refbegin", "navbox", "hatnote", "mw-editsection",
	"noprint", "metadata", "ambox", "sidebar", "toc", "shortdescription", "zim-footer", "thumb", "IPA",
}

func holdsNoFacts(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Table, atom.Pre:
		return plaintext.IsHidden(node) || hasClass(node, furniture...)
	case atom.Figure:
		return !contains(node, atom.Table)
	}
	return isNeverProse(node) || hasClass(node, furniture...)
}

func hasClass(node *html.Node, names ...string) bool {
	return slices.ContainsFunc(strings.Fields(attribute(node, "class")), func(class string) bool { return slices.Contains(names, class) })
}

func rawText(node *html.Node) string {
	var text strings.Builder
	var walk func(*html.Node)
	walk = func(node *html.Node) {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
		for child := range node.ChildNodes() {
			if plaintext.IsBlock(child.DataAtom) {
				text.WriteByte('\n')
			}
			if !holdsNoFacts(child) {
				walk(child)
			}
		}
	}
	walk(node)
	return text.String()
}

func textOf(node *html.Node) string { return plaintext.Line(rawText(node)) }

// rowsOf words each row of a table so that it can be read alone.
func rowsOf(table *html.Node) (rows []string) {
	var columns []string
	for row := range table.Descendants() {
		if row.DataAtom != atom.Tr || isBelowAnotherRow(row, table) {
			continue
		}
		var cells []string
		headers := 0
		for cell := range row.ChildNodes() {
			if cell.DataAtom == atom.Th {
				headers++
			}
			if cell.DataAtom == atom.Th || cell.DataAtom == atom.Td {
				cells = append(cells, textOf(cell))
			}
		}
		switch {
		case headers == len(cells) && headers > 1:
			columns = cells
		case headers == 1 && len(cells) == 2 && len(columns) != 2:
			rows = append(rows, Bullet+wordRow(cells[:1], cells[1:]))
		case strings.Join(cells, "") != "":
			rows = append(rows, Bullet+wordRow(columns, cells))
		}
	}
	return rows
}

func isBelowAnotherRow(row, table *html.Node) bool {
	for above := row.Parent; above != table; above = above.Parent {
		if above.DataAtom == atom.Tr {
			return true
		}
	}
	return false
}

// wordRow gives "Name: Jo, Phone: 555".
func wordRow(columns, cells []string) string {
	const longestLabel = 80 // it is repeated in every row
	var fields []string
	for i, cell := range cells {
		switch {
		case cell == "":
		case len(columns) == len(cells) && columns[i] != "":
			fields = append(fields, plaintext.Opening(columns[i], longestLabel)+": "+cell)
		default:
			fields = append(fields, cell)
		}
	}
	return strings.Join(fields, ", ")
}
