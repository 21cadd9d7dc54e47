package schedule

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	launcherv1 "pipit/proto/pipit/launcher/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/spoken"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

const (
	lateAfter  = 5 * time.Second
	retryAfter = 30 * time.Second
)

// ringer announces entries as they come due, and keeps the launcher told of the next.
type ringer struct {
	store    store
	service  *rpc.Service
	launcher launcherv1.LauncherServiceClient
	tts      ttsv1.TtsServiceClient
	changed  chan struct{}
}

// reconsider has the ringer look at the store again.
func (r *ringer) reconsider() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *ringer) run(ctx context.Context) {
	for {
		release := r.service.Hold()
		next, err := r.ringDue(ctx)
		if err != nil {
			log.Printf("timers are held up: %v", err)
			next = time.Now().Add(retryAfter)
		}
		r.registerWake(next)
		release()
		if ctx.Err() != nil {
			return
		}
		due, cancel := wallclock.WithDeadline(ctx, next)
		select {
		case <-due.Done():
		case <-r.changed:
		}
		cancel()
	}
}

// ringDue rings what is due, and returns when the next is: the zero time if there is none.
func (r *ringer) ringDue(ctx context.Context) (time.Time, error) {
	lasting := context.WithoutCancel(ctx)
	for {
		entries, err := r.store.soonest(lasting, 1)
		if err != nil || len(entries) == 0 {
			return time.Time{}, err
		}
		if entries[0].due().After(time.Now()) || ctx.Err() != nil {
			return entries[0].due(), nil
		}
		// Removed only afterwards: should this process be killed, ringing twice is better than never.
		if r.ring(ctx, entries[0]); ctx.Err() == nil {
			if _, err := r.store.remove(lasting, entries[0].id); err != nil {
				return time.Time{}, err
			}
		}
	}
}

func (r *ringer) registerWake(at time.Time) {
	request := &launcherv1.SetWakeRequest{Service: rpc.Schedule}
	if !at.IsZero() {
		request.At = timestamppb.New(at)
	}
	// It fails only if the launcher is going, and the next one starts this service.
	_, _ = r.launcher.SetWake(context.Background(), request)
}

func (r *ringer) ring(ctx context.Context, e entry) {
	late := time.Since(e.due())
	text := announcement(e, late)
	r.service.Events.Publish("TIMER RING", announcement(entry{length: e.length}, late), 0)
	var notifying sync.WaitGroup
	var notifyErr error
	notifying.Go(func() { notifyErr = termux.Notify(ctx, fmt.Sprint("pipit-timer-", e.id), "pipit", text) })
	_, speakErr := r.tts.Speak(ctx, &ttsv1.SpeakRequest{Text: text, Priority: ttsv1.Priority_PRIORITY_ALARM})
	notifying.Wait()
	if speakErr != nil {
		r.service.Events.Publish("TIMER SILENT", rpc.Message(speakErr), 0)
	}
	if notifyErr != nil && !errors.Is(notifyErr, termux.ErrNoPhone) {
		r.service.Events.Publish("NOTIFICATION FAILURE", notifyErr.Error(), 0)
	}
}

func announcement(e entry, late time.Duration) string {
	timer := "Your timer for " + spoken.Duration(e.length)
	if e.label != "" {
		timer = "Your " + e.label + " timer"
	}
	if late < lateAfter {
		return timer + " is up."
	}
	if late > time.Minute {
		late = late.Round(time.Minute)
	}
	return fmt.Sprintf("%s ended %s ago; I am late telling you.", timer, spoken.Duration(late))
}
