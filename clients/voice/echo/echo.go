// Package echo takes the speaker's sound out of the microphone's, so that the user can be heard over pipit.
//
// It finds how late the echo is by correlation, and then learns the room with a
// frequency-domain Kalman filter, which keeps what it has learnt while the user talks.
package echo

import (
	"encoding/binary"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

// Lengths are in samples, at 16 kHz.
const (
	block = 320
	// The delay is sought in this much of the microphone's audio, this often, until the filter does well.
	window, searchEvery = 20 * block, 5 * block
	longestDelay        = 44 * block
	history             = window + longestDelay
	// The filter begins this much before the echo's strongest path, which need not be its first.
	early = 64
	// A true delay stands this many times above the others.
	leastPeak = 12
)

// Canceller follows one unbroken run of speaker and microphone. The zero value is ready to use.
type Canceller struct {
	played, heard []float64 // the latest, oldest first
	samples       int

	search *fourier.FFT
	delay  int
	filter *filter
	// before and after are the recent power of the microphone, and of what is left of it.
	before, after float64
}

// Clean takes 20 ms of each, as 16-bit samples, and rewrites heard. Until it has found an echo it changes nothing.
func (c *Canceller) Clean(heard, played []byte) {
	if c.played == nil {
		c.played, c.heard = make([]float64, history+2*block), make([]float64, window)
	}
	push(c.played, played)
	push(c.heard, heard)
	c.samples += block
	if c.filter == nil && c.samples%searchEvery == 0 || c.after > c.before/4 && c.samples%window == 0 {
		c.align()
	}
	if c.filter == nil {
		return
	}
	raw, rest := c.heard[window-block:], c.step(0)
	before, after := floats.Dot(raw, raw), floats.Dot(rest, rest)
	c.before, c.after = 0.9*c.before+before, 0.9*c.after+after
	if after > 2*before { // the filter is wrong, and adds more than it takes
		return
	}
	for i, sample := range rest {
		binary.LittleEndian.PutUint16(heard[2*i:], uint16(int16(max(min(math.Round(sample), math.MaxInt16), math.MinInt16))))
	}
}

func push(latest []float64, samples []byte) {
	kept := copy(latest, latest[block:])
	for i := range block {
		latest[kept+i] = float64(int16(binary.LittleEndian.Uint16(samples[2*i:])))
	}
}

// step filters the block that ended so many samples ago.
func (c *Canceller) step(ago int) []float64 {
	end := len(c.played) - ago - max(0, c.delay-early)
	return c.filter.step(c.played[end-2*block:end], c.heard[window-ago-block:window-ago])
}

// align starts a new filter if the echo is not where it was, as after lost samples, and trains it on the window.
func (c *Canceller) align() {
	delay, found := c.findDelay()
	if !found || c.filter != nil && max(delay-c.delay, c.delay-delay) < 2 {
		return
	}
	cause := c.played[len(c.played)-delay-window:][:window]
	c.delay, c.filter, c.before, c.after = delay, newFilter(floats.Dot(c.heard, c.heard)/(floats.Dot(cause, cause)+window)), 0, 0
	for ago := window - block; ago > 0; ago -= block {
		c.step(ago)
	}
}

// findDelay correlates with every frequency given the same weight, since a voice's pitch would give many peaks.
func (c *Canceller) findDelay() (delay int, found bool) {
	played := c.played[len(c.played)-history:]
	if !slices.ContainsFunc(played, func(sample float64) bool { return math.Abs(sample) > 100 }) {
		return 0, false
	}
	if c.search == nil {
		c.search = fourier.NewFFT(history)
	}
	scratch := make([]float64, history)
	copy(scratch[longestDelay:], c.heard)
	// Both end at once, and two sharp edges would pass for an echo with no delay.
	for i := range block {
		scratch[history-1-i] *= float64(i) / block
		scratch[longestDelay+i] *= float64(i) / block
	}
	cross := c.search.Coefficients(nil, scratch)
	for i, cause := range c.search.Coefficients(nil, played) {
		cross[i] *= cmplx.Conj(cause)
		cross[i] /= complex(math.Sqrt(power(cross[i]))+1, 0)
	}
	likeness := c.search.Sequence(scratch, cross)[:longestDelay]
	floats.Mul(likeness, likeness)
	delay = floats.MaxIdx(likeness)
	return delay, likeness[delay] > leastPeak*leastPeak*floats.Sum(likeness)/longestDelay
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
