package bench

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"pipit/clients/cli"
	"pipit/clients/voice/studio"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
	"pipit/services/platform/child"
)

const (
	latencyRounds = 2
	quietSeconds  = 30
	plainVosk     = "Vosk's endpointing, then espeak-ng"
)

// roomNoise is a hum and hiss about 55 dB under full scale.
func roomNoise(seconds float64) (samples []byte) {
	random, slow := rand.New(rand.NewPCG(1, 2)), 0.0
	for range int(seconds * voiceRate) {
		hiss := random.NormFloat64()
		slow = 0.97*slow + hiss
		samples = binary.LittleEndian.AppendUint16(samples, uint16(int16(14*slow+10*hiss)))
	}
	return samples
}

// stage is a microphone that is fed at real-time speed, and a speaker each for pipit and for the peer.
type stage struct {
	*studio.Studio
	microphone *os.File
	due        time.Time // of the next sample

	mu     sync.Mutex
	onsets map[string][]time.Time // when each speaker began to make a sound
}

func openStage(ctx context.Context, r *run) (*stage, error) {
	room, err := studio.Open(ctx, func(folder string) []string {
		return []string{studio.NullSink("pipit"), studio.NullSink("peer"),
			"module-pipe-source format=s16le rate=16000 channels=1 source_name=microphone file=" + filepath.Join(folder, "microphone")}
	})
	if err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, room.Close)
	s := &stage{Studio: room, onsets: map[string][]time.Time{}}
	if s.microphone, err = os.OpenFile(filepath.Join(room.Folder, "microphone"), os.O_WRONLY, 0); err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, func() { _ = s.microphone.Close() })
	for _, speaker := range []string{"pipit", "peer"} {
		var lastSound time.Time
		err = errors.Join(err, s.record(ctx, speaker+".monitor", 10, func(samples []byte) {
			if audio.Peak(samples) < 100 {
				return
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			if time.Since(lastSound) > 300*time.Millisecond {
				s.onsets[speaker] = append(s.onsets[speaker], time.Now())
			}
			lastSound = time.Now()
		}))
	}
	return s, err
}

// record hands over a device's audio, so many milliseconds at a time, until the context ends.
func (s *stage) record(ctx context.Context, device string, millis int, use func([]byte)) error {
	cmd := s.Command(ctx, "parec", "--raw", "--format=s16le", "--rate=16000", "--channels=1", fmt.Sprint("--latency-msec=", millis), "--device="+device)
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = child.Start(cmd)
	}
	if err != nil {
		return err
	}
	go func() {
		for err == nil {
			samples := make([]byte, 2*voiceRate*millis/1000)
			if _, err = io.ReadFull(pipe, samples); err == nil {
				use(samples)
			}
		}
		_ = cmd.Wait()
	}()
	return nil
}

// say delivers each 10 ms as it ends, as a sound card would. It gives the time of the first sample.
func (s *stage) say(samples []byte) (began time.Time, err error) {
	if time.Since(s.due) > 100*time.Millisecond {
		s.due = time.Now()
	}
	began = s.due
	for piece := range slices.Chunk(samples, 2*voiceRate/100) {
		s.due = s.due.Add(time.Duration(secondsOf(piece) * float64(time.Second)))
		time.Sleep(time.Until(s.due))
		if _, err := s.microphone.Write(piece); err != nil {
			return began, err
		}
	}
	return began, nil
}

// wait is the milliseconds from a moment to the speaker's next sound. No sound counts as ten seconds.
func (s *stage) wait(speaker string, from time.Time) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.onsets[speaker], from.Before); at >= 0 {
		return s.onsets[speaker][at].Sub(from).Seconds() * 1000
	}
	return 10000
}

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

// endOfSpeech is the second at which Vosk has the last word end.
func endOfSpeech(ctx context.Context, box *sandbox, samples []byte) (float64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := sttv1.NewSttServiceClient(box.Conn(rpc.STT)).Decode(ctx)
	if err != nil {
		return 0, err
	}
	_ = stream.Send(&sttv1.DecodeRequest{Audio: samples, Finish: true}) // Recv has any reason
	response, err := stream.Recv()
	if err != nil {
		return 0, err
	}
	words := response.Hypotheses[0].Words
	if len(words) == 0 {
		return 0, errors.New("a recording has no words")
	}
	return words[len(words)-1].End, nil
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
	box.env = append(box.env, append(s.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(s.Folder, "no-bus"))...)
	if _, _, err := box.pipit(ctx, "up"); err != nil {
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
	for i, used := 0, 1.0; i < 3 || (used > 0.05 && i < 120); i++ {
		used = -cpuSeconds(box, "")
		if _, err := s.say(roomNoise(1)); err != nil {
			return err
		}
		used += cpuSeconds(box, "")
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
		if _, _, err := box.pipit(ctx, "history", "clear"); err != nil {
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
	ours, theirs := -cpuSeconds(box, ""), -cpuSeconds(peer, "pipit-stt")
	if _, err := s.say(roomNoise(quietSeconds)); err != nil {
		return err
	}
	ours, theirs = ours+cpuSeconds(box, ""), theirs+cpuSeconds(peer, "pipit-stt")
	percent := func(seconds float64) float64 { return 100 * seconds / quietSeconds }
	used := measure{Name: "CPU in room noise, pipit and all that it starts", Value: percent(ours), Unit: "% of a core"}
	r.report(used.atMost(1))
	r.report(used.against("Vosk ungated", percent(theirs)).ratioAtLeast(5))
	return nil
}

// cpuSeconds sums, to the nanosecond, the threads of a sandbox's processes whose name begins so.
func cpuSeconds(box *sandbox, name string) (seconds float64) {
	all, _ := procfs.AllProcs()
	for _, process := range all {
		command, _ := process.Comm()
		environment, _ := process.Environ()
		if !strings.HasPrefix(command, name) || !slices.Contains(environment, "PIPIT_HOME="+filepath.Dir(box.Home.ConfigFile)) {
			continue
		}
		threads, _ := procfs.AllThreads(process.PID)
		for _, thread := range threads {
			use, _ := thread.Schedstat()
			seconds += float64(use.RunningNanoseconds) / 1e9
		}
	}
	return seconds
}
