package tts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"pipit/services/platform/child"
)

// players are tried in turn: a machine may have PulseAudio's client and no server.
var players = []struct {
	program string
	args    func(rate string) []string
}{
	{"pacat", func(rate string) []string {
		return []string{"--playback", "--raw", "--format=s16le", "--channels=1", "--rate=" + rate, "--latency-msec=50", "--client-name=pipit"}
	}},
	{"aplay", func(rate string) []string { return []string{"-q", "-t", "raw", "-f", "S16_LE", "-c", "1", "-r", rate} }},
}

var errPlayer = errors.New("the player failed")

// play sends what produce makes to the speaker, and returns when it has been heard.
func play(ctx context.Context, produce func(sink) error) error {
	var failures []string
	for _, player := range players {
		if _, err := firstInstalled(player.program); err != nil {
			continue
		}
		err := playWith(ctx, player.program, player.args, produce)
		if !errors.Is(err, errPlayer) || ctx.Err() != nil {
			return err
		}
		failures = append(failures, strings.TrimPrefix(err.Error(), errPlayer.Error()+": "))
	}
	if len(failures) == 0 {
		return errors.New("nothing here can play sound: install pulseaudio-utils or alsa-utils, or in Termux pulseaudio")
	}
	return fmt.Errorf("the speaker does not work (%s)", strings.Join(failures, "; "))
}

func playWith(ctx context.Context, program string, args func(string) []string, produce func(sink) error) error {
	var input io.WriteCloser
	var wait func() error
	err := produce(func(rate int, samples []byte) (err error) {
		if wait == nil { // the rate is known only now
			cmd := child.Command(ctx, program, args(strconv.Itoa(rate))...)
			if input, err = cmd.StdinPipe(); err != nil {
				return err
			}
			if wait, err = child.Begin(cmd); err != nil {
				return err
			}
		}
		_, err = input.Write(samples)
		return err
	})
	if wait != nil {
		_ = input.Close()
		if failure := wait(); failure != nil {
			return fmt.Errorf("%w: %s: %w", errPlayer, program, failure)
		}
	}
	return err
}
