// Package classify has two linear classifiers of sentences: Model reads their n-grams, and VectorModel the encoder's vector.
// They learn apart and their margins are averaged, which errs less than one model over both and is half the size.
// Training is deterministic, and each is plain data that can be stored.
package classify

import (
	"cmp"
	"math"
	"slices"

	"pipit/services/language/words"
	"pipit/services/platform/vector"
)

// Example is a sentence to learn from.
type Example struct {
	Sentence words.Sentence
	Label    string
	// Kind is a second, finer label that only some examples have.
	Kind string
}

func (e Example) is(label string) bool { return e.Label == label || e.Kind != "" && e.Kind == label }

// Model scores each label against the rest.
type Model struct {
	Labels []string
	Biases []float32
	// Features are sorted. Counts has the number of examples with each, out of Examples, and stops at 255.
	Features []uint32
	Counts   []uint8
	Examples int
	// Most weights are as good as zero. Those of feature i lie from Starts[i] to Starts[i+1], each with its label, in units of weightStep.
	Starts  []uint32
	Columns []uint16
	Weights []int8
}

// VectorModel has a weight for each dimension, and then a bias, for each label of the Model that learnt the same examples.
type VectorModel struct {
	Weights map[string][]float32
	// Samples holds the vectors of each label that has too few examples to learn weights from.
	Samples map[string][][]float32
}

// Guess is a label with its probability.
type Guess struct {
	Label       string
	Probability float64
	// Margin is above zero if the sentence is like the label's examples, and not just less unlike them than the others'.
	Margin float32
}

const (
	biasInput  = 0.3
	weightStep = 1.0 / 32
	// smoothing is added to each feature's count, so that the rarest do not outweigh all others.
	smoothing = 10
	// unseenShare is how much a feature that no example has counts against a sentence.
	unseenShare = 0.6
	// vectorShare is the encoder's part in a margin.
	vectorShare = 0.42
	// sharpness turns margins into probabilities. It is set so that a guess is right at least as often as it says.
	sharpness = 5.5
	// From leastLikeness on, resembling a label's examples gives a margin of likenessFloor, which grows by likenessWorth.
	leastLikeness, likenessFloor, likenessWorth = 0.4, 0.1, 3
)

// input is a sentence as a model sees it: some rows' values, or a whole vector.
type input struct {
	rows   []int32
	values []float32
}

// rarity is the inverse document frequency.
func (m *Model) rarity(count uint8) float32 {
	return max(0.5, float32(1+math.Log(float64(m.Examples+1)/float64(int(count)+smoothing))))
}

// inputOf counts features that it has never seen towards the length, so an unfamiliar sentence gets small margins.
func (m *Model) inputOf(found []feature) input {
	in := input{rows: make([]int32, 0, len(found)), values: make([]float32, 0, len(found))}
	var squares float32
	unseen := m.rarity(0) * unseenShare
	for _, f := range found {
		value := f.weight * unseen
		if row, known := slices.BinarySearch(m.Features, f.id); known {
			value = f.weight * m.rarity(m.Counts[row])
			in.rows, in.values = append(in.rows, int32(row)), append(in.values, value)
		}
		squares += value * value
	}
	for i := range in.values {
		in.values[i] /= float32(math.Sqrt(float64(squares)))
	}
	return in
}

// Margins says of each label how far a sentence lies on its side.
type Margins struct {
	labels []string
	values []float32
	// Likeness says of each label with few examples how near the sentence is to them in meaning, up to 1.
	Likeness map[string]float32
}

// Read gives the margins by the n-grams.
func (m *Model) Read(sentence words.Sentence) Margins {
	in, values := m.inputOf(features(sentence)), slices.Clone(m.Biases)
	for i, row := range in.rows {
		for at := m.Starts[row]; at < m.Starts[row+1]; at++ {
			values[m.Columns[at]] += in.values[i] * weightStep * float32(m.Weights[at])
		}
	}
	return Margins{labels: m.Labels, values: values}
}

// With adds what the encoder's vector says.
func (m Margins) With(model *VectorModel, encoded []float32) Margins {
	values, near := slices.Clone(m.values), map[string]float32{}
	for i, label := range m.labels {
		if weights := model.Weights[label]; len(weights) == len(encoded)+1 {
			values[i] += vectorShare * (vector.Dot(weights[:len(encoded)], encoded) + weights[len(encoded)]*biasInput - values[i])
		}
		if samples := model.Samples[label]; samples != nil {
			near[label] = likeness(samples, encoded)
		}
		if near[label] > leastLikeness {
			values[i] = max(values[i], likenessFloor+likenessWorth*(near[label]-leastLikeness))
		}
	}
	return Margins{m.labels, values, near}
}

// likeness is the mean of the two highest cosines, so that one chance word in common is not enough.
func likeness(samples [][]float32, encoded []float32) float32 {
	var first, second float32
	for _, sample := range samples {
		if cosine := vector.Dot(sample, encoded); cosine > first {
			first, second = cosine, first
		} else if cosine > second {
			second = cosine
		}
	}
	return (first + second) / 2
}

// Rank gives the labels that are wanted, likeliest first, with probabilities that add up to one.
func (m Margins) Rank(wanted func(label string) bool) (guesses []Guess) {
	total := 0.0
	for i, label := range m.labels {
		if wanted(label) {
			odds := math.Exp(sharpness * float64(m.values[i]))
			guesses, total = append(guesses, Guess{label, odds, m.values[i]}), total+odds
		}
	}
	for i := range guesses {
		guesses[i].Probability /= total
	}
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(b.Probability, a.Probability) })
	return guesses
}
