package tts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/language"
	"pipit/services/platform/audio"
	"pipit/services/platform/sentence"
	"pipit/services/platform/termux"
)

// A failure can take many seconds, which every reply would otherwise wait out.
const restAfterFailure = 5 * time.Minute

// A PulseAudio server that a client started exits 20 seconds after its last one, and forgets the modules that were loaded.
const sinkLasts = 10 * time.Second

// engines says text with the chosen engine, or with the other when that fails.
type engines struct {
	settings settings.TTS
	events   *rpc.Events
	espeak   espeak
	speaker  speaker
	failed   atomic.Int64 // when the chosen one last did, in Unix seconds
	sinkSeen atomic.Int64 // when PulseAudio last had a real sink
}

func newEngines(chosen settings.TTS, events *rpc.Events) *engines {
	return &engines{settings: chosen, events: events, espeak: espeak{settings: chosen}, speaker: speaker{stream: audio.SpeechStream}}
}

func within(period time.Duration, then *atomic.Int64) bool {
	return time.Since(time.Unix(then.Load(), 0)) < period
}

func (e *engines) order() []string {
	if !termux.Has(androidCommand) {
		return []string{settings.EngineEspeak}
	}
	order := []string{settings.EngineEspeak, settings.EngineAndroid}
	if (e.settings.Engine == settings.EngineAndroid) != within(restAfterFailure, &e.failed) {
		slices.Reverse(order)
	}
	return order
}

func (e *engines) prepare(ctx context.Context) {
	if language.English().PrepareAloud(); e.order()[0] == settings.EngineEspeak && e.checkSink(ctx) == nil {
		e.espeak.prepare()
		e.speaker.prepare()
	}
}

// linesOf gives the words of each sentence that has any.
func linesOf(text string) (lines []string) {
	for _, one := range sentence.Split(text) {
		if one = language.English().Aloud(one); one != "" {
			lines = append(lines, one)
		}
	}
	return lines
}

func (e *engines) say(ctx context.Context, lines []string) error {
	var failures []string
	for _, engine := range e.order() {
		err := e.sayWith(ctx, engine, lines)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if engine == e.settings.Engine {
			e.failed.Store(time.Now().Unix())
		}
		e.events.Publish("SPEECH FAILURE", engine, 0)
		failures = append(failures, err.Error())
	}
	return errors.New(strings.Join(failures, "; and "))
}

func (e *engines) sayWith(ctx context.Context, engine string, lines []string) error {
	// A hung engine must not hold the speaker for ever.
	words := strings.Join(lines, "\n")
	ctx, cancel := context.WithTimeout(ctx, 12*time.Second+6*speakingTime(words, e.settings.Rate))
	defer cancel()
	if engine == settings.EngineAndroid {
		return sayOnAndroid(ctx, words, e.settings.Rate)
	}
	if err := e.checkSink(ctx); err != nil {
		return err
	}
	return e.speaker.play(ctx, func(out sink) error { return e.espeak.synthesize(ctx, lines, out) })
}

// checkSink notices a phone whose sound driver failed, where PulseAudio plays into nothing and reports success.
func (e *engines) checkSink(ctx context.Context) error {
	if !audio.OnPhone() || within(sinkLasts, &e.sinkSeen) {
		return nil
	}
	silent := func() bool {
		sinks, _ := audio.Devices(ctx, "sinks") // with no server, the player says so
		return slices.Equal(sinks, []string{"auto_null"})
	}
	if silent() {
		if _, err := audio.Pactl(ctx, "load-module", "module-aaudio-sink"); err != nil || silent() {
			return errors.New("PulseAudio has no working output")
		}
	}
	e.sinkSeen.Store(time.Now().Unix())
	return nil
}
