package notes

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pipit/services/language/terms"
)

// note is one file.
type note struct {
	folder, path string
	changed      time.Time
	size         int64
	text         string
	lines        []line
}

type line struct {
	text string
	// terms are the line's own, and those of the heading above it.
	terms terms.Terms
}

func linesOf(text string) (lines []line) {
	var heading string
	for written := range strings.Lines(text) {
		written = strings.TrimSpace(written)
		if title := strings.TrimLeft(written, "#"); title != written && strings.HasPrefix(title, " ") {
			heading = strings.TrimSpace(title) + ": "
		} else if written != "" {
			written = heading + strings.TrimPrefix(strings.TrimPrefix(written, "- "), "* ")
			lines = append(lines, line{written, terms.Of(written)})
		}
	}
	return lines
}

func (n *note) isOneLine() bool { return !strings.Contains(strings.TrimSpace(n.text), "\n") }

func (n *note) prose() string {
	if n.isOneLine() {
		return n.text
	}
	return strings.TrimSuffix(filepath.Base(n.path), filepath.Ext(n.path)) + ": " + strings.TrimLeft(n.text, "# ")
}

// about gives the last line that has all the terms. Words from different lines would join what does not belong together.
func (n *note) about(wanted terms.Terms, fits func(string) bool) (string, bool) {
	for _, l := range slices.Backward(n.lines) {
		if l.terms.Cover(wanted) && fits(l.text) {
			return l.text, true
		}
	}
	return "", false
}

// reference names the file with just this text, so that a note which was edited meanwhile is not removed.
func (n *note) reference() string {
	sum := sha256.Sum256([]byte(n.path + "\x00" + n.text))
	return fmt.Sprintf("%x", sum[:12])
}
