// Package grammar describes sets of texts, such as the JSON that fits a schema,
// and follows a text through one byte by byte.
//
// A Rule never changes and may be shared. The States of one Start belong to one goroutine.
package grammar

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Unbounded is a repetition's count when it has no upper limit.
const Unbounded = -1

type kind uint8

const (
	literal kind = iota
	class
	sequence
	choice
	repetition
)

// Rule is a set of texts.
type Rule struct {
	kind        kind
	text        string // a literal; for other kinds, the GBNF if it does not follow from the parts
	bytes       byteSet
	parts       []*Rule
	least, most int
	// Values counts those of the schema that it was made from, if any.
	Values int
}

type byteSet [4]uint64

func (s *byteSet) add(b byte)      { s[b/64] |= 1 << (b % 64) }
func (s *byteSet) has(b byte) bool { return s[b/64]&(1<<(b%64)) != 0 }

func (s *byteSet) count() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// Text is exactly this text.
func Text(text string) *Rule { return &Rule{kind: literal, text: text} }

// Seq is the parts, one after another.
func Seq(parts ...*Rule) *Rule { return &Rule{kind: sequence, parts: parts} }

// Any is one of the parts.
func Any(parts ...*Rule) *Rule { return &Rule{kind: choice, parts: parts} }

// Repeat is a part, which must not match the empty text, from least to most times.
func Repeat(part *Rule, least, most int) *Rule {
	return &Rule{kind: repetition, parts: []*Rule{part}, least: least, most: most}
}

// Optional is the parts, or nothing.
func Optional(parts ...*Rule) *Rule { return Repeat(Seq(parts...), 0, 1) }

func span(low, high byte, except string) *Rule {
	r := &Rule{kind: class, text: fmt.Sprintf(`[\x%02X-\x%02X]`, low, high)}
	for b := low; b <= high; b++ {
		if strings.IndexByte(except, b) < 0 {
			r.bytes.add(b)
		}
	}
	return r
}

// Character is one character in valid UTF-8, other than a control character or the given ASCII ones.
func Character(except string) *Rule {
	tail := span(0x80, 0xBF, "")
	r := Any(
		span(' ', '~', except),
		Seq(span(0xC2, 0xDF, ""), tail),
		Seq(Text("\xE0"), span(0xA0, 0xBF, ""), tail),
		Seq(span(0xE1, 0xEF, "\xED"), tail, tail),
		Seq(Text("\xED"), span(0x80, 0x9F, ""), tail),
		Seq(Text("\xF0"), span(0x90, 0xBF, ""), tail, tail),
		Seq(span(0xF1, 0xF3, ""), tail, tail, tail),
		Seq(Text("\xF4"), span(0x80, 0x8F, ""), tail, tail),
	)
	r.text = `[^\x00-\x1F\x7F`
	for _, b := range []byte(except) {
		r.text += fmt.Sprintf(`\x%02X`, b)
	}
	r.text += "]"
	return r
}

// GBNF writes the rule in llama.cpp's notation.
func (r *Rule) GBNF() string {
	var out strings.Builder
	names := map[*Rule]string{}
	var spell func(*Rule) string
	spell = func(r *Rule) string {
		switch {
		case r.kind == literal, r.kind == sequence && len(r.parts) == 0:
			return strconv.QuoteToASCII(r.text)
		case r.text != "":
			return r.text
		case names[r] != "":
			return names[r]
		}
		var parts []string
		for _, part := range r.parts {
			parts = append(parts, spell(part))
		}
		body := strings.Join(parts, map[kind]string{sequence: " ", choice: " | "}[r.kind])
		if r.kind == repetition {
			body += strings.Replace(fmt.Sprintf("{%d,%d}", r.least, r.most), fmt.Sprint(Unbounded), "", 1)
		}
		names[r] = "r" + strconv.Itoa(len(names))
		fmt.Fprintf(&out, "%s ::= %s\n", names[r], body)
		return names[r]
	}
	root := spell(r)
	return "root ::= " + root + "\n" + out.String()
}
