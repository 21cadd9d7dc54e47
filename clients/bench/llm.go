package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/adrg/xdg"

	"pipit/clients/cli"
	"pipit/models"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/installed"
)

const (
	llmTrained = "smollm2-360m"
	llmShape   = "qwen-shape"
)

var llmRows = []struct {
	name    string
	measure func(context.Context, *llmRig) error
}{{"speed", llmSpeed}, {"calls", llmCalls}, {"request", llmRequest}, {"cold", llmCold}, {"passage", llmPassage}, {"memory", llmMemory}}

// llmRig is one model, in a pipit of its own.
type llmRig struct {
	*run
	box      *sandbox
	model    *llmv1.DescribeResponse
	random   bool // its weights are
	actions  []*llmv1.Action
	requests []toolRequest
	// pipitCalls has pipit's call for each request, which a server on random weights acts out.
	pipitCalls map[int]call
}

// llmSuite takes from PIPIT_BENCH_LLM the names of the rows and models to run, and a number of requests.
func llmSuite(ctx context.Context, r *run) error {
	chosen, count := strings.Fields(os.Getenv("PIPIT_BENCH_LLM")), 60
	names, rows := []string{llmTrained, llmShape}, []string{}
	for _, row := range llmRows {
		rows = append(rows, row.name)
	}
	for _, word := range chosen {
		if number, err := strconv.Atoi(word); err == nil && number >= llmBlock {
			count = number
		} else if !slices.Contains(names, word) && !slices.Contains(rows, word) {
			return fmt.Errorf("PIPIT_BENCH_LLM takes %v, %v and a number from %d, not %q", rows, names, llmBlock, word)
		}
	}
	wanted := func(name string, among []string) bool {
		return slices.Contains(chosen, name) || !slices.ContainsFunc(among, func(other string) bool { return slices.Contains(chosen, other) })
	}
	actions, err := llmActions()
	if err != nil {
		return err
	}
	requests, err := heldOutRequests(r, count)
	if err != nil {
		return err
	}
	for _, name := range names {
		g := &llmRig{run: r, random: name == llmShape, actions: actions, requests: requests, pipitCalls: map[int]call{}}
		for _, row := range llmRows {
			if !wanted(row.name, rows) || !wanted(name, names) {
				continue
			}
			cli.Note("%s on %s", row.name, name)
			if g.box == nil {
				err = g.open(ctx, name, "")
			}
			if err != nil {
				return err
			}
			if err := row.measure(ctx, g); err != nil {
				return fmt.Errorf("%s on %s: %w", row.name, name, err)
			}
		}
	}
	return nil
}

// open takes the active model if it is given no name. More settings go under [llm].
func (g *llmRig) open(ctx context.Context, name, more string) (err error) {
	if g.random {
		name, err = shapeFile(ctx)
	} else if name != "" {
		_, err = models.DefaultStore().Get(name)
	}
	if err != nil {
		return err
	}
	if g.box, err = g.runningSandbox(ctx, fmt.Sprintf("offline = true\n[llm]\nmodel = %q\nunload = 'never'\n%s", name, more)); err != nil {
		return err
	}
	g.model, err = g.llm().Describe(ctx, &llmv1.DescribeRequest{})
	return err
}

// shapeFile gives random weights in the default model's shape, which it makes once.
func shapeFile(ctx context.Context) (string, error) {
	cache := cmp.Or(os.Getenv("PIPIT_CACHE"), filepath.Join(xdg.CacheHome, "pipit"))
	path := filepath.Join(cache, "qwen3.5-shape.gguf")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	source := os.Getenv("PIPIT_LLAMA_SOURCE")
	if found, _ := filepath.Glob(filepath.Join(cache, "llama-*", "models")); source == "" && found != nil {
		source = filepath.Dir(found[0])
	} else if source == "" {
		return "", errors.New("random weights need a vocabulary from the llama.cpp source: run `make build`, or set PIPIT_LLAMA_SOURCE")
	}
	cli.Note("writing random weights to %s (once; 527 MB, and 1.5 GB more meanwhile)", path)
	if _, _, err := timed(exec.CommandContext(ctx, installed.Path("pipit-llm"), "random-qwen", source, path+".partial")); err != nil {
		return "", err
	}
	return path, os.Rename(path+".partial", path)
}

func (g *llmRig) llm() llmv1.LlmServiceClient { return llmv1.NewLlmServiceClient(g.box.Conn(rpc.LLM)) }

func (g *llmRig) figure(name string, value float64, unit string) measure {
	return measure{Name: g.model.Name + ": " + name, Value: value, Unit: unit}
}
