package router

import (
	"context"
	"encoding/json"
	"log"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pipit/proto/rpc"
	"pipit/services/agent/classify"
	"pipit/services/agent/slots"
	"pipit/services/agent/tagger"
	"pipit/services/agent/words"
)

const (
	// Above this the n-grams decide without the encoder, which costs a hundred times as much.
	sureWithoutEncoder = 0.98
	// A value without words of its own, such as on or off, is asked for rather than guessed below this.
	sureOfValue = 0.6
)

// encoderRest is how long an encoder that failed is left alone.
const encoderRest = 30 * time.Second

// learner holds what is learnt from the examples. Each part is made on first use, and kept on disk.
type learner struct {
	router *Router

	ngramsOnce, valuesOnce sync.Once
	ngrams                 *classify.Model
	values                 *valueModels

	encoderAfter atomic.Int64 // Unix nanoseconds
	mu           sync.Mutex
	training     *training
}

type valueModels struct {
	Tagger   *tagger.Model
	Fillings map[string]filling
}

func examplesOf(lessons []lesson) []classify.Example {
	examples := make([]classify.Example, len(lessons))
	for i, l := range lessons {
		examples[i] = classify.Example{Sentence: unadorned(l.sentence), Label: l.label}
	}
	return examples
}

// rank gives every label, likeliest first.
func (l *learner) rank(ctx context.Context, sentence words.Sentence) []classify.Guess {
	l.ngramsOnce.Do(func() {
		l.ngrams, _ = cached(l, "ngrams", "", func() (*classify.Model, error) {
			for _, problem := range l.router.Check() {
				log.Print(problem)
			}
			return classify.Train(examplesOf(l.router.curriculum())), nil
		})
	})
	guesses := l.ngrams.Rank(sentence, nil)
	if guesses[0].Probability >= sureWithoutEncoder {
		return guesses
	}
	if both, vector := l.encode(ctx, sentence); both != nil {
		return both.Rank(sentence, vector)
	}
	return guesses
}

type patienceKey struct{}

// WithPatience has a request wait only so long for the examples to be encoded. After that the n-grams answer it, and the work goes on.
func WithPatience(ctx context.Context, patience time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, time.Now().Add(patience))
}

// training is the model that reads one encoder's vectors. It is nil until done, and afterwards if that failed.
type training struct {
	encoder string
	done    chan struct{}
	model   *classify.Model
}

// encode gives a sentence's vector and the model that reads it, or nil while the encoder is away.
func (l *learner) encode(ctx context.Context, sentence words.Sentence) (*classify.Model, []float32) {
	if l.router.services.Embed == nil || time.Now().UnixNano() < l.encoderAfter.Load() {
		return nil, nil
	}
	encoder, vectors, err := embed(ctx, l.router.services.Embed, []string{encoderText(sentence)})
	if err != nil {
		if ctx.Err() == nil {
			l.rest(err)
		}
		return nil, nil
	}
	current := l.trainingFor(encoder)
	if limit, ok := ctx.Value(patienceKey{}).(time.Time); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, limit)
		defer cancel()
	}
	select {
	case <-current.done:
		return current.model, vectors[0]
	case <-ctx.Done():
		return nil, nil
	}
}

func (l *learner) rest(err error) {
	log.Printf("classifying by n-grams alone: %s", rpc.Message(err))
	l.encoderAfter.Store(time.Now().Add(encoderRest).UnixNano())
}

func (l *learner) trainingFor(encoder string) *training {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.training != nil && l.training.encoder == encoder {
		return l.training
	}
	begun := &training{encoder: encoder, done: make(chan struct{})}
	l.training = begun
	go func() {
		defer close(begun.done)
		var err error
		begun.model, err = cached(l, "encoder", encoder, func() (*classify.Model, error) {
			examples := examplesOf(l.router.curriculum())
			if err := l.addVectors(context.Background(), encoder, examples); err != nil {
				return nil, err
			}
			return classify.Train(examples), nil
		})
		if err != nil {
			l.rest(err)
			l.mu.Lock()
			defer l.mu.Unlock()
			l.training = nil
		}
	}()
	return begun
}

// encoderText is the start of a sentence as a recogniser would write it, so that typing and speaking classify alike.
func encoderText(sentence words.Sentence) string {
	return strings.ToValidUTF8(sentence.Slice(0, min(len(sentence.Words), 24)).Plain(), "")
}

func (l *learner) valueModels() *valueModels {
	l.valuesOnce.Do(func() {
		l.values, _ = cached(l, "values", "", func() (*valueModels, error) {
			models := &valueModels{Fillings: map[string]filling{}}
			var examples []tagger.Example
			for _, action := range l.router.actions {
				lessons, _ := action.lessons()
				lessons = slices.DeleteFunc(lessons, func(l lesson) bool {
					return l.sentence.Source == action.Description || l.sentence.Source == action.Sample.GetText() && l.marked == nil && l.fixed == nil
				})
				how := action.fillingFrom(lessons)
				models.Fillings[action.Name] = how
				form := how.form(action)
				if how.Untaught {
					form.Fields = nil
				}
				for _, lesson := range lessons {
					examples = append(examples, tagger.Example{Form: form, Sentence: lesson.sentence, Marked: lesson.marked})
				}
			}
			models.Tagger = tagger.Train(examples)
			return models, nil
		})
	})
	return l.values
}

// marks reports whether fill can be trusted to find the action's required values.
func (l *learner) marks(action *Action) bool {
	how := l.valueModels().Fillings[action.Name]
	return !how.Untaught || !slices.ContainsFunc(action.Schema.Required, func(name string) bool { return !slices.Contains(how.Implied, name) })
}

// fill finds the values that a sentence gives an action.
func (l *learner) fill(action *Action, sentence words.Sentence) []slots.Value {
	if len(action.Schema.Properties) == 0 {
		return nil
	}
	models := l.valueModels()
	how := models.Fillings[action.Name]
	values := models.Tagger.Tag(how.form(action), sentence)
	for name, model := range how.Fixed {
		best, value := model.Rank(unadorned(sentence), nil)[0], slots.Value{Param: name}
		said := slices.ContainsFunc(values, func(v slots.Value) bool { return v.Param == name })
		if !said && best.Probability >= sureOfValue && json.Unmarshal([]byte(best.Label), &value.Value) == nil {
			values = append(values, value)
		}
	}
	return values
}

// cached reads a model from disk if it was made from the same examples, by the same program and encoder.
func cached[T any](l *learner, name, encoder string, train func() (*T, error)) (*T, error) {
	file := cacheFile{l.router.services.Cache, name, l.router.Fingerprint() + encoder}
	model := new(T)
	if file.read(model) {
		return model, nil
	}
	defer l.router.services.Learning(name)()
	defer debug.FreeOSMemory()
	model, err := train()
	if err == nil {
		file.write(model)
	}
	return model, err
}
