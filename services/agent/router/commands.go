package router

import (
	"context"
	"slices"

	"pipit/services/agent/pattern"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const (
	// Longer requests are dictation, and are not searched for further commands.
	longestCompound = 60
	// A part that no pattern covers must be this sure, since splitting a single command would garble it.
	surePart = 0.9
	// Each may cost a call to the encoder, and a request has as many parts as the square of its joining words.
	mostClassifiedParts = 24
)

// commands splits "set a timer for ten minutes and turn the torch on", or gives nil for a single command.
// Free text runs to the end of the request, so "remind me to eat and call Jo" is one.
func (r *Router) commands(ctx context.Context, sentence words.Sentence, whole Decision, classify bool) []Decision {
	if len(sentence.Words) > longestCompound {
		return nil
	}
	templated := whole.Action != ""
	if !templated {
		sentence = withUnitsRepeated(sentence)
	}
	s := splitter{r, ctx, sentence, classify, map[[2]int]*Decision{}, map[int][]Decision{}}
	if several := s.from(0); several != nil {
		return several
	}
	if templated {
		return r.twice(sentence, whole)
	}
	return s.ending(0)
}

type splitter struct {
	router   *Router
	ctx      context.Context
	sentence words.Sentence
	classify bool
	parts    map[[2]int]*Decision
	rests    map[int][]Decision // what from gave
}

// from gives two or more commands that cover the words from start on, or nil.
func (s *splitter) from(start int) []Decision {
	all := s.sentence.Words
	found, tried := s.rests[start]
	for end := start + 1; end < len(all) && found == nil && !tried; end++ {
		length, joined := Own("joiner").Opening(s.sentence.From(end))
		if next := end + length; next < len(all) && (joined || all[end-1].Pause) && !all[end].Quoted {
			found = s.at(start, end, next, joined)
		}
	}
	s.rests[start] = found
	return found
}

// at tries one place. A pause alone parts only commands that patterns cover.
func (s *splitter) at(start, end, next int, joined bool) []Decision {
	all := s.sentence.Words
	if !s.router.beginsCommand(s.sentence.From(next), false) {
		return nil
	}
	first := s.part(start, end, joined)
	if first == nil || first.Action == Chat || first.last != nil && first.last.Slot.Kind == slots.Text && !all[end-1].Quoted {
		return nil
	}
	if s.router.Action(first.Action).unfilledText(first.Params) != "" && messageStart(s.sentence, end) > next {
		return nil // "text Jo and say that…"
	}
	rest := s.from(next)
	if _, templated := s.router.Template(s.sentence.From(next)); rest == nil && !templated {
		rest = s.ending(next)
	}
	if rest == nil {
		second := s.part(next, len(all), joined)
		if second == nil {
			return nil
		}
		rest = []Decision{*second}
	}
	// "Check my list and read it to me" and "text Jo and tell her that…" say one thing twice.
	sure := first.Tier == TierTemplate && rest[0].Tier == TierTemplate
	if s.router.Action(first.Action).Missing(first.Params) != "" && (!sure || first.Action == rest[0].Action) ||
		first.Action == rest[0].Action && (!sure || len(rest[0].Params) == 0) {
		return nil
	}
	return append([]Decision{*first}, rest...)
}

func (s *splitter) part(from, to int, mayClassify bool) *Decision {
	part := s.sentence.Slice(from, to)
	if decision, ok := s.router.Template(part); ok {
		return &decision
	}
	if !s.classify || !mayClassify {
		return nil
	}
	known, ok := s.parts[[2]int{from, to}]
	if !ok && len(s.parts) < mostClassifiedParts {
		if decision, shortlist := s.router.classified(s.ctx, part); shortlist == nil && decision.Action != Chat && decision.Confidence >= surePart {
			known = &decision
		}
		s.parts[[2]int{from, to}] = known
	}
	return known
}

// beginsCommand reports whether the first word, after any politeness, is one that a command may begin with.
// With changing, only a command that changes something counts.
func (r *Router) beginsCommand(sentence words.Sentence, changing bool) bool {
	if decision, ok := r.Template(sentence); ok {
		return !changing || r.Action(decision.Action).Changes()
	}
	first := unadorned(sentence).Words[0].Text
	return !sentence.Language.Common[first] && slices.ContainsFunc(r.actions, func(action *Action) bool {
		return (!changing || action.Changes()) && action.patternBeginsWith(first)
	})
}

func (a *Action) patternBeginsWith(word string) bool {
	return slices.ContainsFunc(a.patterns, func(p *pattern.Pattern) bool { return slices.Contains(p.FirstWords(), word) })
}

// unadorned leaves out the polite opening, unless that is all there is.
func unadorned(sentence words.Sentence) words.Sentence {
	if length, _ := Own("before").Opening(sentence); length < len(sentence.Words) {
		return sentence.From(length)
	}
	return sentence
}
