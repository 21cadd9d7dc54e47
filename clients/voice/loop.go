// Package voice is the hands-free client, and the one owner of the microphone.
// It composes stt (through package ear), the agent and tts.
package voice

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"pipit/clients/session"
	"pipit/clients/voice/ear"
	agentv1 "pipit/proto/pipit/agent/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/settings"
	"pipit/services/platform/gctune"
)

// Event is a line of `pipit listen --json`.
type Event struct {
	// Event is "wake", "heard" or "reply".
	Event string `json:"event"`
	Text  string `json:"text"`
	// At is how many seconds of the input had been consumed.
	At     float64        `json:"at"`
	Status string         `json:"status,omitempty"`
	Steps  []session.Step `json:"steps,omitzero"`
	Source string         `json:"source,omitempty"`
}

// source gives the next frame. It may take its time when the loop is idle.
type source func(ctx context.Context, frameBytes int, idle bool) (ear.Sound, error)

// loop is one run of `pipit listen`.
type loop struct {
	session  *session.Session
	settings settings.Voice
	// mouth is nil for a recording, which waits for each reply instead of going on over it.
	mouth *mouth
	// once listens from the start, and ends after one exchange.
	once bool
	// pushed is push-to-talk.
	pushed  <-chan struct{}
	print   func(Event)
	trouble func(topic string, err error)

	rate     int
	samples  atomic.Int64
	ear      *ear.Ear
	last     *reply
	replying bool
	doubts   int // unclear answers in a row; only replies touch it

	conversation string
	// given is the agent's last answer in this run, the only one that the user can reply to. Only replies touch these.
	given      *agentv1.Answer
	givenWhole bool // it was said to its end
}

func (l *loop) show(event Event) {
	event.At = math.Round(1000*float64(l.samples.Load())/float64(l.rate)) / 1000
	l.print(event)
}

func (l *loop) run(ctx context.Context, read source) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l.conversation = ear.Conversation
	if l.mouth == nil {
		l.conversation += "#" // a recording belongs to the terminal or script that plays it, not to the room
	}
	vocabulary := ear.NewVocabulary(ctx, l.session)
	if l.ear, err = ear.New(ctx, l.session, l.conversation, l.rate, l.settings.Wake, l.settings.Patience, vocabulary); err != nil {
		return err
	}
	news := l.keepWarm(ctx, vocabulary)
	for first := true; ; first = false {
		sound, err := read(ctx, l.ear.FrameBytes(), l.ear.Idle() && !l.replying && !first)
		if err != nil {
			return err
		}
		l.samples.Add(int64(len(sound.Audio) / 2))
		select {
		case <-l.pushed:
			l.begin(ctx, "", true)
		default:
		}
		if first && l.once {
			l.begin(ctx, "", true)
		}
		if l.ear.Idle() && news.Load() != nil {
			l.ear.Learn(ctx, *news.Swap(nil))
		}
		if l.settings.Wake == "" && !l.once && !l.replying {
			l.ear.Listen(true)
		}
		if err := l.hear(ctx, sound); err != nil {
			return err
		}
		if l.replying {
			l.followUp(ctx)
		}
		// A ring that began over the wake word would drown it, and the request with it.
		mayWake := l.ear.MayWake() && !l.replying
		l.mouth.hold(ctx, l.ear.Attending() || mayWake)
		if sound.Last || (l.once && !l.replying && !l.ear.Listening()) {
			return nil
		}
	}
}

func (l *loop) hear(ctx context.Context, sound ear.Sound) error {
	outcome, err := l.ear.Hear(ctx, sound)
	if err != nil {
		if l.mouth == nil || ctx.Err() != nil || !l.session.Home.Up() {
			return err
		}
		l.trouble("recogniser", err)
		sleep(ctx, 2*time.Second)
	}
	if outcome.Woke {
		l.begin(ctx, l.settings.Wake, !outcome.Talking)
	}
	if outcome.Request != nil {
		l.show(Event{Event: "heard", Text: outcome.Request.Text})
		l.last, l.replying = l.answer(ctx, *outcome.Request), true
	}
	return nil
}

// begin drops whatever pipit is saying, and listens.
func (l *loop) begin(ctx context.Context, wake string, chime bool) {
	if l.replying {
		l.last.interrupt()
		l.replying = false
	}
	l.mouth.attend(ctx, true, chime && l.settings.Chime)
	l.ear.Listen(false)
	l.show(Event{Event: "wake", Text: wake})
}

// followUp listens again, with no wake word, once a question has been put.
func (l *loop) followUp(ctx context.Context) {
	if l.mouth == nil {
		<-l.last.done
	}
	select {
	case <-l.last.done:
	default:
		return
	}
	asked := l.last.status == agentv1.Status_STATUS_NEEDS_INPUT || l.last.status == agentv1.Status_STATUS_NEEDS_CONFIRMATION
	if l.replying = false; asked && l.last.delivered {
		l.mouth.attend(ctx, false, l.settings.Chime)
		l.ear.Listen(false)
	}
}

// Well within the shortest time after which a service is likely to idle out.
const warmEvery = 30 * time.Second

// keepWarm uses the services that a request needs now and then, and leaves the latest vocabulary for the loop to take.
func (l *loop) keepWarm(ctx context.Context, vocabulary ear.Vocabulary) *atomic.Pointer[ear.Vocabulary] {
	var news atomic.Pointer[ear.Vocabulary]
	if l.mouth == nil {
		return &news
	}
	go func() {
		for ctx.Err() == nil {
			// No pattern covers this, so it wakes the encoder too.
			_, _ = l.session.Agent().Route(ctx, &agentv1.RouteRequest{Text: "is anybody there", Routing: agentv1.Routing_ROUTING_NO_LLM})
			_, _ = l.mouth.tts.Mute(ctx, &ttsv1.MuteRequest{}) // changes nothing
			sleep(ctx, warmEvery)
			gctune.ReleaseGarbage() // in a quiet room, garbage comes too slowly for Go to collect it
			vocabulary = vocabulary.Refreshed(ctx, l.session)
			news.Store(new(vocabulary))
		}
	}()
	return &news
}
