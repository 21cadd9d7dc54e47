package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pipit/clients/cli"
	"pipit/models"
)

// way is an interface that users call.
type way struct {
	name   string
	rounds int
	// offers says whether it has a feature at all.
	offers func(feature) bool
	// use fails unless the feature was really done.
	use func(f feature, input string) (millis float64, err error)
	// start is what it needs before a cold use, since only some start pipit themselves.
	start func() error
}

// featureSet gives features at a size: 1, or 10.
type featureSet func(r *run, size int) ([]feature, error)

// household is a sandbox with a user's things in it, and servers for what needs the network.
type household struct {
	*sandbox
	online *loopback
	phone  bool // it has stand-ins for one
	size   int
}

func newHousehold(ctx context.Context, r *run) (*household, error) {
	online, err := r.loopbackServices()
	if err != nil {
		return nil, err
	}
	box, err := r.sandbox(online.config)
	if err != nil {
		return nil, err
	}
	h := &household{sandbox: box, online: online}
	if h.phone, err = standInForPhone(box); err != nil {
		return nil, err
	}
	// So that the router's learning, which a home does once, runs beside no measure.
	learning := box.command(ctx, "route", "--no-llm")
	learning.Stdin = strings.NewReader("might you know the hour")
	_, _, err = timed(learning)
	return h, errors.Join(err, box.do(ctx, "down"))
}

// times gives medians. Each round has one use with nothing running or cached, and one more with the
// other input, which keeps a model from reusing what it has read. The inputs change places each round.
func (h *household) times(ctx context.Context, w way, f feature) (cold, warm float64, err error) {
	var millis [2][]float64
	for round := range w.rounds {
		err := errors.Join(h.do(ctx, "history", "clear"), h.do(ctx, "down"), os.RemoveAll(filepath.Join(h.Home.State, "plugins", "weather")))
		if h.Close(); err == nil && w.start != nil {
			err = w.start()
		}
		for i := 0; i < 2 && err == nil; i++ {
			var took float64
			took, err = w.use(f, f.inputs[(round+i)%len(f.inputs)])
			millis[i] = append(millis[i], took)
		}
		if err != nil {
			return 0, 0, fmt.Errorf("%s, %s: %w", f.name, w.name, err)
		}
	}
	return median(millis[0]), median(millis[1]), nil
}

// measure times each feature through each way that offers it. PIPIT_BENCH_FEATURES narrows that to names that hold one of its words.
func (h *household) measure(ctx context.Context, r *run, through []way, sets ...featureSet) (failures error) {
	for _, size := range []int{1, 10} {
		if err := h.grow(ctx, size); err != nil {
			return err
		}
		for _, set := range sets {
			features, err := set(r, size)
			if err != nil {
				return err
			}
			for _, f := range features {
				if f.chosen() && (h.phone || !f.phone) && (size == 1 || f.grows) {
					failures = errors.Join(failures, h.measureOne(ctx, r, through, f, size))
				}
			}
		}
	}
	return failures
}

func (h *household) measureOne(ctx context.Context, r *run, through []way, f feature, size int) (failures error) {
	if f.model != "" {
		if _, err := models.DefaultStore().Get(f.model); err != nil {
			cli.Note("%s is left out: %v", f.name, err)
			return nil
		}
		if err := h.do(ctx, "config", "set", "llm.model", f.model); err != nil {
			return err
		}
		defer func() { failures = errors.Join(failures, h.do(ctx, "config", "unset", "llm.model")) }()
	}
	for _, w := range through {
		if !w.offers(f) || ctx.Err() != nil {
			continue
		}
		cold, warm, err := h.times(ctx, w, f)
		if failures = errors.Join(failures, err); err != nil {
			cli.Note("%v", err)
		} else {
			name := fmt.Sprintf("%s, %dx, %s, ", f.name, size, w.name)
			cli.Note("%s%.0f ms warm, %.0f cold", name, warm, cold)
			r.report(measure{Name: name + "warm", Value: warm, Unit: "ms"})
			r.report(measure{Name: name + "cold", Value: cold, Unit: "ms"})
		}
	}
	return failures
}

func typedSuite(set featureSet, rounds int) func(context.Context, *run) error {
	return func(ctx context.Context, r *run) error {
		h, err := newHousehold(ctx, r)
		if err != nil {
			return err
		}
		through, err := typedWays(ctx, r, h.sandbox)
		if err != nil {
			return err
		}
		for i := range through {
			through[i].rounds = rounds
		}
		// A home derives some things once, such as a saved prompt. That is timed apart, so that no interface is charged with it.
		first, used := through[0], map[string]bool{}
		first.name, first.rounds, first.offers = "CLI, first in a new home", 1, func(f feature) bool {
			defer func() { used[f.name] = true }()
			return !used[f.name]
		}
		return h.measure(ctx, r, append([]way{first}, through...), set)
	}
}
