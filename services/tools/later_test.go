package tools

import (
	"context"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	schedulev1 "pipit/proto/pipit/schedule/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/lifecycle"
)

// oneSlot is a schedule that holds one entry.
type oneSlot struct {
	schedulev1.ScheduleServiceClient
	held *schedulev1.Entry
}

func (s *oneSlot) Add(_ context.Context, request *schedulev1.AddRequest, _ ...grpc.CallOption) (*schedulev1.AddResponse, error) {
	s.held = &schedulev1.Entry{Id: 1, Call: request.Call, Due: timestamppb.Now()}
	return &schedulev1.AddResponse{Entry: s.held}, nil
}

func (s *oneSlot) Cancel(context.Context, *schedulev1.CancelRequest, ...grpc.CallOption) (*schedulev1.CancelResponse, error) {
	if s.held == nil {
		return nil, status.Error(codes.NotFound, "it is not set")
	}
	s.held = nil
	return &schedulev1.CancelResponse{}, nil
}

func (h *host) withSchedule() *oneSlot {
	schedule := &oneSlot{}
	h.later = newDeferred(&lifecycle.Service{Home: h.home})
	h.later.schedule = func() schedulev1.ScheduleServiceClient { return schedule }
	return schedule
}

func (h *host) prepareIn(delay time.Duration, action string) (*toolsv1.PrepareResponse, error) {
	later := &toolsv1.Later{At: timestamppb.New(time.Now().Add(delay))}
	return h.Prepare(h.t.Context(), &toolsv1.PrepareRequest{Action: action, Client: "cli", Later: later})
}

func TestAMessageForLaterIsConfirmedNowAndNotCountedAsSent(t *testing.T) {
	h := newHost(t)
	schedule := h.withSchedule()
	call, err := h.prepareIn(time.Hour, "send")
	if err != nil || !strings.HasPrefix(call.ReadBack, "At ") || schedule.held != nil {
		t.Fatalf("preparing gives %v, %v", call, err)
	}
	if code := h.commit(call.Id); code != codes.OK || schedule.held == nil || h.calls.Load() != 0 || h.journal()[0].Action != setForLater {
		t.Errorf("got %v after %d calls, and the journal %v", code, h.calls.Load(), h.journal())
	}
}

func TestLaterIsWithinTheYearToCome(t *testing.T) {
	h := newHost(t)
	for _, delay := range []time.Duration{-time.Hour, furthestAhead + time.Hour} {
		if _, err := h.prepareIn(delay, "note"); status.Code(err) != codes.InvalidArgument {
			t.Errorf("%v gives %v", delay, err)
		}
	}
}

func TestACallThatFallsDueRunsUnlessItWasCancelled(t *testing.T) {
	for cancelled, want := range map[bool]string{false: calljournal.Done, true: calljournal.Failed} {
		h := newHost(t)
		schedule := h.withSchedule()
		call, err := h.prepareIn(0, "note")
		if err != nil || h.commit(call.Id) != codes.OK {
			t.Fatal("it was not set: ", err)
		}
		due := schedule.held
		if cancelled {
			schedule.held = nil
		}
		if err := h.runDeferred(t.Context(), due); err != nil || schedule.held != nil || (h.calls.Load() == 0) != cancelled || h.journal()[0].State != want {
			t.Errorf("cancelled %v: got %v after %d calls, and the journal %v", cancelled, err, h.calls.Load(), h.journal())
		}
	}
}
