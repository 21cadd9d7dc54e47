package voice

import (
	"context"
	"sync"
	"time"

	"pipit/clients/session"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

// The speaker's sound reaches the loop this much later, through the room and the recorder.
const echoDelay = 250 * time.Millisecond

// mouth is the tts service as the loop uses it. A nil one is silent.
type mouth struct {
	session *session.Session
	tts     ttsv1.TtsServiceClient

	mu     sync.Mutex
	text   string // being said, or last said
	before string // said just before that
	since  time.Time
	silent bool

	release context.CancelFunc // of the hold in force; only the loop touches it
}

// newMouth follows the speaker, whoever uses it, until the context ends. So it is the first to know that the launcher is gone.
func newMouth(ctx context.Context, s *session.Session, launcherGone func()) *mouth {
	m := &mouth{session: s, tts: ttsv1.NewTtsServiceClient(s.Conn(rpc.TTS))}
	go func() {
		for ; ctx.Err() == nil; sleep(ctx, time.Second) { // this keeps tts warm, as listening should
			for state := range rpc.Receive(m.tts.WatchPlayback(ctx, &ttsv1.WatchPlaybackRequest{})) {
				m.note(state.GetText())
			}
			if m.note(""); !s.Home.Up() {
				launcherGone()
			}
		}
	}()
	return m
}

func (m *mouth) note(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if text != "" {
		m.before, m.text = m.text, text
		if m.silent && time.Since(m.since) > time.Second {
			m.before = ""
		}
	} else if m.silent {
		return
	}
	m.since, m.silent = time.Now(), text == ""
}

// saying gives what may be in the room, and what may have been in the last second.
func (m *mouth) saying() (now bool, lately string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch age := time.Since(m.since); {
	case m.text == "" || (m.silent && age > time.Second):
		return false, ""
	case m.silent:
		return age < echoDelay, m.text
	case age < time.Second:
		return true, m.before + " " + m.text
	}
	return true, m.text
}

// attend silences the speaker, and gets it ready for a reply.
func (m *mouth) attend(ctx context.Context, stop, chime bool) {
	if m == nil {
		return
	}
	go func() { // a speaker that does not work shows when there is a reply to say
		if stop {
			_, _ = m.tts.Stop(ctx, &ttsv1.StopRequest{})
		}
		if chime {
			_, _ = m.tts.Chime(ctx, &ttsv1.ChimeRequest{})
		}
		_, _ = m.tts.Prepare(ctx, &ttsv1.PrepareRequest{})
	}()
}

// hold keeps a ring, or any other speech, waiting for as long as the user has the floor.
func (m *mouth) hold(ctx context.Context, wanted bool) {
	if m == nil || wanted == (m.release != nil) {
		return
	}
	if !wanted {
		m.release()
		m.release = nil
		return
	}
	ctx, m.release = context.WithCancel(ctx)
	go func() {
		for range rpc.Receive(m.tts.Hold(ctx, &ttsv1.HoldRequest{})) { // if it fails, the ear still notices a cut
		}
	}()
}

// speech is text on its way to the speaker.
type speech interface {
	Add(piece string)
	Finish() error
}

func (m *mouth) speak(ctx context.Context) speech {
	if m == nil {
		return unspoken{}
	}
	return m.session.Speak(ctx, nil)
}

type unspoken struct{}

func (unspoken) Add(string)    {}
func (unspoken) Finish() error { return nil }
