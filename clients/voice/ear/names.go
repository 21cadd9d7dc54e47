package ear

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"pipit/services/language/alike"
)

const (
	longestName = 3 // words
	// A name is offered to Whisper if this much of its sound is in what Whisper wrote.
	leastLikeness = 0.5
	// One that the grammar heard needs this much less.
	heardByGrammar = 0.3
	mostNameEdits  = 3
)

// namePlace is where in a command a name of some kind stands, or could.
type namePlace struct {
	kind     string
	from, to int
}

// namePlaces gives the places of the names in a command, unless one is known already. In a text that
// is no whole command, or has no name near its start, it also tries a name for each of the first words.
func (r reader) namePlaces(ctx context.Context, tokens []token) (places []namePlace) {
	if len(r.spellings) == 0 {
		return nil
	}
	keys := plainWords(writtenOut(tokens))
	for _, value := range r.openValues(r.understand(ctx, writtenOut(tokens))) {
		if r.knows(value) {
			return nil
		}
		run := strings.Fields(value.text)
		if at := find(keys, run); at >= 0 && len(r.spellings[value.kind]) > 0 && at+len(run) <= len(tokens) {
			places = append(places, namePlace{value.kind, at, at + len(run)})
		}
	}
	for at := 1; at < min(len(tokens), commandWords); at++ {
		const someName = "Sam"
		for _, value := range r.openValues(r.guess(ctx, edited(tokens, edit{from: at, to: at + 1, words: someName}))) {
			if value.text == plain(someName) && len(r.spellings[value.kind]) > 0 {
				places = append(places, namePlace{value.kind, at, at + 1})
			}
		}
	}
	return places
}

// withNamesSpelt writes a name as the user does, where only one of theirs has just its sound: no recogniser can tell Jon from John.
func (r reader) withNamesSpelt(ctx context.Context, tokens []token) []token {
	for _, place := range r.namePlaces(ctx, tokens) {
		heard := alike.Sound(joinedKeys(tokens[place.from:place.to]))
		var same []string
		for _, name := range r.spellings[place.kind] {
			if name.sound == heard {
				same = append(same, name.written)
			}
		}
		if len(same) == 1 && isCapitalised(tokens[place.from].written) {
			spelt := token{written: same[0] + endMarks(tokens[place.to-1].written), key: keyOf(same[0]), probability: tokens[place.from].probability}
			return slices.Replace(slices.Clone(tokens), place.from, place.to, spelt)
		}
	}
	return tokens
}

// nameEdits offers the user's names that sound most like what stands in a name's place.
func (r reader) nameEdits(ctx context.Context, d draft, tokens []token) (edits []edit) {
	grammars := ""
	if len(d.commands) > 0 {
		grammars = textOf(d.commands[0])
	}
	likeness := map[edit]float32{}
	for _, place := range r.namePlaces(ctx, tokens) {
		for to := place.from + 1; to <= min(place.from+longestName, len(tokens)); to++ {
			heard := alike.Sound(joinedKeys(tokens[place.from:to]))
			for said, name := range r.spellings[place.kind] {
				like, _ := edlib.StringsSimilarity(strings.ToLower(heard), strings.ToLower(name.sound), edlib.Levenshtein)
				if contains(grammars, said) {
					like += heardByGrammar
				}
				if like >= leastLikeness {
					likeness[edit{from: place.from, to: to, words: name.written}] = like
				}
			}
		}
	}
	for e := range likeness {
		edits = append(edits, e)
	}
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(likeness[b], likeness[a]), a.from-b.from, a.to-b.to, strings.Compare(a.words, b.words))
	})
	return edits[:min(len(edits), mostNameEdits)]
}

// withCapitals writes those of an edit's words that are a name in the edited reading as a name is written.
func (r reader) withCapitals(edited Reading, words string) string {
	written := strings.Fields(words)
	for _, value := range r.openValues(edited) {
		for i, word := range written {
			if (value.kind == contactSlot || value.kind == placeSlot) && contains(value.text, word) {
				written[i] = capitalised(word)
			}
		}
	}
	return strings.Join(written, " ")
}
