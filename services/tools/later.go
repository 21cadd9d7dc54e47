package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/explain"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// setForLater stands in the journal for the setting of a call, so that a message which is only set does not count as sent.
// No action can have this name.
const setForLater = "set for later"

const (
	furthestAhead = 366 * 24 * time.Hour
	longestWords  = 900 // bytes; the schedule's labels have 1,000
)

// deferredCall is a resolved call and its time. The schedule service keeps it, so that a plugin can list and cancel it and the
// phone is kept awake for it. This service runs it, since calls only go down.
type deferredCall struct {
	Action   string         `json:"action"`
	Params   map[string]any `json:"params"`
	Resolved map[string]any `json:"resolved"`
	Client   string         `json:"client"`
	At       time.Time      `json:"at"`
	Words    string         `json:"words"`
	// Confirmed is set if the user said yes to Words.
	Confirmed   bool `json:"confirmed"`
	HoweverLate bool `json:"however_late"`
}

// deferred is what the service needs for calls that are for later.
type deferred struct {
	service *lifecycle.Service
	// marker is a file that exists while a call may be waiting, so that the schedule service is not started to ask.
	marker  string
	marking sync.Mutex
	changed chan struct{}

	schedule func() schedulev1.ScheduleServiceClient
}

func newDeferred(service *lifecycle.Service) *deferred {
	return &deferred{
		service: service, marker: service.Home.DeferredMarker(), changed: make(chan struct{}, 1),
		schedule: sync.OnceValue(func() schedulev1.ScheduleServiceClient {
			return schedulev1.NewScheduleServiceClient(service.Home.Dial(rpc.Schedule))
		}),
	}
}

// forLater turns a prepared call into one that only sets it.
func forLater(call prepared, later *toolsv1.Later) (_ prepared, err error) {
	now := wallclock.Now()
	d := deferredCall{
		Action: call.Action, Params: call.params.AsMap(), Resolved: call.Resolved.AsMap(), Client: call.client, At: later.At.AsTime(),
		Words: cmp.Or(strings.TrimSuffix(call.readBack, "?"), later.Words, call.Action), Confirmed: call.readBack != "", HoweverLate: later.HoweverLate,
	}
	if later.At == nil || d.At.Before(now.Add(-time.Minute)) || d.At.After(now.Add(furthestAhead)) {
		return call, status.Error(codes.InvalidArgument, "an action is set for a time within the next 366 days")
	}
	if d.Confirmed {
		call.readBack = fmt.Sprintf("At %s: %s", language.English().Moment(d.At, now), call.readBack)
	}
	call.CallRequest = &pluginv1.CallRequest{Action: setForLater}
	call.Resolved, err = rpc.ToStruct(d)
	return call, err
}

// set hands a call to the schedule service, and gives the state for the journal.
func (l *deferred) set(ctx context.Context, call prepared) (*pluginv1.Outcome, string, error) {
	d, err := rpc.FromStruct[deferredCall](call.Resolved)
	if err != nil {
		return nil, calljournal.Failed, err
	}
	encoded, _ := json.Marshal(d) // it has just been decoded
	l.marking.Lock()
	defer l.marking.Unlock()
	if err := os.WriteFile(l.marker, nil, 0o600); err != nil {
		return nil, calljournal.Failed, fmt.Errorf("that cannot be set for later: %w", err)
	}
	added, err := l.schedule().Add(ctx, &schedulev1.AddRequest{
		Kind: schedulev1.Kind_KIND_ACTION, Label: plaintext.Opening(d.Words, longestWords), Rule: when.Rule{Start: d.At}.Message(), Call: encoded,
	})
	select {
	case l.changed <- struct{}{}:
	default:
	}
	if code := status.Code(err); code == codes.InvalidArgument || code == codes.ResourceExhausted {
		return nil, calljournal.Failed, err
	} else if err != nil {
		return nil, calljournal.Unknown, status.Errorf(codes.Aborted, `%s. It may be set all the same: ask "what is set for later"`, explain.Error(err))
	}
	now := wallclock.Now()
	result, err := rpc.ToStruct(map[string]any{"later_id": strconv.FormatInt(added.Entry.Id, 10), "due": d.At.In(now.Location()).Format(time.RFC3339)})
	reply := language.English().Sentence(fmt.Sprintf("Set for %s: %s", language.English().Moment(d.At, now), d.Words))
	return &pluginv1.Outcome{Reply: reply, Result: result}, calljournal.Done, err
}
