package router

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// ending reads the words from start on as a command that a pattern covers and a part that is no command by itself.
func (s *splitter) ending(start int) []Decision {
	rest := s.sentence.From(start)
	for _, read := range []func(first Decision, head, tail words.Sentence) *Decision{s.leaning, s.unread} {
		for end := len(rest.Words) - 1; end > 0; end-- {
			// A pause alone is too little to go on, unless commands have been parted by one already.
			length, joined := Own("joiner").Opening(rest.From(end))
			if end+length == len(rest.Words) || rest.Words[end].Quoted || !joined && (start == 0 || !rest.Words[end-1].Pause) {
				continue
			}
			first, _ := s.router.Template(rest.Slice(0, end))
			if action := s.router.Action(first.Action); action != nil && action.Missing(first.Params) == "" {
				if second := read(first, rest.Slice(0, end), rest.From(end+length)); second != nil {
					return []Decision{first, *second}
				}
			}
		}
	}
	return nil
}

// leaning is for "turn on the torch and the wifi", "and another for ten", "in Oslo and Lima", "then tell me a joke".
func (s *splitter) leaning(first Decision, head, tail words.Sentence) *Decision {
	action := s.router.Action(first.Action)
	if first.EndsOpen() {
		if first.last.Slot.Kind != slots.Place || action.Changes() || !tail.Capitalised(0) && tail.Language.Class(tail.Words[len(tail.Words)-1].Text) != "#place" {
			return nil
		}
		if place, ok := Read(first.last.Param, first.last.Slot, nil, tail); ok {
			return new(first.With(place))
		}
		return nil
	}
	if length, ok := Own("another").Opening(tail); ok {
		if second, ok := changed(action, first, tail.From(length), typedValues); ok {
			return &second
		}
	}
	for shared := len(head.Words) - 1; shared > 0; shared-- {
		second, _ := s.router.Template(tail.Language.Split(head.Slice(0, shared).Bare() + " " + tail.Verbatim()))
		if s.router.Action(second.Action) != nil && !second.EndsOpen() && len(second.Params) > 0 {
			return &second
		}
	}
	if s.classify && Begins("wantsWords", tail) {
		if second, _ := s.router.classified(s.ctx, tail); second.Action == Chat && second.Confidence >= surePart {
			second.Question = tail.Verbatim()
			return &second
		}
	}
	return nil
}

// unread is for "turn on the torch and order a pizza", or gibberish: the first is done, and the user hears that the rest is not.
func (s *splitter) unread(first Decision, head, tail words.Sentence) *Decision {
	replies := tail.Language.Replies
	if !s.classify || first.EndsOpen() || Own("after").Covers(tail) || starts("needless", tail) {
		return nil
	}
	switch second, _ := s.router.classified(s.ctx, tail); {
	case second.Reply == replies.NoTool && second.Confidence >= surePart:
		return &second
	case s.router.about(s.ctx, tail) == s.router.Action(first.Action): // "skip this song and play the next one"
		return nil
	}
	// After a single command, the rest may belong to it: "set a timer for an hour and call it bread".
	if head.Words[0] == s.sentence.Words[0] {
		whole, _ := s.router.classified(s.ctx, s.sentence)
		if whole.Action != first.Action || whole.Refusal != "" || !s.router.Action(first.Action).Changes() || anyHolds(whole.values, len(head.Words), len(s.sentence.Words)) {
			return nil
		}
	}
	return new(talk(TierClassifier, fmt.Sprintf(replies.Unread, tail.Bare())))
}

// twice finds a second command of the same shape in what a pattern took for free text:
// "add milk to the shopping list and nails to the hardware list", "remind me at six to eat and at seven to leave".
func (r *Router) twice(sentence words.Sentence, whole Decision) []Decision {
	at := slices.IndexFunc(whole.values, isKind(slots.Text))
	if at < 0 || len(whole.values) < 2 || !r.Action(whole.Action).Changes() || r.Action(whole.Action).has(slots.Contact) {
		return nil
	}
	alike := func(d Decision) bool {
		return d.Action == whole.Action && maps.EqualFunc(d.Params, whole.Params, func(any, any) bool { return true })
	}
	for end := whole.values[at].From + 1; end < whole.values[at].To-1; end++ {
		length, joined := Own("joiner").Opening(sentence.From(end))
		if !joined || sentence.Words[end].Quoted {
			continue
		}
		first, _ := r.Template(sentence.Slice(0, end))
		if !alike(first) {
			continue
		}
		for shared := max(first.values[0].From-1, 1); shared <= first.values[0].From; shared++ {
			if second, _ := r.Template(sentence.Language.Split(sentence.Slice(0, shared).Bare() + " " + sentence.From(end+length).Verbatim())); alike(second) {
				return []Decision{first, second}
			}
		}
	}
	return nil
}

// withUnitsRepeated makes "5 minutes and 10 minutes" of "5 and 10 minutes".
func withUnitsRepeated(sentence words.Sentence) words.Sentence {
	texts := sentence.Texts()
	and := slices.Index(texts, "and")
	for end := and + 3; and > 0 && end <= min(and+4, len(texts)); end++ {
		_, counts := sentence.Language.ReadNumber(texts[and-1 : and])
		_, isOne := sentence.Language.ReadDuration(texts[and-1 : end]) // "one and a half hours"
		if _, isLength := sentence.Language.ReadDuration(texts[and+1 : end]); counts && isLength && !isOne {
			return sentence.Language.Split(strings.Join([]string{sentence.Slice(0, and).Verbatim(), texts[end-1], sentence.From(and).Verbatim()}, " "))
		}
	}
	return sentence
}
