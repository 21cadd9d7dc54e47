package stt

import (
	"encoding/binary"
	"math"
)

const taps = 32

// upsampler multiplies a sample rate, since Kaldi only lowers one. It is a windowed
// sinc: the images that straight lines leave above the speech cost words.
type upsampler struct {
	factor  int
	weights [][taps]float64 // for each place between two samples
	recent  [taps]float64
}

func newUpsampler(factor int) *upsampler {
	u := &upsampler{factor: factor, weights: make([][taps]float64, factor)}
	for phase := range u.weights {
		for i := range taps {
			u.weights[phase][i] = 1
			if x := math.Pi * (float64(i-taps/2+1) - float64(phase)/float64(factor)); x != 0 {
				u.weights[phase][i] = math.Sin(x) / x * math.Pow(math.Cos(x/taps), 2)
			}
		}
	}
	return u
}

func (u *upsampler) raise(audio []byte) []byte {
	if u.factor == 1 {
		return audio
	}
	raised := make([]byte, 0, len(audio)*u.factor)
	for ; len(audio) >= 2; audio = audio[2:] {
		copy(u.recent[:], u.recent[1:])
		u.recent[taps-1] = float64(int16(binary.LittleEndian.Uint16(audio)))
		for phase := range u.weights {
			sum := 0.0
			for i, weight := range &u.weights[phase] {
				sum += weight * u.recent[i]
			}
			raised = binary.LittleEndian.AppendUint16(raised, uint16(int16(max(min(math.Round(sum), math.MaxInt16), math.MinInt16))))
		}
	}
	return raised
}
