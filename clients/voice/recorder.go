package voice

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"pipit/proto/rpc"
	"pipit/services/platform/audio"
	"pipit/services/platform/child"
	"pipit/services/platform/termux"
)

const (
	microphoneRate = 16000
	// A recorder that gives nothing for this long has hung.
	stallAfter = 5 * time.Second
	// Android's microphone, which Termux's PulseAudio does not load by itself.
	phoneModule = "module-sles-source"
	phoneSource = "pipit_microphone"
)

func onPhone() bool { return rpc.TermuxPrefix() != "" || termux.Has("termux-notification") }

// recorder is a running parec or arecord.
type recorder struct {
	device string
	pipe   *os.File
	in     *bufio.Reader
	kill   context.CancelFunc
	wait   func() error
}

// record starts the first recorder that gives audio: a machine may have PulseAudio's client and no server.
func record(ctx context.Context, device string) (*recorder, error) {
	var failures []string
	for _, way := range []struct {
		program string
		args    func() (device string, args []string, err error)
	}{
		{"parec", func() (string, []string, error) {
			source, err := pulseSource(ctx, device)
			return source, []string{"--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=30", "--client-name=pipit", "--device=" + source}, err
		}},
		{"arecord", func() (string, []string, error) {
			name := cmp.Or(device, "default")
			return name, []string{"-q", "-t", "raw", "-f", "S16_LE", "-c", "1", "-r", "16000", "--period-time=30000", "--buffer-time=500000", "--device=" + name}, nil
		}},
	} {
		if !termux.Has(way.program) {
			continue
		}
		name, args, err := way.args()
		if err == nil {
			var r *recorder
			if r, err = startRecorder(ctx, name, way.program, args); err == nil {
				return r, nil
			}
		}
		failures = append(failures, err.Error())
	}
	if len(failures) == 0 {
		return nil, errors.New("nothing here can record sound: install pulseaudio-utils or alsa-utils, or in Termux pulseaudio")
	}
	return nil, errors.New(strings.Join(failures, "; "))
}

// pulseSource names the microphone. Left to itself, PulseAudio records the speaker when there is none.
func pulseSource(ctx context.Context, device string) (string, error) {
	sources, err := audio.Devices(ctx, "sources")
	if err != nil && onPhone() {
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
	sources = slices.DeleteFunc(sources, func(source audio.Device) bool { return strings.HasSuffix(source.Name, ".monitor") })
	usual, _ := audio.Pactl(ctx, "get-default-source")
	usual = strings.TrimSpace(usual)
	switch {
	case slices.ContainsFunc(sources, func(source audio.Device) bool { return source.Name == usual }):
		return usual, nil
	case len(sources) > 0:
		return sources[0].Name, nil
	case !onPhone():
		return "", errors.New("PulseAudio has no microphone: connect one, or name a source as device under [voice]")
	}
	if _, err := audio.Pactl(ctx, "load-module", phoneModule, "source_name="+phoneSource, "latency=40"); err != nil {
		return "", fmt.Errorf("the phone's microphone does not open (%w): grant Termux:API the microphone permission in Android's settings", err)
	}
	return phoneSource, nil
}

func startPulseAudio(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	return child.Run(child.Command(ctx, "pulseaudio", "--start", "--exit-idle-time=-1"))
}

func startRecorder(ctx context.Context, device, program string, args []string) (*recorder, error) {
	pipe, sink, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	cmd := child.Command(ctx, program, args...)
	cmd.Stdout = sink
	wait, err := child.Begin(cmd)
	if _ = sink.Close(); err != nil {
		kill()
		return nil, errors.Join(err, pipe.Close())
	}
	r := &recorder{device: device, pipe: pipe, in: bufio.NewReaderSize(pipe, 1<<16), kill: kill, wait: wait}
	_ = pipe.SetReadDeadline(time.Now().Add(stallAfter))
	if _, err := r.in.Peek(1); err != nil {
		return nil, r.explain(err)
	}
	return r, nil
}

// read fills the frame. After an error the recorder is gone.
func (r *recorder) read(frame []byte) error {
	if r.in.Buffered() < len(frame) {
		_ = r.pipe.SetReadDeadline(time.Now().Add(stallAfter))
	}
	if _, err := io.ReadFull(r.in, frame); err != nil {
		return r.explain(err)
	}
	return nil
}

func (r *recorder) explain(cause error) error {
	if errors.Is(cause, os.ErrDeadlineExceeded) {
		r.close()
		return fmt.Errorf("the recorder on %s gives no audio", r.device)
	}
	defer r.kill()
	defer r.pipe.Close()
	defer time.AfterFunc(time.Second, r.kill).Stop()
	return fmt.Errorf("the recorder on %s stopped (%w)", r.device, cmp.Or(r.wait(), errors.New("it gave no reason")))
}

func (r *recorder) close() {
	r.kill()
	_ = r.wait()
	_ = r.pipe.Close()
}
