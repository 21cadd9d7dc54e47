package stt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	vosk "github.com/alphacep/vosk-api/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/services/platform/malloc"
)

// The rate that Vosk's models work at. It converts from a higher one itself.
const modelRate = 16000

const unknownWord = "[unk]"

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
	vosk      *vosk.VoskRecognizer
	model     *vosk.VoskModel
	grammar   string // Vosk's JSON; empty for the model's whole language
	rate      int
	upsampler *upsampler
	samples   int // given to this Vosk recogniser
	// midUtterance says that it has had audio since its last final result.
	midUtterance bool
	expiry       *time.Timer // while it is spare
}

func newRecognizer(model *vosk.VoskModel, rate int, grammar string) (*recognizer, error) {
	r := &recognizer{model: model, rate: rate, upsampler: newUpsampler((modelRate + rate - 1) / rate), grammar: grammar}
	return r, r.open()
}

// grammarOf leaves out words that the model lacks, of each of which Vosk would complain in the log.
func grammarOf(model *vosk.VoskModel, phrases []string) string {
	if len(phrases) == 0 {
		return ""
	}
	known := make([]string, len(phrases))
	for i, phrase := range phrases {
		words := strings.Fields(strings.ToLower(phrase))
		for j, word := range words {
			if !knows(model, word) {
				words[j] = unknownWord
			}
		}
		known[i] = cmp.Or(strings.Join(words, " "), unknownWord)
	}
	grammar, _ := json.Marshal(known)
	return string(grammar)
}

// knows excludes the symbols that the graph has for its own use, such as <eps> and #0.
func knows(model *vosk.VoskModel, word string) bool {
	return !strings.ContainsAny(word, "<#!\x00") && model.FindWord(word) >= 0
}

func (r *recognizer) open() (err error) {
	if rate := float64(r.rate * r.upsampler.factor); r.grammar == "" {
		r.vosk, err = vosk.NewRecognizer(r.model, rate)
	} else {
		r.vosk, err = vosk.NewRecognizerGrm(r.model, rate, r.grammar)
	}
	if r.samples = 0; err != nil || *r.vosk == (vosk.VoskRecognizer{}) {
		return errors.New("the speech model gave no recogniser")
	}
	return nil
}

func (r *recognizer) close() {
	r.vosk.Free()
	malloc.Trim()
}

// A recogniser keeps every state of the graph that it has visited, over a megabyte for each second of
// free speech, so it is renewed after this many. A new one is slow at first, which a waiting user would notice.
const recordingLife, dialogueLife = 15, 75

func (r *recognizer) renew() error {
	r.close()
	return r.open()
}

func (r *recognizer) seconds() float64 { return float64(r.samples) / float64(r.rate) }

// accept reports whether Vosk's own rules would end the utterance here.
func (r *recognizer) accept(audio []byte) (ended bool, err error) {
	if len(audio)%2 != 0 {
		return false, status.Error(codes.InvalidArgument, "the audio must come in whole 16-bit samples")
	}
	if len(audio) == 0 {
		return false, nil
	}
	r.samples, r.midUtterance = r.samples+len(audio)/2, true
	outcome := r.vosk.AcceptWaveform(r.upsampler.raise(audio))
	if outcome < 0 {
		return false, errors.New("the speech model could not process the audio")
	}
	return outcome > 0, nil
}

// final ends the utterance. After it Vosk holds nothing of the sound or the speaker.
func (r *recognizer) final() string {
	r.midUtterance = false
	return r.vosk.FinalResult()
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
	r, err := newRecognizer(model, modelRate, "")
	if err != nil {
		return "", err
	}
	defer r.close()
	if _, err := r.accept(make([]byte, 2*modelRate)); err != nil {
		return "", err
	}
	return fmt.Sprintf("it loads, and in silence it hears %q", textOf(r.final())), nil
}
