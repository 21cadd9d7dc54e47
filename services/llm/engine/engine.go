// Package engine answers the llm service's requests with one local model.
// The service's contract describes the requests. An Engine may be shared between goroutines.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/types/known/durationpb"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/cache"
	"pipit/services/llm/chat"
	"pipit/services/llm/llama"
	"pipit/services/llm/scheduler"
	"pipit/services/llm/writer"
)

const (
	// A model this small gains nothing from more threads.
	mostDefaultThreads = 8
	mostSavedBytes     = 256 * megabyte
)

var (
	// ErrBadRequest marks a fault of the caller's.
	ErrBadRequest = errors.New("the model cannot take that")
	// ErrUnfinished means that the tokens ran out in the middle of an answer that has to be whole.
	ErrUnfinished = errors.New("the model ran out of tokens before its answer was complete")
)

func badRequest(format string, values ...any) error {
	return fmt.Errorf("%w: %w", ErrBadRequest, fmt.Errorf(format, values...))
}

// Options configures an engine.
type Options struct {
	ContextTokens int // the most that is wanted; the memory limit may leave less
	MemoryMB      int // 0 follows the model
	Threads       int // 0 takes one for each usable CPU
	// CacheFolder is where prefixes are saved; empty saves nothing.
	CacheFolder string
	// Report is told of trouble with a saved file. It is needed only with CacheFolder.
	Report func(error)
}

// Engine is a loaded chat model.
type Engine struct {
	options    Options
	repacked   bool
	model      *llama.Model
	context    *llama.Context
	vocabulary *writer.Vocabulary
	template   *chat.Template
	scheduler  *scheduler.Scheduler
	menu       atomic.Pointer[menu] // the last that was asked for
}

// Load opens a GGUF chat model.
func Load(path string, options Options) (*Engine, error) {
	file, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	weights := int(file.Size())
	limit := cmp.Or(options.MemoryMB*megabyte, weights+usualAllowance)
	e := &Engine{options: options}
	if e.model, e.repacked, err = loadFastest(path); err != nil {
		return nil, err
	}
	store := cache.Store{
		Folder: options.CacheFolder, MostBytes: mostSavedBytes, Report: options.Report,
		Identity: fmt.Sprintf("%q %d %d %q", path, file.Size(), file.ModTime().UnixNano(), llama.Build()),
	}
	if err := e.open(limit, weights); err != nil {
		e.model.Close()
		return nil, err
	}
	e.scheduler = scheduler.New(e.context, scheduler.Options{Rewinds: e.model.Rewinds(), LeastBatch: e.leastBatch(), Threads: e.threads, Store: store})
	return e, nil
}

// loadFastest repacks the weights where that pays for the slower start: on ARM with dot-product instructions, and on x86
// for Q4_0. On x86, repacked K types write an eighth faster but read a fifth slower, and Q8_0 cannot be repacked.
func loadFastest(path string) (model *llama.Model, repacked bool, err error) {
	features := llama.Features()
	repacked = slices.Contains(features, "DOTPROD")
	model, err = llama.LoadModel(path, llama.ModelOptions{Repack: repacked})
	if err != nil || !slices.Contains(features, "AVX2") || !strings.HasSuffix(model.Description(), "Q4_0") {
		return model, repacked, err
	}
	model.Close() // the type is known only once it has loaded
	model, err = llama.LoadModel(path, llama.ModelOptions{Repack: true})
	return model, true, err
}

// leastBatch avoids x86's kernel for several Q8_0 tokens where it is slow: two tokens take it as long as three one by one.
func (e *Engine) leastBatch() int {
	if runtime.GOARCH == "amd64" && strings.HasSuffix(e.model.Description(), "Q8_0") {
		return 5
	}
	return 1
}

func (e *Engine) open(limit, weights int) (err error) {
	needs := footprint{weights: weights, vocabulary: e.model.VocabularySize(), heads: e.model.Heads()}
	needs.perToken, needs.perSequence = e.model.StateBytes()
	sizes := needs.fit(limit, min(e.options.ContextTokens, e.model.TrainedTokens()))
	opened := make(chan error)
	go func() {
		var err error
		e.context, err = e.model.NewContext(sizes)
		opened <- err
	}()
	e.vocabulary = writer.NewVocabulary(e.model)
	bos, _ := e.model.BOS()
	e.template, err = chat.NewTemplate(e.model.ChatTemplate(), e.vocabulary.Spelling(bos), e.vocabulary.Spelling(e.model.EOS()), e.vocabulary.Controls)
	if err = errors.Join(err, <-opened); err != nil && e.context != nil {
		e.context.Close()
	}
	return err
}

// Close frees the model. No request may be running.
func (e *Engine) Close() {
	e.scheduler.Close()
	e.context.Close()
	e.model.Close()
}

// threads follows the CPUs that the launcher has the process on, which change as Android's cpusets do.
func (e *Engine) threads() int {
	if e.options.Threads > 0 {
		return min(e.options.Threads, llama.UsableCPUs())
	}
	return min(mostDefaultThreads, llama.UsableCPUs())
}

// Describe gives what the engine knows of itself, which is all but the model's name and path.
func (e *Engine) Describe() *llmv1.DescribeResponse {
	return &llmv1.DescribeResponse{
		Description: e.model.Description(), CpuFeatures: llama.Features(), Threads: uint32(e.threads()), Repacked: e.repacked,
		ContextTokens: uint32(e.context.Tokens), BatchTokens: uint32(e.context.Batch), Sequences: uint32(e.context.Sequences),
	}
}

func usage(prompt int, cost scheduler.Cost, output *writer.Output) *llmv1.Usage {
	return &llmv1.Usage{
		PromptTokens: uint32(prompt), ReusedTokens: uint32(min(cost.Reused, prompt)), GeneratedTokens: uint32(output.Tokens), Truncated: output.Truncated,
		PromptTime: durationpb.New(cost.PromptTime), GenerateTime: durationpb.New(cost.WriteTime),
	}
}
