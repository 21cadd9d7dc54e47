package classify

import (
	"slices"

	"pipit/services/language/words"
)

// What is wanted shows early; the rest of a long request is its payload.
const (
	wordsInFull = 8
	wordsRead   = 40
	wordsPaired = 14
)

type feature struct {
	id     uint32
	weight float32
}

// features describes a sentence by its words, their classes, their neighbours, and pieces of them, which survive a typo.
func features(sentence words.Sentence) []feature {
	said := sentence.Words[:min(len(sentence.Words), wordsRead)]
	found := make([]feature, 0, 16*len(said))
	add := func(weight float32, parts ...string) { found = append(found, feature{words.Hash(parts...), weight}) }
	var telling []string
	var weights []float32
	before, classBefore, classTwoBefore, shapeBefore := "^", "^", "^", "^"
	for i, word := range said {
		text, class := sentence.Language.Stem(word.Text), sentence.Language.Class(word.Text)
		switch class {
		case word.Text:
			class = text
		case "#number", "#clock":
			text = class
		}
		fade := 1 / (1 + float32(max(i-wordsInFull, 0))/wordsInFull)
		if sentence.Language.Examples().Incidental[class] {
			fade /= 2
		}
		add(fade, text)
		add(fade, "class", class)
		add(0.6*fade, before, text)
		add(0.6*fade, "class", classBefore, class)
		add(0.4*fade, "class", classTwoBefore, classBefore, class)
		if text[0] != '#' && len(text) > 3 {
			add(0.7*fade, "root", sentence.Language.Root(text))
		}
		// Names are all different, but stand in the same places.
		shape := class
		if class == text && !sentence.Language.IsOrdinary(word.Text) {
			shape = "#unusual"
		}
		if i < wordsInFull && (shape == "#unusual" || shapeBefore == "#unusual") {
			add(0.6, "shape", shapeBefore, shape)
		}
		before, classBefore, classTwoBefore, shapeBefore = text, class, classBefore, shape
		if padded := "<" + word.Text + ">"; text[0] != '#' {
			for at := 0; at+4 <= len(padded); at++ {
				add(0.25*fade, "piece", padded[at:at+4])
			}
		}
		// The verb and its subject may stand far apart: "cancel the seven o'clock alarm".
		if i < wordsPaired && !sentence.Language.Common[word.Text] && !slices.Contains(telling, class) {
			if len(telling) == 0 {
				add(1, "first", class)
			}
			for j, earlier := range telling {
				add(0.55*min(fade, weights[j]), "pair", earlier, class)
			}
			telling, weights = append(telling, class), append(weights, fade)
		}
	}
	// Whatever the message, "ask my sister…" begins one.
	if len(said) > 1 && words.IsPerson(sentence, 1) && !sentence.Language.NotInNames[said[0].Text] {
		end, next := words.NameEnd(sentence, 1), "$"
		if end < len(said) {
			next = said[end].Text
		}
		add(1.5, "addresses", said[0].Text)
		add(1, "addressed", next)
	}
	add(0.6, "class", classBefore, "$")
	slices.SortFunc(found, func(a, b feature) int {
		if a.id != b.id {
			return int(int64(a.id) - int64(b.id))
		}
		return int(1000 * (b.weight - a.weight))
	})
	return slices.CompactFunc(found, func(a, b feature) bool { return a.id == b.id })
}
