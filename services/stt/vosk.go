package stt

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	vosk "github.com/alphacep/vosk-api/go"
)

// The rate that Vosk's models work at. It converts from a higher one itself.
const modelRate = 16000

// loadModel detects the null handle that the binding returns, with no error, when loading fails.
func loadModel(folder string) (*vosk.VoskModel, error) {
	vosk.SetLogLevel(-1)
	model, err := vosk.NewModel(folder)
	if err != nil || *model == (vosk.VoskModel{}) {
		return nil, errors.New("it is damaged, or is not a Vosk model")
	}
	return model, nil
}

// recognizer follows one stream of audio.
type recognizer struct {
	vosk *vosk.VoskRecognizer
	// Kaldi refuses to raise a rate, so below the model's each sample is stretched to this many.
	stretch int
	last    int16
}

func newRecognizer(model *vosk.VoskModel, rate int) (*recognizer, error) {
	stretch := (modelRate + rate - 1) / rate
	made, err := vosk.NewRecognizer(model, float64(rate*stretch))
	if err != nil || *made == (vosk.VoskRecognizer{}) {
		return nil, errors.New("the speech model gave no recogniser")
	}
	return &recognizer{vosk: made, stretch: stretch}, nil
}

func (r *recognizer) close() { r.vosk.Free() }

// accept reports whether the audio ended an utterance.
func (r *recognizer) accept(audio []byte) (ended bool, err error) {
	if r.stretch > 1 {
		audio = r.interpolate(audio)
	}
	outcome := r.vosk.AcceptWaveform(audio)
	if outcome < 0 {
		return false, errors.New("the speech model could not process the audio")
	}
	return outcome > 0, nil
}

func (r *recognizer) interpolate(audio []byte) []byte {
	stretched := make([]byte, 0, len(audio)*r.stretch)
	for i := 0; i+1 < len(audio); i += 2 {
		sample := int16(binary.LittleEndian.Uint16(audio[i:]))
		for step := 1; step <= r.stretch; step++ {
			stretched = binary.LittleEndian.AppendUint16(stretched, uint16(int(r.last)+(int(sample)-int(r.last))*step/r.stretch))
		}
		r.last = sample
	}
	return stretched
}

// textOf reads a result of either kind.
func textOf(result string) string {
	var parsed struct{ Text, Partial string }
	_ = json.Unmarshal([]byte(result), &parsed) // anything else holds no words
	return parsed.Text + parsed.Partial
}

// Check loads a speech model and runs it on a second of silence. It returns what it saw.
func Check(folder string) (string, error) {
	model, err := loadModel(folder)
	if err != nil {
		return "", err
	}
	defer model.Free()
	r, err := newRecognizer(model, modelRate)
	if err != nil {
		return "", err
	}
	defer r.close()
	if _, err := r.accept(make([]byte, 2*modelRate)); err != nil {
		return "", err
	}
	return fmt.Sprintf("it loads, and in silence it hears %q", textOf(r.vosk.FinalResult())), nil
}
