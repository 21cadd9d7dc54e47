package tts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	piperv1 "pipit/proto/pipit/piper/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/language"
	"pipit/services/platform/audio"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/sentence"
	"pipit/services/platform/termux"
)

// A failure can take many seconds, which every reply would otherwise wait out.
const restAfterFailure = 5 * time.Minute

// A PulseAudio server that a client started exits 20 seconds after its last one, and forgets the modules that were loaded.
const sinkLasts = 10 * time.Second

// engines says text with the chosen engine, or with the other when that fails. The natural
// voice and espeak-ng count as one engine, since both go through the player.
type engines struct {
	settings settings.TTS
	events   *rpc.Events
	espeak   espeak
	natural  *natural // or nil
	speaker  speaker
	failed   atomic.Int64 // when the chosen one last did, in Unix seconds
	sinkSeen atomic.Int64 // when PulseAudio last had a real sink
}

func newEngines(ctx context.Context, service *lifecycle.Service, chosen settings.TTS) *engines {
	e := &engines{settings: chosen, events: service.Events, espeak: espeak{settings: chosen}, speaker: speaker{stream: audio.SpeechStream}}
	if chosen.Natural.Path != "" {
		piper := piperv1.NewPiperServiceClient(service.Home.Dial(rpc.Piper))
		e.natural = &natural{lifetime: ctx, piper: piper, events: service.Events, speed: float32(chosen.Rate) / usualRate}
	}
	if chosen.Engine != settings.EngineAndroid {
		e.settings.Engine = settings.EngineEspeak
	}
	return e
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
	language.English().PrepareAloud()
	if e.order()[0] != settings.EngineEspeak || e.checkSink(ctx) != nil {
		return
	}
	e.speaker.prepare()
	if e.natural == nil || !e.natural.prepare() {
		e.espeak.prepare()
	}
}

// synthesize uses the natural voice if that can begin at once. espeak-ng carries on from the sentence at which it fails.
func (e *engines) synthesize(ctx context.Context, lines []string, out sink) error {
	if e.natural == nil || !e.natural.canSay(lines) {
		return e.espeak.synthesize(ctx, lines, out)
	}
	// What was started for this speech may go unused: the voice has loaded since, or the phrase was kept.
	defer e.espeak.spare.discard()
	defer e.natural.phonemes.spare.discard()
	for i, line := range lines {
		if i > 0 {
			if err := breathe(espeakRate, out); err != nil {
				return err
			}
		}
		var unheard error
		err := e.natural.sentence(ctx, line, func(audio []byte) error {
			unheard = out(espeakRate, audio)
			return unheard
		})
		if err == nil {
			continue
		}
		if unheard != nil || ctx.Err() != nil {
			return err
		}
		e.events.Publish("SPEECH FALLBACK", rpc.Message(err), 0)
		return e.espeak.synthesize(ctx, lines[i:], out)
	}
	return nil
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
	return e.speaker.play(ctx, func(out sink) error { return e.synthesize(ctx, lines, out) })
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
