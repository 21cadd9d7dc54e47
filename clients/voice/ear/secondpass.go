package ear

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	whisperv1 "pipit/proto/pipit/whisper/v1"
	"pipit/services/platform/audio"
)

const (
	// Whisper takes 30 seconds at once, and is worse at the very end of them.
	longestClip = 28 // seconds
	mostRivals  = 4
	// If Whisper hears nobody, Vosk has made up to this many words of a noise.
	wordsInNoise = 2
	// If Vosk heard less than this share of Whisper's words, Whisper may have made them up.
	leastShareHeard = 1.0 / 3
	// Speech that leads by this much for each word is all in the grammar's words, even if they make no pattern.
	nearLeadAWord = 2
)

// utterance is the audio of a request.
type utterance struct {
	samples []byte
	rate    int
	// opening is the wake word, if the audio begins with it.
	opening string
}

func (u utterance) clips() (clips []*whisperv1.Clip) {
	for rest, opening := u.samples, u.opening; len(rest) > 0; opening = "" {
		length := audio.FirstPiece(rest, u.rate, longestClip)
		clips = append(clips, &whisperv1.Clip{Audio: audio.Resample(rest[:length], u.rate, audio.WhisperRate), Opening: opening, Context: language().Context})
		rest = rest[length:]
	}
	return clips
}

// secondPass has Whisper decide what Vosk could not. Without Whisper, Vosk's reading stands.
func (r reader) secondPass(ctx context.Context, d draft, said utterance) Reading {
	if d.settled {
		return d.Reading
	}
	clips := said.clips()
	if len(d.rivals) > 0 {
		return r.referee(ctx, d, clips[0])
	}
	near, isNear := r.nearCommand(ctx, d)
	tokens, err := r.transcript(ctx, clips)
	shareHeard := d.shareHeard(tokens)
	unconfirmed := shareHeard < leastShareHeard
	if unconfirmed && contains(plain(language().Context), plain(writtenOut(tokens))) {
		tokens = nil // it has only read its context back
	}
	plainlyWhole := d.route.GetWhole() && d.Text == textOf(d.free[0])
	switch {
	case len(tokens) == 0 && isNear:
		return near
	case err == nil && len(tokens) == 0 && !plainlyWhole && len(d.free[0].Words) <= wordsInNoise:
		return Reading{}
	case len(tokens) == 0:
		return d.Reading
	}
	text, doubtful := writtenOut(tokens), false
	r.patternsOnly = r.inConversation(ctx, text).route.GetWhole()
	if len(clips) == 1 {
		text, doubtful = r.merge(ctx, d, tokens, clips[0])
	}
	reading := r.inConversation(ctx, r.withAddress(ctx, r.withoutStrayMarks(ctx, text)))
	reading.Doubtful = doubtful || unconfirmed || shareHeard < 1 && r.understand(ctx, reading.Text).isHinted()
	// A lone word that means nothing may be a misheard yes, as "this" often is.
	reading.UnclearYes = d.UnclearYes || len(tokens) == 1 && !reading.route.GetWhole()
	if d.isAnswer() && !reading.route.GetWhole() {
		return d.Reading
	}
	if isNear && !reading.route.GetWhole() {
		near.Doubtful = r.meaning(near) != r.meaning(r.understand(ctx, reading.Text))
		return near
	}
	// Whisper writes "Yes." and "Okay." for many a grunt, so it never makes a yes on its own.
	if reading.IsYes() && !reading.route.GetEndsInFreeText() {
		d.UnclearYes = true
		return d.Reading
	}
	return reading
}

// shareHeard is how much of a text is in the nearest of Vosk's readings, from 0 to 1.
func (d draft) shareHeard(tokens []token) (share float64) {
	hypotheses := d.free
	if d.grammarHasSay() {
		hypotheses = slices.Concat(d.free, d.commands)
	}
	for _, hypothesis := range hypotheses {
		heard := len(tokens)
		for _, differing := range differences(tokens, tokensOf(textOf(hypothesis))) {
			heard -= differing.to - differing.from
		}
		share = max(share, float64(heard)/float64(max(len(tokens), 1)))
	}
	return share
}

// referee adds Whisper's opinion of each rival to Vosk's.
func (r reader) referee(ctx context.Context, d draft, clip *whisperv1.Clip) Reading {
	rivals := slices.Clone(d.rivals[:min(len(d.rivals), mostRivals)])
	var texts []string
	for _, rival := range rivals {
		texts = append(texts, capitalised(rival.Text)+".")
	}
	scores, err := r.services.rate(ctx, clip, texts)
	if err != nil {
		return d.Reading
	}
	for i, score := range scores {
		rivals[i].score += score
	}
	best := winner(rivals)
	if r.changesNumber(d, best) && len(rivals) > 1 && rivals[0].score-rivals[1].score < overrulingLead {
		best.Doubtful = true
	}
	return best
}

// nearCommand is the grammar's reading of a command that strays from its pattern, as one whose first word was lost does.
func (r reader) nearCommand(ctx context.Context, d draft) (near Reading, ok bool) {
	if !d.grammarFits() || d.route.GetWhole() {
		return near, false
	}
	best := d.commands[0]
	if d.lead(best) < nearLeadAWord*float64(len(best.Words)) || losesWords(d, best, best) {
		return near, false
	}
	near = r.understand(ctx, textOf(best))
	near.Doubtful = r.meaning(near) != r.meaning(r.understand(ctx, d.Text))
	return near, r.isClosed(near)
}

// transcript is all that Whisper hears, or nothing.
func (r reader) transcript(ctx context.Context, clips []*whisperv1.Clip) (tokens []token, err error) {
	for _, clip := range clips {
		words, err := r.services.transcribe(ctx, clip)
		if err != nil {
			return nil, err
		}
		for _, word := range words {
			for _, t := range tokensOf(word.Text) {
				t.probability = word.Probability
				tokens = append(tokens, t)
			}
		}
	}
	return tokens, nil
}

// A comma this early is in the words of the command, not in its message.
const commandWords = 6

// withoutStrayMarks drops the punctuation that Whisper puts at a breath in a command:
// "Message, Sam, that I am late", "Set a timer. For ten minutes."
func (r reader) withoutStrayMarks(ctx context.Context, text string) string {
	words, keys := strings.Fields(text), plainWords(text)
	for i := range min(len(words)-1, commandWords) {
		if i == 0 || language().BeforeMessages.has(keys[i+1]) {
			words[i] = strings.TrimSuffix(words[i], ",")
		}
	}
	tidy := strings.Join(words, " ")
	if r.guess(ctx, tidy).isWholeCommand() {
		return tidy
	}
	for i := range len(words) - 1 {
		words[i] = strings.TrimRight(words[i], ",.?!")
	}
	if bare := r.guess(ctx, strings.Join(words, " ")); r.isWholeAndClosed(bare) {
		return bare.Text
	}
	if r.understand(ctx, tidy).isCommand() {
		return tidy
	}
	return text
}

// Whisper writes "sam at example dot com" half as an address.
var halfAnAddress = regexp.MustCompile(`([\w.]+) at ([\w-]+(?:\.[A-Za-z]{2,})+)`)

// withAddress completes a mail address that is the recipient.
func (r reader) withAddress(ctx context.Context, text string) string {
	match := halfAnAddress.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	address := strings.ToLower(match[1] + "@" + match[2])
	completed := r.understand(ctx, strings.Replace(text, match[0], address, 1))
	if slices.Contains(r.openValues(completed), openValue{contactSlot, address}) {
		return completed.Text
	}
	return text
}

// pass is a second pass that runs in the background.
type pass struct {
	cancel context.CancelFunc
	// wait gives the result, as often as it is called.
	wait func() Reading
}

func startPass(ctx context.Context, r reader, d draft, said utterance) *pass {
	ctx, cancel := context.WithCancel(ctx)
	p := &pass{cancel, sync.OnceValue(func() Reading {
		defer cancel()
		return r.secondPass(ctx, d, said)
	})}
	go p.wait()
	return p
}

// Speech of more words than this is seldom a command with no free text.
const longestPlainCommand = 8

// warmer has Whisper loaded while the user is still talking, once the words so far show that it will be needed.
type warmer struct {
	seen string
	done bool
}

func (w *warmer) consider(ctx context.Context, r reader, partial string) {
	if w.done || partial == w.seen || partial == "" {
		return
	}
	w.seen = partial
	reading := r.guess(ctx, partial)
	dictating := slices.ContainsFunc(r.openValues(reading), func(value openValue) bool { return value.kind == textSlot })
	if w.done = dictating || !reading.isCommand() && len(plainWords(partial)) > longestPlainCommand; w.done {
		go r.services.prepareWhisper(ctx)
	}
}
