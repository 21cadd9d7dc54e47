// Package document gets the prose out of plain text, Markdown and HTML.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits: of the prose, and of a file with its markup.
const (
	LongestText     = 2_000_000
	longestMarkdown = 2 * LongestText
	longestMarkup   = 10 * LongestText
)

// Format is how a document is marked up.
type Format string

// The formats.
const (
	Plain    Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

var extensions = map[string]Format{".txt": Plain, ".text": Plain, ".md": Markdown, ".markdown": Markdown, ".html": HTML, ".htm": HTML, ".xhtml": HTML}

// FormatOf goes by a name's extension, and gives "" for one that it does not know.
func FormatOf(name string) Format { return extensions[strings.ToLower(filepath.Ext(name))] }

// ErrTooLong is the error for input past a limit.
var ErrTooLong = fmt.Errorf("the text is too long: the limit is %d bytes, or %d of Markdown, or %d of HTML", LongestText, longestMarkdown, longestMarkup)

// Check refuses what is no text to analyse.
func Check(text string) error {
	switch {
	case len(text) > LongestText:
		return ErrTooLong
	case strings.TrimSpace(text) == "":
		return errors.New("the text is empty")
	}
	return checkEncoding([]byte(text))
}

func checkEncoding(content []byte) error {
	switch {
	case bytes.ContainsRune(content, 0) || bytes.HasPrefix(content, []byte("%PDF-")):
		return errors.New("it is binary, not text, Markdown or HTML")
	case !utf8.Valid(content):
		return errors.New("it is binary, or text that is not UTF-8: save it as UTF-8")
	}
	return nil
}

// ReadFile is Read of a file, in the format of its extension.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := Read(file, FormatOf(path))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Read gives a document's prose. Plain text is unchanged, but for a byte order mark.
// Without a format, the content decides.
func Read(source io.Reader, format Format) (string, error) {
	content, err := decode(source)
	if err != nil {
		return "", err
	}
	if format == "" {
		format = formatIn(content)
	}
	if format == Plain {
		return string(content), Check(string(content))
	}
	if format == Markdown {
		if content, err = markdownAsHTML(content); err != nil {
			return "", err
		}
	}
	text, err := prose(content, format)
	if err != nil {
		return "", err
	}
	if text == "" {
		return "", errNoProse
	}
	return text, Check(text)
}

func decode(source io.Reader) ([]byte, error) {
	content, err := io.ReadAll(transform.NewReader(io.LimitReader(source, longestMarkup+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if len(content) >= longestMarkup-utf8.UTFMax {
		return nil, ErrTooLong
	}
	return content, checkEncoding(content)
}

var errNoProse = errors.New("it has no prose, and menus, tables and code are not read: save the part that you want as a .txt file")

func formatIn(content []byte) Format {
	opening := strings.ToLower(string(bytes.TrimSpace(content[:min(len(content), 1024)])))
	switch {
	case strings.HasPrefix(opening, "<") && (strings.Contains(opening, "<!doctype html") || strings.Contains(opening, "<html")):
		return HTML
	case looksLikeMarkdown(content):
		return Markdown
	}
	return Plain
}
