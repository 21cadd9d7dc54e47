package document

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
)

// markdownAsHTML renders what may be prose.
func markdownAsHTML(content []byte) ([]byte, error) {
	if len(content) > longestMarkdown {
		return nil, ErrTooLong
	}
	_, body := splitFrontMatter(withLineFeeds(content))
	return render(withoutTables(body))
}

func render(markdown string, options ...renderer.Option) ([]byte, error) {
	markdown = extendedMarks().ReplaceAllString(markdown, "$1")
	var page bytes.Buffer
	// The page is only read for its text, so inline HTML may pass.
	err := goldmark.New(goldmark.WithRendererOptions(append(options, html.WithUnsafe())...)).Convert(inShortParagraphs(markdown), &page)
	return page.Bytes(), err
}

// extendedMarks matches struck-out words, the marks of footnotes, and a task's box. goldmark's extensions for
// these and for tables are not used, since they compile their patterns at the start of every process.
var extendedMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)~~[^~\n]+~~|\[\^[^\]\s]+\]:?|^([ \t]*[-*+] )\[[ xX]\] `)
})

func withLineFeeds(content []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
}

// looksLikeMarkdown goes by a code fence or a table, which plain text does not have by chance.
func looksLikeMarkdown(content []byte) bool {
	for line := range strings.Lines(withLineFeeds(content)) {
		if strings.HasPrefix(line, "```") || isTableRule(line) {
			return true
		}
	}
	return false
}

// isTableRule reports the line under a table's header, such as |---|:-:|.
func isTableRule(line string) bool {
	return strings.Trim(line, "|-:> \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}

func withoutTables(markdown string) string {
	var kept []string
	inTable := false
	for line := range strings.Lines(markdown) {
		if !inTable && isTableRule(line) {
			inTable = true
			if header := len(kept) - 1; header >= 0 && strings.Contains(kept[header], "|") {
				kept[header] = "\n"
			}
		}
		inTable = inTable && strings.Contains(line, "|")
		if !inTable {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "")
}

// splitFrontMatter takes off the YAML or TOML at the top.
func splitFrontMatter(markdown string) (matter, body string) {
	for fence, assignment := range map[string]string{"---": ":", "+++": "="} {
		if rest, opened := strings.CutPrefix(strings.TrimLeft(markdown, "\n"), fence); opened {
			if matter, body, closed := strings.Cut(rest, "\n"+fence); closed && strings.Contains(matter, assignment) {
				return matter, body
			}
		}
	}
	return "", markdown
}

// inShortParagraphs begins a new paragraph after so many brackets, since the parser's time grows with their square.
func inShortParagraphs(markdown string) []byte {
	const mostBrackets = 128
	var short bytes.Buffer
	for paragraph := range strings.SplitAfterSeq(markdown, "\n\n") {
		for i, part := range strings.Split(paragraph, "[") {
			if i > 0 && i%mostBrackets == 0 {
				short.WriteString("\n\n")
			}
			if i > 0 {
				short.WriteByte('[')
			}
			short.WriteString(part)
		}
	}
	return short.Bytes()
}
