// Package aloud rewrites text as a person would read it out. Plain numbers
// stay as digits, which every engine reads well.
package aloud

import (
	"cmp"
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

//go:embed en.toml
var english []byte

type language struct {
	Units, Scales, Fractions, Functions, Symbols map[string]string
	Currencies                                   map[string][2]string
}

// rule rewrites the matches of a pattern, in one pass.
type rule func(string) string

func swap(pattern, template string) rule {
	compiled := regexp.MustCompile(pattern)
	return func(text string) string { return compiled.ReplaceAllString(text, template) }
}

// rewrite hands say the match and its groups.
func rewrite(pattern string, say func(groups []string) string) rule {
	compiled := regexp.MustCompile(pattern)
	return func(text string) string {
		var said strings.Builder
		done := 0
		for _, bounds := range compiled.FindAllStringSubmatchIndex(text, -1) {
			groups := make([]string, len(bounds)/2)
			for i := range groups {
				groups[i] = text[max(0, bounds[2*i]):max(0, bounds[2*i+1])]
			}
			said.WriteString(text[done:bounds[0]] + say(groups))
			done = bounds[1]
		}
		return said.String() + text[done:]
	}
}

// longestFirst gives a table's keys so that none hides a longer one.
func longestFirst[T any](table map[string]T) []string {
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
}

// anyKey is a group that matches one key of the table.
func anyKey[T any](table map[string]T) string {
	keys := longestFirst(table)
	for i, key := range keys {
		keys[i] = regexp.QuoteMeta(key)
	}
	return "(" + strings.Join(keys, "|") + ")"
}

// The order matters: a link has slashes, and a date has dashes, before maths may have either.
var rules = sync.OnceValue(func() []rule {
	var l language
	if err := toml.Unmarshal(english, &l); err != nil {
		panic(err)
	}
	var symbols []string
	for _, symbol := range longestFirst(l.Symbols) {
		symbols = append(symbols, symbol, l.Symbols[symbol])
	}
	return slices.Concat(markupRules(), timeRules(), quantityRules(l), mathsRules(l), []rule{
		strings.NewReplacer(symbols...).Replace,
		plain,
		swap(` +([,.!?;:])( |$)`, "$1$2"),
	})
})

// Prepare does the work that the first call of Say would.
func Prepare() { rules() }

// Say gives the words for one sentence, on one line.
func Say(text string) string {
	for _, rule := range rules() {
		text = rule(text)
	}
	return text
}

// plain keeps text as text: espeak-ng takes a control character as a command, and [[ as the start of phonemes.
func plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) || unicode.IsSpace(r) || strings.ContainsRune("[]*_`|", r)
	}), " ")
}

func markupRules() []rule {
	dots := strings.NewReplacer(".", " dot ", "@", " at ", "_", " underscore ", "-", " dash ")
	return []rule{
		swap(`\[([^\]\n]+)\]\(https?://[^\s)]+\)`, "$1"),
		swap(`(?m)^\s*(#{1,6}|[*•-]) +`, ""),
		swap(`(^|\s)\*{1,2}(\pL[^*\n]*\S)\*{1,2}([\s.,;:!?]|$)`, "$1$2$3"),
		// Nobody reads out a path.
		rewrite(`(?i)\b(?:https?://(?:www\.)?|www\.)(?:[^\s/@]+@)?([\w-]+(?:\.[\w-]+)*)(?:[:/?#]\S*[^\s.,;:!?)]|/)?`, func(g []string) string {
			return dots.Replace(g[1])
		}),
		rewrite(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`, func(g []string) string { return dots.Replace(g[0]) }),
	}
}
