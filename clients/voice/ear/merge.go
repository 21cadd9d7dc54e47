package ear

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	whisperv1 "pipit/proto/pipit/whisper/v1"
)

// An edit of Whisper's text is made if Whisper rates it at most this much lower, as a log likelihood.
const (
	// Vosk's preference counts for this much of Whisper's. The reasons below add to it.
	voskWeight = 0.8
	// Where only the wording is at stake, it counts for this much times Whisper's doubt of its own word, less a
	// cost for any change: with real voices Vosk is wrong more often than right about words that Whisper half believes.
	wordingWeight, wordingCost = 1.6, 0.3
	// It makes a whole command of what was none. The reverse costs as much.
	forACommand = 3.0
	// It puts one of the user's names in a command. The reverse costs as much.
	forAName = 7.0
)

const (
	// Words that Whisper is surer of than this are left alone, unless a command or a name depends on them.
	certainWord = 0.9
	// One that it is less sure of than this is a guess, even if it is a name or a figure.
	guessedWord = 0.25
	// Rating one takes about a sixth as long as the transcript.
	mostEdits = 6
	// People say a word or two twice, but seldom more.
	shortestRepeat = 3
)

// edit puts other words in place of some of Whisper's.
type edit struct {
	from, to int
	words    string
	// preference is how much more Vosk likes these words than Whisper's.
	preference float64
	// score starts as the reasons to believe it, and gains Whisper's rating of it over its own text.
	score float64
}

// overlaps also holds for an insertion at the edge of another edit.
func (e edit) overlaps(other edit) bool {
	if e.from == e.to || other.from == other.to {
		return e.from <= other.to && other.from <= e.to
	}
	return e.from < other.to && other.from < e.to
}

// edited makes some edits, which must not overlap. Whisper's punctuation after each is kept.
func edited(tokens []token, edits ...edit) string {
	tokens = slices.Clone(tokens)
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b edit) int { return b.from - a.from }) {
		from, words, marks := e.from, e.words, ""
		if e.to > e.from || e.to == len(tokens) {
			marks = endMarks(tokens[e.to-1].written)
		}
		if joinsWordBefore := words == "" || e.from == len(tokens); joinsWordBefore && from > 0 && marks != "" && !slices.ContainsFunc(edits, func(other edit) bool { return other != e && other.to == from }) {
			from--
			words = strings.TrimRight(tokens[from].written, ",.?!") + " " + words
		}
		if words = strings.TrimSpace(words); words != "" {
			words += marks
		}
		tokens = slices.Replace(tokens, from, e.to, token{written: words})
	}
	return capitalised(strings.Join(strings.Fields(writtenOut(tokens)), " "))
}

// merge corrects Whisper's text where it is unsure and Vosk, or the user's names, offer something that it likes nearly as well.
func (r reader) merge(ctx context.Context, d draft, tokens []token, clip *whisperv1.Clip) (text string, doubtful bool) {
	tokens = r.withNamesSpelt(ctx, withoutRepeats(tokens, tokensOf(textOf(d.free[0]))))
	edits := r.worthRating(ctx, tokens, slices.Concat(r.nameEdits(ctx, d, tokens), r.voskEdits(d, tokens)))
	texts := []string{edited(tokens)}
	if len(edits) == 0 {
		return texts[0], false
	}
	for _, e := range edits {
		texts = append(texts, edited(tokens, e))
	}
	scores, err := r.services.rate(ctx, clip, texts)
	if err != nil {
		return texts[0], false
	}
	for i := range edits {
		edits[i].score += scores[i+1] - scores[0]
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(b.score, a.score) })
	var made []edit
	for _, e := range edits {
		if e.score > 0 && !slices.ContainsFunc(made, e.overlaps) {
			made = append(made, e)
		}
	}
	return edited(tokens, made...), r.hangsOnACloseCall(ctx, tokens, edits, made)
}

// hangsOnACloseCall reports whether a near tie, decided the other way, would give the command another action or value.
func (r reader) hangsOnACloseCall(ctx context.Context, tokens []token, edits, made []edit) bool {
	chosen := r.understand(ctx, edited(tokens, made...))
	if !r.actions[chosen.action()].GetChanges() {
		return false
	}
	for _, e := range edits {
		others, margin := slices.DeleteFunc(slices.Clone(made), e.overlaps), math.Abs(e.score)
		if at := slices.IndexFunc(made, e.overlaps); at < 0 || made[at] != e {
			others = append(others, e)
			if at >= 0 {
				margin = made[at].score - e.score
			}
		}
		if margin >= doubtfulLead {
			continue
		}
		other := r.understand(ctx, edited(tokens, others...))
		if other.isCommand() && r.meaning(other) != r.meaning(chosen) || negates(other.Text) != negates(chosen.Text) {
			return true
		}
	}
	return false
}

// withoutRepeats drops a phrase that Whisper wrote twice in a row and Vosk heard once.
func withoutRepeats(tokens, vosk []token) []token {
	for length := len(tokens) / 2; length >= shortestRepeat; length-- {
		for at := 0; at+2*length <= len(tokens); at++ {
			surplus := len(tokens) - len(vosk)
			if 2*surplus > length && joinedKeys(tokens[at:at+length]) == joinedKeys(tokens[at+length:at+2*length]) {
				return withoutRepeats(slices.Delete(slices.Clone(tokens), at, at+length), vosk)
			}
		}
	}
	return tokens
}

// voskEdits has each place where one of Vosk's readings differs from Whisper's, with how much more Vosk likes its own words there.
func (r reader) voskEdits(d draft, tokens []token) (edits []edit) {
	type opinion struct {
		differences []difference
		score       float64
	}
	opinions := []opinion{{differences(tokens, tokensOf(d.Text)), 0}}
	if d.grammarHasSay() {
		opinions = append(opinions, opinion{differences(tokens, tokensOf(textOf(d.commands[0]))), min(0, d.lead(d.commands[0]))})
	}
	for _, hypothesis := range d.free {
		opinions = append(opinions, opinion{differences(tokens, tokensOf(textOf(hypothesis))), hypothesis.Score - d.free[0].Score})
	}
	scoreOfWhispers := func(e edit) float64 {
		best := -float64(unoffered)
		for _, o := range opinions {
			if !slices.ContainsFunc(o.differences, func(differing difference) bool { return e.overlaps(edit{from: differing.from, to: differing.to}) }) {
				best = max(best, o.score)
			}
		}
		return best
	}
	for _, o := range opinions {
		for _, differing := range o.differences {
			words, ok := inStyleOf(tokens[differing.from:differing.to], differing.other)
			e := edit{from: differing.from, to: differing.to, words: words}
			same := func(other edit) bool { return other.from == e.from && other.to == e.to && other.words == e.words }
			if ok && !strings.Contains(words, unknownWord) && !slices.ContainsFunc(edits, same) {
				e.preference = o.score - scoreOfWhispers(e)
				edits = append(edits, e)
			}
		}
	}
	return edits
}

// inStyleOf writes Vosk's words as Whisper would, for it to rate them fairly. It fails where the two may only
// spell a number differently, as with "4:30" and "four thirty", or "two" and "to".
func inStyleOf(whispers, vosks []token) (words string, ok bool) {
	isNumber := func(t token) bool { return t.key != "" && strings.Trim(t.key, "0123456789") == "" }
	if len(whispers) == 1 && len(vosks) == 1 && isNumber(whispers[0]) {
		if isNumber(vosks[0]) && plain(whispers[0].written) == whispers[0].key {
			return vosks[0].key, true
		}
		if language().Numbers[vosks[0].key] != "" {
			return "", false
		}
	}
	if slices.ContainsFunc(whispers, func(t token) bool { return hasFigures(t.written) && t.probability >= guessedWord }) {
		return "", false
	}
	var written []string
	for i, t := range vosks {
		if isI(t.key) || i == 0 && len(whispers) == len(vosks) && isCapitalised(whispers[0].written) {
			t.written = capitalised(t.written)
		}
		written = append(written, t.written)
	}
	return strings.Join(written, " "), true
}

// worthRating adds to each edit what it does for the command, and keeps the most promising.
func (r reader) worthRating(ctx context.Context, tokens []token, edits []edit) (kept []edit) {
	original := r.understand(ctx, edited(tokens))
	for _, e := range edits {
		text := edited(tokens, e)
		inDoubt := leastProbability(tokens, e) < certainWord && !replacesName(tokens, e)
		completes := !original.isWholeCommand() && r.guess(ctx, text).isWholeCommand()
		if text == "" || !inDoubt && !completes && !r.holdsName(e.words) {
			continue
		}
		other := r.understand(ctx, text)
		if other.isCommand() && negates(original.Text) && !negates(text) {
			continue
		}
		gain := r.gain(original, other)
		e.score = gain + voskWeight*e.preference
		if gain == 0 && !hasFigures(e.words) {
			e.score = wordingWeight*(1-leastProbability(tokens, e))*e.preference - wordingCost
		}
		if e.score > -doubtfulLead && (gain > 0 || inDoubt) {
			e.words = r.withCapitals(other, e.words)
			kept = append(kept, e)
		}
	}
	promise := func(e edit) float64 { return e.score - 3*leastProbability(tokens, e) }
	slices.SortStableFunc(kept, func(a, b edit) int { return cmp.Compare(promise(b), promise(a)) })
	kept = kept[:min(len(kept), mostEdits)]
	// Whisper works out again only what follows the first change from the text before.
	slices.SortStableFunc(kept, func(a, b edit) int { return b.from - a.from })
	return kept
}

// gain is how much more sense an edit makes of the request.
func (r reader) gain(before, after Reading) float64 {
	gain := forAName * float64(r.knownNames(after)-r.knownNames(before))
	switch {
	case negates(after.Text) && !negates(before.Text): // a "don't" must not lose for spoiling the command
		return max(gain, 0)
	case after.isWholeCommand() && !before.isCommand():
		return gain + forACommand
	case after.isWholeCommand() && !before.isWholeCommand():
		return gain + forACommand/2
	case before.isCommand() && !after.isCommand(), before.isWholeCommand() && !after.isWholeCommand():
		return gain - forACommand
	case !after.isWholeCommand() && after.action() != before.action():
		return gain + forACommand*(after.certainty()-before.certainty())
	}
	return gain
}

// replacesName holds for a word with a capital inside the sentence. Vosk expects few names, so its word for one is no evidence.
func replacesName(tokens []token, e edit) bool {
	if leastProbability(tokens, e) < guessedWord {
		return false
	}
	for at := max(e.from, 1); at < e.to; at++ {
		beginsSentence := strings.ContainsAny(endMarks(tokens[at-1].written), ".?!")
		if isCapitalised(tokens[at].written) && !beginsSentence && !isI(tokens[at].key) {
			return true
		}
	}
	return false
}

func isI(key string) bool { return key == "i" || strings.HasPrefix(key, "i'") }

// leastProbability is that of the words that an edit replaces, or of the one that it goes before.
func leastProbability(tokens []token, e edit) float64 {
	from, least := min(e.from, len(tokens)-1), 1.0
	for _, t := range tokens[from:max(e.to, from+1)] {
		least = min(least, t.probability)
	}
	return least
}
