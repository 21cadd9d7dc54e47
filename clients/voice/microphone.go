package voice

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"pipit/clients/voice/ear"
	"pipit/services/platform/audio"
)

const (
	// A real microphone always has some noise, so exact zeros mean that it is withheld or muted.
	deadAtFirst = 5 * ear.FramesPerSecond
	// One that suppresses noise gives zeros whenever the room is quiet.
	deadLater      = 30 * ear.FramesPerSecond
	deadAtMost     = 300 * ear.FramesPerSecond
	longestBacklog = 60 * ear.FramesPerSecond
	longestRetry   = 30 * time.Second
	// In a quiet room, audio is collected for this long and judged in one go, since waking costs more than judging.
	doze = 150 * time.Millisecond
)

// microphone gives frames for as long as its context lasts, whatever becomes of the recorder.
type microphone struct {
	device string
	// trouble is told what is wrong, once for each spell, and then nil when sound is back.
	trouble func(error)

	recorder   *recorder
	troubled   bool
	retry      time.Duration
	zeros      int // frames in a row
	zerosLimit int
}

func silenceError(device string) error {
	if onPhone() {
		return errors.New("the microphone gives only silence: open Termux once, since Android withholds it after a boot, and check that no other app is recording")
	}
	return fmt.Errorf("the microphone %s gives only silence: check that it is not muted", device)
}

func isSilence(frame []byte) bool {
	return !slices.ContainsFunc(frame, func(b byte) bool { return b != 0 })
}

// follow records from now until the context ends. It notes what pipit was saying as each
// frame arrives, since on a busy phone the loop may come to the frame much later.
func (m *microphone) follow(ctx context.Context, speaker *mouth) source {
	var dozing atomic.Bool
	sounds := make(chan ear.Sound, longestBacklog)
	go func() {
		defer m.close()
		for {
			sound := ear.Sound{Audio: make([]byte, 2*microphoneRate/ear.FramesPerSecond)}
			if m.read(ctx, sound.Audio, dozing.Load()) != nil {
				return
			}
			sound.Own, sound.Said = speaker.saying()
			select {
			case sounds <- sound:
			case <-ctx.Done():
			}
		}
	}()
	return func(ctx context.Context, _ int, idle bool) (ear.Sound, error) {
		dozing.Store(idle)
		select {
		case sound := <-sounds:
			return sound, ctx.Err()
		case <-ctx.Done():
			return ear.Sound{}, ctx.Err()
		}
	}
}

// read fails only when the context has ended.
func (m *microphone) read(ctx context.Context, frame []byte, idle bool) error {
	for ctx.Err() == nil {
		var err error
		if m.recorder == nil {
			m.recorder, err = record(ctx, m.device)
		}
		if err == nil {
			if idle && m.recorder.in.Buffered() < len(frame) {
				time.Sleep(doze)
			}
			if err = m.recorder.read(frame); err == nil {
				m.judge(ctx, frame)
				return nil
			}
		}
		if m.recorder = nil; ctx.Err() == nil {
			m.report(err)
			sleep(ctx, m.retry)
			m.retry = min(2*m.retry+250*time.Millisecond, longestRetry)
		}
	}
	return ctx.Err()
}

func (m *microphone) judge(ctx context.Context, frame []byte) {
	if !isSilence(frame) {
		if m.zeros, m.zerosLimit = 0, deadLater; m.troubled {
			m.troubled = false
			m.trouble(nil)
		}
		m.retry = max(0, m.retry-time.Second/ear.FramesPerSecond) // so that one which keeps dying is not started at once each time
		return
	}
	if m.zeros++; m.zeros < max(m.zerosLimit, deadAtFirst) {
		return
	}
	device := m.recorder.device
	m.report(silenceError(device))
	m.close()
	if m.zeros, m.zerosLimit = 0, min(2*m.zeros, deadAtMost); device == phoneSource {
		// Android decides whether to give sound when the recording opens, which is when the module loads.
		_, _ = audio.Pactl(ctx, "unload-module", phoneModule)
	}
}

func (m *microphone) report(err error) {
	if !m.troubled {
		m.troubled = true
		m.trouble(err)
	}
}

func (m *microphone) close() {
	if m.recorder != nil {
		m.recorder.close()
		m.recorder = nil
	}
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// testMicrophone records for two seconds, and says what it got.
func testMicrophone(ctx context.Context, device string) (string, error) {
	r, err := record(ctx, device)
	if err != nil {
		return "", err
	}
	samples := make([]byte, 2*2*microphoneRate)
	if err := r.read(samples); err != nil {
		return "", err
	}
	if r.close(); isSilence(samples) {
		return "", silenceError(r.device)
	}
	return fmt.Sprintf("the microphone %s works: its loudest sound was %.0f dB", r.device, 20*math.Log10(float64(audio.Peak(samples))/math.MaxInt16)), nil
}
