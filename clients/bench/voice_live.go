package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pipit/clients/cli"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/child"
)

const (
	latencyRounds = 2
	quietSeconds  = 30
	plainVosk     = "Vosk's endpointing, then espeak-ng"
)

// runPeer is what a simple assistant does: all audio goes to Vosk, and each utterance that it ends is answered by espeak-ng.
// The answer is one word, and nothing is worked out, which favours the peer.
func (s *stage) runPeer(ctx context.Context, box *sandbox) error {
	stream, err := sttv1.NewSttServiceClient(box.Conn(rpc.STT)).Recognize(ctx)
	if err != nil {
		return err
	}
	go func() {
		for result := range rpc.Receive(stream, nil) {
			if result.GetText() != "" {
				_ = child.Run(s.Command(ctx, "sh", "-c", "espeak-ng --stdout -z done | pacat --raw --format=s16le --channels=1 --rate=22050 --latency-msec=50 --device=peer"))
			}
		}
	}()
	return s.record(ctx, "microphone", 30, func(samples []byte) { _ = stream.Send(&sttv1.RecognizeRequest{Audio: samples}) })
}

func liveSuite(ctx context.Context, r *run) error {
	wakes, commands, err := r.spoken(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s, err := openStage(ctx, r)
	if err != nil {
		return err
	}
	box, err := r.sandbox("offline = true\n[voice]\nlisten = true\n")
	if err != nil {
		return err
	}
	s.admit(box)
	if err := box.do(ctx, "up"); err != nil {
		return err
	}
	peer, err := r.runningSandbox(ctx, "offline = true")
	if err != nil {
		return err
	}
	if err := s.runPeer(ctx, peer); err != nil {
		return err
	}
	// A new home has work to do once, such as the router's learning.
	if _, err := s.say(roomNoise(3)); err != nil {
		return err
	}
	if err := s.settle(box); err != nil {
		return err
	}
	if err := cpuMeasures(r, s, box, peer); err != nil {
		return err
	}
	var ours, theirs []float64
	commands = slices.DeleteFunc(commands, func(command recording) bool {
		want, failure := box.expected(ctx, command.name)
		err = errors.Join(err, failure)
		return want.Action == "chat"
	})
	if err != nil {
		return err
	}
	for i, command := range slices.Repeat(commands, latencyRounds) {
		end, err := endOfSpeech(ctx, peer, command.samples)
		if err != nil {
			return err
		}
		_ = box.do(ctx, "ask", "--yes", "cancel all timers") // or one would ring over a later command; it fails if there is none
		if err := box.do(ctx, "history", "clear"); err != nil {
			return err
		}
		lead := slices.Concat(roomNoise(0.5), wakes[i%len(wakes)].samples)
		began, err := s.say(slices.Concat(lead, command.samples, roomNoise(1.5)))
		if err != nil {
			return err
		}
		ended := began.Add(time.Duration((secondsOf(lead) + end) * float64(time.Second)))
		ours, theirs = append(ours, s.wait("pipit", ended)), append(theirs, s.wait("peer", ended))
		cli.Note("%s: %.0f ms, beside %.0f", command.name, ours[i], theirs[i])
	}
	latency := measure{Name: fmt.Sprintf("end of speech to first reply audio, median of %d", len(ours)), Value: median(ours), Unit: "ms"}
	r.report(latency.atMost(300))
	r.report(latency.against(plainVosk, median(theirs)).ratioAtLeast(3))
	r.report(measure{Name: "the same, slowest", Value: slices.Max(ours), Unit: "ms"}.against(plainVosk, slices.Max(theirs)))
	return nil
}

// cpuMeasures leaves out the sound server, and the peer's recorder.
func cpuMeasures(r *run, s *stage, box, peer *sandbox) error {
	ours, theirs := -box.cpuTime(""), -peer.cpuTime("pipit-stt")
	if _, err := s.say(roomNoise(quietSeconds)); err != nil {
		return err
	}
	ours, theirs = ours+box.cpuTime(""), theirs+peer.cpuTime("pipit-stt")
	percent := func(used time.Duration) float64 { return 100 * used.Seconds() / quietSeconds }
	used := measure{Name: "CPU in room noise, pipit and all that it starts", Value: percent(ours), Unit: "% of a core"}
	r.report(used.atMost(1))
	r.report(used.against("Vosk ungated", percent(theirs)).ratioAtLeast(5))
	return nil
}
