package voice

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"pipit/clients/voice/capture"
	"pipit/clients/voice/ear"
	"pipit/clients/voice/echo"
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
)

// microphone gives frames for as long as its context lasts, whatever becomes of the recorder.
type microphone struct {
	device string
	// trouble is told what is wrong, once for each spell, and then nil when sound is back.
	trouble func(error)

	recorder   *capture.Recorder
	dozing     atomic.Bool
	troubled   bool
	retry      time.Duration
	zeros      int // frames in a row
	zerosLimit int
}

func silenceError(device string) error {
	if audio.OnPhone() {
		return errors.New("the microphone gives only silence: open Termux once, since Android withholds it after a boot, and check that no other app is recording")
	}
	return fmt.Errorf("the microphone %s gives only silence: check that it is not muted", device)
}

func isSilence(frame []byte) bool {
	return !slices.ContainsFunc(frame, func(b byte) bool { return b != 0 })
}

// follow records from now until the context ends, and takes the speaker's echo out. It notes what pipit
// was saying as each frame arrives, since on a busy phone the loop may come to the frame much later.
func (m *microphone) follow(ctx context.Context, speaker *mouth) source {
	sounds := make(chan ear.Sound, longestBacklog)
	go func() {
		defer m.close()
		var canceller echo.Canceller
		for sound := (ear.Sound{}); ; {
			frame, err := m.read(ctx, sound.Own)
			if err != nil {
				return
			}
			if frame.Fresh || frame.Played == nil {
				canceller = echo.Canceller{}
			}
			if frame.Played != nil {
				canceller.Clean(frame.Heard, frame.Played)
			}
			sound.Audio = frame.Heard
			sound.Own, sound.Said = speaker.saying()
			select {
			case sounds <- sound:
			case <-ctx.Done():
			}
		}
	}()
	var latest ear.Sound
	return func(ctx context.Context, _ int, idle bool) (ear.Sound, error) {
		m.dozing.Store(idle && latest.Said == "")
		select {
		case latest = <-sounds:
		case <-ctx.Done():
		}
		return latest, ctx.Err()
	}
}

func (m *microphone) open(ctx context.Context) (err error) {
	if m.recorder == nil {
		m.dozing.Store(false)
		m.recorder, err = capture.Open(ctx, m.device, &m.dozing)
	}
	return err
}

// read fails only when the context has ended.
func (m *microphone) read(ctx context.Context, speaking bool) (frame capture.Frame, err error) {
	for ctx.Err() == nil {
		if err = m.open(ctx); err == nil {
			if frame, err = m.recorder.Read(speaking); err == nil {
				m.judge(ctx, frame.Heard)
				return frame, nil
			}
		}
		if m.recorder = nil; ctx.Err() == nil {
			m.report(err)
			sleep(ctx, m.retry)
			m.retry = min(2*m.retry+250*time.Millisecond, longestRetry)
		}
	}
	return frame, ctx.Err()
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
	m.report(silenceError(m.recorder.Device))
	m.recorder.Reset(ctx)
	m.recorder, m.zeros, m.zerosLimit = nil, 0, min(2*m.zeros, deadAtMost)
}

func (m *microphone) report(err error) {
	if !m.troubled {
		m.troubled = true
		m.trouble(err)
	}
}

func (m *microphone) close() {
	if m.recorder != nil {
		m.recorder.Close()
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
	r, err := capture.Open(ctx, device, new(atomic.Bool))
	if err != nil {
		return "", err
	}
	peak := 0
	for range 2 * ear.FramesPerSecond {
		frame, err := r.Read(false)
		if err != nil {
			return "", err
		}
		peak = max(peak, audio.Peak(frame.Heard))
	}
	if r.Close(); peak == 0 {
		return "", silenceError(r.Device)
	}
	return fmt.Sprintf("the microphone %s works: its loudest sound was %.0f dB", r.Device, 20*math.Log10(float64(peak)/math.MaxInt16)), nil
}
