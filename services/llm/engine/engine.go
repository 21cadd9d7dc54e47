// Package engine answers the llm service's requests with one local model.
// The service's contract describes the requests. An Engine may be shared between goroutines.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"google.golang.org/protobuf/types/known/durationpb"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/cache"
	"pipit/services/llm/chat"
	"pipit/services/llm/llama"
	"pipit/services/llm/scheduler"
	"pipit/services/llm/sketch"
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
	// CacheFolder is where prefixes and the sketch are saved; empty saves nothing.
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
	sketch     *sketch.Sketch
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
	e := &Engine{options: options, repacked: repacks(limit, weights)}
	if e.model, err = llama.LoadModel(path, llama.ModelOptions{Repack: e.repacked}); err != nil {
		return nil, err
	}
	store := cache.Store{
		Folder: options.CacheFolder, MostBytes: mostSavedBytes, Report: options.Report,
		Identity: fmt.Sprintf("%q %d %d %q", path, file.Size(), file.ModTime().UnixNano(), llama.Build()),
	}
	e.sketch = &sketch.Sketch{Store: store, Threads: e.threads}
	if err := e.open(limit, weights); err != nil {
		e.model.Close()
		return nil, err
	}
	e.scheduler = scheduler.New(e.context, scheduler.Options{Rewinds: e.model.Rewinds(), Threads: e.threads, Store: store})
	return e, nil
}

func (e *Engine) open(limit, weights int) (err error) {
	// The output layer is stored no smaller than the average weight, and only its sketch is resident.
	rows, width := e.model.VocabularySize(), e.model.Width()
	needs := footprint{weights: weights - rows*width*(weights/1000)/(e.model.Parameters()/1000) + sketch.Bytes(rows, width), vocabulary: rows}
	if e.repacked {
		needs.weights = 2 * weights
	}
	needs.perToken, needs.perSequence = e.model.StateBytes()
	sizes := needs.fit(limit, min(e.options.ContextTokens, e.model.TrainedTokens()))
	opened := make(chan error)
	go func() {
		var err error
		e.context, err = e.model.NewContext(sizes)
		opened <- err
	}()
	e.vocabulary = writer.NewVocabulary(e.model, e.sketch.Ceilings)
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
	e.sketch.Close()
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
