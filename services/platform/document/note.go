package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/renderer/html"
)

type rewrite struct {
	sign    string // without which the pattern need not be tried
	pattern *regexp.Regexp
	with    string
}

// obsidianMarks turns Obsidian's additions to Markdown into the words that it would show.
var obsidianMarks = sync.OnceValue(func() []rewrite {
	return []rewrite{
		{"%%", regexp.MustCompile(`(?s)%%.*?%%`), ""},                                         // a comment
		{"![[", regexp.MustCompile(`!\[\[[^\[\]\n]*\]\]`), ""},                                // an embedded file
		{"[[", regexp.MustCompile(`\[\[[^\[\]|\n]*\|([^\[\]\n]*)\]\]`), "$1"},                 // a link with words of its own
		{"[[", regexp.MustCompile(`\[\[(?:[^\[\]\n]*/)?#?([^\[\]#\n]*)[^\[\]\n]*\]\]`), "$1"}, // a link by the note's name
		{"==", regexp.MustCompile(`==([^=\s][^=\n]*)==`), "$1"},                               // a highlight
		{"[!", regexp.MustCompile(`(?m)^([> ]+)\[![\w-]+\][+-]?`), "$1"},                      // a callout's kind
		{" ^", regexp.MustCompile(`(?m) \^[\w-]+$`), ""},                                      // a block's name
		{":: ", regexp.MustCompile(`(\w):: `), "$1: "},                                        // an inline property
		{"```", regexp.MustCompile("(?ms)^```(?:dataview|dataviewjs|query|tasks|mermaid)\n.*?^```"), ""},
	}
})

// outlineOfNote reads Markdown as Obsidian shows it, where the end of a line is a line break.
func outlineOfNote(content []byte) (Outline, error) {
	if len(content) > longestMarkdown {
		return Outline{}, ErrTooLong
	}
	markdown := withLineFeeds(content)
	for _, mark := range obsidianMarks() {
		if strings.Contains(markdown, mark.sign) {
			markdown = mark.pattern.ReplaceAllString(markdown, mark.with)
		}
	}
	matter, body := splitFrontMatter(markdown)
	page, err := render(withTablesAsLists(body), html.WithHardWraps())
	if err != nil {
		return Outline{}, err
	}
	outline, err := outlineOfPage(page)
	var facts []string
	for _, p := range propertiesOf(matter) {
		switch name := strings.ToLower(p.name); {
		case len(p.values) == 0 || slices.Contains([]string{"cssclasses", "cssclass", "publish", "permalink", "id", "uid"}, name):
		case name == "title":
			outline.Title = cmp.Or(p.values[0], outline.Title)
		case name == "aliases" || name == "alias":
			outline.Aliases = p.values
		default:
			facts = append(facts, Bullet+p.name+": "+strings.Join(p.values, ", "))
		}
	}
	if len(facts) > 0 {
		outline.Sections = append(outline.Sections, Section{Body: strings.Join(facts, "\n")})
	}
	return outline, err
}

type property struct {
	name   string
	values []string
}

// propertiesOf reads the flat names and lists that Obsidian writes. Whatever else is there still comes out as words.
func propertiesOf(matter string) (properties []property) {
	add := func(value string) {
		if value = strings.Trim(value, ` "'`); value != "" && len(properties) > 0 {
			last := &properties[len(properties)-1]
			last.values = append(last.values, value)
		}
	}
	for line := range strings.Lines(matter) {
		line = strings.TrimSpace(line)
		at := strings.IndexAny(line, ":=")
		if item, isItem := strings.CutPrefix(line, "- "); isItem || at < 0 {
			add(item)
			continue
		}
		properties = append(properties, property{name: strings.TrimSpace(line[:at])})
		value := strings.TrimSpace(line[at+1:])
		if !strings.HasPrefix(value, "[") {
			add(value)
			continue
		}
		for item := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
			add(item)
		}
	}
	return properties
}

func withTablesAsLists(markdown string) string {
	cellsOf := func(line string) []string {
		cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(strings.Trim(line, "> \t\n"), "|"), "|"), "|")
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		return cells
	}
	var kept, columns []string
	for line := range strings.Lines(markdown) {
		header := len(kept) - 1
		switch {
		case columns == nil && isTableRule(line) && header >= 0 && strings.Contains(kept[header], "|"):
			columns, kept[header] = cellsOf(kept[header]), "\n"
		case columns != nil && strings.Contains(line, "|"):
			kept = append(kept, Bullet+wordRow(columns, cellsOf(line))+"\n")
		default:
			columns, kept = nil, append(kept, line)
		}
	}
	return strings.Join(kept, "")
}
