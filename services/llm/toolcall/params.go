package toolcall

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"pipit/services/llm/grammar"
)

// A small model can ramble for ever, so what the schema leaves unbounded is bounded here.
const (
	longestNested = 200 // characters of a string inside an array or object
	mostItems     = 20
	leeway        = 40 // characters by which a string may be longer than the request
)

// standIn takes the place of a bar in the request, since a bar ends a value.
const standIn = "¦"

type param struct {
	name     string
	schema   *jsonschema.Schema
	required bool
	lead     string // what is written before the value
	bare     bool   // it is a string, written without quotation marks
	quoted   bool
	fixed    *grammar.Rule // its values, unless they depend on the request
}

func newParams(schema *jsonschema.Schema, quoted []string, room *int) (params []param, err error) {
	names := grammar.PropertyNames(schema)
	for _, name := range quoted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("it has no parameter %q to quote", name)
		}
	}
	for _, name := range names {
		p := param{name: name, schema: schema.Properties[name], required: slices.Contains(schema.Required, name), quoted: slices.Contains(quoted, name)}
		// A value's place says whose it is, unless there are several that may be left out.
		if p.lead = separator + " "; !p.required && len(names) > len(schema.Required)+1 {
			p.lead += oneLine(name) + ": "
		}
		if err := p.classify(schema, room); err != nil {
			return nil, fmt.Errorf("its parameter %s: %w", name, err)
		}
		params = append(params, p)
	}
	return params, nil
}

func (p *param) classify(root *jsonschema.Schema, room *int) (err error) {
	s := p.schema
	if p.fixed, err = grammar.JSON(s, grammar.Options{Root: root, Longest: longestNested, MostItems: mostItems, Lenient: true}); err != nil {
		return err
	}
	if *room -= p.fixed.Values; *room < 0 {
		return fmt.Errorf("the actions together describe more than %d values", grammar.MostValues)
	}
	if s == nil {
		return nil
	}
	if s.Enum != nil {
		var words []*grammar.Rule
		for _, value := range s.Enum {
			word, isText := value.(string)
			if !isText || word == "" || strings.ContainsAny(word, "|\n") {
				return nil
			}
			words = append(words, grammar.Text(word))
		}
		p.bare, p.fixed = true, grammar.Any(words...)
	} else if (s.Type == "string" || slices.Contains(s.Types, "string")) && s.Const == nil && (s.MaxLength == nil || *s.MaxLength > 0) {
		p.bare, p.fixed = true, nil
	}
	return nil
}

func (p param) write(value any) string {
	if text, isText := value.(string); isText && p.bare {
		return p.lead + shown(text)
	}
	return p.lead + grammar.Encode(value)
}

// read takes the parameter's value from the start of a text.
func (p param) read(text, request string) (value any, rest string, err error) {
	if !p.bare {
		decoder := json.NewDecoder(strings.NewReader(text))
		err = decoder.Decode(&value)
		return value, text[decoder.InputOffset():], err
	}
	word, _, _ := strings.Cut(text, separator)
	if rest = text[len(word):]; p.fixed == nil && strings.Contains(request, "|") {
		word = strings.ReplaceAll(word, standIn, "|")
	}
	return word, rest, nil
}

// shown is a text as the model sees it.
func shown(text string) string { return strings.ReplaceAll(oneLine(text), "|", standIn) }

// values makes the rules that depend on a request.
type values struct {
	length         int
	quotations     *grammar.Rule // nil if the request has no words
	first, another *grammar.Rule
}

func newValues(request string) values {
	request = shown(request)
	return values{utf8.RuneCountInString(request), quotations(request), grammar.Character("| "), grammar.Character("|")}
}

func (v values) rule(p param) *grammar.Rule {
	if p.fixed != nil {
		return p.fixed
	}
	least, most, _ := grammar.Bounds(p.schema.MinLength, p.schema.MaxLength, v.length+leeway) // classify saw any error
	if p.quoted && v.quotations != nil && least <= 1 && most >= v.length {
		return v.quotations
	}
	return grammar.Seq(v.first, grammar.Repeat(v.another, max(least-1, 0), min(most, max(least, v.length+leeway))-1))
}

// quotations is any run of a text's words, without the punctuation at its ends.
func quotations(text string) *grammar.Rule {
	var starts []*grammar.Rule
	var following *grammar.Rule // the runs that start at the next word
	gap := ""                   // what lies between this word and that one
	for _, field := range slices.Backward(strings.Fields(text)) {
		opened := strings.TrimLeft(field, `"'“‘([¿¡`)
		word := strings.TrimRight(opened, `"'”’)].,;:!?`)
		if word == "" {
			gap = " " + field + gap
			continue
		}
		rest := grammar.Seq()
		if following != nil {
			rest = grammar.Optional(grammar.Text(opened[len(word):]+gap), following)
		}
		for _, possessive := range []string{"'s", "’s"} {
			if owner, ok := strings.CutSuffix(word, possessive); ok {
				word, rest = owner, grammar.Optional(grammar.Text(possessive), rest)
			}
		}
		following, gap = grammar.Seq(grammar.Text(word), rest), " "+field[:len(field)-len(opened)]
		starts = append(starts, following)
	}
	if starts == nil {
		return nil
	}
	return grammar.Any(starts...)
}
