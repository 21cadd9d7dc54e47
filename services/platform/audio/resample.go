package audio

import (
	"encoding/binary"
	"math"
	"sync"
)

const (
	// The filter reaches over so many of its zero crossings to each side.
	sincCrossings = 16
	sincSteps     = 256 // in its table, between two crossings
)

var windowedSinc = sync.OnceValue(func() []float64 {
	table := make([]float64, sincCrossings*sincSteps+1)
	table[0] = 1
	for i := 1; i < len(table); i++ {
		x := math.Pi * float64(i) / sincSteps
		table[i] = math.Sin(x) / x * math.Pow(math.Cos(x/(2*sincCrossings)), 2)
	}
	return table
})

// Resample gives a whole clip of 16-bit samples at another rate.
func Resample(samples []byte, from, to int) []byte {
	if from == to {
		return samples
	}
	count, sinc := len(samples)/2, windowedSinc()
	step := float64(from) / float64(to)
	width := max(step, 1) // a lower rate needs a wider filter, or high sounds fold back
	resampled := make([]byte, 0, 2*int(float64(count)/step))
	for i := range cap(resampled) / 2 {
		centre, sum := float64(i)*step, 0.0
		first := max(0, int(math.Ceil(centre-sincCrossings*width)))
		last := min(count-1, int(centre+sincCrossings*width))
		for at := first; at <= last; at++ {
			weight := sinc[int(math.Abs(float64(at)-centre)/width*sincSteps+0.5)]
			sum += weight * float64(int16(binary.LittleEndian.Uint16(samples[2*at:])))
		}
		resampled = binary.LittleEndian.AppendUint16(resampled, uint16(clip(math.Round(sum/width))))
	}
	return resampled
}
