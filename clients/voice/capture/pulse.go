package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jfreymuth/pulse/proto"
	"golang.org/x/sys/unix"

	"pipit/services/platform/audio"
)

const (
	// The speaker's audio is moved this much earlier, so that it is ahead of even an instant echo.
	playedLead = 2 * FrameBytes
	// The microphone waits no longer than this for the speaker's audio.
	longestHold = 25 * FrameBytes
	// What nobody reads is kept for a minute.
	longestUnread = 60 * 2 * Rate
)

// pulse records as PulseAudio's own client. That saves a process which wakes for every
// packet, and lets it record pipit's own speech beside the microphone.
type pulse struct {
	source string
	inlet  *inlet
	client proto.Client
	detach func() bool

	microphone uint32
	player     *track // nil unless it is being recorded

	mu      sync.Mutex
	arrived sync.Cond
	tracks  map[uint32]*track // by stream
	err     error
}

// track is what a stream has brought, and nobody has read yet.
type track struct {
	bytes.Buffer
	stream uint32
	skip   int // bytes that are still to be dropped
	ended  bool
}

// frame ends in silence if there is too little.
func (t *track) frame() []byte {
	frame := make([]byte, FrameBytes)
	copy(frame, t.Next(FrameBytes))
	return frame
}

// dialPulse asks pactl where the server is, since only its library knows all the places.
func dialPulse(ctx context.Context, source string, dozing *atomic.Bool) (*pulse, error) {
	info, _ := audio.Pactl(ctx, "info")
	first, _, _ := strings.Cut(info, "\n")
	path := strings.TrimPrefix(strings.TrimPrefix(first, "Server String: "), "unix:")
	if !filepath.IsAbs(path) {
		return nil, errors.New("PulseAudio has no socket on this machine")
	}
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	p := &pulse{source: source, inlet: newInlet(socket, dozing), tracks: map[uint32]*track{}}
	if err := unix.Connect(socket, &unix.SockaddrUnix{Name: path}); err != nil {
		return nil, errors.Join(err, p.inlet.Close())
	}
	p.arrived.L, p.client.Callback, p.detach = &p.mu, p.receive, context.AfterFunc(ctx, p.inlet.hangUp)
	p.client.SetTimeout(stallAfter)
	p.client.Open(struct {
		io.Reader
		io.Writer
	}{bufio.NewReaderSize(watched{p}, inletBuffer), p.inlet})
	if err = p.greet(); err == nil {
		p.microphone, err = p.record(source, proto.Undefined)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// watched passes on why the connection ended, which the library does not.
type watched struct{ *pulse }

func (w watched) Read(data []byte) (int, error) {
	n, err := w.inlet.Read(data)
	if errors.Is(err, io.EOF) {
		w.fail(errors.New("PulseAudio has ended"))
	} else if err != nil {
		w.fail(err)
	}
	return n, err
}

func (p *pulse) greet() error {
	cookie, err := os.ReadFile(cmp.Or(os.Getenv("PULSE_COOKIE"), filepath.Join(os.Getenv("HOME"), ".config/pulse/cookie")))
	if err != nil {
		cookie = make([]byte, 256) // a server knows its own user without one
	}
	var server proto.AuthReply
	if err := p.client.Request(&proto.Auth{Version: p.client.Version(), Cookie: cookie}, &server); err != nil {
		return err
	}
	p.client.SetVersion(server.Version)
	return p.client.Request(&proto.SetClientName{Props: proto.PropList{"application.name": proto.PropListString("pipit")}}, &proto.SetClientNameReply{})
}

// record takes a source, or else the index of a stream that is being played.
func (p *pulse) record(source string, input uint32) (stream uint32, err error) {
	var reply proto.CreateRecordStreamReply
	err = p.client.Request(&proto.CreateRecordStream{
		SampleSpec: proto.SampleSpec{Format: proto.FormatInt16LE, Channels: 1, Rate: Rate}, ChannelMap: proto.ChannelMap{proto.ChannelMono},
		SourceIndex: proto.Undefined, SourceName: source, DirectOnInputIndex: input, ChannelVolumes: proto.ChannelVolumes{0},
		BufferMaxLength: proto.Undefined, BufferFragSize: FrameBytes, AdjustLatency: true,
		NoMove:     true, // when the microphone goes, the server would move the stream to the speaker's monitor
		Properties: proto.PropList{"media.name": proto.PropListString("listening")},
	}, &reply)
	return reply.StreamIndex, err
}

// track needs the lock.
func (p *pulse) track(stream uint32) *track {
	if p.tracks[stream] == nil {
		p.tracks[stream] = &track{stream: stream}
	}
	return p.tracks[stream]
}

func (p *pulse) receive(message any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch message := message.(type) {
	case *proto.DataPacket:
		if unread := p.track(message.StreamIndex); unread.Len() < longestUnread {
			unread.Write(message.Data)
		}
	case *proto.RecordStreamKilled:
		p.track(message.StreamIndex).ended = true
	}
	p.arrived.Signal()
}

func (p *pulse) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.err = cmp.Or(p.err, err)
	p.arrived.Signal()
}

func (p *pulse) Read(speaking bool) (Frame, error) {
	if !speaking {
		p.release()
	}
	fresh := speaking && p.attach()
	frame, err := p.next()
	if err != nil {
		p.Close()
		return Frame{}, failure(p.source, err)
	}
	if frame.Fresh = fresh; frame.Played == nil {
		p.release() // it fell behind, so its echo would come first from now on
	}
	return frame, nil
}

// attach starts to record pipit's player, unless it does so already. Each utterance has a player of its own.
func (p *pulse) attach() (fresh bool) {
	p.mu.Lock()
	attached := p.player != nil && !p.player.ended
	p.mu.Unlock()
	var inputs proto.GetSinkInputInfoListReply
	if attached || p.client.Request(&proto.GetSinkInputInfoList{}, &inputs) != nil { // a fault shows at the next read
		return false
	}
	at := slices.IndexFunc(inputs, func(input *proto.GetSinkInputInfoReply) bool { return input.MediaName == audio.SpeechStream })
	if at < 0 {
		return false
	}
	p.release()
	p.mu.Lock()
	backlog := p.track(p.microphone).Len()
	p.mu.Unlock()
	stream, err := p.record("", inputs[at].SinkInputIndex)
	if err != nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.player = p.track(stream)
	p.player.skip = playedLead
	p.player.Buffer = *bytes.NewBuffer(append(make([]byte, backlog), p.player.Bytes()...))
	return true
}

func (p *pulse) release() {
	if p.player == nil {
		return
	}
	_ = p.client.Request(&proto.DeleteRecordStream{StreamIndex: p.player.stream}, nil) // it may have ended with the player
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.tracks, p.player.stream)
	p.player = nil
}

func (p *pulse) next() (Frame, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	heard, played := p.track(p.microphone), p.player
	for ; p.err == nil && !heard.ended; p.arrived.Wait() {
		if played != nil {
			played.skip -= len(played.Next(played.skip))
		}
		switch {
		case heard.Len() < FrameBytes:
		case played != nil && (played.Len() >= FrameBytes || played.ended): // the echo outlasts the player
			return Frame{Heard: heard.frame(), Played: played.frame()}, nil
		case played == nil || heard.Len() > longestHold:
			return Frame{Heard: heard.frame()}, nil
		}
	}
	return Frame{}, cmp.Or(p.err, errors.New("the device is gone"))
}

func (p *pulse) Close() {
	p.detach()
	p.inlet.hangUp()
}
