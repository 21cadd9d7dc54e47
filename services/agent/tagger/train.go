package tagger

import (
	"math"
	"math/rand/v2"
	"slices"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const (
	passes = 8
	// margin is how far the right reading must lead, for each value.
	margin = 40
)

// Example is a sentence with the words that give its parameters. Only Param, From and To of each are read.
type Example struct {
	Form     Form
	Sentence words.Sentence
	Marked   []slots.Value
}

type lesson struct {
	lattice
	right []candidate
}

// Train fits an averaged perceptron. A typed parameter that is left unmarked is taken to be its longest reading.
func Train(examples []Example) *Model {
	m := &Model{Weights: make([]int16, tableSize), Carriers: carriers(examples)}
	var lessons []lesson
	for _, example := range examples {
		if len(example.Form.Fields) == 0 {
			continue
		}
		written := m.latticeOf(example.Form, example.Sentence)
		if right, ok := written.reading(example); ok {
			// Each is also learnt as a recogniser would write it, without capitals or punctuation.
			spoken := written
			spoken.tokens = slices.Clone(written.tokens)
			for i := 1; i < len(spoken.tokens)-1; i++ {
				spoken.tokens[i].shape = plainShape
			}
			if lessons = append(lessons, lesson{written, right}); !slices.Equal(spoken.tokens, written.tokens) {
				lessons = append(lessons, lesson{spoken, right})
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	weights := make([]float32, tableSize)
	late := make([]float32, tableSize) // each change times the step that made it, from which the average follows
	step := float32(1)
	for range passes {
		random.Shuffle(len(lessons), func(i, j int) { lessons[i], lessons[j] = lessons[j], lessons[i] })
		for _, l := range lessons {
			guessed := l.best(func(i uint32) float32 { return weights[i] }, func(c candidate) float32 {
				if c.among(l.right) {
					return -margin
				}
				return margin
			})
			nudge := func(these, unless []candidate, by float32) {
				for _, c := range these {
					if !c.among(unless) {
						l.featuresOf(c, func(i uint32) { weights[i], late[i] = weights[i]+by, late[i]+by*step })
					}
				}
			}
			nudge(l.right, guessed, 1)
			nudge(guessed, l.right, -1)
			step++
		}
	}
	for i := range m.Weights {
		m.Weights[i] = int16(max(-math.MaxInt16, min((weights[i]-late[i]/step)/weightStep, math.MaxInt16)))
	}
	return m
}

func (c candidate) among(others []candidate) bool {
	return slices.ContainsFunc(others, func(o candidate) bool { return o.Param == c.Param && o.From == c.From && o.To == c.To })
}

func (l *lattice) featuresOf(c candidate, visit func(uint32)) {
	l.features(c.field, opening, c.From, visit)
	l.features(c.field, closing, c.To-1, visit)
	for at := c.From; at < c.To; at++ {
		l.features(c.field, inside, at, visit)
	}
}

// reading gives the candidates that an example means. It fails if a slot cannot read what is marked.
func (l *lattice) reading(example Example) ([]candidate, bool) {
	var right []candidate
	free := func(c candidate) bool {
		return !slices.ContainsFunc(right, func(o candidate) bool { return o.field == c.field || o.From < c.To && c.From < o.To })
	}
	for _, mark := range example.Marked {
		at := slices.IndexFunc(l.candidates, func(c candidate) bool { return c.among([]candidate{{Value: mark}}) && free(c) })
		if at < 0 {
			return nil, false
		}
		right = append(right, l.candidates[at])
	}
	longestFirst := slices.Clone(l.candidates)
	slices.SortStableFunc(longestFirst, func(a, b candidate) int { return (b.To - b.From) - (a.To - a.From) })
	for _, c := range longestFirst {
		if example.Form.Fields[c.field].Implied && free(c) {
			right = append(right, c)
		}
	}
	return right, true
}

func carriers(examples []Example) map[uint32]bool {
	counts := map[uint32]int{}
	for _, example := range examples {
		for at, word := range example.Sentence.Words {
			marked := slices.ContainsFunc(example.Marked, func(v slots.Value) bool { return v.From <= at && at < v.To })
			if !marked {
				counts[words.Hash(example.Form.Action, word.Text)]++
			}
			if at == 0 || !example.Sentence.Capitalised(at) {
				counts[words.Hash(word.Text)]++
			}
		}
	}
	// A word seen once is treated as unknown, so the model learns that an unknown word need not be a value.
	often := map[uint32]bool{}
	for id, count := range counts {
		if count > 1 {
			often[id] = true
		}
	}
	return often
}
