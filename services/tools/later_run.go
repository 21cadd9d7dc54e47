package tools

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/explain"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

const (
	// Later than this, a call is dropped: "I am running late" should not arrive the next morning.
	tooLate     = 10 * time.Minute
	retryAfter  = 10 * time.Second
	tellTimeout = time.Minute
)

// keepRunningDeferred returns when the context has ended, and the launcher knows when to start the service again.
func (s *server) keepRunningDeferred(ctx context.Context) {
	for ctx.Err() == nil {
		var next time.Time
		if _, err := os.Stat(s.later.marker); err == nil {
			release := s.later.service.Hold()
			next = s.runDue(ctx)
			s.later.service.WakeAt(next)
			release()
		}
		due, cancel := wallclock.WithDeadline(ctx, next)
		select {
		case <-due.Done():
		case <-s.later.changed:
		}
		cancel()
	}
}

// wakeIfChanged is for a call that was set while the service was draining.
func (l *deferred) wakeIfChanged() {
	if len(l.changed) > 0 {
		l.service.WakeAt(time.Now())
	}
}

// waiting gives the calls that are set, soonest first.
func (l *deferred) waiting(ctx context.Context) ([]*schedulev1.Entry, error) {
	l.marking.Lock()
	defer l.marking.Unlock()
	listed, err := l.schedule().List(ctx, &schedulev1.ListRequest{Kind: schedulev1.Kind_KIND_ACTION})
	if err == nil && len(listed.Entries) == 0 {
		_ = os.Remove(l.marker) // at worst the next start asks again
	}
	return listed.GetEntries(), err
}

// runDue gives the time to look again: the zero time for never.
func (s *server) runDue(ctx context.Context) time.Time {
	for {
		entries, err := s.later.waiting(ctx)
		switch {
		case err != nil:
		case len(entries) == 0:
			return time.Time{}
		case time.Until(entries[0].Due.AsTime()) > 0:
			return entries[0].Due.AsTime()
		default:
			err = s.runDeferred(context.WithoutCancel(ctx), entries[0])
		}
		if ctx.Err() != nil {
			return time.Now()
		}
		if err != nil {
			log.Printf("what is set for later cannot be run yet: %v", err)
			return time.Now().Add(retryAfter)
		}
	}
}

// runDeferred journals a call, takes it off the schedule and only then makes it. So it is made at most once, never after
// it was cancelled, and a kill leaves it either still set or in the journal as unknown.
func (s *server) runDeferred(ctx context.Context, entry *schedulev1.Entry) error {
	var d deferredCall
	unreadable := json.Unmarshal(entry.Call, &d)
	call := prepared{CallRequest: &pluginv1.CallRequest{Action: d.Action}, client: d.Client, readBack: d.Words}
	call.Resolved, _ = rpc.ToStruct(d.Resolved) // both came from JSON
	call.params, _ = rpc.ToStruct(d.Params)
	id := fmt.Sprint(durablePrefix, "-later-", entry.Id, "-", entry.Due.Seconds)
	end, err := s.ledger.track(id)
	if err != nil {
		return err
	}
	defer end()
	if err := s.ledger.record(ctx, id, call); err != nil {
		return err
	}
	_, err = s.later.schedule().Cancel(ctx, &schedulev1.CancelRequest{Ids: []int64{entry.Id}})
	if status.Code(err) == codes.NotFound {
		return s.ledger.finish(ctx, id, calljournal.Failed, "it was cancelled")
	} else if err != nil {
		return err
	}
	var outcome *pluginv1.Outcome
	state := calljournal.Failed
	switch late := time.Since(d.At); {
	case unreadable != nil:
		err = errors.New("what was stored cannot be read")
	case late > tooLate && !d.HoweverLate:
		err = fmt.Errorf("pipit was not running then, and it is now %s late, so I left it", language.English().Roughly(late))
	default:
		outcome, state, err = s.run(ctx, call, true)
	}
	if err := s.ledger.finish(ctx, id, state, keptReply(outcome, err)); err != nil {
		log.Printf("journalling the end of %s: %v", call.Action, err)
	}
	s.later.tell(id, d, outcome, err)
	return nil
}

// record journals a call that begins without a Commit. It may be repeated until the call is made.
func (l *ledger) record(ctx context.Context, id string, call prepared) error {
	params, err := proto.Marshal(call.params)
	if err != nil {
		return err
	}
	return l.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR REPLACE INTO calls (id, action, client, state, at, read_back, params) VALUES (?, ?, ?, 'unknown', ?, ?, ?)`,
			id, call.Action, call.client, time.Now().UnixMilli(), call.readBack, params)
		return err
	})
}

// tell notifies the user of a confirmed call and of any failure, and says a failure aloud. It does not block.
func (l *deferred) tell(id string, d deferredCall, outcome *pluginv1.Outcome, failure error) {
	kind, text := "DEFERRED SUCCESS", outcome.GetReply()
	if failure != nil {
		sentence := language.English().Sentence
		kind = "DEFERRED FAILURE"
		text = sentence(fmt.Sprintf("This was set for %s: %s", language.English().Moment(d.At, wallclock.Now()), d.Words)) + " " + sentence(explain.Error(failure))
	}
	l.service.Events.Publish(kind, d.Action, 0)
	if failure == nil && !d.Confirmed {
		return
	}
	release := l.service.Hold()
	go func() {
		defer release()
		ctx, cancel := context.WithTimeout(context.Background(), tellTimeout)
		defer cancel()
		// The journal has it, whatever comes of these two.
		_ = termux.Notify(ctx, "pipit-"+id, "pipit", text)
		if failure != nil {
			speaker := l.service.Home.Dial(rpc.TTS)
			defer speaker.Close()
			_, _ = ttsv1.NewTtsServiceClient(speaker).Speak(ctx, &ttsv1.SpeakRequest{Text: text, Priority: ttsv1.Priority_PRIORITY_UNPROMPTED})
		}
	}()
}
