package classify

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"pipit/services/platform/vector"
)

const (
	cost       = 1.0 // of a training error, against the size of the weights
	tolerance  = 0.1
	mostPasses = 30
	// A label with fewer examples than this has each count for more, so that a small plugin is not outvoted.
	ampleExamples = 40
)

func labelsOf(examples []Example) (labels []string) {
	for _, example := range examples {
		if !slices.Contains(labels, example.Label) {
			labels = append(labels, example.Label)
		}
		if example.Kind != "" && !slices.Contains(labels, example.Kind) {
			labels = append(labels, example.Kind)
		}
	}
	return labels
}

// Train fits a support vector machine for each label.
func Train(examples []Example) *Model {
	m := &Model{Labels: labelsOf(examples), Examples: len(examples)}
	found, counts := make([][]feature, len(examples)), map[uint32]uint8{}
	for i, example := range examples {
		found[i] = slices.Clone(features(example.Sentence)) // without its spare room
		for _, f := range found[i] {
			// A light feature that is seen once is left out: those are most of the model's size and little of its worth.
			count := counts[f.id]
			if counts[f.id] = max(count, count+1); count == 1 || count == 0 && f.weight >= 0.6 {
				m.Features = append(m.Features, f.id)
			}
		}
	}
	slices.Sort(m.Features)
	m.Features = slices.Clone(slices.Compact(m.Features))
	for _, id := range m.Features {
		m.Counts = append(m.Counts, counts[id])
	}
	inputs := make([]input, len(examples))
	for i := range examples {
		inputs[i], found[i] = m.inputOf(found[i]), nil
	}
	rows := len(m.Features)
	table := make([]int8, rows*len(m.Labels))
	for column, label := range m.Labels {
		weights := separate(inputs, rows, func(i int) bool { return examples[i].is(label) })
		for row, weight := range weights[:rows] {
			table[row*len(m.Labels)+column] = int8(max(-math.MaxInt8, min(math.Round(float64(weight/weightStep)), math.MaxInt8)))
		}
		m.Biases = append(m.Biases, weights[rows]*biasInput)
	}
	for row := range slices.Chunk(table, len(m.Labels)) {
		m.Starts = append(m.Starts, uint32(len(m.Weights)))
		for column, weight := range row {
			if weight > 1 || weight < -1 {
				m.Columns, m.Weights = append(m.Columns, uint16(column)), append(m.Weights, weight)
			}
		}
	}
	m.Starts = append(m.Starts, uint32(len(m.Weights)))
	return m
}

// TrainOnVectors is Train for the examples' vectors, which have unit length.
func TrainOnVectors(examples []Example, vectors [][]float32) *VectorModel {
	m, inputs := &VectorModel{Weights: map[string][]float32{}, Samples: map[string][][]float32{}}, make([]input, len(vectors))
	for i, values := range vectors {
		inputs[i].values = values
	}
	for _, label := range labelsOf(examples) {
		m.Weights[label] = separate(inputs, len(vectors[0]), func(i int) bool { return examples[i].is(label) })
	}
	return m
}

func (in input) times(weights []float32) (sum float32) {
	if in.rows == nil {
		return vector.Dot(weights, in.values)
	}
	for at, row := range in.rows {
		sum += weights[row] * in.values[at]
	}
	return sum
}

func (in input) addTo(weights []float32, scale float32) {
	for at, value := range in.values {
		if in.rows != nil {
			at = int(in.rows[at])
		}
		weights[at] += scale * value
	}
}

// separate gives a weight for each row and then the bias. It minimises the squared hinge loss by dual coordinate descent
// (Hsieh et al., 2008). An example far on its own side is set aside, which after one pass is most of them.
func separate(inputs []input, rows int, positive func(int) bool) []float32 {
	all := make([]float32, rows+1)
	weights, bias := all[:rows], &all[rows]
	alphas, active, positives := make([]float32, len(inputs)), make([]int, len(inputs)), 0
	for i := range inputs {
		if active[i] = i; positive(i) {
			positives++
		}
	}
	const squaredLength = 1 + biasInput*biasInput
	random := rand.New(rand.NewPCG(1, 1))
	for pass := range mostPasses {
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var worst float32
		active = slices.DeleteFunc(active, func(i int) bool {
			side, ridge := float32(-1), float32(1/(2*cost))
			if positive(i) {
				side, ridge = 1, ridge*min(1, float32(positives)/ampleExamples)
			}
			gradient := side*(*bias*biasInput+inputs[i].times(weights)) - 1 + ridge*alphas[i]
			if alphas[i] == 0 && gradient >= 0 {
				return pass > 0 && gradient > 0.15
			}
			worst = max(worst, gradient, -gradient)
			change := max(-gradient/(squaredLength+ridge), -alphas[i])
			alphas[i] += change
			*bias += side * change * biasInput
			inputs[i].addTo(weights, side*change)
			return false
		})
		if worst < tolerance {
			break
		}
	}
	return all
}

const (
	hardShare     = 0.6
	leastOfALabel = 20
)

// Hardest gives, for each label, the examples that the n-grams are least sure of.
// A VectorModel does as well on these as on all, and encoding is most of the time that learning takes.
func (m *Model) Hardest(examples []Example) (hardest []Example) {
	type scored struct {
		Example
		margin float32
	}
	for column, label := range m.Labels {
		var own []scored
		for _, example := range examples {
			if cmp.Or(example.Kind, example.Label) == label {
				own = append(own, scored{example, m.Read(example.Sentence).values[column]})
			}
		}
		slices.SortStableFunc(own, func(a, b scored) int { return cmp.Compare(a.margin, b.margin) })
		for _, s := range own[:min(len(own), max(leastOfALabel, int(hardShare*float64(len(own)))))] {
			hardest = append(hardest, s.Example)
		}
	}
	return hardest
}
