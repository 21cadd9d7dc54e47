package audio

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
)

func sine(rate int, pitch, seconds float64) (samples []byte) {
	for i := range int(seconds * float64(rate)) {
		samples = binary.LittleEndian.AppendUint16(samples, uint16(int16(10000*math.Sin(2*math.Pi*pitch*float64(i)/float64(rate)))))
	}
	return samples
}

func TestResamplingKeepsSpeechAndDropsWhatWouldFoldBack(t *testing.T) {
	const edge = 200 // bytes, in which the filter runs off the clip
	for _, rate := range []int{8000, 22050, 44100, 48000} {
		got, want := Resample(sine(rate, 1000, 1), rate, 16000), sine(16000, 1000, 1)
		for at := edge; at < len(want)-edge; at += 2 {
			if miss := int16(binary.LittleEndian.Uint16(got[at:]) - binary.LittleEndian.Uint16(want[at:])); miss > 50 || miss < -50 {
				t.Fatalf("from %d Hz, sample %d is off by %d", rate, at/2, miss)
			}
		}
	}
	if high := Resample(sine(48000, 12000, 1), 48000, 16000); Peak(high[edge:len(high)-edge]) > 50 {
		t.Error("12 kHz folded back")
	}
}

func TestAPieceEndsInAPause(t *testing.T) {
	const rate = 8000
	samples := slices.Concat(sine(rate, 300, 7), make([]byte, rate), sine(rate, 300, 5))
	if seconds := float64(FirstPiece(samples, rate, 10)) / 2 / rate; seconds < 7.1 || seconds > 7.4 {
		t.Errorf("it is cut after %v s", seconds)
	}
	if FirstPiece(samples, rate, 13) != len(samples) {
		t.Error("what fits was cut")
	}
}
