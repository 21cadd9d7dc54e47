package search

import (
	"slices"
	"strings"

	"pipit/services/language/passage"
)

// Supported checks each sentence of a summary against the text, and puts the text's own nearest sentence
// in place of one that it does not support. It reports whether any that was written is kept.
//
// A sentence is supported if each of its clauses is a sentence of the text with words left out: the
// others in the same order, and none that qualifies them dropped. That refuses many fair rewordings,
// but also every new fact and every swap of who did what. The summary may name the text's author.
func Supported(summary, text, author string) (checked string, keepsAny bool) {
	var sources [][]string
	for _, s := range passage.Sentences(text) {
		sources = append(sources, claimOf(s.Text))
	}
	named := Terms(author)
	var lines []string
	for _, s := range passage.Sentences(summary) {
		line := s.Text
		if isSupported(line, sources, named) {
			keepsAny = true
		} else {
			line = Nearest(line, text)
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " "), keepsAny
}

// qualifier marks a claim's word that may not be dropped.
const qualifier = "!"

// claimOf gives a sentence's terms and its qualifiers.
func claimOf(sentence string) (claim []string) {
	for _, word := range Words(sentence) {
		if lists().Qualifiers[word] {
			claim = append(claim, qualifier+word)
		} else if term := termOf(word); term != "" && !lists().Reporting[word] {
			claim = append(claim, term)
		}
	}
	return claim
}

func isSupported(sentence string, sources [][]string, author []string) bool {
	clauses := strings.NewReplacer("; ", "\n", ", and ", "\n", ", but ", "\n", ", while ", "\n").Replace(sentence)
	for clause := range strings.SplitSeq(clauses, "\n") {
		claim := claimOf(clause)
		for len(claim) > 0 && slices.Contains(author, claim[0]) {
			claim = claim[1:]
		}
		if len(claim) == 0 || !slices.ContainsFunc(sources, func(source []string) bool { return shortens(claim, source) }) {
			return false
		}
	}
	return true
}

// shortens reports whether a claim is a source with words left out. A qualifier may go only if it comes after all that is kept.
func shortens(claim, source []string) bool {
	for _, word := range source {
		switch {
		case len(claim) == 0:
			return word != qualifier+"if" && word != qualifier+"unless"
		case word == claim[0]:
			claim = claim[1:]
		case strings.HasPrefix(word, qualifier):
			return false
		}
	}
	return len(claim) == 0
}

// Nearest gives the text's sentence that has the most of some words, and the first of equals.
// One that begins with "it" or "she" cannot stand alone, and is the last choice.
func Nearest(words, text string) (nearest string) {
	wanted, most := Terms(words), -1
	for _, s := range passage.Sentences(text) {
		score := Shared(wanted, Terms(s.Text))
		if said := Words(s.Text); len(said) > 0 && !lists().Pronouns[said[0]] {
			score += len(wanted) + 1
		}
		if score > most {
			nearest, most = s.Text, score
		}
	}
	return nearest
}

// Shared counts the wanted terms that are among some others.
func Shared(wanted, terms []string) (count int) {
	for _, term := range wanted {
		if slices.Contains(terms, term) {
			count++
		}
	}
	return count
}
