package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/clients/voice/ear"
)

// countWakes gives the stream to the loop's own ear, and counts. Nothing that follows a wake is acted on.
func countWakes(ctx context.Context, s *session.Session, samples io.Reader) (wakes int, err error) {
	e, err := ear.New(ctx, s, ear.Conversation, voiceRate, "computer", 1, ear.Vocabulary{})
	if err != nil {
		return 0, err
	}
	defer e.Close()
	for frame, last := make([]byte, e.FrameBytes()), false; !last; {
		n, err := io.ReadFull(samples, frame)
		if last = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !last {
			return 0, err
		}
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

// sumOnAllCores runs so many jobs, up to four at once: each holds three recognisers.
func sumOnAllCores(ctx context.Context, jobs int, count func(context.Context, int) (int, error)) (int, error) {
	var sum atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(4, runtime.NumCPU()))
	for job := range jobs {
		group.Go(func() error {
			n, err := count(ctx, job)
			sum.Add(int64(n))
			return err
		})
	}
	err := group.Wait()
	return int(sum.Load()), err
}

func wakeSuite(ctx context.Context, r *run) error {
	box, err := r.runningSandbox(ctx, "offline = true")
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
		woke, err := sumOnAllCores(ctx, len(all), func(ctx context.Context, i int) (int, error) {
			wakes, err := countWakes(ctx, box.Session, bytes.NewReader(all[i].samples))
			if err == nil && (wakes > 0) != (set.least > 0) {
				cli.Note("%s/%s: %d wakes", set.folder, all[i].name, wakes)
			}
			return min(wakes, 1), err
		})
		if err != nil {
			return err
		}
		m := measure{Name: fmt.Sprintf("%s, of %d", set.name, len(all)), Value: 100 * float64(woke) / float64(len(all)), Unit: "%"}.atMost(1)
		if set.least > 0 {
			m = m.atLeast(set.least)
		}
		r.report(m)
	}
	return nil
}

// wakeHourSuite has four of flite's voices read the articles, a paragraph each in turn, until an hour is full.
func wakeHourSuite(ctx context.Context, r *run) error {
	articles, err := r.articles()
	if err != nil {
		return err
	}
	paragraphs := strings.Split(strings.Join(articles, "\n"), "\n")
	paragraphs = slices.DeleteFunc(paragraphs, func(text string) bool {
		return len(text) < 20 || strings.Contains(strings.ToLower(text), "computer")
	})
	box, err := r.runningSandbox(ctx, "offline = true")
	if err != nil {
		return err
	}
	const quarters = 4
	wakes, err := sumOnAllCores(ctx, quarters, func(ctx context.Context, quarter int) (int, error) {
		speech, sink := io.Pipe()
		defer speech.Close()
		go func() {
			scratch := box.file(fmt.Sprint("speech", quarter, ".wav"))
			_ = sink.CloseWithError(readAloud(ctx, paragraphs, quarter, 3600/quarters, scratch, sink))
		}()
		return countWakes(ctx, box.Session, speech)
	})
	if err == nil {
		r.report(measure{Name: "false wakes in an hour of synthetic speech", Value: float64(wakes)}.atMost(0))
	}
	return err
}

// readAloud gives each paragraph another voice in each round.
func readAloud(ctx context.Context, paragraphs []string, round, seconds int, scratch string, out io.Writer) error {
	voices := []string{"rms", "slt", "awb", "kal16"}
	for i, written := round*len(paragraphs)/len(voices), 0; written < seconds*2*voiceRate; i++ {
		at := i % len(paragraphs)
		samples, err := speak(ctx, voices[(at+round)%len(voices)], paragraphs[at], scratch)
		if err != nil {
			return err
		}
		n, err := out.Write(samples)
		if err != nil {
			return err
		}
		written += n
	}
	return nil
}
