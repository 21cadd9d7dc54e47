package roles

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	llmv1 "pipit/proto/pipit/llm/v1"
)

// A small model writes fluent nonsense in a language that it hardly knows, and no check of a single
// sentence notices. So a model translates only in a direction whose exam it has passed.

//go:embed exam.toml
var examText []byte

const (
	examTokens = 40
	// The model writes this many of an exam's sentences together.
	examBatch = 4
)

type exam struct {
	Language  string
	Mistakes  int // the most that a model may make
	Sentences []examSentence
}

type examSentence struct {
	Text string
	// Needs are patterns, each of which a right translation has at the start of a word.
	Needs []string
}

var exams = sync.OnceValue(func() (all struct {
	Recommended string
	Into        map[string]exam
}) {
	if err := toml.Unmarshal(examText, &all); err != nil {
		panic(err)
	}
	return all
})

// errModelChanged has a code that makes the job try again.
var errModelChanged = status.Error(codes.Unavailable, "the chat model changed while its translation was being checked")

// requireTranslator fails unless the model that answers now has passed the exam. Only an answer shows which model that is.
func (m Models) requireTranslator(ctx context.Context, way direction) error {
	_, usage, err := m.writeUntil(ctx, way.prompt().line("", 1), never)
	if err != nil {
		return err
	}
	return m.requirePass(ctx, way, usage.GetModel())
}

// requirePass has the model sit the exam, unless it has before.
func (m Models) requirePass(ctx context.Context, way direction, model *llmv1.Model) error {
	paper := exams().Into[string(way.to)]
	passed, err := remember(ctx, m, model.GetId(), []any{way.prompt(), paper}, func() (bool, error) { return m.sit(ctx, way, paper, model) })
	if err != nil || passed {
		return err
	}
	refusal := fmt.Sprintf("%s failed pipit's check of translating into %s, so it is not used for that", model.GetName(), paper.Language)
	if better := exams().Recommended; model.GetName() != better {
		refusal += fmt.Sprintf("; %s can do it: run `pipit models pull %[1]s`, then `pipit config set llm.model %[1]s`", better)
	}
	if strings.HasPrefix(model.GetId(), "endpoint") {
		refusal += " and `pipit config unset llm.endpoint`"
	}
	return errors.New(refusal)
}

// sit ends as soon as the verdict is certain. An error is no verdict.
func (m Models) sit(ctx context.Context, way direction, paper exam, model *llmv1.Model) (passed bool, err error) {
	var right, wrong atomic.Int32
	enoughRight := int32(len(paper.Sentences) - paper.Mistakes)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(examBatch)
	for _, sentence := range paper.Sentences {
		group.Go(func() error {
			if right.Load() >= enoughRight || int(wrong.Load()) > paper.Mistakes {
				return nil
			}
			line, usage, err := m.writeUntil(ctx, way.prompt().line(sentence.Text, examTokens), never)
			switch {
			case err != nil:
				return err
			case usage.GetModel().GetId() != model.GetId():
				return errModelChanged
			case !usage.GetTruncated() && sentence.isTranslatedBy(line, way):
				right.Add(1)
			default:
				wrong.Add(1)
			}
			return nil
		})
	}
	err = group.Wait()
	return right.Load() >= enoughRight, err
}

func (s examSentence) isTranslatedBy(line string, way direction) bool {
	for _, pattern := range s.Needs {
		if !regexp.MustCompile(`(?i)(^|\PL)(` + pattern + `)`).MatchString(line) {
			return false
		}
	}
	return way.check(s.Text, line) == nil
}
