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
	"sync"
	"time"

	"pipit/clients/voice/studio"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
	"pipit/services/platform/child"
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

	mu        sync.Mutex
	onsets    map[string][]time.Time // when each speaker began to make a sound
	lastSound map[string]time.Time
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
	s := &stage{Studio: room, onsets: map[string][]time.Time{}, lastSound: map[string]time.Time{}}
	if s.microphone, err = os.OpenFile(filepath.Join(room.Folder, "microphone"), os.O_WRONLY, 0); err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, func() { _ = s.microphone.Close() })
	for _, speaker := range []string{"pipit", "peer"} {
		err = errors.Join(err, s.record(ctx, speaker+".monitor", 10, func(samples []byte) {
			if audio.Peak(samples) < 100 {
				return
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			if time.Since(s.lastSound[speaker]) > 300*time.Millisecond {
				s.onsets[speaker] = append(s.onsets[speaker], time.Now())
			}
			s.lastSound[speaker] = time.Now()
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

// noSound is the wait, in milliseconds, that silence counts as.
const noSound = 10000

// wait is the milliseconds from a moment to the speaker's next sound.
func (s *stage) wait(speaker string, from time.Time) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.onsets[speaker], from.Before); at >= 0 {
		return s.onsets[speaker][at].Sub(from).Seconds() * 1000
	}
	return noSound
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

// admit has a sandbox hear this microphone and speak into this speaker, and keeps it from the desktop.
func (s *stage) admit(box *sandbox) {
	box.env = append(box.env, append(s.Env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(s.Folder, "no-bus"))...)
}

// settle plays room noise until a sandbox is silent and at rest, or for two minutes.
func (s *stage) settle(box *sandbox) error {
	const step, busy = 0.25, 15 * time.Millisecond
	for i, calm := 0, 0; calm < 3 && i < 120/step; i++ {
		began, before := time.Now(), box.cpuTime("")
		if _, err := s.say(roomNoise(step)); err != nil {
			return err
		}
		s.mu.Lock()
		sounded := s.lastSound["pipit"].After(began)
		s.mu.Unlock()
		if calm++; sounded || box.cpuTime("")-before > busy {
			calm = 0
		}
	}
	return nil
}
