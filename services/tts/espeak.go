package tts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"pipit/proto/settings"
	"pipit/services/platform/audio"
	"pipit/services/platform/termux"
)

// The rate of all of espeak-ng's own voices, and of the natural one.
const espeakRate = 22050

// sink takes mono 16-bit samples. The slice is reused.
type sink func(rate int, samples []byte) error

// breathe is the pause between two sentences.
func breathe(rate int, out sink) error { return out(rate, make([]byte, 2*(rate/4))) }

// espeak runs espeak-ng once for each sentence.
type espeak struct {
	settings settings.TTS
	spare    spare
}

func espeakProgram() (string, error) {
	for _, program := range []string{"espeak-ng", "espeak"} {
		if termux.Has(program) {
			return program, nil
		}
	}
	return "", errors.New("espeak-ng is not installed: run `apt install espeak-ng`, or in Termux `pkg upgrade && pkg install espeak`")
}

func (e *espeak) command() ([]string, error) {
	program, err := espeakProgram()
	// -z: no pause at the end, where it would only delay listening for the answer.
	return []string{program, "--stdout", "--stdin", "-z", "-b", "1", "-v", e.settings.Voice, "-s", strconv.Itoa(e.settings.Rate)}, err
}

func (e *espeak) prepare() {
	if command, err := e.command(); err == nil {
		e.spare.prepare(command)
	}
}

// synthesize speaks into out a sentence at a time, so the first is heard before the last is made.
func (e *espeak) synthesize(ctx context.Context, lines []string, out sink) error {
	rate := 0
	for _, one := range lines {
		var err error
		if rate > 0 {
			err = breathe(rate, out)
		}
		if err == nil {
			rate, err = e.sentence(ctx, one, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *espeak) sentence(ctx context.Context, words string, out sink) (rate int, err error) {
	command, err := e.command()
	if err != nil {
		return 0, err
	}
	p, err := e.spare.take(ctx, command)
	if err != nil {
		return 0, err
	}
	defer p.discard()
	go func() {
		_, _ = io.WriteString(p.in, words+"\n") // a failure shows in the exit
		_ = p.in.Close()
	}()
	wav, err := audio.NewReader(p.out)
	if err == nil {
		if err := wav.Chunks(20, func(samples []byte) error { return out(wav.Rate, samples) }); err != nil {
			return 0, err
		}
	} else {
		_, _ = io.Copy(io.Discard, p.out)
	}
	if err = cmp.Or(p.wait(), err); err != nil {
		return 0, fmt.Errorf("espeak-ng failed: %w", err)
	}
	return wav.Rate, nil
}
