// Package capture records the microphone, through PulseAudio or ALSA, at little cost while nothing happens.
package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pipit/services/platform/audio"
	"pipit/services/platform/child"
	"pipit/services/platform/termux"
)

const (
	// Rate is in hertz.
	Rate = 16000
	// FrameBytes is 20 ms.
	FrameBytes = 2 * Rate / 50

	// Android's microphone, which Termux's PulseAudio does not load by itself.
	phoneModule = "module-sles-source"
	phoneSource = "pipit_microphone"
)

// Frame is FrameBytes of audio, which are the caller's to keep.
type Frame struct {
	Heard []byte
	// Played is what pipit sent to the speaker at about that time, or nil.
	Played []byte
	// Fresh begins a run of frames in which Played stays the same distance ahead of its echo in Heard.
	Fresh bool
}

// Recorder is an open microphone. It is for one goroutine.
type Recorder struct {
	Device string
	stream
}

type stream interface {
	// Read waits for the next frame, with Played only if pipit is speaking. After an error the recorder is closed.
	Read(speaking bool) (Frame, error)
	Close()
}

// Open takes the first way that gives audio: a machine may have PulseAudio's client and no server.
// While dozing holds, frames come in batches. The recorder fails when the context ends.
func Open(ctx context.Context, device string, dozing *atomic.Bool) (*Recorder, error) {
	var failures []string
	if termux.Has("parec") || termux.Has("pactl") {
		r, err := openPulse(ctx, device, dozing)
		if err == nil {
			return r, nil
		}
		failures = append(failures, err.Error())
	}
	if termux.Has("arecord") {
		device = cmp.Or(device, "default")
		p, err := startProgram(ctx, device, dozing, "arecord", "-q", "-t", "raw", "-f", "S16_LE", "-c", "1", "-r", "16000", "--period-time=40000", "--buffer-time=500000")
		if err == nil {
			return &Recorder{device, p}, nil
		}
		failures = append(failures, err.Error())
	}
	if len(failures) == 0 {
		return nil, errors.New("nothing here can record sound: install pulseaudio-utils or alsa-utils, or in Termux pulseaudio")
	}
	return nil, errors.New(strings.Join(failures, "; "))
}

// openPulse leaves to parec a server that is on another machine, or that will not have pipit as its client.
func openPulse(ctx context.Context, device string, dozing *atomic.Bool) (*Recorder, error) {
	source, err := pulseSource(ctx, device)
	if err != nil {
		return nil, err
	}
	if direct, err := dialPulse(ctx, source, dozing); err == nil {
		return &Recorder{source, direct}, nil
	}
	p, err := startProgram(ctx, source, dozing, "parec", "--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=40", "--client-name=pipit")
	if err != nil {
		return nil, err
	}
	return &Recorder{source, p}, nil
}

// Reset is Close for a recorder that gives only silence.
func (r *Recorder) Reset(ctx context.Context) {
	if r.Close(); r.Device == phoneSource {
		// Android decides whether to give sound when the recording opens, which is when the module loads.
		_, _ = audio.Pactl(ctx, "unload-module", phoneModule)
	}
}

// pulseSource names the microphone. Left to itself, PulseAudio records the speaker when there is none.
func pulseSource(ctx context.Context, device string) (string, error) {
	sources, err := audio.Devices(ctx, "sources")
	if err != nil && audio.OnPhone() {
		if err = startPulseAudio(ctx); err == nil {
			sources, err = audio.Devices(ctx, "sources")
		}
	}
	if device != "" && (err != nil || device != phoneSource) {
		return device, nil
	}
	if !termux.Has("pactl") {
		return "@DEFAULT_SOURCE@", nil
	}
	if err != nil {
		return "", fmt.Errorf("PulseAudio is not running (%w)", err)
	}
	sources = slices.DeleteFunc(sources, func(source string) bool { return strings.HasSuffix(source, ".monitor") })
	usual, _ := audio.Pactl(ctx, "get-default-source")
	switch usual = strings.TrimSpace(usual); {
	case slices.Contains(sources, usual):
		return usual, nil
	case len(sources) > 0:
		return sources[0], nil
	case !audio.OnPhone():
		return "", errors.New("PulseAudio has no microphone: connect one, or name a source as device under [voice]")
	}
	if _, err := audio.Pactl(ctx, "load-module", phoneModule, "source_name="+phoneSource, "rate=16000", "latency=40"); err != nil {
		return "", fmt.Errorf("the phone's microphone does not open (%w): grant Termux:API the microphone permission in Android's settings", err)
	}
	return phoneSource, nil
}

func startPulseAudio(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	return child.Run(child.Command(ctx, "pulseaudio", "--start", "--exit-idle-time=-1"))
}

// failure words the end of a recording.
func failure(device string, cause error) error {
	if errors.Is(cause, errStalled) {
		return fmt.Errorf("the recorder on %s gives no audio", device)
	}
	return fmt.Errorf("the recorder on %s stopped (%w)", device, cause)
}
