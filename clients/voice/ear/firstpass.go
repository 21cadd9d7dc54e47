package ear

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sttv1 "pipit/proto/pipit/stt/v1"
)

// Scores are log likelihoods. The grammar scores a command far above free recognition, since it expects
// few sentences, and other speech far below. That lead is what keeps other speech from becoming a command.
const (
	// With a lead of this much, and so much more for each word, the speech is made of the grammar's words.
	fittingLead, fittingLeadAWord = 3, 1
	// With less than this the grammar has no say.
	leastLead = -1.5
	// A reading that a recogniser did not offer is taken to score this much under its best.
	unoffered = 3
	// A command this far ahead of the next needs no second pass.
	clearLead = 2
	// A command that is less than this ahead in the end is doubtful.
	doubtfulLead = 1
	// So is one that is less than this ahead, if free recognition heard it with another number.
	overrulingLead = 4
)

// draft is what Vosk makes of an utterance. Its Reading stands if Whisper is not needed, or not to be had.
type draft struct {
	Reading
	// heard is free recognition's own reading.
	heard Reading
	// settled says that the second pass is not needed.
	settled bool
	// rivals are the whole commands that the choice lies between, the best first, if the speech is one.
	rivals []rival
	// Each recogniser's hypotheses, the best first. The grammar may have none.
	free, commands []*sttv1.Hypothesis
}

type rival struct {
	Reading
	score float64
}

// lead is how much more the grammar scores than free recognition.
func (d draft) lead(command *sttv1.Hypothesis) float64 { return command.Score - d.free[0].Score }

func (d draft) grammarHasSay() bool {
	return len(d.commands) > 0 && len(d.commands[0].Words) > 0 && d.lead(d.commands[0]) >= leastLead
}

func (d draft) grammarFits() bool {
	return d.grammarHasSay() && d.lead(d.commands[0]) >= fittingLead+fittingLeadAWord*float64(len(d.commands[0].Words))
}

// firstPass settles answers and clear commands. It wakes no service but the agent, so it can run at every pause.
func (r reader) firstPass(ctx context.Context, free, commands []*sttv1.Hypothesis) draft {
	d := draft{Reading: r.freeReading(ctx, free), free: free, commands: commands}
	d.heard = d.Reading
	if isBareAnswer(d.Text) || d.isAnswer() && !d.route.GetEndsInFreeText() {
		d.settled = true
		return d
	}
	if d.isAnswer() {
		return d
	}
	if d.rivals = r.rivalsIn(ctx, d); len(d.rivals) > 0 {
		r.tieOnNumbers(d)
		d.Reading = winner(d.rivals)
		d.settled = len(d.rivals) == 1 || d.rivals[0].score-d.rivals[1].score >= clearLead
		return d
	}
	d.Reading = r.recover(ctx, d)
	d.settled = d.Text == ""
	return d
}

// freeReading is free recognition's. Mere noises read as nothing.
func (r reader) freeReading(ctx context.Context, free []*sttv1.Hypothesis) (reading Reading) {
	for _, hypothesis := range free {
		joinDigits(hypothesis)
		spellHours(hypothesis)
	}
	if !slices.ContainsFunc(wordsOf(free[0]), func(word string) bool { return !language().Noises.has(word) }) {
		return reading
	}
	reading = r.inConversation(ctx, textOf(free[0]))
	for _, other := range free[1:] {
		if len(other.Words) > 0 {
			reading.Alternatives = append(reading.Alternatives, textOf(other))
		}
		differs := !agrees(textOf(other)) && !language().SoftYes.has(textOf(other))
		reading.UnclearYes = reading.UnclearYes || agrees(reading.Text) && differs
	}
	return reading
}

func isBareAnswer(text string) bool { return language().Yes.has(text) || language().No.has(text) }

// rivalsIn lets both recognisers vote on the whole commands with no free text that either offers.
// It gives none unless one of them is sure that the speech is such a command.
func (r reader) rivalsIn(ctx context.Context, d draft) (rivals []rival) {
	bothOffer := d.grammarHasSay() && d.lead(d.commands[0]) >= 0 && slices.Contains(append([]string{d.Text}, d.Alternatives...), textOf(d.commands[0]))
	if !d.grammarFits() && !bothOffer && !r.isWholeAndClosed(d.Reading) {
		return nil
	}
	var meanings []string
	vote := func(hypotheses []*sttv1.Hypothesis, weight float64) {
		voted := map[string]bool{}
		for _, hypothesis := range hypotheses {
			reading := r.guess(ctx, textOf(hypothesis))
			meaning, support := r.meaning(reading), unoffered+hypothesis.Score-hypotheses[0].Score
			if voted[meaning] || support <= 0 || !r.isWholeAndClosed(reading) || losesWords(d, hypotheses[0], hypothesis) {
				continue
			}
			if !slices.Contains(meanings, meaning) {
				meanings, rivals = append(meanings, meaning), append(rivals, rival{Reading: reading})
			}
			voted[meaning] = true
			rivals[slices.Index(meanings, meaning)].score += weight * support
		}
	}
	if d.grammarFits() {
		vote(d.commands, 2)
	}
	vote(d.free, 1)
	if !d.grammarFits() && d.grammarHasSay() {
		vote(d.commands, 1)
	}
	return rivals
}

// changesNumber holds for the command that free recognition heard whole, but with another number.
func (r reader) changesNumber(d draft, other Reading) bool {
	return r.isWholeAndClosed(d.heard) && other.action() == d.heard.action() && !keepsNumbers(d.heard.Text, other.Text)
}

// tieOnNumbers takes away the grammar's lead over a command that was plainly heard with another number. The grammar
// holds only a sample of the numbers in each place, so its preference for thirteen over thirty may be chance.
func (r reader) tieOnNumbers(d draft) {
	if !r.changesNumber(d, winner(d.rivals)) {
		return
	}
	if at := slices.IndexFunc(d.rivals, func(other rival) bool { return r.meaning(other.Reading) == r.meaning(d.heard) }); at >= 0 {
		d.rivals[at].score = d.rivals[0].score
	}
}

// losesWords holds for a hypothesis that is a command only by leaving out something that was said.
func losesWords(d draft, best, hypothesis *sttv1.Hypothesis) bool {
	text := textOf(hypothesis)
	moreToCome := strings.HasPrefix(d.Text, text+" ") && language().LeadOn.has(lastWord(d.Text))
	return moreToCome || strings.HasPrefix(textOf(best), text+" ") || strings.Contains(text, unknownWord) || negates(d.Text) && !negates(text)
}

// winner sorts the rivals, and gives the best.
func winner(rivals []rival) Reading {
	slices.SortStableFunc(rivals, func(a, b rival) int { return cmp.Compare(b.score, a.score) })
	best := rivals[0].Reading
	best.Doubtful = len(rivals) > 1 && rivals[0].score-rivals[1].score < doubtfulLead
	return best
}

// recover is for speech with free text in it, or that is no clear command. It puts another reading in
// place of free recognition's only to make a whole command of what was none, or to put a known name in the same command.
func (r reader) recover(ctx context.Context, d draft) Reading {
	improves := func(other Reading) bool {
		if !d.isWholeCommand() {
			return other.isWholeCommand()
		}
		return other.isWholeCommand() && other.action() == d.action() && r.knownNames(other) > r.knownNames(d.Reading)
	}
	for _, text := range respelled(d.Text) {
		if other := r.guess(ctx, text); improves(other) && r.isClosed(other) {
			return other
		}
	}
	for _, text := range d.Alternatives {
		if other := r.guess(ctx, text); improves(other) && r.knownNames(other) > 0 && negates(text) == negates(d.Text) {
			return other
		}
	}
	for _, command := range d.commands {
		if d.lead(command) < leastLead || len(command.Words) == 0 {
			break
		}
		other := r.blend(ctx, command, d.free[0])
		said := &sttv1.Hypothesis{Words: []*sttv1.Word{{Text: other.Text}}}
		if improves(other) && keepsNumbers(d.Text, other.Text) && !losesWords(d, d.free[0], said) {
			other.Doubtful = d.lead(command) < 0 && !d.isWholeCommand()
			return other
		}
	}
	return d.Reading
}

// blend gives the grammar's command, with free recognition's words wherever the command takes free text.
func (r reader) blend(ctx context.Context, command, free *sttv1.Hypothesis) Reading {
	words, heard := wordsOf(command), heardDuring(command, free)
	for i, word := range words {
		if word == unknownWord {
			words[i] = heard[i]
		}
	}
	forced := r.guess(ctx, strings.Join(words, " "))
	if !forced.isWholeCommand() {
		return forced
	}
	for _, value := range r.openValues(forced) {
		run := strings.Fields(value.text)
		for i, word := range words {
			if !r.knows(value) && slices.Contains(run, word) {
				words[i] = heard[i]
			}
		}
	}
	blended := r.guess(ctx, strings.Join(words, " "))
	if blended.action() != forced.action() {
		return Reading{}
	}
	return blended
}

// heardDuring gives, for each word of the command, what free recognition heard at that time.
func heardDuring(command, free *sttv1.Hypothesis) []string {
	heard, at := make([]string, len(command.Words)), 0
	for _, word := range free.Words {
		for at+1 < len(heard) && word.Start+word.End > command.Words[at].End+command.Words[at+1].Start {
			at++
		}
		heard[at] = strings.TrimSpace(heard[at] + " " + word.Text)
	}
	return heard
}
