package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/clients/cli"
	agentv1 "pipit/proto/pipit/agent/v1"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

const naturalVoice = "tts.engine = 'piper'\n"

var dictatedMessages = []string{
	"send a message to Sam saying I am running late and will be there after lunch",
	"send a message to Sam saying the keys are under the mat",
	"send a message to Sam that dinner is ready",
	"send a text to Sam saying could you pick up some bread on your way home",
	"send a text to Sam saying the train was cancelled so I am taking the bus",
}

// typicalReplies have no figures, which a recogniser may write in several ways.
var typicalReplies = []string{
	"Your timer has stopped.",
	"How long should the timer be?",
	"I added milk, eggs and flour to your shopping list.",
	"Tomorrow will be cloudy, with light rain in the morning and a fresh wind from the west.",
	"I did not follow that.",
	"Shall I send this to your sister: the parcel has arrived?",
	"The battery is almost empty, and the phone is not charging.",
	"You have no new mail.",
	"I handed the message to the phone, but cannot tell whether it was delivered.",
	"Reminder: water the plants before you leave.",
}

// caller is a user who talks to a listening rig, and is answered in the natural voice.
type caller struct {
	speaker
	rig *rig
}

// newCaller leaves it to the suite to have the rig listen.
func newCaller(ctx context.Context, r *run) (*caller, error) {
	wakes, err := r.recordings(ctx, "wake-computer")
	if err != nil {
		return nil, err
	}
	room, err := openStage(ctx, r)
	if err != nil {
		return nil, err
	}
	judge, err := r.runningSandbox(ctx, "offline = true\ntts.engine = 'espeak'\n")
	if err != nil {
		return nil, err
	}
	box, err := r.weighedSandbox(ctx, "offline = true")
	if err != nil {
		return nil, err
	}
	room.admit(box)
	g, err := newRig(box)
	return &caller{speaker{room, box, judge, wakes[0].samples}, g}, errors.Join(err, g.script("termux-contact-list", `echo '[{"name": "Sam", "number": "+15555550100"}]'`))
}

// listen starts the voice loop, and returns when the natural voice is loaded and a new home's work is done.
func (c *caller) listen(ctx context.Context, config string) error {
	if err := c.rig.configure(ctx, "offline = true\nvoice.listen = true\n"+naturalVoice+config); err != nil {
		return err
	}
	if _, err := firstAudio(ctx, c.box, "Ready."); err != nil {
		return err
	}
	if c.rig.pid(ctx, rpc.Piper) == 0 {
		return errors.New("the natural voice does not load: see `pipit doctor`")
	}
	if _, err := c.say(roomNoise(2)); err != nil {
		return err
	}
	return c.settle(c.box)
}

// ask says the wake word and a request. It gives the wait for the answer, and the spoken requests' actions meanwhile.
func (c *caller) ask(ctx context.Context, request recording) (millis float64, actions []string, err error) {
	began := time.Now()
	if millis, err = c.timeAnswer(ctx, c.wake, request); err != nil {
		return 0, nil, err
	}
	history, err := c.rig.Agent().History(ctx, &agentv1.HistoryRequest{Conversation: "voice"})
	if err != nil {
		return 0, nil, err
	}
	for _, turn := range history.Turns {
		if turn.Time.AsTime().After(began) && !slices.Contains(turn.Actions, "chat") {
			actions = append(actions, turn.Actions...)
		}
	}
	cli.Note("%s: %.0f ms, for %v", request.name, millis, slices.Compact(slices.Clone(actions)))
	_, err = c.tts().Stop(ctx, &ttsv1.StopRequest{}) // the answer may be long
	return millis, actions, err
}

// timings are of requests that were each made from rest.
type timings struct {
	waits     []float64
	missed    int   // reached no tool
	processes int32 // the most after any of them
}

func (c *caller) timeEach(ctx context.Context, requests []recording) (all timings, err error) {
	for _, request := range requests {
		_ = c.rig.do(ctx, "ask", "--yes", "cancel all timers") // or one would ring over a later request; it fails if there is none
		if err := errors.Join(c.rig.do(ctx, "history", "clear"), c.settle(c.box)); err != nil {
			return all, err
		}
		millis, actions, err := c.ask(ctx, request)
		if err != nil {
			return all, err
		}
		if len(actions) == 0 {
			all.missed++
		}
		all.waits, all.processes = append(all.waits, millis), max(all.processes, c.rig.status(ctx).Processes)
	}
	return all, nil
}

func (c *caller) recorded(ctx context.Context, texts ...string) (requests []recording, err error) {
	for _, text := range texts {
		samples, err := speak(ctx, "rms", text, c.judge.file("said.wav"))
		if err != nil {
			return nil, err
		}
		requests = append(requests, recording{text, samples})
	}
	return requests, nil
}

func naturalSuite(ctx context.Context, r *run) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	commands, err := r.recordings(ctx, "speech")
	if err != nil {
		return err
	}
	commands = slices.DeleteFunc(commands, func(command recording) bool {
		action := spokenActions[command.name].Action
		return action == "" || action == "chat"
	})
	c, err := newCaller(ctx, r)
	if err != nil {
		return err
	}
	if err := c.listen(ctx, ""); err != nil {
		return err
	}
	messages, err := c.recorded(ctx, dictatedMessages...)
	if err != nil {
		return err
	}
	r.report(measure{Name: "processes while listening, with the voice loaded", Value: float64(c.rig.status(ctx).Processes)}.atMost(12))
	most := int32(0)
	for _, kind := range []struct {
		name     string
		requests []recording
		target   float64
	}{{"a command", commands, 300}, {"a dictated message", messages, 1300}} {
		all, err := c.timeEach(ctx, kind.requests)
		if err != nil {
			return err
		}
		most = max(most, all.processes)
		name := fmt.Sprintf("end of speech to first reply audio, in the natural voice: %s, median of %d", kind.name, len(all.waits))
		r.report(measure{Name: name, Value: median(all.waits), Unit: "ms"}.atMost(kind.target))
		r.report(measure{Name: "the same, slowest", Value: slices.Max(all.waits), Unit: "ms"})
		r.report(measure{Name: "of those, reached no tool", Value: float64(all.missed)}.atMost(0))
	}
	r.report(measure{Name: "processes just after a request, most", Value: float64(most)}.atMost(20))
	if err := c.compareWithEspeak(ctx, r); err != nil {
		return err
	}
	r.report(measure{Name: "times that espeak-ng stood in", Value: c.rig.countEvents(ctx, "SPEECH FALLBACK")}.atMost(0))
	return nil
}

// compareWithEspeak has both voices say replies that neither has said before.
func (c *caller) compareWithEspeak(ctx context.Context, r *run) error {
	var waits, understood [2]float64
	for i, box := range []*sandbox{c.box, c.judge} {
		var each []float64
		files := []string{"transcribe"}
		for n, reply := range typicalReplies {
			millis, err := firstAudio(ctx, box, reply)
			if err != nil {
				return err
			}
			each, files = append(each, millis), append(files, box.file(fmt.Sprintf("reply%d.wav", n)))
			if err := box.do(ctx, "say", "--speak-to", files[n+1], reply); err != nil {
				return err
			}
		}
		heard, _, err := c.judge.pipit(ctx, files...)
		if err != nil {
			return err
		}
		waits[i], understood[i] = median(each), wordF1(heard, strings.Join(typicalReplies, " "))
	}
	r.report(measure{Name: "a new sentence to its first audio, median", Value: waits[0], Unit: "ms"}.against("espeak-ng", waits[1]))
	r.report(measure{Name: "words that `transcribe` understands (F1)", Value: understood[0], Unit: "%"}.againstRate("espeak-ng", understood[1]).atLeast(95))
	return nil
}

// firstAudio times the first piece of a text's audio, and then takes the rest.
func firstAudio(ctx context.Context, box *sandbox, text string) (millis float64, err error) {
	started := time.Now()
	for _, err := range rpc.Receive(ttsv1.NewTtsServiceClient(box.Conn(rpc.TTS)).Synthesize(ctx, &ttsv1.SynthesizeRequest{Text: text})) {
		if err != nil {
			return 0, err
		}
		if millis == 0 {
			millis = millisSince(started)
		}
	}
	return millis, nil
}

// countEvents counts among the last thousand.
func (s *sandbox) countEvents(ctx context.Context, kind string) (count float64) {
	for response := range rpc.Receive(s.Launcher().Watch(ctx, &launcherv1.WatchRequest{Recent: 1000})) {
		if response.GetEvent().GetKind() == kind {
			count++
		}
	}
	return count
}
