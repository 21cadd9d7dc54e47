// Package toolcall is the form in which a model is asked for an action and its parameters.
//
// Each token costs time, so the model writes one short line, `sms send | dad | I am late`,
// and code makes the JSON. The samples and the request follow each other inside one turn,
// which spares the ten or so tokens that a chat template puts between turns.
package toolcall

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/grammar"
)

const (
	separator   = " |"
	mostActions = 512
)

var validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9_]+$`) })

// Form is a set of actions, ready to be shown and parsed. It may be shared between goroutines.
type Form struct {
	actions []*action
	samples []sample // in the order in which they are worth showing
}

type action struct {
	name, description string
	label             string // what the model writes for it
	schema            *jsonschema.Schema
	resolved          *jsonschema.Resolved
	params            []param
}

type sample struct {
	request string
	action  *action
	params  map[string]any
}

// labelOf puts a name's last word first, as in "timer set": a small model picks a subject better than a verb.
// Words are also fewer tokens than a name with underscores.
func labelOf(name string) string {
	at := strings.LastIndex(name, "_")
	if at < 0 {
		return " " + name
	}
	return " " + name[at+1:] + " " + strings.ReplaceAll(name[:at], "_", " ")
}

// New checks the actions and their samples.
func New(actions []*llmv1.Action) (*Form, error) {
	if len(actions) == 0 || len(actions) > mostActions {
		return nil, fmt.Errorf("there are %d actions, and there must be from 1 to %d", len(actions), mostActions)
	}
	f := &Form{}
	var rounds [][]sample
	room := grammar.MostValues
	for _, given := range actions {
		a, samples, err := newAction(given, &room)
		if err == nil && f.find(a.name) != nil {
			err = errors.New("it is given twice")
		}
		if err != nil {
			return nil, fmt.Errorf("the action %q: %w", given.Name, err)
		}
		f.actions = append(f.actions, a)
		for i, s := range samples {
			if i == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[i] = append(rounds[i], s)
		}
	}
	f.samples = slices.Concat(rounds...)
	return f, nil
}

// newAction takes its parameters' values out of the room that all actions share.
func newAction(given *llmv1.Action, room *int) (a *action, samples []sample, err error) {
	if !validName().MatchString(given.Name) {
		return nil, nil, errors.New("a name has lower-case letters, digits and underscores only")
	}
	a = &action{name: given.Name, label: labelOf(given.Name), description: oneLine(given.Description)}
	if a.schema, err = grammar.Parse(cmp.Or(given.ParamsSchema, `{"type":"object","properties":{},"additionalProperties":false}`)); err != nil {
		return nil, nil, fmt.Errorf("its schema: %w", err)
	}
	if a.resolved, err = a.schema.Resolve(nil); err != nil {
		return nil, nil, fmt.Errorf("its schema: %w", err)
	}
	if a.params, err = newParams(a.schema, given.Quoted, room); err != nil {
		return nil, nil, err
	}
	for _, shown := range given.Samples {
		s := sample{request: oneLine(shown.Request), action: a}
		if err := json.Unmarshal([]byte(cmp.Or(shown.ParamsJson, "{}")), &s.params); err != nil {
			return nil, nil, fmt.Errorf("the parameters of its sample %q: %w", shown.Request, err)
		}
		samples = append(samples, s)
	}
	return a, samples, nil
}

func (f *Form) find(name string) *action {
	if at := slices.IndexFunc(f.actions, func(a *action) bool { return a.name == name }); at >= 0 {
		return f.actions[at]
	}
	return nil
}

// shortlisted gives all actions for an empty list.
func (f *Form) shortlisted(names []string) (actions []*action, err error) {
	if len(names) == 0 {
		return f.actions, nil
	}
	for _, name := range names {
		if f.find(name) == nil {
			return nil, fmt.Errorf("the shortlist has %q, which is not among the actions", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(f.actions), func(a *action) bool { return !slices.Contains(names, a.name) }), nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Rule is the grammar of the answers to a request.
func (f *Form) Rule(request string, shortlist []string) (*grammar.Rule, error) {
	actions, err := f.shortlisted(shortlist)
	if err != nil {
		return nil, err
	}
	values := newValues(request)
	var calls []*grammar.Rule
	for _, a := range actions {
		call := []*grammar.Rule{grammar.Text(a.label)}
		for _, p := range a.params {
			field := grammar.Seq(grammar.Text(p.lead), values.rule(p))
			if !p.required {
				field = grammar.Optional(field)
			}
			call = append(call, field)
		}
		calls = append(calls, grammar.Seq(call...))
	}
	return grammar.Seq(grammar.Any(calls...), grammar.Text("\n")), nil
}

// Call is a model's choice.
type Call struct {
	Action string
	Params string // a JSON object that is valid under the action's schema
	// NameBytes is how much of the answer it took to settle the action.
	NameBytes int
}

// Parse reads an answer that Rule allowed for the request.
func (f *Form) Parse(request, answer string) (Call, error) {
	name, _, _ := strings.Cut(strings.TrimSuffix(answer, "\n"), separator)
	at := slices.IndexFunc(f.actions, func(a *action) bool { return a.label == name })
	if at < 0 {
		return Call{}, fmt.Errorf("the answer %q names no action", answer)
	}
	a, params, rest := f.actions[at], map[string]any{}, strings.TrimSuffix(answer[len(name):], "\n")
	for _, p := range a.params {
		if after, present := strings.CutPrefix(rest, p.lead); present {
			var err error
			if params[p.name], rest, err = p.read(after, request); err != nil {
				return Call{}, fmt.Errorf("the answer %q: %w", answer, err)
			}
		}
	}
	call, err := a.call(params)
	call.NameBytes = len(name)
	if !slices.ContainsFunc(f.actions, func(other *action) bool { return other != a && strings.HasPrefix(other.label, name) }) {
		return call, err
	}
	call.NameBytes++ // the next token might have made it another action's name
	return call, err
}

// ErrInvalid means that the model broke a keyword which no grammar holds it to, such as `pattern`.
var ErrInvalid = errors.New("the model's parameters are not valid")

func (a *action) call(params map[string]any) (Call, error) {
	if err := a.resolved.Validate(params); err != nil {
		return Call{}, fmt.Errorf("%w for %s: %w", ErrInvalid, a.name, err)
	}
	return Call{Action: a.name, Params: grammar.Encode(params)}, nil
}
