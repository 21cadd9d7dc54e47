package router

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pipit/proto/params"
	"pipit/services/agent/classify"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/agent/tagger"
	"pipit/services/language/words"
)

// lesson is one example, ready to learn from.
type lesson struct {
	label    string
	kind     string // of a request that no tool takes
	sentence words.Sentence
	marked   slots.Values
	fixed    map[string]any
	// padded is set if it has a word that was only put in to teach the classifier.
	padded bool
}

func (l lesson) finestLabel() string { return cmp.Or(l.kind, l.label) }

const (
	// unsupported is the classifier's label for an order that no tool can carry out.
	unsupported = "-"
	// kindPrefix keeps the labels of kinds apart from those of actions.
	kindPrefix = "#"
)

// lessons reads an action's examples, and leaves out those that it cannot.
func (a *Action) lessons() (lessons []lesson, problems []error) {
	for _, marked := range slices.Concat(a.Examples, []string{a.Description, a.Sample.GetText()}) {
		example, err := params.ParseExample(marked)
		l := lesson{label: a.Name, sentence: a.language.Split(example.Text), fixed: example.Fixed}
		for _, span := range example.Spans {
			value := slots.Value{Param: span.Param, Slot: a.Slot(span.Param)}
			for _, word := range l.sentence.Words {
				if word.End <= span.Start {
					value.From++
				}
				if word.Start < span.End {
					value.To++
				}
			}
			if value.Slot == nil || value.From >= value.To {
				err = fmt.Errorf("example %q: %s is not a parameter with a known slot", marked, span.Param)
			} else if _, ok := value.Slot.Parse(l.sentence.Slice(value.From, value.To)); !ok {
				err = fmt.Errorf("example %q: the words of %s do not read as a %s", marked, span.Param, value.Slot.Kind)
			}
			l.marked = append(l.marked, value)
		}
		if l.marked == nil && l.fixed == nil && !a.marksValues() {
			a.markByPattern(&l)
		}
		for name := range example.Fixed {
			if a.Schema.Properties[name] == nil {
				err = fmt.Errorf("example %q: there is no parameter %s", marked, name)
			}
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", a.Name, err))
		} else if len(l.sentence.Words) > 0 {
			lessons = append(lessons, l)
		}
	}
	return lessons, problems
}

func (a *Action) marksValues() bool {
	return slices.ContainsFunc(a.Examples, func(example string) bool { return strings.Contains(example, "{") })
}

// markByPattern has an example that a pattern covers show where the values stand.
func (a *Action) markByPattern(l *lesson) {
	for _, compiled := range a.patterns {
		if match, ok := compiled.Match(phrase.Plain(l.sentence)); ok {
			for _, value := range match.Values {
				value.From, value.To = value.From+phrase.PoliteStart(l.sentence), value.To+phrase.PoliteStart(l.sentence)
				if value.Slot != nil && value.Slot.Open {
					l.marked = append(l.marked, value)
				}
			}
			return
		}
	}
}

// Check lists what is wrong with the actions' examples and hints.
func (r *Router) Check() (problems []error) {
	for _, action := range r.actions {
		_, own := action.lessons()
		_, broken := action.hints()
		problems = slices.Concat(problems, own, broken)
	}
	return problems
}

// An action with fewer examples than this cannot outvote the agent's own examples of what no tool does.
// Those on its subject give way, so that a plugin for the lights gets the lights. So do any that a pattern covers.
const fewExamples = 20

func (a *Action) isSmall() bool { return len(a.Examples) < fewExamples }

func (r *Router) lessonsOfSmall() (all []lesson) {
	for _, action := range r.actions {
		if action.isSmall() {
			own, _ := action.lessons()
			all = append(all, own...)
		}
	}
	return all
}

// curriculum is every example, with the language's own for Chat and unsupported.
func (r *Router) curriculum() []lesson {
	var all []lesson
	var ofSmall []map[string]bool
	for _, action := range r.actions {
		own, _ := action.lessons()
		if all = append(all, own...); action.isSmall() {
			ofSmall = append(ofSmall, r.subjects(own))
			all = append(all, r.padded(own)...)
		}
	}
	things := r.listedThings()
	add := func(label, kind string, texts []string) {
		for _, text := range texts {
			sentence := r.language.Split(text)
			namesThing := (label == unsupported || kind == kindPrefix+string(Personal)) && slices.ContainsFunc(sentence.Texts(), things.Has)
			if covering, _ := r.bestPattern(sentence, nil); covering == nil && !namesThing && !slices.ContainsFunc(ofSmall, func(subject map[string]bool) bool {
				return slices.ContainsFunc(sentence.Words, func(word words.Word) bool { return subject[word.Text] })
			}) {
				all = append(all, lesson{label: label, kind: kind, sentence: sentence})
			}
		}
	}
	examples := r.language.Examples()
	for _, kind := range slices.Sorted(maps.Keys(examples.Kinds)) {
		add(Chat, kindPrefix+kind, examples.Kinds[kind])
	}
	add(unsupported, "", examples.Unsupported)
	return all
}

// A required choice with this many values lists things, such as the devices of a home, rather than ways to act.
const manyChoices = 15

// listedThings gives the nouns that such choices end with. An order for one of them is no longer unsupported.
func (r *Router) listedThings() words.Set {
	things := words.Set{}
	for _, action := range r.actions {
		for _, name := range action.Schema.Required {
			if slot := action.Slot(name); slot != nil && len(slot.Choices) >= manyChoices {
				for _, choice := range slot.Choices {
					things[choice[strings.LastIndex(choice, " ")+1:]] = true
				}
			}
		}
	}
	return things
}

// padded repeats a few examples with a word of no account in the middle, so that words around the subject do not hide it.
func (r *Router) padded(lessons []lesson) (more []lesson) {
	subject, fillers := r.subjects(lessons), r.language.Examples().Padding
	for i, l := range lessons {
		if at := slices.IndexFunc(l.sentence.Words, func(word words.Word) bool { return subject[word.Text] }); at >= 0 {
			for j := range 3 {
				said := l.sentence.Texts()
				text := strings.Join(slices.Insert(said, at, fillers[(3*i+j)%len(fillers)]), " ")
				more = append(more, lesson{label: l.label, sentence: r.language.Split(text), padded: true})
			}
		}
	}
	return more
}

// subjects are the telling words, other than an opening verb, that a third of the examples have.
func (r *Router) subjects(lessons []lesson) map[string]bool {
	counts, often := map[string]int{}, map[string]bool{}
	for _, l := range lessons {
		for _, word := range phrase.Plain(l.sentence).Words[1:] {
			if counts[word.Text]++; counts[word.Text] >= max(2, len(lessons)/3) && !r.language.NotInNames[word.Text] {
				often[word.Text] = true
			}
		}
	}
	return often
}

// filling says how each parameter of an action is found, going by what its examples mark.
type filling struct {
	// Marked parameters are found by the tagger. Implied ones are typed, and are their longest reading.
	Marked, Implied []string
	Untaught        bool
	// Fixed holds a classifier for each parameter that examples set without words. Its labels are JSON, or "" for none.
	Fixed map[string]*classify.Model
}

func (a *Action) fillingFrom(lessons []lesson) filling {
	f := filling{Fixed: map[string]*classify.Model{}}
	marksAny := slices.ContainsFunc(lessons, func(l lesson) bool { return l.marked != nil || l.fixed != nil })
	f.Untaught = !marksAny
	for _, name := range a.Schema.Names() {
		var examples []classify.Example
		isFixed, isMarked := false, false
		for _, l := range lessons {
			example := classify.Example{Sentence: phrase.Plain(l.sentence)}
			if value, ok := l.fixed[name]; ok {
				encoded, _ := json.Marshal(value)
				example.Label, isFixed = string(encoded), true
			}
			isMarked = isMarked || slices.ContainsFunc(l.marked, func(v slots.Value) bool { return v.Param == name })
			examples = append(examples, example)
		}
		if isFixed {
			f.Fixed[name] = classify.Train(examples)
		}
		switch slot := a.Slot(name); {
		case slot == nil:
		case isMarked, !marksAny && slot.Open && slot.Kind != slots.Text:
			f.Marked = append(f.Marked, name)
		case !isFixed && !slot.Open && (!marksAny || slot.Kind != slots.Expression && a.Said(name)):
			f.Implied = append(f.Implied, name)
		}
	}
	return f
}

func (f filling) form(a *Action) tagger.Form {
	form := tagger.Form{Action: a.Name, Untaught: f.Untaught}
	// The tagger takes only so many fields, so those that are required come first.
	names := slices.Concat(f.Marked, f.Implied)
	optional := slices.DeleteFunc(slices.Clone(names), a.requires)
	for _, name := range slices.Concat(slices.DeleteFunc(names, func(name string) bool { return !a.requires(name) }), optional) {
		field := tagger.Field{Param: name, Slot: a.Slot(name), Implied: slices.Contains(f.Implied, name)}
		form.Fields = append(form.Fields, field)
		if field.Slot.Kind == slots.When && (a.requires(name) || !slices.ContainsFunc(a.Schema.Required, a.takesTime)) {
			form.Fields = append(form.Fields, field) // a time may come in two parts
		}
	}
	return form
}
