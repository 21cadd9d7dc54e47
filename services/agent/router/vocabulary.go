package router

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/pattern"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
)

// AnyWords stands for free text in a phrase. It is Vosk's sign for words outside its grammar.
const AnyWords = "[unk]"

const (
	// An action gets this many sentences, and more for each value that it has to choose from.
	sentencesAnAction, sentencesAChoice, mostSentences = 60, 12, 1500
	// A name is tried in this many of an action's sentences, to find one that has a place for it.
	triesAName = 8
)

// Phrases gives sentences and runs of words from which a recogniser learns which word of a command
// may follow which, and how often. The names, in lower case, are the user's contacts, apps and the like.
// The caller must not change them: they are kept, since every recorded request asks.
func (r *Router) Phrases(names []string) []string {
	if last := r.lastPhrases.Load(); last != nil && slices.Equal(last.names, names) {
		return last.phrases
	}
	s := sampler{random: rand.New(rand.NewPCG(1, 1)), spoken: map[string]*pattern.Pattern{}}
	for kind, template := range r.language.Spoken {
		s.spoken[kind] = pattern.MustCompile(r.language, template)
	}
	phrases := r.everyPair(s.spoken)
	for _, action := range r.actions {
		if len(action.patterns) > 0 {
			phrases = append(phrases, s.sentences(action, names)...)
		}
	}
	// A pattern also has ways that are only typed, such as "5 %".
	phrases = slices.DeleteFunc(phrases, func(phrase string) bool {
		return strings.ContainsFunc(strings.ReplaceAll(phrase, AnyWords, ""), isUnspoken)
	})
	r.lastPhrases.Store(&drawnPhrases{names, phrases})
	return phrases
}

type drawnPhrases struct{ names, phrases []string }

func isUnspoken(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("' -", r)
}

// SpokenActions describes the actions for a listener.
func (r *Router) SpokenActions() map[string]*agentv1.SpokenAction {
	described := map[string]*agentv1.SpokenAction{}
	for _, action := range r.actions {
		kinds := map[string]string{}
		for name, slot := range action.slots {
			if slot != nil && action.Said(name) {
				kinds[name] = slot.Kind
			}
		}
		var endings []string
		for _, compiled := range action.patterns {
			endings = append(endings, compiled.OpenEndings()...)
		}
		slices.Sort(endings)
		described[action.Name] = &agentv1.SpokenAction{Changes: action.Changes(), Slots: kinds, OpenEndings: slices.Compact(endings)}
	}
	return described
}

// sampler draws the same sentences every time.
type sampler struct {
	random *rand.Rand
	spoken map[string]*pattern.Pattern // the ways to say each kind of value
}

func takesName(slot *slots.Slot) bool {
	return slot != nil && (slot.Kind == slots.Contact || slot.Kind == slots.App || slot.Kind == slots.Name)
}

// sentence puts the name wherever one can stand.
func (s sampler) sentence(action *Action, name string) (sentence string, named bool) {
	sentence = action.patterns[s.random.IntN(len(action.patterns))].Sample(s.random, func(slot *slots.Slot) string {
		switch {
		case len(slot.Choices) > 0:
			return slot.Choices[s.random.IntN(len(slot.Choices))]
		case s.spoken[slot.Kind] != nil:
			return s.spoken[slot.Kind].Sample(s.random, nil)
		case takesName(slot):
			named = true
			return name
		}
		return AnyWords
	})
	return sentence, named
}

func (s sampler) sentences(action *Action, names []string) (all []string) {
	count := sentencesAnAction
	for _, slot := range action.slots {
		if slot != nil {
			count += sentencesAChoice * len(slot.Choices)
		}
	}
	for range min(count, mostSentences) {
		name := AnyWords
		if len(names) > 0 && s.random.IntN(2) == 0 {
			name = names[s.random.IntN(len(names))]
		}
		sentence, _ := s.sentence(action, name)
		all = append(all, sentence)
	}
	if !slices.ContainsFunc(action.Schema.Required, func(param string) bool { return takesName(action.Slot(param)) }) {
		return all
	}
	for _, name := range names {
		for range triesAName {
			if sentence, named := s.sentence(action, name); named {
				all = append(all, sentence)
				break
			}
		}
	}
	return all
}

// everyPair gives runs of words in which any two words that can be neighbours in a command are so, however rarely.
func (r *Router) everyPair(values map[string]*pattern.Pattern) []string {
	spoken := map[string][]string{}
	var phrases []string
	for kind, ways := range values {
		spoken[kind] = ways.Phrases(nil)
		phrases = append(phrases, spoken[kind]...)
		// Within a command only a value's first and last words are new.
		ends := map[string]bool{}
		spoken[kind] = slices.DeleteFunc(spoken[kind], func(value string) bool {
			said := strings.Fields(value)
			first, last := "^"+said[0], said[len(said)-1]+"$"
			known := ends[first] && ends[last]
			ends[first], ends[last] = true, true
			return known
		})
	}
	say := func(slot *slots.Slot) []string {
		if slot.Kind == slots.Choice {
			return slot.Choices
		}
		return spoken[slot.Kind]
	}
	for _, action := range r.actions {
		for _, compiled := range action.patterns {
			phrases = append(phrases, compiled.Phrases(say)...)
		}
	}
	for _, name := range []string{"yes", "no", "undo", "revise", "followUp", "joiner", "forbids", "after"} {
		phrases = append(phrases, phrase.Named(r.language, name).Phrases(nil)...)
	}
	phrases = slices.DeleteFunc(phrases, func(phrase string) bool { return strings.Trim(phrase, "abcdefghijklmnopqrstuvwxyz' ") != "" })
	slices.SortFunc(phrases, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(phrases, func(phrase string) bool {
		said, known := strings.Fields("^ "+phrase+" $"), true
		for i := range len(said) - 1 {
			pair := [2]string{said[i], said[i+1]}
			known, seen[pair] = known && seen[pair], true
		}
		return known
	})
}
