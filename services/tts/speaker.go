package tts

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"pipit/services/platform/termux"
)

// speaker plays samples.
type speaker struct {
	stream string // what PulseAudio calls them
	spare  spare
}

// players gives the installed ones, to be tried in turn: a machine may have PulseAudio's client and no server.
func (s *speaker) players(sampleRate int) [][]string {
	rate := strconv.Itoa(sampleRate)
	return slices.DeleteFunc([][]string{
		{"pacat", "--playback", "--raw", "--format=s16le", "--channels=1", "--rate=" + rate, "--latency-msec=50", "--client-name=pipit", "--stream-name=" + s.stream},
		{"aplay", "-q", "-t", "raw", "-f", "S16_LE", "-c", "1", "-r", rate},
	}, func(command []string) bool { return !termux.Has(command[0]) })
}

func (s *speaker) prepare() {
	if all := s.players(espeakRate); len(all) > 0 {
		s.spare.prepare(all[0])
	}
}

// play sends what produce makes to the speaker, and returns when it has been heard.
func (s *speaker) play(ctx context.Context, produce func(sink) error) error {
	var failures []string
	for choice := range s.players(espeakRate) {
		var player *process
		err := produce(func(rate int, samples []byte) (err error) {
			if player == nil { // the rate is known only now
				if player, err = s.spare.take(ctx, s.players(rate)[choice]); err != nil {
					return err
				}
			}
			_, err = player.in.Write(samples)
			return err
		})
		if player == nil {
			return err
		}
		_ = player.in.Close()
		failure := player.wait()
		if player.discard(); failure == nil || ctx.Err() != nil {
			return errors.Join(err, failure)
		}
		failures = append(failures, fmt.Sprintf("%s: %v", player.command[0], failure))
	}
	if len(failures) == 0 {
		return errors.New("nothing here can play sound: install pulseaudio-utils or alsa-utils, or in Termux pulseaudio")
	}
	return fmt.Errorf("the speaker does not work (%s)", strings.Join(failures, "; "))
}

// chime is two short rising notes.
func chime(out sink) error {
	const note = espeakRate * 60 / 1000
	var samples []byte
	for _, pitch := range []float64{880, 1320} {
		for i := range note {
			swell := math.Sin(math.Pi * float64(i) / note)
			samples = binary.LittleEndian.AppendUint16(samples, uint16(int16(6000*swell*math.Sin(2*math.Pi*pitch*float64(i)/espeakRate))))
		}
	}
	return out(espeakRate, samples)
}
