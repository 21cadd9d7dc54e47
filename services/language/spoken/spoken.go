// Package spoken words values as a person would say them.
package spoken

import (
	"fmt"
	"strings"
	"time"
)

// Duration gives "1 hour and 30 minutes", to the second.
func Duration(d time.Duration) string {
	d = d.Round(time.Second)
	var parts []string
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}} {
		if count := int(d / unit.length); count > 0 {
			parts = append(parts, Count(count, unit.name))
			d %= unit.length
		}
	}
	if len(parts) == 0 {
		return Count(0, "second")
	}
	return List(parts, "and")
}

// Count gives "1 timer" or "2 timers".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// List gives "a, b or c".
func List(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Sentence makes an error's text fit to be a reply.
func Sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	// A command's or a file's name keeps its spelling.
	if first != "" && first[0] >= 'a' && first[0] <= 'z' && !strings.ContainsAny(first, "-_./") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if strings.TrimRight(text, ".?!") == text {
		text += "."
	}
	return text
}
