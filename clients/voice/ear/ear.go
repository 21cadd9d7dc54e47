package ear

import (
	"context"
	"slices"
	"strings"

	"pipit/clients/session"
)

// An answer this many decibels fainter than the request came from someone, or something, else.
const faintAnswer = 18

// Ear hears one stream. It is for one goroutine.
type Ear struct {
	services     services
	conversation string
	patience     float64
	vocabulary   Vocabulary

	tape           tape
	spotter        spotter
	free, commands decoder
	connected      bool
	turn           *turn
	requestLevel   float64
}

// Outcome is what a frame brought. Most bring nothing.
type Outcome struct {
	Woke bool
	// Talking says, with Woke, that the request follows in the same breath.
	Talking bool
	// Closed says that listening for a request is over, and Request is it, if one came.
	Closed  bool
	Request *Reading
}

// Sound is a frame of audio, and what pipit knows of it.
type Sound struct {
	// Audio has FrameBytes, or fewer at the end.
	Audio []byte
	// Own says that pipit's voice may be in it.
	Own bool
	// Said is what pipit has been saying in the last second.
	Said string
	// Last ends the stream.
	Last bool
}

// New connects to the recognisers, for as long as the context lasts. With no wake word, only Listen begins a request.
func New(ctx context.Context, s *session.Session, conversation string, rate int, wake string, patience float64, vocabulary Vocabulary) (*Ear, error) {
	return newEar(ctx, remote{s}, conversation, rate, wake, patience, vocabulary)
}

func newEar(ctx context.Context, s services, conversation string, rate int, wake string, patience float64, vocabulary Vocabulary) (*Ear, error) {
	e := &Ear{services: s, conversation: conversation, patience: patience, vocabulary: vocabulary, tape: tape{rate: rate}}
	e.spotter = spotter{wake: WakeWords(wake), tape: &e.tape}
	return e, e.connect(ctx)
}

// FrameBytes is the size of a Sound's audio.
func (e *Ear) FrameBytes() int { return 2 * (e.tape.rate / FramesPerSecond) }

// connect makes new decoders, which take up from the tape whatever the old ones were in the middle of.
func (e *Ear) connect(ctx context.Context) (err error) {
	e.Close()
	if e.free, err = e.services.openDecoder(ctx, e.tape.rate, nil); err != nil {
		return err
	}
	if e.commands, err = e.services.openDecoder(ctx, e.tape.rate, e.vocabulary.grammar(e.spotter.wake)); err != nil {
		return err
	}
	if len(e.spotter.wake) > 0 {
		if e.spotter.decoder, err = e.services.openDecoder(ctx, e.tape.rate, wakeGrammar(e.spotter.wake)); err != nil {
			return err
		}
	}
	if e.spotter.fed, e.connected = e.spotter.start, true; e.turn != nil {
		e.turn.free, e.turn.commands, e.turn.fed = e.free, e.commands, 0
	}
	return nil
}

// Close frees the recognisers.
func (e *Ear) Close() {
	for _, d := range []decoder{e.free, e.commands, e.spotter.decoder} {
		if d != nil {
			d.close()
		}
	}
	e.connected = false
}

// Learn changes the vocabulary. That takes a moment, so it is best done while Idle.
func (e *Ear) Learn(ctx context.Context, vocabulary Vocabulary) {
	if !vocabulary.equal(e.vocabulary) {
		e.vocabulary = vocabulary
		_ = e.connect(ctx) // Hear tries again
	}
}

// Idle reports that the room is quiet, and that no request is awaited soon.
func (e *Ear) Idle() bool {
	return !e.spotter.running && !e.Attending()
}

// Attending reports that a request is under way, or is expected within seconds.
func (e *Ear) Attending() bool { return e.turn != nil && (e.turn.deadline > 0 || e.turn.begun) }

// MayWake reports that somebody has just begun to speak, and may be saying the wake word.
func (e *Ear) MayWake() bool { return e.spotter.undecided() }

// Listening reports that a request is awaited or under way.
func (e *Ear) Listening() bool { return e.turn != nil }

// Listen takes what is said next as a request, with no wake word. Unless it is to wait for ever, it gives up after some seconds.
func (e *Ear) Listen(forEver bool) {
	if e.turn == nil {
		if e.open(e.tape.end(), 0); forEver {
			e.turn.deadline = 0
		}
	}
}

// Dismiss stops listening for a request.
func (e *Ear) Dismiss() {
	if e.turn == nil {
		return
	}
	e.turn.discardDraft()
	if e.turn.rewind() != nil {
		e.connected = false
	}
	e.turn = nil
}

func (e *Ear) open(at int, peak float64) {
	e.turn = &turn{
		tape: &e.tape, reader: reader{services: e.services, conversation: e.conversation, Vocabulary: e.vocabulary}, free: e.free, commands: e.commands, patience: e.patience,
		opened: at, deadline: at + int(e.patience*longestWait), start: at, lead: at, wake: e.spotter.wake,
		floor: e.tape.quantile(0.1, at-3*second, at), peak: peak,
	}
	if at < second/2 {
		e.turn.floor = 100 // nothing is known of the room yet
	}
}

// Hear takes the next frame. If the stt service has been killed, it starts again and loses nothing.
func (e *Ear) Hear(ctx context.Context, sound Sound) (outcome Outcome, err error) {
	e.tape.add(sound.Audio, sound.Own)
	keep := e.tape.end() - longestSpotting - 4*second
	if e.turn != nil {
		keep = max(min(keep, e.turn.origin()), e.tape.end()-2*longestRequest)
	}
	e.tape.forget(keep)
	for range 2 {
		if !e.connected {
			if err = e.connect(ctx); err != nil {
				continue
			}
		}
		if outcome, err = e.advance(ctx, sound); err == nil {
			return outcome, nil
		}
		e.connected = false
	}
	e.turn, e.spotter.running = nil, false
	return Outcome{}, err
}

func (e *Ear) advance(ctx context.Context, sound Sound) (outcome Outcome, err error) {
	if outcome, err = e.spot(sound); err != nil || e.turn == nil {
		return outcome, err
	}
	if outcome.Closed, err = e.turn.advance(ctx, sound.Last); err != nil || !outcome.Closed {
		return outcome, err
	}
	if outcome.Request = e.turn.request; outcome.Request != nil {
		outcome.Request.Interrupted = e.turn.interrupted()
		if e.turn.beganOverPipit() && !outcome.Request.route.GetWhole() {
			outcome.Request.Doubtful = true // its first words may have been lost
		}
		level := e.tape.quantile(0.95, e.turn.start, e.tape.end())
		if agrees(outcome.Request.Text) && level < e.requestLevel-faintAnswer {
			outcome.Request.UnclearYes = true
		} else {
			e.requestLevel = level
		}
		err = e.spotter.stop()
	}
	if e.turn = nil; err != nil {
		e.connected = false // the request has been heard all the same
	}
	return outcome, nil
}

// spot looks for the wake word. Within a turn it counts only as the first thing said, since a message may contain it.
func (e *Ear) spot(sound Sound) (Outcome, error) {
	if len(e.spotter.wake) == 0 {
		return Outcome{}, nil
	}
	if e.turn != nil && e.turn.speech(e.tape.end()).count > second*3/2 {
		return Outcome{}, e.spotter.stop()
	}
	seen, err := e.spotter.advance(sound.Last, func() (decoder, error) {
		if e.turn != nil {
			return e.free, e.turn.rewind()
		}
		return e.free, nil
	})
	if err != nil || seen == nil || e.soundsLikeWake(sound.Said) {
		return Outcome{}, err
	}
	if e.turn != nil {
		if e.turn.speech(seen.start).count >= leastSpeech {
			return Outcome{}, nil
		}
		if err := e.turn.rewind(); err != nil {
			return Outcome{}, err
		}
	}
	e.open(seen.end, e.tape.quantile(1, seen.start, seen.end))
	e.turn.lead, e.turn.echoUntil = max(seen.start-2*batch, e.tape.first), e.tape.end()+lastEcho
	heard := e.turn.speech(e.tape.end())
	return Outcome{Woke: true, Talking: heard.count >= batch && heard.end >= e.tape.end()-batch && !heard.onlyEcho}, nil
}

// soundsLikeWake also holds for another form of the word, such as its plural.
func (e *Ear) soundsLikeWake(text string) bool {
	longest := slices.MaxFunc(e.spotter.wake, func(a, b string) int { return len(a) - len(b) })
	return strings.Contains(strings.ToLower(text), longest[:max(len(longest)-2, min(len(longest), 4))])
}
