package params

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Example is one of an action's examples, which may mark its parameters:
// "tell {to:Jo} that {body:I am late}", "kill the wifi {on=false}".
type Example struct {
	Text  string // without the marks
	Spans []Span
	Fixed map[string]any
}

// Span is the bytes of Text that give a parameter.
type Span struct {
	Param      string
	Start, End int
}

// ParseExample reads the marks.
func ParseExample(marked string) (Example, error) {
	example, rest := Example{}, marked
	for {
		before, after, found := strings.Cut(rest, "{")
		if example.Text += before; !found {
			example.Text = strings.TrimRight(example.Text, " ")
			return example, nil
		}
		mark, after, closed := strings.Cut(after, "}")
		at := strings.IndexAny(mark, ":=")
		if !closed || at < 1 || at == len(mark)-1 {
			return Example{}, fmt.Errorf("example %q: a mark is {param:words} or {param=value}", marked)
		}
		if param, value := mark[:at], mark[at+1:]; mark[at] == ':' {
			example.Spans = append(example.Spans, Span{param, len(example.Text), len(example.Text) + len(value)})
			example.Text += value
		} else {
			if example.Fixed == nil {
				example.Fixed = map[string]any{}
			}
			example.Fixed[param] = Fixed(value)
		}
		rest = after
	}
}

// Fixed reads the value in {param=value}: JSON, or else a string.
func Fixed(text string) any {
	var value any = text
	_ = json.Unmarshal([]byte(text), &value)
	return value
}
