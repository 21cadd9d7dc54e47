package ear

import (
	"context"
	"slices"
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
)

// turn hears one request, and decides when it is over.
type turn struct {
	tape           *tape
	reader         reader
	free, commands *decoder
	patience       float64

	opened     int     // when listening began
	deadline   int     // for speech to begin; zero is never
	echoUntil  int     // before this frame the user may be talking over pipit; after it, pipit's voice is cut out
	floor      float64 // the room's level before the turn
	peak       float64 // the speaker's level, as far as it is known
	start, fed int     // of the utterance that the decoders have

	reading   *Reading
	readUntil int // the end of the speech that it covers
}

// speech describes the frames of the utterance that stand out from the room.
type speech struct {
	end      int
	count    int
	onlyEcho bool
}

func (t *turn) muted(at int, f frame) bool { return f.own && at >= t.echoUntil }

func (t *turn) speech(until int) speech {
	frames := t.tape.span(t.start, t.tape.end())
	peak := t.peak
	for i, f := range frames {
		if !t.muted(t.start+i, f) {
			peak = max(peak, decibels(f.power))
		}
	}
	// The room may have become louder or quieter since.
	floor := t.tape.quantile(0.1, t.tape.end()-3*second, t.tape.end())
	if t.tape.end()-t.opened < 3*second {
		floor = min(floor, t.floor)
	}
	threshold := max(floor+min(12, max(6, (peak-floor)/2)), peak-speechRange, faintest)
	found := speech{onlyEcho: true}
	for i := 1; i < len(frames) && t.start+i < until; i++ {
		if at := t.start + i; !t.muted(at, frames[i]) && decibels(min(frames[i-1].power, frames[i].power)) > threshold {
			found.end, found.count, found.onlyEcho = at+1, found.count+1, found.onlyEcho && frames[i].own
		}
	}
	return found
}

// The faintest sounds of speech are this many decibels under the loudest; a room's echo and breath are lower still.
const speechRange = 33

func (t *turn) unfed() (audio []byte) {
	for i, f := range t.tape.span(t.fed, t.tape.end()) {
		if !t.muted(t.fed+i, f) {
			audio = append(audio, f.audio...)
		}
	}
	t.fed = t.tape.end()
	return audio
}

// rewind empties the decoders. The next advance gives them the utterance again.
func (t *turn) rewind() (err error) {
	if t.fed > t.start {
		_, err = feed(nil, true, t.free, t.commands)
	}
	t.fed = t.start
	return err
}

// advance takes in the tape's new frames. Once the turn is over, t.reading is the request, or nil if none came.
func (t *turn) advance(ctx context.Context, last bool) (over bool, err error) {
	now := t.tape.end()
	heard := t.speech(now)
	if heard.count == 0 {
		t.reading = nil
		if err := t.rewind(); err != nil {
			return false, err
		}
		t.start = max(t.start, now-preRoll)
		t.fed = t.start
		if t.deadline > 0 && slices.ContainsFunc(t.tape.span(now-1, now), func(f frame) bool { return f.own }) {
			t.deadline++
		}
		return last || (t.deadline > 0 && now >= t.deadline), nil
	}
	if heard.end > t.readUntil {
		t.reading = nil
	}
	last = last || now-t.start >= longestRequest
	quiet, look := now-heard.end, lookAfter
	if heard.end-t.start > longRequest {
		look = lookAfterLong
	}
	switch {
	case t.reading != nil:
	case last || quiet >= look:
		responses, err := feed(t.unfed(), true, t.free, t.commands)
		if t.fed = t.start; err != nil {
			return false, err
		}
		reading := t.reader.read(ctx, responses[0].Hypotheses, responses[1].Hypotheses)
		if reading.Text == "" || (!reading.route.GetWhole() && (heard.count < leastSpeech || heard.onlyEcho)) {
			t.start, t.fed = heard.end, heard.end
			return last || (t.deadline > 0 && now >= t.deadline), nil
		}
		t.reading, t.readUntil = &reading, now-1
	case now-t.fed >= batch:
		_, err = feed(t.unfed(), false, t.free, t.commands)
		return false, err
	default:
		return false, nil
	}
	return last || float64(quiet) >= t.patience*float64(t.reader.pause(*t.reading)), nil
}
