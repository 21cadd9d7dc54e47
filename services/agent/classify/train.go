package classify

import (
	"math"
	"math/rand/v2"
	"slices"

	"pipit/services/platform/vector"
)

const (
	cost = 1.0 // of a training error, against the size of the weights
	// smoothing is added to each feature's count, so that the rarest do not outweigh all others.
	smoothing = 10
	// unseenShare is how much a feature that no example has counts against a sentence.
	unseenShare = 0.6
	tolerance   = 0.1
	mostPasses  = 30
	// A label with fewer examples than this has each count for more, so that a small plugin is not outvoted.
	ampleExamples = 40
	largestWeight = 16
)

// Train fits a support vector machine for each label.
func Train(examples []Example) *Model {
	m := &Model{Step: largestWeight / float32(math.MaxInt16)}
	found, counts := make([][]feature, len(examples)), map[uint32]int32{}
	for i, example := range examples {
		found[i] = features(example.Sentence)
		for _, f := range found[i] {
			counts[f.id]++
		}
		if !slices.Contains(m.Labels, example.Label) {
			m.Labels = append(m.Labels, example.Label)
		}
	}
	// A light feature that was seen once is left out: those are most of the model's size and little of its worth.
	for _, each := range found {
		for _, f := range each {
			if counts[f.id] > 1 || f.weight >= 0.6 {
				m.Features = append(m.Features, f.id)
			}
		}
	}
	slices.Sort(m.Features)
	m.Features = slices.Clone(slices.Compact(m.Features))
	rarity := func(count int32) float32 {
		return float32(1 + math.Log(float64(len(examples)+1)/float64(count+smoothing)))
	}
	for _, id := range m.Features {
		m.Rarity = append(m.Rarity, max(rarity(counts[id]), 0.5))
	}
	m.Unseen = max(rarity(0), 0.5) * unseenShare

	inputs := make([]input, len(examples))
	for i, example := range examples {
		inputs[i] = m.inputOf(found[i], example.Vector)
	}
	rows := len(m.Features) + len(examples[0].Vector) + 1
	m.Weights = make([]int16, rows*len(m.Labels))
	for column, label := range m.Labels {
		for row, weight := range separate(inputs, rows, func(i int) bool { return examples[i].Label == label }) {
			m.Weights[row*len(m.Labels)+column] = int16(max(-math.MaxInt16, min(weight/m.Step, math.MaxInt16)))
		}
	}
	return m
}

// separate minimises the squared hinge loss by dual coordinate descent (Hsieh et al., 2008).
// An example far on its own side is set aside, which after one pass is most of them.
func separate(inputs []input, rows int, positive func(int) bool) []float32 {
	weights := make([]float32, rows)
	dense, bias := weights[rows-1-len(inputs[0].vector):rows-1], &weights[rows-1]
	alphas, active, positives := make([]float32, len(inputs)), make([]int, len(inputs)), 0
	for i := range inputs {
		if active[i] = i; positive(i) {
			positives++
		}
	}
	squaredLength := float32(1 + biasInput*biasInput)
	if len(dense) > 0 {
		squaredLength += vectorLength * vectorLength
	}
	random := rand.New(rand.NewPCG(1, 1))
	for pass := range mostPasses {
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var worst float32
		active = slices.DeleteFunc(active, func(i int) bool {
			in, side, ridge := inputs[i], float32(-1), float32(1/(2*cost))
			if positive(i) {
				side, ridge = 1, ridge*min(1, float32(positives)/ampleExamples)
			}
			score := *bias*biasInput + vectorLength*vector.Dot(dense, in.vector)
			for at, row := range in.rows {
				score += weights[row] * in.values[at]
			}
			gradient := side*score - 1 + ridge*alphas[i]
			if alphas[i] == 0 && gradient >= 0 {
				return pass > 0 && gradient > 0.15
			}
			worst = max(worst, gradient, -gradient)
			change := max(-gradient/(squaredLength+ridge), -alphas[i])
			alphas[i] += change
			change *= side
			*bias += change * biasInput
			for at, row := range in.rows {
				weights[row] += change * in.values[at]
			}
			for at, value := range in.vector {
				dense[at] += change * vectorLength * value
			}
			return false
		})
		if worst < tolerance {
			break
		}
	}
	return weights
}
