package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

// The loop says this while a slow answer is coming, so it is not the answer.
const holdingPhrase = "One moment."

// speaker is a user who talks to a listening sandbox.
type speaker struct {
	*stage
	box   *sandbox
	judge *sandbox // places the end of speech, without warming the other
	wake  []byte
}

func spokenSuite(ctx context.Context, r *run) error {
	return timeSpoken(ctx, r, func(h *household) ([]featureSet, error) {
		withModel, err := modelFeatures(r, 1)
		for _, f := range withModel { // what a home derives once is timed by the typed suite
			if f.action != "" && f.chosen() {
				_ = h.do(ctx, "ask", f.inputs[0]) // a fault shows again when it is timed
			}
		}
		return []featureSet{toolFeatures, modelFeatures}, err
	})
}

// timeSpoken has a new household prepared, and then says the requests of its features.
func timeSpoken(ctx context.Context, r *run, prepare func(*household) ([]featureSet, error)) error {
	wakes, err := r.recordings(ctx, "wake-computer")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	room, err := openStage(ctx, r)
	if err != nil {
		return err
	}
	h, err := newHousehold(ctx, r)
	if err != nil {
		return err
	}
	judge, err := r.runningSandbox(ctx, "")
	if err != nil {
		return err
	}
	sets, err := prepare(h)
	if err != nil {
		return err
	}
	room.admit(h.sandbox)
	s := speaker{room, h.sandbox, judge, wakes[0].samples}
	return errors.Join(h.do(ctx, "config", "set", "voice.listen", "true"), h.measure(ctx, r, []way{{
		name: "voice", rounds: 1,
		offers: func(f feature) bool { return f.action != "" && (f.said != nil || len(f.inputs[0]) <= longestSaid) },
		start:  func() error { return h.do(ctx, "up") },
		use: func(f feature, input string) (float64, error) {
			if f.said != nil {
				input = f.said[slices.Index(f.inputs, input)]
			}
			return s.use(ctx, f, input)
		},
	}}, sets...))
}

// About twenty seconds of speech. In more, Vosk mishears so much that the request is another.
const longestSaid = 300

func (s speaker) use(ctx context.Context, f feature, text string) (float64, error) {
	millis, err := s.exchange(ctx, s.wake, text)
	if f.confirmed && err == nil {
		var more float64
		more, err = s.exchange(ctx, nil, "yes please") // flite's bare "yes" is near enough to "us" to be asked about
		millis += more
	}
	if err != nil {
		return 0, err
	}
	var last *agentv1.Turn
	for range 100 { // a reply is spoken while it is still being written
		history, err := s.box.Agent().History(ctx, &agentv1.HistoryRequest{Limit: 1})
		if err != nil {
			return 0, err
		}
		if len(history.Turns) > 0 {
			last = history.Turns[0]
			break
		}
		if _, err := s.say(roomNoise(0.2)); err != nil {
			return 0, err
		}
	}
	if last.GetStatus() != agentv1.Status_STATUS_DONE || !slices.Contains(last.Actions, f.action) {
		return 0, fmt.Errorf("it was not done: %v", last)
	}
	_, err = s.tts().Stop(ctx, &ttsv1.StopRequest{}) // the answer may be long
	return millis, errors.Join(err, s.box.do(ctx, "history", "clear"))
}

// exchange says a text once pipit is at rest, and gives the wait for the answer.
func (s speaker) exchange(ctx context.Context, wake []byte, text string) (millis float64, err error) {
	samples, err := speak(ctx, "rms", text, s.judge.file("said.wav"))
	if err = errors.Join(err, s.settle(s.box)); err != nil {
		return 0, err
	}
	return s.timeAnswer(ctx, wake, recording{text, samples})
}

var errNoAnswer = errors.New("got no answer")

// timeAnswer plays a request, and times the wait from its last word until the answer begins to sound.
func (s speaker) timeAnswer(ctx context.Context, wake []byte, request recording) (millis float64, err error) {
	end, err := endOfSpeech(ctx, s.judge, request.samples)
	if err != nil {
		return 0, err
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	answering := make(chan time.Time, 1)
	go func() {
		for playing := range rpc.Receive(s.tts().WatchPlayback(watching, &ttsv1.WatchPlaybackRequest{})) {
			if text := playing.GetText(); text != "" && text != holdingPhrase {
				answering <- time.Now()
				return
			}
		}
	}()
	lead := slices.Concat(roomNoise(0.5), wake)
	began, err := s.say(slices.Concat(lead, request.samples))
	ended := began.Add(time.Duration((secondsOf(lead) + end) * float64(time.Second)))
	for err == nil && len(answering) == 0 {
		if _, err = s.say(roomNoise(0.1)); time.Since(ended) > 30*time.Second {
			return 0, fmt.Errorf("%q %w", request.name, errNoAnswer)
		}
	}
	if err == nil {
		_, err = s.say(roomNoise(0.4))
	}
	for err == nil && s.wait("pipit", ended) == noSound && millisSince(ended) < noSound {
		_, err = s.say(roomNoise(0.1))
	}
	if err != nil {
		return 0, err
	}
	return max(s.wait("pipit", ended), (<-answering).Sub(ended).Seconds()*1000), nil
}

func (s speaker) tts() ttsv1.TtsServiceClient { return ttsv1.NewTtsServiceClient(s.box.Conn(rpc.TTS)) }
