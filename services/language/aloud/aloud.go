// Package aloud rewrites text as a person would read it out, by the rules in a language's aloud.toml.
// Plain numbers stay as digits, which every engine reads well.
package aloud

import (
	"cmp"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"pipit/services/language/lexicon"
	"pipit/services/language/spoken"
)

type table = map[string]string

// tables is aloud.toml.
type tables struct {
	Rules                                                                        [][2]string
	Parts, Words, Marks, Operators, Units, Scales, Fractions, Functions, Symbols table
	Currencies                                                                   map[string][2]string

	writer *spoken.Writer
}

// rule rewrites the matches of a pattern, in one pass.
type rule func(string) string

// Speaker reads one language aloud.
type Speaker struct {
	rules func() []rule
}

// NewSpeaker loads aloud.toml when it is first needed.
func NewSpeaker(files fs.FS, writer *spoken.Writer) *Speaker {
	return &Speaker{sync.OnceValue(func() []rule {
		t := &tables{writer: writer}
		if err := toml.Unmarshal([]byte(lexicon.Text(files, "aloud.toml")), t); err != nil {
			panic(err)
		}
		return append(t.compile(), plain, swap(` +([,.!?;:])( |$)`, "$1$2"))
	})}
}

// PrepareAloud does the work that the first call of Aloud would.
func (s *Speaker) PrepareAloud() { s.rules() }

// Aloud gives the words for one sentence, on one line.
func (s *Speaker) Aloud(text string) string {
	for _, rule := range s.rules() {
		text = rule(text)
	}
	return text
}

func (t *tables) compile() (rules []rule) {
	parts := []string{
		"<currencies>", anyKey(t.Currencies), "<scales>", anyKey(t.Scales), "<units>", anyKey(t.Units), "<fractions>", anyKey(t.Fractions),
		"<operators>", anyKey(t.Operators), "<functions>", anyKey(t.Functions), "<symbols>", anyKey(t.Symbols),
	}
	for name, part := range t.Parts {
		parts = append(parts, "<"+name+">", part)
	}
	expand, rewriters := strings.NewReplacer(parts...), t.rewriters()
	for _, row := range t.Rules {
		if say := rewriters[row[1]]; say != nil {
			rules = append(rules, rewrite(expand.Replace(row[0]), say))
		} else {
			rules = append(rules, swap(expand.Replace(row[0]), row[1]))
		}
	}
	return rules
}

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

// anyKey is a group that matches one key of the table. The longest come first, so that none hides another.
func anyKey[T any](table map[string]T) string {
	keys := slices.SortedFunc(maps.Keys(table), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for i, key := range keys {
		keys[i] = regexp.QuoteMeta(key)
	}
	return "(" + strings.Join(keys, "|") + ")"
}

// plain keeps text as text: espeak-ng takes a control character as a command, and [[ as the start of phonemes.
func plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) || unicode.IsSpace(r) || strings.ContainsRune("[]*_`|", r)
	}), " ")
}
