package whisper

import (
	"encoding/binary"
	"math"
	"slices"
)

const (
	sampleRate   = 16000
	frameSamples = 320 // of one of the encoder's frames
	windowFrames = 1500
)

const (
	// Whisper was trained on 30 seconds, padded with silence, and most of its time goes on that padding. Cutting
	// the padding off makes it err and repeat itself. So the first few frames of it are kept as they are,
	// and the rest, which are nearly alike, are thinned out to a few that each count for many.
	keptPadding, thinnedPadding = 16, 48
	// Frames this many decibels under the loudest are cut from both ends, but for a margin of frames.
	speechRange, margin = 40, 15
)

// window gives, for a clip of so many frames, the places and weights of the frames to encode.
func window(frames int) (places []int32, weights []float32) {
	// The fast matrix kernels want a multiple of this.
	const alignment = 16
	whole := (frames + keptPadding + alignment - 1) / alignment * alignment
	if whole+thinnedPadding >= windowFrames {
		whole = windowFrames
	}
	for place := range int32(whole) {
		places, weights = append(places, place), append(weights, 1)
	}
	if whole == windowFrames {
		return places, weights
	}
	// The window's last frames are unlike the others, since the convolutions see past its edge.
	const edge = 2
	share := float32(windowFrames-edge-whole) / float32(thinnedPadding-edge)
	for i := range thinnedPadding - edge {
		places, weights = append(places, int32(whole)+int32(share*(float32(i)+0.5))), append(weights, share)
	}
	for i := range int32(edge) {
		places, weights = append(places, windowFrames-edge+i), append(weights, 1)
	}
	return places, weights
}

// speechIn gives the samples from the first sound to the last, or nil if there is none.
func speechIn(audio []byte) []float32 {
	samples := make([]float32, len(audio)/2)
	for i := range samples {
		samples[i] = float32(int16(binary.LittleEndian.Uint16(audio[2*i:]))) / -math.MinInt16
	}
	var levels []float64
	for frame := range slices.Chunk(samples, frameSamples) {
		// Differences between samples leave out hum, and bring out faint consonants.
		power := 0.0
		for i := 1; i < len(frame); i++ {
			step := float64(frame[i] - 0.9*frame[i-1])
			power += step * step
		}
		levels = append(levels, 10*math.Log10(power/frameSamples+1e-12))
	}
	const shortestWord, faintest = 5, -90 // frames, and decibels under full scale
	if len(levels) < shortestWord {
		return nil
	}
	// The very loudest frames may be a click.
	loud := slices.Sorted(slices.Values(levels))[len(levels)-shortestWord]
	if loud < faintest {
		return nil
	}
	audible := func(level float64) bool { return level > loud-speechRange }
	first, last := slices.IndexFunc(levels, audible), len(levels)-1
	for !audible(levels[last]) {
		last--
	}
	return samples[max(first-margin, 0)*frameSamples : min((last+1+margin)*frameSamples, len(samples))]
}
