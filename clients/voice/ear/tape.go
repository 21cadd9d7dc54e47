package ear

import (
	"encoding/binary"
	"math"
	"slices"
)

// FramesPerSecond is how finely audio is judged. Lengths in this package are in frames.
const FramesPerSecond = 50

const (
	second = FramesPerSecond
	// The gate opens this many decibels above the quietest frame of the last two seconds.
	gateMargin = 9
	// Nothing under this level is speech. Full scale is 90 dB.
	faintest = 18
	// Below this pitch there is more rumble than voice.
	lowestPitch = 180
)

type frame struct {
	audio []byte
	power float64
	// own is set while pipit's voice may be in the room.
	own bool
}

func decibels(power float64) float64 { return 10 * math.Log10(power+1) }

// tape is the recent audio, by frame number from the start of the input.
type tape struct {
	rate   int
	first  int
	frames []frame
	slow   [2]float64 // the state of the two high-pass stages
}

// end is the number of the next frame.
func (t *tape) end() int { return t.first + len(t.frames) }

func (t *tape) add(audio []byte, own bool) {
	follow, sum := 1-math.Exp(-2*math.Pi*lowestPitch/float64(t.rate)), 0.0
	for i := 0; i+1 < len(audio); i += 2 {
		// The offset keeps the filter out of denormal numbers, which are slow, in digital silence.
		sample := float64(int16(binary.LittleEndian.Uint16(audio[i:]))) + 0.5
		t.slow[0] += follow * (sample - t.slow[0])
		sample -= t.slow[0] - 0.5
		t.slow[1] += follow * (sample - t.slow[1])
		sample -= t.slow[1]
		sum += sample * sample
	}
	t.frames = append(t.frames, frame{slices.Clone(audio), sum / float64(max(1, len(audio)/2)), own})
}

// forget drops what is before a frame.
func (t *tape) forget(before int) {
	if count := before - t.first; count > 0 {
		clear(t.frames[:count])
		t.first, t.frames = before, t.frames[count:]
	}
}

// span gives as much of a stretch as is on the tape.
func (t *tape) span(from, to int) []frame {
	within := func(at int) int { return min(max(at-t.first, 0), len(t.frames)) }
	return t.frames[within(from):within(max(from, to))]
}

func (t *tape) audio(from, to int) (audio []byte) {
	for _, f := range t.span(from, to) {
		audio = append(audio, f.audio...)
	}
	return audio
}

// framesIn converts a time from the recogniser.
func (t *tape) framesIn(seconds float64) int {
	return int(math.Round(seconds * float64(t.rate) / float64(t.rate/FramesPerSecond)))
}

// level is the mean, in decibels.
func (t *tape) level(from, to int) float64 {
	frames, sum := t.span(from, to), 0.0
	for _, f := range frames {
		sum += f.power
	}
	return decibels(sum / float64(max(1, len(frames))))
}

// quantile is the level that this share of the frames is under.
func (t *tape) quantile(share float64, from, to int) float64 {
	var powers []float64
	for _, f := range t.span(from, to) {
		powers = append(powers, f.power)
	}
	if len(powers) == 0 {
		return 0
	}
	slices.Sort(powers)
	return decibels(powers[int(share*float64(len(powers)-1))])
}

// stirring is the gate: whether the last two frames stand out from the room's noise.
func (t *tape) stirring() bool {
	recent := t.span(t.end()-2*second, t.end())
	if len(recent) < 2 {
		return false
	}
	floor := math.Inf(1)
	for i := 1; i < len(recent); i++ {
		floor = min(floor, (recent[i-1].power+recent[i].power)/2)
	}
	now := min(recent[len(recent)-1].power, recent[len(recent)-2].power)
	return decibels(now) > max(decibels(floor)+gateMargin, faintest)
}
