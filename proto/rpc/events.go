package rpc

import (
	"context"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	launcherv1 "pipit/proto/pipit/launcher/v1"
)

const settleTimeout = 50 * time.Millisecond

// Events publishes one process's events, in order. A nil *Events drops them.
type Events struct {
	source   string
	launcher launcherv1.LauncherServiceClient
	queue    chan func()
}

// NewEvents starts a publisher that lasts as long as the process.
func NewEvents(launcher grpc.ClientConnInterface, source string) *Events {
	e := &Events{source, launcherv1.NewLauncherServiceClient(launcher), make(chan func(), 256)}
	go func() {
		for job := range e.queue {
			job()
		}
	}()
	return e
}

// NewEvent stamps an event. A zero duration is left out.
func NewEvent(source, kind, detail string, took time.Duration) *launcherv1.Event {
	event := &launcherv1.Event{Time: timestamppb.Now(), Source: source, Kind: kind, Detail: strings.ToValidUTF8(detail, "?")}
	if took > 0 {
		event.Duration = durationpb.New(took)
	}
	return event
}

// Publish never blocks: if the launcher is not keeping up, the event is dropped.
// The detail reaches the logs, so it must hold nothing that the user said.
func (e *Events) Publish(kind, detail string, took time.Duration) {
	e.PublishStep(context.Background(), kind, detail, took)
}

// The suffix lets the value be any bytes.
const turnKey = "pipit-turn-bin"

// ForTurn names the agent's turn that a context works for, here and in the services that it calls.
func ForTurn(ctx context.Context, id string) context.Context {
	turn := metadata.Pairs(turnKey, id)
	return metadata.NewOutgoingContext(metadata.NewIncomingContext(ctx, turn), turn)
}

// PublishStep is Publish for a step of the turn that the context works for, if there is one.
func (e *Events) PublishStep(ctx context.Context, kind, detail string, took time.Duration) {
	if e == nil {
		return
	}
	request := &launcherv1.PublishRequest{Event: NewEvent(e.source, kind, detail, took)}
	if turn := metadata.ValueFromIncomingContext(ctx, turnKey); len(turn) > 0 {
		request.Event.Turn = strings.ToValidUTF8(turn[0], "?")
	}
	e.enqueue(func() { _, _ = e.launcher.Publish(context.Background(), request) })
}

// Settle waits, briefly, until what was published has reached the stream.
func (e *Events) Settle() {
	settled := make(chan struct{})
	if e == nil || !e.enqueue(func() { close(settled) }) {
		return
	}
	select {
	case <-settled:
	case <-time.After(settleTimeout):
	}
}

func (e *Events) enqueue(job func()) bool {
	select {
	case e.queue <- job:
		return true
	default:
		return false
	}
}
