package tts

import (
	"cmp"
	"sync"

	ttsv1 "pipit/proto/pipit/tts/v1"
)

// playback is what the speaker is doing, for watchers. The zero value is silence.
type playback struct {
	mu      sync.Mutex
	state   *ttsv1.WatchPlaybackResponse
	changed chan struct{}
}

func (p *playback) set(state *ttsv1.WatchPlaybackResponse) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed != nil {
		close(p.changed)
	}
	p.state, p.changed = state, nil
}

// get gives the state, and a channel that closes when it is out of date.
func (p *playback) get() (*ttsv1.WatchPlaybackResponse, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	return cmp.Or(p.state, &ttsv1.WatchPlaybackResponse{}), p.changed
}
