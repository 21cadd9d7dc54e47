// Package tagger finds which words of a request give which parameter, where no pattern says so.
//
// Every run of words that a parameter's slot can read is a candidate. Each is scored by the words
// in and around it, and the best set that does not overlap wins. The scores are learnt from marked
// examples, both for the parameter and for its kind of slot, so a plugin that marks none still
// gains from the others.
package tagger

import (
	"slices"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const (
	tableSize = 1 << 17
	// Free text that reaches the last word read runs on to the end of the request.
	wordsRead  = 48
	mostFields = 8
	// typedPrior is what each word of a typed value is worth before any learning, so the longest reading wins.
	typedPrior = 2
	certain    = 1000
	weightStep = 1.0 / 128
)

// Field is a parameter that words can give.
type Field struct {
	Param string
	Slot  *slots.Slot
	// Implied is set for a typed parameter that the examples do not mark.
	Implied bool
}

// Form is an action's fields.
type Form struct {
	Action string
	Fields []Field
	// Untaught is set if no example marks anything, so that a typed value is taken whatever stands around it.
	Untaught bool
}

// Model is plain data that can be stored.
type Model struct {
	Weights []int16 // in units of weightStep
	// Carriers holds the words that an action's examples often have around their values, by Hash(action, word),
	// and those that any example has, by Hash(word). Other words are all alike to the model, as names must be.
	Carriers map[uint32]bool
}

// token is what the model sees of a word.
type token struct{ word, class, shape uint32 }

// A shape's lower bits tell of a capital, a pause and quotation marks.
const plainShape = 8

type candidate struct {
	field int
	slots.Value
}

// lattice is a sentence with everything that it might mean.
type lattice struct {
	tokens     []token // with one more at each end
	scopes     [][2]uint32
	candidates []candidate // in the order of their first words
}

func (m *Model) latticeOf(form Form, sentence words.Sentence) lattice {
	sentence = sentence.Slice(0, min(len(sentence.Words), wordsRead))
	l := lattice{tokens: []token{{1, 1, 1}}}
	for i := range sentence.Words {
		l.tokens = append(l.tokens, m.tokenOf(form.Action, sentence, i))
	}
	l.tokens = append(l.tokens, token{2, 2, 2})
	fields := form.Fields[:min(len(form.Fields), mostFields)]
	for _, field := range fields {
		l.scopes = append(l.scopes, [2]uint32{words.Hash(form.Action, field.Param), words.Hash(field.Slot.Kind)})
	}
	for from := range sentence.Words {
		first := len(l.candidates)
		for i, field := range fields {
			// Reading times is most of the work, and every field for one reads alike.
			if twin := slices.IndexFunc(fields[:i], func(f Field) bool { return f.Slot.Kind == slots.When }); twin >= 0 && field.Slot.Kind == slots.When {
				for _, c := range l.candidates[first:] {
					if c.Param, c.Slot = field.Param, field.Slot; c.field == twin {
						l.candidates = append(l.candidates, candidate{i, c.Value})
					}
				}
				continue
			}
			for to := from + 1; to <= field.Slot.Reach(sentence, from) && !splitsQuotation(sentence, from); to++ {
				if value, ok := field.Slot.Parse(sentence.Slice(from, to)); ok && !splitsQuotation(sentence, to) {
					l.candidates = append(l.candidates, candidate{i, slots.Value{Param: field.Param, Slot: field.Slot, Value: value, From: from, To: to}})
				}
			}
		}
	}
	return l
}

func splitsQuotation(sentence words.Sentence, at int) bool {
	return at > 0 && at < len(sentence.Words) && sentence.Words[at-1].Quoted && sentence.Words[at].Quoted && !sentence.Words[at].OpensQuote(sentence.Source)
}

func (m *Model) carries(language *words.Language, action, word string) bool {
	return m.Carriers[words.Hash(action, word)] || language.Common[word] || language.NotInNames[word]
}

func (m *Model) tokenOf(action string, sentence words.Sentence, at int) token {
	word := sentence.Words[at]
	text, class := word.Text, sentence.Language.Class(word.Text)
	if !m.carries(sentence.Language, action, text) {
		switch {
		case class != text:
			text = class
		case sentence.Language.IsPerson(text):
			text, class = "#kin", "#kin"
		case m.Carriers[words.Hash(text)] || sentence.Language.IsOrdinary(text):
			text, class = "#plain", "#plain"
		default:
			text, class = "#rare", "#rare"
		}
	}
	shape := uint32(plainShape)
	for bit, has := range []bool{at > 0 && sentence.Capitalised(at), word.Pause && at < len(sentence.Words)-1, word.Quoted} {
		if has {
			shape |= 1 << bit
		}
	}
	return token{words.Hash(text), words.Hash(class), shape}
}

// The parts of a candidate that are scored apart, so that long ones cost no more than short ones.
const (
	opening = iota
	inside
	closing
)

// features visits the weights for a field's opening at a word, holding it, or closing with it.
func (l *lattice) features(field, part, at int, visit func(index uint32)) {
	here, before, after := l.tokens[at+1], l.tokens[at], l.tokens[at+2]
	earlier, later := l.tokens[max(at-1, 0)], l.tokens[min(at+3, len(l.tokens)-1)]
	var found [][2]uint32
	switch part {
	case opening:
		found = [][2]uint32{
			{}, {before.word}, {before.class}, {before.word, earlier.word}, {before.class, earlier.class}, {here.word}, {here.class},
			{before.class, here.class}, {before.shape, here.shape}, {earlier.class}, {here.class, after.class},
		}
	case inside:
		found = [][2]uint32{{here.word}, {here.class}, {here.shape}}
	case closing:
		found = [][2]uint32{
			{after.word}, {after.class}, {after.class, later.class}, {here.word}, {here.class}, {here.class, after.class}, {here.shape, after.shape},
		}
	}
	for i, pair := range found {
		id := (pair[0]*31+pair[1])*0x9e3779b1 + uint32(part*32+i)
		for _, scope := range l.scopes[field] {
			visit((id ^ scope) * 0x85ebca6b >> 15 % tableSize)
		}
	}
}

// best chooses candidates that do not overlap, at most one for each field. extra adds to a candidate's score.
func (l *lattice) best(weight func(index uint32) float32, extra func(candidate) float32) []candidate {
	count := len(l.tokens) - 2
	parts := make([][3]float32, len(l.scopes)*(count+1)) // inside is summed over the words before
	for field := range l.scopes {
		own := parts[field*(count+1):]
		for at := range count {
			own[at+1][inside] = own[at][inside]
			l.features(field, opening, at, func(i uint32) { own[at][opening] += weight(i) })
			l.features(field, inside, at, func(i uint32) { own[at+1][inside] += weight(i) })
			l.features(field, closing, at, func(i uint32) { own[at+1][closing] += weight(i) })
		}
	}
	type path struct {
		reached   bool
		score     float32
		candidate int // the last one taken, plus one
		before    int
	}
	sets := 1 << len(l.scopes)
	paths := make([]path, (count+1)*sets) // by the words read and the set of fields filled
	paths[0].reached = true
	extend := func(from, to int, score float32, candidate int) {
		if paths[from].reached && (!paths[to].reached || paths[from].score+score > paths[to].score) {
			paths[to] = path{true, paths[from].score + score, candidate, from}
		}
	}
	next := 0
	for at := range count {
		for set := range sets {
			extend(at*sets+set, (at+1)*sets+set, 0, 0)
		}
		for ; next < len(l.candidates) && l.candidates[next].From == at; next++ {
			c := l.candidates[next]
			first, last := parts[c.field*(count+1)+c.From], parts[c.field*(count+1)+c.To]
			score := first[opening] + last[inside] - first[inside] + last[closing] + extra(c)
			if !c.Slot.Open {
				score += typedPrior * float32(c.To-c.From)
			}
			for set := range sets {
				if set&(1<<c.field) == 0 {
					extend(at*sets+set, c.To*sets+(set|1<<c.field), score, next+1)
				}
			}
		}
	}
	end := count * sets
	for i := end; i < len(paths); i++ {
		if paths[i].reached && paths[i].score > paths[end].score {
			end = i
		}
	}
	var chosen []candidate
	for ; end > 0; end = paths[end].before {
		if taken := paths[end].candidate; taken > 0 {
			chosen = append(chosen, l.candidates[taken-1])
		}
	}
	slices.Reverse(chosen)
	return chosen
}

// Tag gives the values in the order of their words.
func (m *Model) Tag(form Form, sentence words.Sentence) slots.Values {
	l := m.latticeOf(form, sentence)
	var values slots.Values
	for _, c := range l.best(func(i uint32) float32 { return weightStep * float32(m.Weights[i]) }, func(c candidate) float32 {
		if form.Untaught && !c.Slot.Open {
			return certain * float32(c.To-c.From)
		}
		return 0
	}) {
		if c.Slot.Kind == slots.Text {
			if c.To == wordsRead {
				c.To = len(sentence.Words)
			}
			// Words that only stand between a name and the text, and that no example has there, belong to the text.
			if last := len(values) - 1; last >= 0 && !slices.ContainsFunc(sentence.Words[values[last].To:c.From], func(w words.Word) bool { return m.carries(sentence.Language, form.Action, w.Text) }) {
				c.From = values[last].To
			}
			c.Value.Value, _ = c.Slot.Parse(sentence.Slice(c.From, c.To))
		}
		values = append(values, c.Value)
	}
	return values
}
