// Package classify is a linear classifier of sentences, over their n-grams and, if it is given one, the encoder's vector.
// Training is deterministic, and a Model is plain data that can be stored.
package classify

import (
	"cmp"
	"math"
	"slices"

	"pipit/services/agent/words"
)

// Example is a sentence to learn from. Either all have a Vector or none.
type Example struct {
	Sentence words.Sentence
	Vector   []float32
	Label    string
}

// Model scores each label against the rest.
type Model struct {
	Labels []string
	// Features are sorted, and Rarity is the inverse document frequency of each.
	Features []uint32
	Rarity   []float32
	Unseen   float32 // the rarity of any other feature
	// Weights has a row of labels for each feature, then each dimension of the vector, then the bias. They are in units of Step.
	Weights []int16
	Step    float32
}

// Guess is a label with its probability.
type Guess struct {
	Label       string
	Probability float64
}

const (
	// The lengths of the encoder's vector and of the bias, beside the n-grams', which is 1.
	vectorLength = 0.85
	biasInput    = 0.3
	// sharpness turns margins into probabilities. It is set so that a guess is right at least as often as it says.
	sharpness = 5
)

// input is a sentence as the model sees it.
type input struct {
	rows   []int32
	values []float32
	vector []float32
}

// inputOf counts features that it has never seen towards the length, so an unfamiliar sentence gets small margins.
func (m *Model) inputOf(found []feature, vector []float32) input {
	in := input{rows: make([]int32, 0, len(found)), values: make([]float32, 0, len(found)), vector: vector}
	var squares float32
	for _, f := range found {
		value := f.weight * m.Unseen
		if row, known := slices.BinarySearch(m.Features, f.id); known {
			value = f.weight * m.Rarity[row]
			in.rows, in.values = append(in.rows, int32(row)), append(in.values, value)
		}
		squares += value * value
	}
	for i := range in.values {
		in.values[i] /= float32(math.Sqrt(float64(squares)))
	}
	return in
}

// Rank gives every label, likeliest first. It needs a vector if the model was trained with them.
func (m *Model) Rank(sentence words.Sentence, vector []float32) []Guess {
	in, count := m.inputOf(features(sentence), vector), len(m.Labels)
	scores := make([]float32, count)
	add := func(row int, value float32) {
		for label, weight := range m.Weights[row*count:][:count] {
			scores[label] += value * float32(weight)
		}
	}
	for i, row := range in.rows {
		add(int(row), in.values[i])
	}
	for i, value := range vector {
		add(len(m.Features)+i, value*vectorLength)
	}
	add(len(m.Weights)/count-1, biasInput)

	guesses, total := make([]Guess, count), 0.0
	for label, score := range scores {
		guesses[label] = Guess{m.Labels[label], math.Exp(sharpness * float64(score*m.Step))}
		total += guesses[label].Probability
	}
	for i := range guesses {
		guesses[i].Probability /= total
	}
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(b.Probability, a.Probability) })
	return guesses
}
