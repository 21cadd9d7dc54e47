package echo

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// The room's response is followed for this many blocks.
	parts = 10
	bins  = block + 1
	// How much the room is taken to change in a block.
	drift = 0.002
)

// filter is a room's response, as a spectrum for each block of its length.
type filter struct {
	fft      *fourier.FFT
	played   [parts][bins]complex128 // the latest first
	response [parts][bins]complex128
	doubt    [parts][bins]float64 // the variance of the response
	noise    [bins]float64        // the power of what is not echo

	spectrum, change [bins]complex128
	samples          [2 * block]float64
	rest             [block]float64
}

// newFilter takes the echo's likely power, as a share of the speaker's.
func newFilter(gain float64) *filter {
	f := &filter{fft: fourier.NewFFT(2 * block)}
	for part := range parts {
		for bin := range bins {
			f.doubt[part][bin] = 4 * gain * math.Pow(0.4, float64(part))
		}
	}
	return f
}

// step takes the speaker's last two blocks and the microphone's last one. It gives what is not echo, until the next call.
func (f *filter) step(played, heard []float64) []float64 {
	copy(f.played[1:], f.played[:])
	f.fft.Coefficients(f.played[0][:], played)
	clear(f.spectrum[:])
	for part := range parts {
		for bin := range bins {
			f.spectrum[bin] += f.played[part][bin] * f.response[part][bin]
		}
	}
	f.fft.Sequence(f.samples[:], f.spectrum[:])
	for i := range block {
		f.rest[i] = heard[i] - f.samples[block+i]/(2*block)
	}
	f.learn()
	return f.rest[:]
}

func (f *filter) learn() {
	clear(f.samples[:block])
	copy(f.samples[block:], f.rest[:])
	f.fft.Coefficients(f.spectrum[:], f.samples[:])
	var expected [bins]float64 // the power of the rest, by both causes
	for bin := range bins {
		f.noise[bin] = (f.noise[bin] + power(f.spectrum[bin])) / 2
		expected[bin] = 2*f.noise[bin] + block
		for part := range parts {
			expected[bin] += f.doubt[part][bin] * power(f.played[part][bin])
		}
	}
	for part := range parts {
		for bin := range bins {
			trust := f.doubt[part][bin] / expected[bin]
			f.change[bin] = complex(trust/(2*block), 0) * cmplx.Conj(f.played[part][bin]) * f.spectrum[bin]
			f.doubt[part][bin] *= (1 - drift) * (1 - trust*power(f.played[part][bin])/4)
			f.doubt[part][bin] += drift * power(f.response[part][bin])
		}
		// Only the first half is a response; the second is the transform's wrapping round.
		f.fft.Sequence(f.samples[:], f.change[:])
		clear(f.samples[block:])
		for bin, change := range f.fft.Coefficients(f.change[:], f.samples[:]) {
			f.response[part][bin] += change
		}
	}
}
