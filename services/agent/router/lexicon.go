package router

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// lexicon is the words that an action goes with: those of its patterns, and those around the values of its examples.
type lexicon struct {
	// Words has the keys that keysOf gives.
	Words map[string]bool
	// Implies holds, for a word that is always seen with the same fixed values, those values: "louder" implies change=up.
	Implies map[string]map[string]string
	// Subject holds the words that hardly any other request has, as "umbrella" for the weather.
	Subject map[string]bool
	// Recounted is set if many examples only tell what has happened.
	Recounted bool
	// Personal is set if many speak of the user's own things.
	Personal bool
}

const (
	// A word is of an action's subject if this share of the examples that have it are its plugin's.
	subjectShare = 0.8
	// Fewer examples than this may share a word or a value by chance.
	leastAgreeing = 2
	// The shares of an action's examples that make it Recounted and Personal.
	leastRecounted, leastPersonal = 0.15, 0.25
	// valueKey stands for any typed value after a modifier.
	valueKey = "#value"
	// orderKey stands before the word with which an example begins.
	orderKey = "^"
)

// keysOf gives the names under which a word is known. One that bends the meaning of the next, as "by" and "not" do, is known only with it.
func keysOf(language *words.Language, word, next string) []string {
	if language.Negators[word] || language.Modifiers[word] && next == valueKey {
		return []string{word + " " + next}
	}
	root := language.Root(language.Stem(word))
	if class := language.Class(word); class != word {
		return []string{root, class}
	}
	return []string{root}
}

func keysAt(sentence words.Sentence, values slots.Values, at int) []string {
	language, next := sentence.Language, ""
	if at+1 < len(sentence.Words) {
		next = sentence.Words[at+1].Text
		if values.At(at+1).Typed() || language.Counts(next) {
			next = valueKey
		}
	}
	return keysOf(language, sentence.Words[at].Text, next)
}

// keys lists those of the words around a lesson's values, each once.
func (l lesson) keys() []string {
	var keys []string
	for at := range l.sentence.Words {
		if !l.marked.Hold(at, at+1) {
			keys = append(keys, keysAt(l.sentence, l.marked, at)...)
		}
	}
	keys = append(keys, orderKey+phrase.Plain(l.sentence).Words[0].Text)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// lexicons learns one for each label of the lessons.
func (r *Router) lexicons(lessons []lesson) map[string]lexicon {
	type use struct{ owner, key string }
	all, everywhere, byPlugin, byLabel := map[string]lexicon{}, map[string]int{}, map[use]int{}, map[use]int{}
	sentences := map[string][]words.Sentence{}
	for _, action := range r.actions {
		all[action.Name] = newLexicon() // it may have only patterns
	}
	for _, l := range slices.DeleteFunc(lessons, func(l lesson) bool { return l.padded }) {
		label := l.finestLabel()
		if _, begun := all[label]; !begun {
			all[label] = newLexicon()
		}
		sentences[label] = append(sentences[label], l.sentence)
		action := r.Action(label)
		if action == nil && !r.language.Social[strings.TrimPrefix(label, kindPrefix)] {
			label = ""
		}
		for _, key := range l.keys() {
			everywhere[key]++
			if label != "" {
				all[label].learn(key, l.fixed)
				byLabel[use{label, key}]++
			}
			if action != nil {
				byPlugin[use{action.Plugin, key}]++
			}
		}
	}
	for _, action := range r.actions {
		own := all[action.Name]
		for key := range own.Words {
			count := byPlugin[use{action.Plugin, key}]
			if count >= leastAgreeing && float64(count) >= subjectShare*float64(everywhere[key]) {
				own.Subject[key] = true
			}
			if len(own.Implies[key]) == 0 || byLabel[use{action.Name, key}] < leastAgreeing {
				delete(own.Implies, key)
			}
		}
		action.addPatternWords(own)
		own.Recounted = shareOf(sentences[action.Name], isAccount) >= leastRecounted
		own.Personal = shareOf(sentences[action.Name], speaksOfOwn) >= leastPersonal
		all[action.Name] = own
	}
	return all
}

func newLexicon() lexicon {
	return lexicon{Words: map[string]bool{}, Implies: map[string]map[string]string{}, Subject: map[string]bool{}}
}

func shareOf(sentences []words.Sentence, has func(words.Sentence) bool) float64 {
	others := slices.DeleteFunc(slices.Clone(sentences), has)
	return float64(len(sentences)-len(others)) / float64(max(len(sentences), 1))
}

func isAccount(sentence words.Sentence) bool {
	request := annotate.Of(sentence)
	_, orders := request.LaterOrder()
	return request.Form == annotate.Account && !orders
}

func speaksOfOwn(sentence words.Sentence) bool {
	return slices.ContainsFunc(phrase.Plain(sentence).Texts(), sentence.Language.Selves.Has)
}

// learn keeps only the fixed values that every example with the word has had.
func (x lexicon) learn(key string, fixed map[string]any) {
	if !x.Words[key] {
		x.Words[key], x.Implies[key] = true, map[string]string{}
		for name, value := range fixed {
			x.Implies[key][name] = fmt.Sprint(value)
		}
	}
	maps.DeleteFunc(x.Implies[key], func(name, value string) bool { return fmt.Sprint(fixed[name]) != value })
}

func (a *Action) addPatternWords(own lexicon) {
	for _, compiled := range a.patterns {
		for _, step := range compiled.Steps() {
			next := step.NextWord
			if step.NextSlot != nil && !step.NextSlot.Open {
				next = valueKey
			}
			for _, key := range keysOf(a.language, step.Word, next) {
				own.Words[key] = true
			}
		}
	}
}
