package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/clients/voice/ear"
	"pipit/services/platform/audio"
)

// countWakes gives the stream to the loop's own ear, and counts. Nothing that follows a wake is acted on.
func countWakes(ctx context.Context, s *session.Session, samples io.Reader) (wakes int, err error) {
	e, err := ear.New(ctx, s, voiceRate, "computer", 1, ear.Vocabulary{})
	if err != nil {
		return 0, err
	}
	defer e.Close()
	for frame, last := make([]byte, e.FrameBytes()), false; !last; {
		n, err := io.ReadFull(samples, frame)
		last = err != nil
		outcome, err := e.Hear(ctx, ear.Sound{Audio: frame[:n], Last: last})
		if err != nil {
			return 0, err
		}
		if outcome.Woke {
			wakes++
			e.Dismiss()
		}
	}
	return wakes, nil
}

func (r *run) runningSandbox(ctx context.Context) (*sandbox, error) {
	box, err := r.sandbox("offline = true\n")
	if err == nil {
		_, _, err = box.pipit(ctx, "up")
	}
	return box, err
}

func wakeSuite(ctx context.Context, r *run) error {
	box, err := r.runningSandbox(ctx)
	if err != nil {
		return err
	}
	for _, set := range []struct {
		folder, name string
		least        float64 // percent; zero for a set without the wake word
	}{
		{"wake-computer", "wake word heard, in quiet", 99}, {"noisy-computer", "wake word heard, over babble", 95},
		{"wake-other", "other words taken for it, in quiet", 0}, {"noisy-other", "other words taken for it, over babble", 0},
	} {
		all, err := r.recordings(ctx, set.folder)
		if err != nil {
			return err
		}
		woke := 0
		for _, one := range all {
			wakes, err := countWakes(ctx, box.Session, bytes.NewReader(one.samples))
			if err != nil {
				return err
			}
			if woke += min(wakes, 1); (wakes > 0) != (set.least > 0) {
				cli.Note("%s/%s: %d wakes", set.folder, one.name, wakes)
			}
		}
		m := measure{Name: fmt.Sprintf("%s, of %d", set.name, len(all)), Value: 100 * float64(woke) / float64(len(all)), Unit: "%"}.atMost(1)
		if set.least > 0 {
			m.Target, m.Met = fmt.Sprintf("at least %g", set.least), new(m.Value >= set.least)
		}
		r.report(m)
	}
	return nil
}

// wakeHourSuite has three of flite's voices read the articles, a paragraph each in turn, until an hour is full.
func wakeHourSuite(ctx context.Context, r *run) error {
	var paragraphs []string
	paths, _ := filepath.Glob(filepath.Join(r.data, "articles", "*.txt"))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		paragraphs = slices.AppendSeq(paragraphs, strings.Lines(string(text)))
	}
	paragraphs = slices.DeleteFunc(paragraphs, func(text string) bool {
		return len(text) < 20 || strings.Contains(strings.ToLower(text), "computer")
	})
	if r.data == "" || len(paragraphs) == 0 {
		return fmt.Errorf("it needs --data, a folder with texts in articles/")
	}
	box, err := r.runningSandbox(ctx)
	if err != nil {
		return err
	}
	speech, sink := io.Pipe()
	defer speech.Close()
	made := make(chan error, 1)
	go func() {
		made <- readAloud(ctx, paragraphs, filepath.Join(box.Home.Cache, "speech.wav"), sink)
		_ = sink.Close()
	}()
	wakes, err := countWakes(ctx, box.Session, speech)
	if err == nil {
		err = <-made
	}
	if err == nil {
		r.report(measure{Name: "false wakes in an hour of synthetic speech", Value: float64(wakes)}.atMost(0))
	}
	return err
}

func readAloud(ctx context.Context, paragraphs []string, scratch string, out io.Writer) error {
	voices := []string{"rms", "slt", "awb"}
	for i, written := 0, int64(0); written < 3600*2*voiceRate; i++ {
		at, round := i%len(paragraphs), i/len(paragraphs)
		if _, _, err := timed(exec.CommandContext(ctx, "flite", "-voice", voices[(at+round)%len(voices)], "-t", paragraphs[at], "-o", scratch)); err != nil {
			return err
		}
		file, err := audio.Open(ctx, scratch)
		if err != nil {
			return err
		}
		n, err := io.Copy(out, file)
		if file.Close(); err != nil {
			return err
		}
		written += n
	}
	return nil
}
