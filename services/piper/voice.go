package piper

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"

	"pipit/services/platform/gctune"
	"pipit/services/platform/malloc"
)

// SampleRate is that of Piper's medium and high voices. It is espeak-ng's too, so either can carry on from the other.
const SampleRate = 22050

// A frame is about 12 ms. The decoder takes two thirds of the time and most of the memory, so it
// works on a window at a time: a short one to be heard soon, and then longer ones that waste less.
const (
	// The first window must last until the second is ready, so it is longer on a slow machine.
	fastFirstWindow, slowFirstWindow = 12, 28
	// A fast machine decodes at least this many seconds of speech in a second.
	fastPace      = 10
	longestWindow = 120
	// The sound of a frame depends on no more than this many on either side, so windows join exactly.
	contextFrames = 14
)

const (
	// usualPeak is of full scale, and about espeak-ng's.
	usualPeak = 0.7
	// Sound before the first sample this loud is a wait, and is left out.
	audible = 0.01
	// leadIn keeps the start of a soft consonant.
	leadIn = SampleRate / 100
)

// trialPhonemes are "Good morning, how are you today?"
const trialPhonemes = "ɡˈʊd mˈɔːnɪŋ, hˈaʊ ɑː juː tədˈeɪ?"

// description is the .onnx.json file beside a voice.
type description struct {
	Audio struct {
		SampleRate int `json:"sample_rate"`
	}
	Espeak    struct{ Voice string }
	Inference struct {
		Noise         float32 `json:"noise_scale"`
		Length        float32 `json:"length_scale"`
		DurationNoise float32 `json:"noise_w"`
	}
	PhonemeType string             `json:"phoneme_type"`
	IDs         map[string][]int64 `json:"phoneme_id_map"`
	Speakers    int                `json:"num_speakers"`
}

func describe(path string) (d description, err error) {
	content, err := os.ReadFile(path + ".json")
	if err != nil {
		return d, fmt.Errorf("a voice needs its .onnx.json beside it: %w", err)
	}
	if err := json.Unmarshal(content, &d); err != nil {
		return d, fmt.Errorf("%s.json: %w", path, err)
	}
	switch {
	case d.Audio.SampleRate != SampleRate:
		return d, fmt.Errorf("it speaks at %d Hz: take a medium or high voice, which speaks at %d", d.Audio.SampleRate, SampleRate)
	case d.Speakers > 1:
		return d, fmt.Errorf("it has %d speakers: take a voice with one", d.Speakers)
	case d.Espeak.Voice == "" || d.PhonemeType != "" && d.PhonemeType != "espeak":
		return d, errors.New("it does not take espeak-ng's phonemes")
	}
	return d, nil
}

// voice is a loaded model. It may be shared between goroutines.
type voice struct {
	description
	encoder, decoder network
	gain             float64
	firstWindow      int
}

func load(path string) (*voice, error) {
	d, err := describe(path)
	if err != nil {
		return nil, err
	}
	if err := StartRuntime(); err != nil {
		return nil, err
	}
	v := &voice{description: d, firstWindow: slowFirstWindow}
	defer gctune.ReleaseGarbage() // the copies of the weights
	defer malloc.Trim()
	if err := v.loadNetworks(path); err != nil {
		return nil, err
	}
	return v, v.calibrate()
}

// loadNetworks cuts the model in two, so that sound can begin before a sentence is finished.
func (v *voice) loadNetworks(path string) error {
	file, err := mapFile(path)
	if err != nil {
		return err
	}
	g, err := parseGraph(file)
	var frames string
	if err == nil {
		frames, err = g.framesTensor()
	}
	if err != nil {
		return errors.Join(err, unix.Munmap(file))
	}
	encoder, decoder := g.part("", frames), g.part(frames, "output")
	if err := unix.Munmap(file); err != nil {
		return err
	}
	if v.encoder, err = newNetwork(encoder, []string{"input", "input_lengths", "scales"}, frames); err != nil {
		return err
	}
	v.decoder, err = newNetwork(decoder, []string{frames}, "output")
	return err
}

func mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, errNotPiper
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
}

// calibrate finds how fast the voice is here, and how loud: a sentence that is streamed cannot be scaled by its own peak.
func (v *voice) calibrate() error {
	spoken, err := v.encode(trialPhonemes, 0, v.Inference.Length, 0)
	if err != nil {
		return err
	}
	var peak float32
	started, seconds := time.Now(), 0.0
	err = v.stream(spoken, func(samples []float32) error {
		seconds += float64(len(samples)) / SampleRate
		peak = max(peak, slices.Max(samples), -slices.Min(samples))
		return nil
	})
	if err == nil && !(peak > audible) {
		return errors.New("it makes no sound")
	}
	if seconds >= fastPace*time.Since(started).Seconds() {
		v.firstWindow = fastFirstWindow
	}
	v.gain = usualPeak / float64(peak)
	return err
}

// ids gives the phonemes as the voice was trained on them: between a start and an end, each followed by a pad.
func (v *voice) ids(phonemes string) []int64 {
	const start, pad, end = "^", "_", "$"
	ids := slices.Concat(v.IDs[start], v.IDs[pad])
	for _, phoneme := range norm.NFD.String(phonemes) {
		if known, ok := v.IDs[string(phoneme)]; ok {
			ids = append(append(ids, known...), v.IDs[pad]...)
		}
	}
	return append(ids, v.IDs[end]...)
}

// frames are a sentence between the encoder and the decoder, a channel after another.
type frames struct {
	values []float32
	count  int
}

func (v *voice) encode(phonemes string, noise, length, durationNoise float32) (frames, error) {
	ids := v.ids(phonemes)
	values, count, err := v.encoder.run(tensor(ids, 1, len(ids)), tensor([]int64{int64(len(ids))}, 1), tensor([]float32{noise, length, durationNoise}, 3))
	return frames{values, count}, err
}

// decode gives the sound of some of the frames.
func (v *voice) decode(f frames, from, to int) ([]float32, error) {
	first, last := max(from-contextFrames, 0), min(to+contextFrames, f.count)
	var window []float32
	for channel := range slices.Chunk(f.values, f.count) {
		window = append(window, channel[first:last]...)
	}
	samples, _, err := v.decoder.run(tensor(window, 1, len(f.values)/f.count, last-first))
	if err != nil {
		return nil, err
	}
	frameSamples := len(samples) / (last - first)
	return samples[(from-first)*frameSamples : (to-first)*frameSamples], nil
}

func (v *voice) stream(f frames, out func([]float32) error) error {
	for from, window := 0, v.firstWindow; from < f.count; window = min(window*3/2, longestWindow) {
		to := min(from+window, f.count)
		samples, err := v.decode(f, from, to)
		if err == nil {
			err = out(samples)
		}
		if err != nil {
			return err
		}
		from = to
	}
	return nil
}

// speak hands out 16-bit samples as they are made.
func (v *voice) speak(phonemes string, speed float32, out func(audio []byte) error) error {
	defer malloc.Trim()
	spoken, err := v.encode(phonemes, v.Inference.Noise, v.Inference.Length/speed, v.Inference.DurationNoise)
	if err != nil {
		return err
	}
	begun := false
	return v.stream(spoken, func(samples []float32) error {
		if !begun {
			start := slices.IndexFunc(samples, func(sample float32) bool { return math.Abs(float64(sample))*v.gain > audible })
			if start < 0 {
				return nil
			}
			samples, begun = samples[max(start-leadIn, 0):], true
		}
		audio := make([]byte, 0, 2*len(samples))
		for _, sample := range samples {
			audio = binary.LittleEndian.AppendUint16(audio, uint16(int16(math.MaxInt16*limit(v.gain*float64(sample)))))
		}
		return out(audio)
	})
}

// limit rounds off a peak that is above the usual one, which would otherwise be clipped.
func limit(sample float64) float64 {
	const headroom = 1 - usualPeak
	excess := math.Abs(sample) - usualPeak
	if excess <= 0 {
		return sample
	}
	return math.Copysign(usualPeak+headroom*math.Tanh(excess/headroom), sample)
}

// Check loads a voice and has it speak. It returns what it saw.
func Check(path string) (string, error) {
	v, err := load(path)
	if err != nil {
		return "", err
	}
	bytes := 0
	err = v.speak(trialPhonemes, 1, func(audio []byte) error {
		bytes += len(audio)
		return nil
	})
	return fmt.Sprintf("it loads, and says a greeting of %.1f s", float64(bytes)/2/SampleRate), err
}
