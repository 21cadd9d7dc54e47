package audio_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pipit/clients/testbed"
	"pipit/services/platform/audio"
)

func samplesOf(t *testing.T, path string) ([]int16, *audio.File) {
	t.Helper()
	file, err := audio.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	raw, err := io.ReadAll(file)
	if err != nil {
		t.Fatal(err)
	}
	samples := make([]int16, len(raw)/2)
	_, _ = binary.Decode(raw, binary.LittleEndian, samples)
	return samples, file
}

func write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.Command(testbed.Program(t, program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", program, err, output)
	}
}

// tone is half a second at 16 kHz, as pipit writes it.
func tone(t *testing.T) (path string, samples []int16) {
	for i := range 8000 {
		samples = append(samples, int16(20000*math.Sin(float64(i)/7)))
	}
	path = filepath.Join(t.TempDir(), "tone.wav")
	file, _ := os.Create(path)
	defer file.Close()
	writer, _ := audio.NewWriter(file, 16000)
	_ = binary.Write(writer, binary.LittleEndian, samples)
	writer.Finish()
	return path, samples
}

func TestEveryFormOfWAVGivesTheSameSamples(t *testing.T) {
	source, want := tone(t)
	for form, tolerance := range map[string]int16{
		"-b 8": 256, "-b 16 -c 2": 0, "-b 24": 0, "-b 24 -c 6": 0, "-b 32": 0, "-b 24 -t wavpcm": 0,
		"-e float -b 32": 1, "-e float -b 64 -c 2": 1, "-e a-law": 520, "-e u-law": 520,
	} {
		path := filepath.Join(t.TempDir(), "form.wav")
		run(t, "sox", slices.Concat([]string{"-D", source}, strings.Fields(form), []string{path})...)
		got, file := samplesOf(t, path)
		if !slices.EqualFunc(got, want, func(a, b int16) bool { return max(a-b, b-a) <= tolerance }) || file.Position() != file.Length {
			t.Errorf("%s gave %d samples, beginning %v", form, len(got), got[:4])
		}
	}
}

func wav(tag, channels, frameBytes, bits uint16, size uint32, data ...byte) []byte {
	b, _ := binary.Append([]byte("RIFF\x00\x00\x00\x00WAVEodd \x01\x00\x00\x00x\x00fmt "), binary.LittleEndian,
		[]uint16{16, 0, tag, channels, 8000, 0, 0, 0, frameBytes, bits})
	return append(binary.LittleEndian.AppendUint32(append(b, "data"...), size), data...)
}

func TestAwkwardWAVs(t *testing.T) {
	for name, c := range map[string]struct {
		file []byte
		want []int16
	}{
		"24 bits at the bottom of 32": {wav(1, 1, 4, 24, 8, 0x01, 0x34, 0x12, 0, 0x01, 0, 0x80, 0xFF), []int16{0x1234, -0x8000}},
		"24 bits at the top of 32":    {wav(1, 1, 4, 24, 8, 0, 0x01, 0x34, 0x12, 0, 0x01, 0, 0x80), []int16{0x1234, -0x8000}},
		"floats out of range":         {wav(3, 1, 4, 32, 8, 0, 0, 0x40, 0x40, 0, 0, 0xC0, 0x7F), []int16{32767, 0}},
		"a size that was never set":   {wav(1, 1, 2, 16, 0, 1, 0, 2, 0), []int16{1, 2}},
		"tags after the audio":        {wav(1, 1, 2, 16, 2, 1, 0, 'L', 'I', 'S', 'T'), []int16{1}},
		"cut within a frame":          {wav(1, 2, 4, 16, 400, 2, 0, 4, 0, 9), []int16{3}},
	} {
		got, file := samplesOf(t, write(t, "a.wav", c.file))
		if !slices.Equal(got, c.want) || (file.Position() < file.Length) != strings.HasPrefix(name, "cut") {
			t.Errorf("%s gave %v, %v of %v", name, got, file.Position(), file.Length)
		}
	}
}

// chunk lays out one part of a RIFF file.
func chunk(name string, fields ...any) []byte {
	var body []byte
	for _, field := range fields {
		body, _ = binary.Append(body, binary.LittleEndian, field)
	}
	return slices.Concat([]byte(name), binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body, make([]byte, len(body)%2))
}

// Recorders write one of three headers, of 16, 18 or 40 bytes, and other chunks around it.
func TestTheHeadersThatRecordersWrite(t *testing.T) {
	const pcm, float, extensible = 1, 3, 0xFFFE
	format := func(tag, channels, sampleBytes, bits uint16, rest ...any) []byte {
		const rate = 44100
		frame := channels * sampleBytes
		return chunk("fmt ", append([]any{tag, channels, uint32(rate), rate * uint32(frame), frame, bits}, rest...)...)
	}
	extension := func(validBits, tag uint16) []any {
		return []any{uint16(22), validBits, uint32(0), tag, []byte("\x00\x00\x00\x00\x10\x00\x80\x00\x00\xaa\x00\x38\x9b\x71")}
	}
	want := []int16{0x2000, -0x4000}
	for name, chunks := range map[string][][]byte{
		"8 bits":               {format(pcm, 1, 1, 8), chunk("data", []uint8{0xA0, 0x40})},
		"tags first":           {chunk("LIST", []byte("INFOa")), format(pcm, 1, 2, 16), chunk("JUNK", [28]byte{}), chunk("data", want)},
		"an empty extension":   {format(pcm, 2, 2, 16, uint16(0)), chunk("data", []int16{0x1000, 0x3000, -0x4000, -0x4000})},
		"floats and a count":   {format(float, 1, 4, 32, uint16(0)), chunk("fact", uint32(2)), chunk("data", []float32{0.25, -0.5})},
		"extensible, 24 bits":  {format(extensible, 1, 3, 24, extension(24, pcm)...), chunk("data", []uint8{0, 0, 0x20, 0, 0, 0xC0})},
		"extensible, 24 in 32": {format(extensible, 1, 4, 32, extension(24, pcm)...), chunk("data", []int32{0x2000 << 16, -0x4000 << 16})},
		"extensible, floats":   {format(extensible, 1, 4, 32, extension(32, float)...), chunk("data", []float32{0.25, -0.5})},
	} {
		got, file := samplesOf(t, write(t, "a.wav", chunk("RIFF", []byte("WAVE"), slices.Concat(chunks...))))
		if !slices.EqualFunc(got, want, func(a, b int16) bool { return max(a-b, b-a) <= 1 }) || file.Rate != 44100 {
			t.Errorf("%s gave %v at %d Hz", name, got, file.Rate)
		}
	}
}

func TestOtherFormatsGoThroughFFmpeg(t *testing.T) {
	source, want := tone(t)
	for _, name := range []string{"-a:b.m4a", "a.opus", "a.mp3", "adpcm.wav"} {
		path, args := filepath.Join(t.TempDir(), name), []string{"-i", source, "-ar", "48000", "-ac", "2"}
		if name == "adpcm.wav" {
			args = append(args, "-c:a", "adpcm_ms")
		}
		run(t, "ffmpeg", append(args, "file:"+path)...)
		got, file := samplesOf(t, path)
		if file.Rate != 16000 || len(got) < len(want) || len(got) > len(want)*11/10 || slices.Max(got) < 12000 {
			t.Errorf("%s gave %d samples at %d Hz", name, len(got), file.Rate)
		}
	}
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	source, _ := tone(t)
	whole, _ := os.ReadFile(source)
	testbed.Program(t, "ffmpeg")
	refused := func(path, reason string) {
		t.Helper()
		if _, err := audio.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v; want %q", path, err, reason)
		}
	}
	refused(write(t, "empty.wav", nil), "empty")
	refused(t.TempDir(), "is a directory")
	refused(write(t, "cut.wav", whole[:38]), "ends before its audio")
	refused(write(t, "no-channels.wav", wav(1, 0, 2, 16, 0)), "damaged")
	refused(write(t, "notes.m4a", []byte("these are only some words")), "not a recording")
	playlist := filepath.Join(filepath.Dir(source), "list.mp3")
	_ = os.WriteFile(playlist, []byte("ffconcat version 1.0\nfile tone.wav\n"), 0o600)
	refused(playlist, "not a recording")
	t.Setenv("PATH", "")
	refused(playlist, "install ffmpeg")
}

func TestDamageNeverGivesMoreThanTheFileHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := wav(1, 2, 4, 16, 64, make([]byte, 64)...)
		for range 3 {
			file[rapid.IntRange(12, 53).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
		}
		total := 0
		if reader, err := audio.NewReader(bytes.NewReader(file[:rapid.IntRange(0, len(file)).Draw(t, "length")])); err == nil {
			_ = reader.Chunks(10, func(samples []byte) error { total += len(samples) / 2; return nil })
		}
		if total > len(file) {
			t.Fatalf("%d samples", total)
		}
	})
}
