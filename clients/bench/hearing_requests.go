package bench

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"pipit/clients/voice/ear"
	"pipit/services/platform/audio"
)

const (
	// So many rows are read aloud that have no labelled values, and so many that have.
	spokenRows = 150
	// The speech has this many times the noise's amplitude: 20 dB.
	overNoise = 10
)

// requestsSuite has Piper's voices read held-out rows of requests.jsonl over kitchen noise. They are routed, and not run.
func requestsSuite(ctx context.Context, r *run) error {
	rows, err := spokenSample(r)
	if err != nil {
		return err
	}
	whisper, err := whisperCLI()
	if err != nil {
		return err
	}
	box, err := r.sandbox("")
	if err != nil {
		return err
	}
	if err := r.readAloudInKitchen(ctx, box, rows); err != nil {
		return err
	}
	typed := func(_ context.Context, path string) (string, error) {
		at := slices.IndexFunc(rows, func(row labelledRequest) bool { return box.recordingOf(row) == path })
		return rows[at].Text, nil
	}
	ours, err := box.scoreSpoken(ctx, box.hearRequest, rows)
	if err != nil {
		return err
	}
	for _, rival := range []namedRecogniser{{"typed", typed}, {voskAlone, box.vosk(nil)}, {whisperAlone, whisper}} {
		theirs, err := box.scoreSpoken(ctx, rival.hear, rows)
		if err != nil {
			return err
		}
		r.report(measure{Name: fmt.Sprintf("right action, of %d requests", len(rows)), Value: ours.action, Unit: "%"}.againstRate(rival.name, theirs.action).atLeast(93))
		r.report(measure{Name: "every value right, of those that have values", Value: ours.values, Unit: "%"}.againstRate(rival.name, theirs.values).atLeast(80))
		r.report(measure{Name: "the action and any values right, of all", Value: ours.whole, Unit: "%"}.againstRate(rival.name, theirs.whole))
	}
	if err := box.knowRecipients(rows); err != nil {
		return err
	}
	if ours, err = box.scoreSpoken(ctx, box.hearRequest, rows); err != nil {
		return err
	}
	r.report(measure{Name: "right action, with the contacts known", Value: ours.action, Unit: "%"})
	r.report(measure{Name: "every value right, with the contacts known", Value: ours.values, Unit: "%"})
	r.report(measure{Name: "the action and any values right, with the contacts known", Value: ours.whole, Unit: "%"})
	return nil
}

// spokenSample takes the same rows every time, from the whole length of the file.
func spokenSample(r *run) (sample []labelledRequest, err error) {
	rows, err := dataRows[labelledRequest](r, "requests.jsonl")
	slices.SortFunc(rows, func(a, b labelledRequest) int { return strings.Compare(a.digest(), b.digest()) })
	taken := map[bool]int{}
	for _, row := range rows {
		if row.heldOut() && taken[hasParams(row)] < spokenRows {
			taken[hasParams(row)]++
			sample = append(sample, row)
		}
	}
	return sample, err
}

func (l labelledRequest) digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(l.Text))) }

func (s *sandbox) recordingOf(row labelledRequest) string { return s.file(row.digest() + ".wav") }

// hearRequest is the hearing of `pipit ask --audio`.
func (s *sandbox) hearRequest(ctx context.Context, path string) (string, error) {
	file, err := audio.Open(ctx, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	heard, err := ear.Request(ctx, s.Session, "cli", file.Reader)
	return heard.Text, err
}

// spokenScore has the share of all rows that reach their action, of those with values that have every one, and of all that have both.
type spokenScore struct{ action, values, whole float64 }

func (s *sandbox) scoreSpoken(ctx context.Context, hear recogniser, rows []labelledRequest) (spokenScore, error) {
	for i, row := range rows {
		step, err := s.routedBy(ctx, hear, s.recordingOf(row))
		if err != nil {
			return spokenScore{}, err
		}
		rows[i].routed = routedRequest{action: step.Action, params: step.Params}
	}
	return spokenScore{
		action: percentOf(rows, everyRequest, labelledRequest.rightAction),
		values: percentOf(rows, hasParams, labelledRequest.rightParams),
		whole:  percentOf(rows, everyRequest, labelledRequest.rightParams),
	}, nil
}

// knowRecipients lists every row's recipient as the phone plugin lists contacts.
func (s *sandbox) knowRecipients(rows []labelledRequest) error {
	var names []string
	for _, row := range rows {
		if name, ok := row.Params["to"].(string); ok {
			names = append(names, name)
		}
	}
	folder := filepath.Join(s.Home.State, "plugins", "phone")
	return errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "contacts.names.txt"), []byte(strings.Join(names, "\n")), 0o600))
}

// readAloudInKitchen gives the rows to the voices in turn.
func (r *run) readAloudInKitchen(ctx context.Context, box *sandbox, rows []labelledRequest) error {
	noises, err := r.kitchenNoises(ctx)
	if err != nil {
		return err
	}
	voices := []string{"piper-ljspeech", "piper-john"}
	for turn, voice := range voices {
		config := fmt.Sprintf("offline = true\n[tts]\nengine = 'piper'\n[piper]\nmodel = '%s'", voice)
		if err := errors.Join(box.do(ctx, "models", "verify", voice), box.configure(ctx, config)); err != nil {
			return err
		}
		for i := turn; i < len(rows); i += len(voices) {
			path := box.recordingOf(rows[i])
			if err := box.do(ctx, "say", "--speak-to", path, "--", rows[i].Text); err != nil {
				return err
			}
			if err := addNoise(ctx, path, noises[i%len(noises)]); err != nil {
				return err
			}
		}
	}
	return nil
}

// kitchenNoises takes each quiet order away from its noisy copy. Each has a level of one.
func (r *run) kitchenNoises(ctx context.Context) (noises [][]float64, err error) {
	quiet, err := r.recordings(ctx, "orders")
	if err != nil {
		return nil, err
	}
	noisy, err := r.recordings(ctx, "orders-kitchen")
	if err != nil {
		return nil, err
	}
	for i := range min(len(quiet), len(noisy)) {
		speech, noise := amplitudes(quiet[i].samples), amplitudes(noisy[i].samples)
		if len(speech) != len(noise) {
			return nil, fmt.Errorf("the two recordings of order %s differ in length", quiet[i].name)
		}
		floats.AddScaled(noise, -floats.Dot(speech, noise)/floats.Dot(speech, speech), speech)
		floats.Scale(1/level(noise), noise)
		noises = append(noises, noise)
	}
	return noises, nil
}

func amplitudes(samples []byte) (all []float64) {
	for sample := range slices.Chunk(samples, 2) {
		all = append(all, float64(int16(binary.LittleEndian.Uint16(sample))))
	}
	return all
}

func level(sound []float64) float64 { return floats.Norm(sound, 2) / math.Sqrt(float64(len(sound))) }

// addNoise rewrites a recording at 16 kHz and half its volume, with a little noise alone at each end.
func addNoise(ctx context.Context, path string, noise []float64) error {
	file, err := audio.Open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	samples, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	speech, margin := amplitudes(audio.Resample(samples, file.Rate, voiceRate)), make([]float64, voiceRate/3)
	noiseLevel := level(speech) / overNoise
	var mixed []byte
	for i, amplitude := range slices.Concat(margin, speech, margin) {
		amplitude = (amplitude + noiseLevel*noise[i%len(noise)]) / 2
		mixed = binary.LittleEndian.AppendUint16(mixed, uint16(int16(max(math.MinInt16, min(amplitude, math.MaxInt16)))))
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	defer out.Close()
	wav, err := audio.NewWriter(out, voiceRate)
	if err != nil {
		return err
	}
	_, err = wav.Write(mixed)
	wav.Finish()
	return err
}
