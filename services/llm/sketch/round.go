package sketch

import (
	"math"

	"pipit/services/llm/llama"
	"pipit/services/platform/vector"
)

// The columns are measured on about this many rows. An error in that costs time, not accuracy.
const sampleRows = 4096

func (m *matrix) measureColumns(head llama.Head) {
	rows, width := head.Size()
	weights, sums, squares, count := make([]float32, width), make([]float64, width), make([]float64, width), 0.0
	for row := 0; row < rows; row += 1 + rows/sampleRows {
		head.Row(row, weights)
		for i, weight := range weights {
			sums[i] += float64(weight)
			squares[i] += float64(weight) * float64(weight)
		}
		count++
	}
	for i := range width {
		mean := sums[i] / count
		m.mean[i], m.spread[i] = float32(mean), float32(math.Sqrt(max(squares[i]/count-mean*mean, 1e-18)))
	}
}

// round gives each weight one of four evenly spaced levels. For bell-shaped weights the best step is their spread.
func (m *matrix) round(head llama.Head, from, to int) {
	width := len(m.mean)
	weights, levels, codes := make([]float32, width), make([]float32, width), make([]uint8, padded(width))
	rowBytes := llama.TwoBitBytes(len(codes))
	for row := from; row < to; row++ {
		head.Row(row, weights)
		for i := range weights {
			weights[i] = (weights[i] - m.mean[i]) / m.spread[i]
		}
		energy := float64(vector.Dot(weights, weights))
		if energy == 0 {
			continue
		}
		perStep := float32(math.Sqrt(float64(width) / energy))
		for i, weight := range weights {
			codes[i] = uint8(min(max(int32(weight*perStep+2), 0), 3))
			levels[i] = float32(codes[i]) - 1.5
		}
		// This scale leaves the error at right angles to the row, so a high logit is not underestimated.
		scale := energy / float64(vector.Dot(weights, levels))
		m.scale[row] = float32(scale)
		m.noise[row] = float32(math.Sqrt(max(scale*scale*float64(vector.Dot(levels, levels))-energy, 0) / float64(width)))
		llama.PackTwoBit(m.codes[row*rowBytes:], codes)
	}
}
