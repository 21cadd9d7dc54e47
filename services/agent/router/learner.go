package router

import (
	"context"
	"encoding/json"
	"log"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pipit/proto/rpc"
	"pipit/services/agent/annotate"
	"pipit/services/agent/classify"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/agent/tagger"
	"pipit/services/language/words"
)

const (
	// Above this the n-grams decide without the encoder, which costs a hundred times as much.
	sureWithoutEncoder = 0.98
	// Above this they decide rather than have the user wait for the examples to be encoded.
	sureWhileLearning = 0.6
	// A value without words of its own, such as on or off, is asked for rather than guessed below this.
	sureOfValue = 0.6
	// A request that nothing else takes is asked about if it is this near to an action's few examples.
	leastResemblance = 0.3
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
	Lexicons map[string]lexicon
}

func examplesOf(lessons []lesson) []classify.Example {
	examples := make([]classify.Example, len(lessons))
	for i, l := range lessons {
		examples[i] = classify.Example{Sentence: phrase.Plain(l.sentence), Label: l.label, Kind: l.kind}
	}
	return examples
}

// ranking has the classifier's guesses, likeliest first.
type ranking struct {
	// actions also has Chat and unsupported.
	actions []classify.Guess
	// kinds is for a request that no tool takes.
	kinds    []classify.Guess
	likeness map[string]float32
}

// resembles reports whether the request means much the same as the few examples of an action.
func (r ranking) resembles(action string) bool { return r.likeness[action] >= leastResemblance }

func rankingOf(margins classify.Margins) ranking {
	isKind := func(label string) bool { return strings.HasPrefix(label, kindPrefix) }
	return ranking{margins.Rank(func(label string) bool { return !isKind(label) }), margins.Rank(isKind), margins.Likeness}
}

// noTool is the probability that no tool is wanted.
func (r ranking) noTool() (probability float64) {
	for _, guess := range r.actions {
		if guess.Label == Chat || guess.Label == unsupported {
			probability += guess.Probability
		}
	}
	return probability
}

func (l *learner) rank(ctx context.Context, sentence words.Sentence) ranking {
	l.ngramsOnce.Do(func() {
		l.ngrams = cached(l, "ngrams", func() *classify.Model {
			for _, problem := range l.router.Check() {
				log.Print(problem)
			}
			lessons := l.router.curriculum()
			return classify.Train(examplesOf(append(lessons, varied(lessons, true)...)))
		})
	})
	margins := l.ngrams.Read(sentence)
	guesses := rankingOf(margins)
	sureness := guesses.actions[0].Probability
	if guesses.actions[0].Label == Chat {
		sureness = min(sureness, guesses.kinds[0].Probability)
	}
	// Only the encoder can tell that other words mean what a few examples do.
	mayResemble := l.router.hasSmall && guesses.noTool() > sureOfKind
	if sureness >= sureWithoutEncoder && !mayResemble {
		return guesses
	}
	if sureness >= sureWhileLearning {
		ctx = hurried(ctx)
	}
	if model, vector := l.encode(ctx, sentence); model != nil {
		return rankingOf(margins.With(model, vector))
	}
	return guesses
}

type patienceKey struct{}

// WithPatience has a request wait only so long for the examples to be encoded. After that the n-grams answer it, and the work goes on.
func WithPatience(ctx context.Context, patience time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, time.Now().Add(patience))
}

// hurried leaves a request that has any limit no time to wait.
func hurried(ctx context.Context) context.Context {
	if ctx.Value(patienceKey{}) == nil {
		return ctx
	}
	return WithPatience(ctx, 0)
}

// training is the model that reads one encoder's vectors. It is nil until done, and afterwards if that failed.
type training struct {
	encoder string
	done    chan struct{}
	model   *classify.VectorModel
}

func (t *training) isDone() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// encode gives a sentence's vector and the model that reads it, or nil while the encoder is away.
func (l *learner) encode(ctx context.Context, sentence words.Sentence) (*classify.VectorModel, []float32) {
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
	if current.isDone() {
		return current.model, vectors[0]
	}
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
	file := l.file("encoder", encoder)
	if stored := new(classify.VectorModel); file.read(stored) {
		begun.model = stored
		close(begun.done)
		return begun
	}
	go func() {
		defer close(begun.done)
		l.valueModels() // a request is likely to be waiting for these, so they have the processor first
		var err error
		begun.model, err = learn(l, file, func() (*classify.VectorModel, error) {
			examples := l.ngrams.Hardest(examplesOf(l.router.curriculum()))
			few := examplesOf(l.router.lessonsOfSmall())
			vectors, err := l.vectorsOf(context.Background(), encoder, slices.Concat(examples, few))
			if err != nil {
				return nil, err
			}
			model := classify.TrainOnVectors(examples, vectors[:len(examples)])
			for i, example := range few {
				model.Samples[example.Label] = append(model.Samples[example.Label], vectors[len(examples)+i])
			}
			return model, nil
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
		l.values = cached(l, "values", func() *valueModels {
			models := &valueModels{Fillings: map[string]filling{}, Lexicons: l.router.lexicons(l.router.curriculum())}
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
				for _, lesson := range append(lessons, varied(lessons, false)...) {
					examples = append(examples, tagger.Example{Form: form, Sentence: lesson.sentence, Marked: lesson.marked})
				}
			}
			models.Tagger = tagger.Train(examples)
			return models
		})
	})
	return l.values
}

func (l *learner) lexicon(label string) lexicon { return l.valueModels().Lexicons[label] }

// knows reports whether any action goes with a word.
func (l *learner) knows(key string) bool {
	return slices.ContainsFunc(l.router.actions, func(a *Action) bool { return l.lexicon(a.Name).Words[key] })
}

// marks reports whether fill can be trusted to find the action's required values.
func (l *learner) marks(action *Action) bool {
	how := l.valueModels().Fillings[action.Name]
	return !how.Untaught || !slices.ContainsFunc(action.Schema.Required, func(name string) bool { return !slices.Contains(how.Implied, name) })
}

// fill finds the values that a sentence gives an action.
func (l *learner) fill(action *Action, request annotate.Request) slots.Values {
	sentence := request.Sentence
	if len(action.Schema.Properties) == 0 {
		return nil
	}
	models := l.valueModels()
	how := models.Fillings[action.Name]
	values := models.Tagger.Tag(how.form(action), sentence)
	values = withoutVerbAsName(request, values)
	wholePlace(sentence, values)
	values = action.withTimeAsked(sentence, withoutTimeOfReason(request, values))
	values = wholeText(sentence, action.addressed(sentence, values))
	widest(request, values)
	if action.Changes() {
		values = withoutPartsOfLengths(sentence, values)
	}
	for _, value := range slices.Clone(values) {
		for at := value.To - 1; value.Is(slots.Number) && at < min(value.To+1, len(sentence.Words)); at++ {
			values = append(values, action.fixedBy(sentence.Words[at].Text)...)
		}
	}
	for name, model := range how.Fixed {
		best, value := model.Read(phrase.Plain(sentence)).Rank(func(string) bool { return true })[0], slots.Value{Param: name}
		said := slices.ContainsFunc(values, func(v slots.Value) bool { return v.Param == name })
		if !said && best.Probability >= sureOfValue && json.Unmarshal([]byte(best.Label), &value.Value) == nil {
			values = append(values, value)
		}
	}
	return values
}

// file holds a model only if that was made from the same examples, by the same program and encoder.
func (l *learner) file(name, encoder string) cacheFile {
	return cacheFile{l.router.services.Cache, name, l.router.Fingerprint() + encoder}
}

// cached reads a model from disk, or else learns it.
func cached[T any](l *learner, name string, train func() *T) *T {
	file, model := l.file(name, ""), new(T)
	if !file.read(model) {
		model, _ = learn(l, file, func() (*T, error) { return train(), nil })
	}
	return model
}

func learn[T any](l *learner, file cacheFile, train func() (*T, error)) (*T, error) {
	defer l.router.services.Learning(file.name)()
	model, err := train()
	if err == nil {
		file.write(model)
	}
	return model, err
}
