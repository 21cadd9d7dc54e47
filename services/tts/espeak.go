package tts

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"unicode"

	"pipit/proto/settings"
	"pipit/services/platform/audio"
	"pipit/services/platform/child"
	"pipit/services/platform/sentence"
)

// sink takes mono 16-bit samples. The slice is reused.
type sink func(rate int, samples []byte) error

// synthesize speaks text into out a sentence at a time, so the first is heard before the last is made.
func synthesize(ctx context.Context, voice settings.TTS, text string, out sink) error {
	for _, one := range sentence.Split(text) {
		if one = strings.TrimSpace(plain(one)); one != "" {
			if err := espeak(ctx, voice, one, out); err != nil {
				return err
			}
		}
	}
	return nil
}

// plain keeps text as text: espeak-ng takes a control character as a command, and [[ as the start of phonemes.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '[' || r == ']' {
			return ' '
		}
		return r
	}, text)
}

func espeak(ctx context.Context, voice settings.TTS, text string, out sink) error {
	program, err := firstInstalled("espeak-ng", "espeak")
	if err != nil {
		return errors.New("espeak-ng is not installed: run `apt install espeak-ng`, or in Termux `pkg install espeak`")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := child.Command(ctx, program, "--stdout", "--stdin", "-b", "1", "-v", voice.Voice, "-s", strconv.Itoa(voice.Rate))
	cmd.Stdin = strings.NewReader(text + "\n")
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	wait, err := child.Begin(cmd)
	if err != nil {
		return err
	}
	wav, err := audio.NewReader(pipe)
	if err == nil {
		if err := wav.Chunks(10, func(samples []byte) error { return out(wav.Rate, samples) }); err != nil {
			cancel()
			_ = wait()
			return err
		}
	}
	if failure := wait(); failure != nil {
		err = failure
	}
	if err != nil {
		return fmt.Errorf("espeak-ng failed: %w", err)
	}
	return nil
}

func firstInstalled(programs ...string) (string, error) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			return program, nil
		}
	}
	return "", exec.ErrNotFound
}
