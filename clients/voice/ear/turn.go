package ear

import (
	"context"
	"slices"
	"strings"

	sttv1 "pipit/proto/pipit/stt/v1"
)

const (
	// After this much quiet the recognisers are asked, so that their answer is there when the shortest pause is over.
	lookAfter     = 7
	shortestPause = 10
	// Speech that resumes after a look is decoded again from its start, so a long request gets fewer looks.
	longRequest   = 5 * second
	lookAfterLong = second * 7 / 10

	longestWait    = 6 * second // for the request to begin
	longestRequest = 60 * second
	// Sound that is shorter than this, and no command, is a click or the chime.
	leastSpeech = 8
	// The wake word stops pipit's voice, but not at once.
	lastEcho = second * 3 / 2
	// A question that pipit has asked may be heard for this long after listening begins.
	questionEcho    = second
	gapBetweenWords = second / 5
	// The grammar expects the wake word and free recognition does not, which says nothing about the command.
	wakeAdvantage = 9
)

// turn hears one request, and decides when it is over.
type turn struct {
	tape           *tape
	reader         reader
	free, commands decoder
	patience       float64

	opened     int     // when listening began
	deadline   int     // for speech to begin; zero is never
	echoUntil  int     // before this frame the user may be talking over pipit; after it, pipit's voice is cut out
	floor      float64 // the room's level before the turn
	peak       float64 // the wake word's level, or zero
	wake       []string
	lead       int // where the wake word begins, or else opened
	start, fed int // of the utterance; fed is how many frames the decoders have

	begun     bool // something has been heard
	warm      warmer
	draft     *draft   // of the utterance so far, while the speaker pauses
	pass      *pass    // over that draft
	request   *Reading // set when the turn is over, if one came
	readUntil int      // the end of the audio that it covers
	wordsEnd  int      // where its last word ends, which may be a sound too soft for the threshold
	reread    bool
}

// speech describes the frames of the utterance that stand out from the room.
type speech struct {
	start    int
	end      int
	count    int
	onlyEcho bool
}

func (t *turn) muted(at int, f frame) bool { return f.own && at >= t.echoUntil }

// threshold is the level over which a frame is taken for speech.
func (t *turn) threshold() float64 {
	now, peak := t.tape.end(), 0.0
	for i, f := range t.tape.span(t.start, now) {
		if !t.muted(t.start+i, f) {
			peak = max(peak, decibels(f.power))
		}
	}
	room := t.tape.quantile(0.1, now-3*second, now)
	if now-t.opened < 3*second {
		room = min(room, t.floor)
	}
	overRoom := room + min(12, max(6, (max(peak, t.peak)-room)/2))
	// Automatic gain, or a fan that starts, leaves more noise after the words than there was before them.
	overLull := min(t.tape.quantile(0, now-lookAfter, now)+8, peak-14)
	return max(overRoom, overLull, peak-speechRange, faintest)
}

func (t *turn) speech(until int) speech {
	frames, threshold := t.tape.span(t.start, t.tape.end()), t.threshold()
	found := speech{onlyEcho: true}
	for i := 1; i < len(frames) && t.start+i < until; i++ {
		if at := t.start + i; !t.muted(at, frames[i]) && decibels(min(frames[i-1].power, frames[i].power)) > threshold {
			if found.count == 0 {
				found.start = at
			}
			found.end, found.count, found.onlyEcho = at+1, found.count+1, found.onlyEcho && frames[i].own
		}
	}
	return found
}

// interrupted reports whether words may have been lost under pipit's voice: it spoke after the
// request had begun, or it had only just stopped saying something that the user was not waiting for.
func (t *turn) interrupted() bool {
	began := t.speech(t.tape.end()).start
	from := min(began, max(began-gapBetweenWords, t.opened+questionEcho))
	for i, f := range t.tape.span(from, t.tape.end()) {
		if t.muted(from+i, f) {
			return true
		}
	}
	return false
}

// beganOverPipit holds for a request that followed the wake word before pipit's voice had stopped.
func (t *turn) beganOverPipit() bool {
	began := t.speech(t.tape.end()).start
	return slices.ContainsFunc(t.tape.span(began, began+1), func(f frame) bool { return f.own })
}

// The faintest sounds of speech are this many decibels under the loudest; a room's echo and breath are lower still.
const speechRange = 33

// origin is where decoding begins. In one breath that is before the wake word, since a cut between words costs the next one.
func (t *turn) origin() int {
	if t.start == t.opened {
		return t.lead
	}
	return t.start
}

// audioFrom leaves out pipit's own voice.
func (t *turn) audioFrom(from int) (audio []byte) {
	for i, f := range t.tape.span(from, t.tape.end()) {
		if !t.muted(from+i, f) {
			audio = append(audio, f.audio...)
		}
	}
	return audio
}

func (t *turn) unfed() []byte {
	audio := t.audioFrom(t.origin() + t.fed)
	t.fed = t.tape.end() - t.origin()
	return audio
}

func (t *turn) utterance() utterance {
	said := utterance{samples: t.audioFrom(t.origin()), rate: t.tape.rate}
	if t.origin() < t.start {
		said.opening = capitalised(strings.Join(t.wake, " ")) + ","
	}
	return said
}

// discardDraft is for when the speaker goes on, or the turn is abandoned.
func (t *turn) discardDraft() {
	if t.pass != nil {
		t.pass.cancel()
	}
	t.draft, t.pass = nil, nil
}

// rewind empties the decoders. The next advance gives them the utterance again.
func (t *turn) rewind() (err error) {
	if t.fed > 0 {
		_, err = feed(nil, true, t.free, t.commands)
	}
	t.fed = 0
	return err
}

// look finishes the utterance as it stands, and reads it.
func (t *turn) look(ctx context.Context) (draft, error) {
	responses, err := feed(t.unfed(), true, t.free, t.commands)
	if t.fed = 0; err != nil {
		return draft{}, err
	}
	free, commands := responses[0].Hypotheses, responses[1].Hypotheses
	for _, hypothesis := range commands {
		if len(t.wake) > 0 && find(wordsOf(hypothesis), t.wake) >= 0 {
			hypothesis.Score -= wakeAdvantage
		}
	}
	for _, hypothesis := range slices.Concat(free, commands) {
		hypothesis.Words = t.afterWake(hypothesis)
	}
	if t.readUntil, t.wordsEnd = t.tape.end()-1, 0; len(free[0].Words) > 0 {
		t.wordsEnd = t.origin() + t.tape.framesIn(free[0].Words[len(free[0].Words)-1].End)
	}
	return t.reader.firstPass(ctx, free, commands), nil
}

// afterWake drops the wake word, by its text where that was heard and otherwise by its time.
func (t *turn) afterWake(hypothesis *sttv1.Hypothesis) []*sttv1.Word {
	words := hypothesis.Words
	within := func(seconds float64) bool { return t.origin()+t.tape.framesIn(seconds) < t.start }
	if at := find(wordsOf(hypothesis), t.wake); len(t.wake) > 0 && (at == 0 || at > 0 && within(words[at].Start)) {
		return words[at+len(t.wake):]
	}
	return slices.DeleteFunc(words, func(word *sttv1.Word) bool { return within((word.Start + word.End) / 2) })
}

// advance takes in the tape's new frames. Once the turn is over, t.request is the request, or nil if none came.
func (t *turn) advance(ctx context.Context, last bool) (over bool, err error) {
	now := t.tape.end()
	heard := t.speech(now)
	if t.begun = heard.count > 0; !t.begun {
		t.discardDraft()
		if err := t.rewind(); err != nil {
			return false, err
		}
		t.start = max(t.start, now-preRoll)
		if t.deadline > 0 && slices.ContainsFunc(t.tape.span(now-1, now), func(f frame) bool { return f.own }) {
			t.deadline++
		}
		return last || (t.deadline > 0 && now >= t.deadline), nil
	}
	if heard.end > t.readUntil {
		t.discardDraft()
		t.reread = false
	}
	// A soft last word may have been cut off, or not begun.
	rereadDue := last || now-t.readUntil >= shortestPause
	mayReread := !t.reread && heard.end-t.start <= longRequest
	if t.draft != nil && t.pass == nil && !t.draft.settled && mayReread && rereadDue {
		t.draft, t.reread, mayReread = nil, true, false
	}
	outOfTime := now-t.start >= longestRequest
	last = last || outOfTime
	quiet, look := now-heard.end, lookAfter
	if heard.end-t.start > longRequest {
		look = lookAfterLong
	}
	passOver := func() (bool, error) {
		t.discardDraft()
		t.start = max(heard.end, now-lookAfter)
		return last || (t.deadline > 0 && now >= t.deadline), nil
	}
	switch {
	case t.draft != nil:
	case last || quiet >= look:
		d, err := t.look(ctx)
		if err != nil {
			return false, err
		}
		if d.Text == "" || (!d.route.GetWhole() && (heard.count < leastSpeech || heard.onlyEcho)) {
			return passOver()
		}
		if outOfTime && now-t.wordsEnd < second {
			d.CutOff, d.settled = true, true
		}
		t.draft = &d
	case now-t.origin()-t.fed >= batch:
		responses, err := feed(t.unfed(), false, t.free, t.commands)
		if err == nil {
			t.warm.consider(ctx, t.reader, withoutWake(responses[0].Partial, t.wake))
		}
		return false, err
	default:
		return false, nil
	}

	pausedFor := func(reading Reading) bool {
		return last || float64(now-max(heard.end, t.wordsEnd)) >= t.patience*float64(t.reader.pause(reading))
	}
	// The second pass runs during the rest of the pause. Only at its end is it waited for, so its speed changes no outcome.
	if t.pass == nil && (!mayReread || pausedFor(t.draft.Reading)) {
		t.pass = startPass(ctx, t.reader, *t.draft, t.utterance())
	}
	if !pausedFor(t.draft.Reading) {
		return false, nil
	}
	reading := t.pass.wait()
	if reading.Text == "" {
		return passOver()
	}
	if !pausedFor(reading) {
		return false, nil
	}
	t.request = &reading
	return true, nil
}

func withoutWake(text string, wake []string) string {
	words := strings.Fields(text)
	if at := find(words, wake); at >= 0 {
		words = words[at+len(wake):]
	}
	return strings.Join(words, " ")
}
