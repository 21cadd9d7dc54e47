package tts

import (
	"context"
	"errors"
	"sync"
	"time"

	piperv1 "pipit/proto/pipit/piper/v1"
	"pipit/proto/rpc"
)

const (
	// A voice that did not load, found no room or was killed is not tried again for this long.
	restAfterRefusal = 20 * time.Second
	// Audio that nobody is listening to yet waits this long for the voice to load.
	loadPatience = 15 * time.Second
)

// natural is the piper service, which may be loading, or gone, at any moment.
type natural struct {
	lifetime context.Context
	piper    piperv1.PiperServiceClient
	events   *rpc.Events
	speed    float32
	phonemes phonemizer
	ready    phrases

	mu        sync.Mutex
	loading   chan struct{} // closed when the load has ended; nil if the voice is away
	accent    string        // espeak-ng's voice for its phonemes; empty until it is loaded
	refusedAt time.Time
}

// wake has the voice load. It gives a channel that closes when that has ended, well or not.
func (n *natural) wake() <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.loading != nil {
		return n.loading
	}
	ended := make(chan struct{})
	if time.Since(n.refusedAt) < restAfterRefusal {
		close(ended)
		return ended
	}
	n.loading = ended
	go n.watch(sync.OnceFunc(func() { close(ended) }))
	return ended
}

// watch follows one process of the service from its start to its end.
func (n *natural) watch(loadEnded func()) {
	defer loadEnded()
	var failure error
	for loaded, err := range rpc.Receive(n.piper.WatchVoice(n.lifetime, &piperv1.WatchVoiceRequest{})) {
		if failure = err; err == nil {
			n.mu.Lock()
			n.accent = loaded.EspeakVoice
			n.mu.Unlock()
			loadEnded()
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if failure != nil && n.lifetime.Err() == nil {
		n.refusedAt = time.Now()
		n.events.Publish("SPEECH FALLBACK", rpc.Message(failure), 0)
	}
	n.loading, n.accent = nil, ""
}

// loaded gives the voice's accent, and whether it can speak now.
func (n *natural) loaded() (accent string, ok bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.accent, n.accent != ""
}

// await returns when the voice has loaded, or is not going to soon.
func (n *natural) await(ctx context.Context) {
	select {
	case <-n.wake():
	case <-time.After(loadPatience):
	case <-ctx.Done():
	}
}

// prepare has the voice load, and reports whether it has already.
func (n *natural) prepare() bool {
	n.wake()
	accent, ok := n.loaded()
	if ok {
		n.phonemes.prepare(accent)
	}
	return ok
}

// canSay reports whether all the lines can be said with no wait. If the voice is away, it is fetched for the next time.
func (n *natural) canSay(lines []string) bool {
	n.wake()
	_, ok := n.loaded()
	return ok || n.ready.haveAll(lines)
}

var errVoiceAway = errors.New("the natural voice is not loaded")

// sentence says one line, from memory if it was said lately.
func (n *natural) sentence(ctx context.Context, line string, out func(audio []byte) error) error {
	if audio, ok := n.ready.get(line); ok {
		return out(audio)
	}
	accent, ok := n.loaded()
	if !ok {
		return errVoiceAway
	}
	var whole []byte
	for phonemes, err := range n.phonemes.pieces(ctx, accent, line) {
		if err != nil {
			return err
		}
		if err := n.synthesize(ctx, phonemes, func(audio []byte) error {
			if worthKeeping(line) {
				whole = append(whole, audio...)
			}
			return out(audio)
		}); err != nil {
			return err
		}
	}
	n.ready.keep(line, whole)
	return nil
}

func (n *natural) synthesize(ctx context.Context, phonemes string, out func(audio []byte) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for chunk, err := range rpc.Receive(n.piper.Synthesize(ctx, &piperv1.SynthesizeRequest{Phonemes: phonemes, Speed: n.speed})) {
		if err == nil {
			err = out(chunk.Audio)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
