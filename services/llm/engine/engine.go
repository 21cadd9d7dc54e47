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
	// StateFolder is where prefixes are saved; empty saves none.
	StateFolder string
	// Report is told of trouble with a saved prefix. It is needed only with StateFolder.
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
	e := &Engine{options: options, repacked: repacks(limit, weights)}
	if e.model, err = llama.LoadModel(path, llama.ModelOptions{Repack: e.repacked}); err != nil {
		return nil, err
	}
	if e.repacked {
		weights *= 2
	}
	if err := e.open(limit, weights); err != nil {
		e.model.Close()
		return nil, err
	}
	e.scheduler = scheduler.New(e.context, scheduler.Options{Rewinds: e.model.Rewinds(), Threads: e.threads, Disk: scheduler.Disk{
		Folder: options.StateFolder, MostBytes: mostSavedBytes, Report: options.Report,
		Identity: fmt.Sprintf("%q %d %d %q %d", path, file.Size(), file.ModTime().UnixNano(), llama.Build(), e.context.Tokens),
	}})
	return e, nil
}

func (e *Engine) open(limit, weights int) (err error) {
	needs := footprint{weights: weights, vocabulary: e.model.VocabularySize()}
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
