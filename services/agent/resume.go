package agent

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/agent/pattern"
	"pipit/services/agent/words"
)

var (
	yesPattern = sync.OnceValue(func() *pattern.Pattern { return pattern.MustCompile(language().Yes) })
	noPattern  = sync.OnceValue(func() *pattern.Pattern { return pattern.MustCompile(language().No) })
)

// resume takes the request as the answer to what is pending, if it is one. Any other request ends the wait.
func (t *turn) resume(ctx context.Context) (handled bool, err error) {
	waiting, err := t.memory.take(ctx, t.request.Conversation)
	if err != nil {
		return false, err
	}
	said := words.Split(t.request.Text)
	_, yes := yesPattern().Match(said)
	_, no := noPattern().Match(said)
	yes = yes && !strings.Contains(t.request.Text, "?")
	switch {
	case waiting == nil:
	case waiting.CommitID != "" && yes:
		return true, t.commit(ctx, t.step(waiting.Decision), waiting.CommitID) // tools knows whether it has expired
	case waiting.CommitID != "":
		// Should this fail, nobody holds the ID any more, and it expires.
		_, _ = t.tools.Discard(ctx, &toolsv1.DiscardRequest{Id: waiting.CommitID})
	case !no && time.Now().Before(waiting.Expires):
		if value, ok := t.valueFor(waiting, said); ok {
			params := map[string]any{}
			maps.Copy(params, waiting.Decision.Params)
			params[waiting.Param], waiting.Decision.Params = value, params
			return true, t.act(ctx, waiting.Decision)
		}
	}
	switch {
	case waiting != nil && no:
		return true, t.say(language().Replies.Cancelled)
	case yes || no:
		return true, t.say(language().Replies.NothingPending)
	}
	return false, nil
}

// valueFor reads the answer to a question.
func (t *turn) valueFor(waiting *pending, said words.Sentence) (any, bool) {
	if choice, ok := choose(waiting.Choices, said); ok {
		return choice, true
	}
	action := t.router.Action(waiting.Decision.Action)
	if action == nil {
		return nil, false
	}
	slot, ok := action.Slot(waiting.Param)
	if !ok {
		return nil, false
	}
	if slot.MostWords == 0 {
		return strings.TrimSpace(said.Source), true
	}
	if _, isCommand := t.router.Template(said); isCommand || len(said.Words) > slot.MostWords+1 {
		return nil, false
	}
	value, ok := slot.Parse(said)
	if !ok && len(said.Words) > 1 && (said.Words[0].Text == "for" || said.Words[0].Text == "to") {
		return slot.Parse(said.Slice(1, len(said.Words)))
	}
	return value, ok
}

// choose finds the one choice that is named, wholly or in part, or counted ("the second one").
func choose(choices []string, said words.Sentence) (string, bool) {
	telling := slices.DeleteFunc(said.Texts(), func(word string) bool { return word == "the" || word == "one" })
	if len(telling) == 1 {
		if at := slices.Index(language().Ordinals, telling[0]); at >= 0 && at < len(choices) {
			return choices[at], true
		}
	}
	named := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		own := words.Split(choice).Texts()
		return slices.ContainsFunc(telling, func(word string) bool { return !slices.Contains(own, word) })
	})
	if len(named) != 1 || len(telling) == 0 {
		return "", false
	}
	return named[0], true
}
