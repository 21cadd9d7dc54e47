package echo_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"pipit/clients/testbed"
	"pipit/clients/voice/echo"
	"pipit/services/platform/audio"
)

const second = 16000

func speech(t *testing.T, voice, text string) []float64 {
	path := t.TempDir() + "/speech.wav"
	if err := exec.Command(testbed.Program(t, "flite"), "-voice", voice, "-t", text, "-o", path).Run(); err != nil {
		t.Fatal(err)
	}
	file, err := audio.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	samples, _ := io.ReadAll(file)
	return decode(samples)
}

func decode(samples []byte) (all []float64) {
	for sample := range slices.Chunk(samples, 2) {
		all = append(all, float64(int16(binary.LittleEndian.Uint16(sample))))
	}
	return all
}

func encode(all []float64) (samples []byte) {
	for _, sample := range all {
		samples = binary.LittleEndian.AppendUint16(samples, uint16(int16(math.Round(sample))))
	}
	return samples
}

func clean(heard, played []float64) []float64 {
	var canceller echo.Canceller
	microphone, speaker := encode(heard), encode(played)
	for at := 0; at < len(microphone); at += 640 {
		canceller.Clean(microphone[at:at+640], speaker[at:at+640])
	}
	return decode(microphone)
}

// inRoom delays a sound, and adds so many reflections that die away over a fifth of a second.
func inRoom(sound []float64, delay, reflections int) []float64 {
	random, heard := rand.New(rand.NewPCG(1, 2)), make([]float64, len(sound))
	floats.AddScaled(heard[delay:], 0.5, sound[:len(sound)-delay])
	for range reflections {
		late := 20 + random.IntN(second/5)
		floats.AddScaled(heard[delay+late:], 0.06*random.NormFloat64()*math.Exp(-float64(late)/700), sound[:len(sound)-delay-late])
	}
	return heard
}

func TestTheUserIsLeftAndTheSpeakerIsNot(t *testing.T) {
	played := speech(t, "kal16", "Tomorrow will be cloudy with some rain in the morning, and a high of twelve degrees. The wind will freshen by evening, and it should stay dry overnight.")[:7*second]
	user := make([]float64, len(played))
	floats.AddScaled(user[4*second:5*second], 0.2, speech(t, "slt", "computer, stop that")[:second])
	for name, c := range map[string]struct {
		heard []float64
		least float64 // decibels
	}{
		"a cable":      {inRoom(played, 640, 0), 25},
		"a room":       {inRoom(played, 5000, 200), 15},
		"lost samples": {slices.Concat(inRoom(played, 3000, 0)[:2*second], inRoom(played, 2200, 0)[2*second:]), 20},
	} {
		left := clean(floats.AddTo(make([]float64, len(user)), c.heard, user), played)
		floats.Sub(left, user)
		if taken := 20 * math.Log10(floats.Norm(c.heard[4*second:5*second], 2)/floats.Norm(left[4*second:5*second], 2)); taken < c.least {
			t.Errorf("%s: the echo is %.0f dB fainter while the user speaks", name, taken)
		}
	}
	if !bytes.Equal(encode(clean(user, played)), encode(user)) {
		t.Error("with headphones, the microphone was changed")
	}
}
