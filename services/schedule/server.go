// Package schedule is the service that keeps timers, alarms and reminders on disk
// and rings them. It need not stay running: the launcher starts it for the next deadline.
package schedule

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	schedulev1 "pipit/proto/pipit/schedule/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/when"
)

const (
	longestLabel  = 1000
	longestCall   = 64 << 10
	mostEntries   = 1000
	defaultSnooze = 10 * time.Minute
	// "In one second" is past by the time that it gets here.
	pastGrace = time.Minute
)

// Register is the service's registration, for lifecycle.Run.
func Register(ctx context.Context, service *lifecycle.Service, config settings.Schedule) error {
	store, err := openStore(service.Home.Database(rpc.Schedule))
	if err != nil {
		return err
	}
	ringer := newRinger(store, device{
		service: service,
		tts:     ttsv1.NewTtsServiceClient(service.Home.Dial(rpc.TTS)),
		lock: &wakeLock{
			marker:  filepath.Join(service.Home.State, "schedule.awake"),
			release: config.WakeLock == settings.WakeLockRelease,
			hold:    service.Hold,
			failed:  func(err error) { service.Events.Publish("WAKE LOCK FAILURE", err.Error(), 0) },
		},
	})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ringer.run(ctx)
	}()
	service.OnExit(func() {
		<-stopped
		ringer.run(ctx) // once more, for the wake time of what was added while draining
		_ = store.db.Close()
	})
	schedulev1.RegisterScheduleServiceServer(service, &server{ringer: ringer})
	return nil
}

type server struct {
	schedulev1.UnimplementedScheduleServiceServer
	*ringer
}

func messages(entries []entry, now time.Time) (all []*schedulev1.Entry) {
	for _, e := range entries {
		all = append(all, e.message(now))
	}
	return all
}

func (s *server) insert(e *entry, now time.Time) error {
	if len(e.Label) > longestLabel {
		return status.Errorf(codes.InvalidArgument, "a label has at most %d bytes", longestLabel)
	}
	// What has rung is kept a while for a snooze, but the user cannot cancel it.
	if len(s.store.entries) >= mostEntries && len(s.store.where(func(e entry) bool { return e.set(now) })) >= mostEntries {
		return status.Errorf(codes.ResourceExhausted, "%d timers, alarms and reminders are set already: cancel some first", mostEntries)
	}
	return s.store.put(e)
}

func (s *server) AddTimer(_ context.Context, request *schedulev1.AddTimerRequest) (*schedulev1.AddTimerResponse, error) {
	response := &schedulev1.AddTimerResponse{}
	return response, s.edit(func(now time.Time) error {
		e := entry{Kind: timer, Label: request.Label}
		if err := e.change(now, schedulev1.Change_CHANGE_RESTART, request.Length.AsDuration()); err != nil {
			return err
		}
		err := s.insert(&e, now)
		response.Entry = e.message(now)
		return err
	})
}

func (s *server) UpdateTimer(_ context.Context, request *schedulev1.UpdateTimerRequest) (*schedulev1.UpdateTimerResponse, error) {
	if len(request.FurtherIds) >= mostEntries {
		return nil, status.Errorf(codes.InvalidArgument, "at most %d timers are changed at once", mostEntries)
	}
	response := &schedulev1.UpdateTimerResponse{}
	return response, s.edit(func(now time.Time) error {
		var changed []entry
		for _, id := range append([]int64{request.Id}, request.FurtherIds...) {
			e, found := s.store.get(id)
			if !found || e.Kind != timer {
				return status.Error(codes.NotFound, "there is no such timer")
			}
			if err := e.change(now, request.Change, request.Length.AsDuration()); err != nil {
				return err
			}
			changed = append(changed, e)
		}
		response.Entry, response.FurtherEntries = changed[0].message(now), messages(changed[1:], now)
		return s.store.update(changed)
	})
}

func checkRule(rule when.Rule, now time.Time) error {
	var problem string
	switch repeat, first := rule.Repeat, rule.First(now.Location()); {
	case first.Before(now.Add(-pastGrace)):
		problem = when.ErrPast.Error()
	case first.After(now.AddDate(100, 0, 0)):
		problem = "that is more than a hundred years away"
	case repeat.Unit < 0 || repeat.Unit > when.Year || (repeat.Unit == 0) != (repeat.Every == 0):
		problem = "a repetition needs both a count and a unit"
	case repeat.Unit == when.Second && repeat.Every < 60:
		problem = "nothing repeats more often than once a minute"
	case repeat.Unit != when.Second && repeat.Every > 1000:
		problem = "a repetition is at most 1,000 days, weeks, months or years long"
	case repeat.Nth != 0 && (repeat.Unit != when.Month || repeat.Days == 0 || repeat.Nth < -1 || repeat.Nth > 5):
		problem = "a weekday of the month is the first to the fifth, or the last"
	case repeat.From < 0 || repeat.From >= day || repeat.To < repeat.From || repeat.To > repeat.From+day:
		problem = "the hours that it keeps must fit in a day"
	case len(rule.Skips) > mostSkips:
		problem = errManySkips
	case rule.After(first.Add(-time.Second)).IsZero():
		problem = when.ErrEndsFirst.Error()
	default:
		return nil
	}
	return status.Error(codes.InvalidArgument, problem)
}

func (s *server) Add(ctx context.Context, request *schedulev1.AddRequest) (*schedulev1.AddResponse, error) {
	switch {
	case request.Kind != alarm && request.Kind != reminder && request.Kind != action:
		return nil, status.Error(codes.InvalidArgument, "the kind must be an alarm, a reminder or an action")
	case len(request.Call) > longestCall:
		return nil, status.Error(codes.InvalidArgument, "that is too long to be set for later")
	}
	e := entry{Kind: request.Kind, Label: request.Label, Rule: when.RuleFrom(request.Rule), Call: request.Call}
	// It is pipit's own until the clock app has it, so a kill in between loses nothing.
	err := s.edit(func(now time.Time) error {
		if err := checkRule(e.Rule, now); err != nil {
			return err
		}
		same := s.store.where(func(other entry) bool {
			sameTimes := other.Rule.Repeat == e.Rule.Repeat && other.Rule.Until.Equal(e.Rule.Until) && other.byRule(now).Equal(e.byRule(now))
			return other.Kind == e.Kind && other.Label == e.Label && bytes.Equal(other.Call, e.Call) && sameTimes
		})
		e.OnPhone = len(same) > 0 && same[0].OnPhone
		// It gets a new ID, by which it is the last one set.
		if err := s.insert(&e, now); err != nil {
			return err
		}
		s.store.remove(same)
		return nil
	})
	if err != nil {
		return nil, err
	}
	response, now := &schedulev1.AddResponse{}, s.now()
	if extras, ok := alarmExtras(e, now); ok {
		response.Handover = askClockApp(ctx, "SET_ALARM", extras...)
	}
	if response.Handover == schedulev1.Handover_HANDOVER_TAKEN {
		e.OnPhone = true
		err = s.edit(func(time.Time) error { return s.store.put(&e) }) // even if it was cancelled meanwhile: the clock app has it
	}
	response.Entry = e.message(now)
	return response, err
}

func (s *server) List(_ context.Context, request *schedulev1.ListRequest) (*schedulev1.ListResponse, error) {
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if request.RangLast {
		return &schedulev1.ListResponse{Entries: messages(s.latest(now, request.Kind, 0), now)}, nil
	}
	entries := messages(s.store.where(func(e entry) bool {
		return e.set(now) && (request.Kind == 0 && e.Kind != action || e.Kind == request.Kind)
	}), now)
	order := func(e *schedulev1.Entry) int64 {
		switch {
		case e.Ringing:
			return 0
		case e.Due == nil:
			return math.MaxInt64
		}
		return e.Due.Seconds
	}
	slices.SortStableFunc(entries, func(a, b *schedulev1.Entry) int { return cmp.Compare(order(a), order(b)) })
	return &schedulev1.ListResponse{Entries: entries}, nil
}

func (s *server) Cancel(ctx context.Context, request *schedulev1.CancelRequest) (*schedulev1.CancelResponse, error) {
	response := &schedulev1.CancelResponse{}
	var gone []entry
	err := s.edit(func(now time.Time) error {
		gone = s.store.where(func(e entry) bool { return slices.Contains(request.Ids, e.ID) && e.set(now) })
		if len(gone) == 0 {
			return status.Error(codes.NotFound, "that has already rung, or was cancelled")
		}
		response.Entries = messages(gone, now)
		s.store.remove(gone)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, e := range gone {
		if response.Entries[i].Ringing {
			s.withdraw(e)
		}
		if e.OnPhone && response.Handover <= schedulev1.Handover_HANDOVER_TAKEN {
			response.Handover = cmp.Or(dismiss(ctx, e, s.now()), schedulev1.Handover_HANDOVER_REFUSED)
		}
	}
	return response, nil
}

// latest gives what is ringing, or else what rang last, if that was lately. An ID picks one ring instead.
func (s *server) latest(now time.Time, kind schedulev1.Kind, id int64) []entry {
	if id != 0 {
		return s.store.where(func(e entry) bool { return e.ID == id && e.unanswered(now) })
	}
	entries := s.store.where(func(e entry) bool { return e.ringing(now) && (kind == 0 || e.Kind == kind) })
	if len(entries) > 0 {
		return entries
	}
	entries = s.store.where(func(e entry) bool {
		return now.Sub(e.Rang) < snoozeWithin && e.Snoozed.IsZero() && (kind == 0 || e.Kind == kind)
	})
	slices.SortFunc(entries, func(a, b entry) int { return b.Rang.Compare(a.Rang) })
	return entries[:min(1, len(entries))]
}

func (s *server) Stop(_ context.Context, request *schedulev1.StopRequest) (*schedulev1.StopResponse, error) {
	response := &schedulev1.StopResponse{}
	return response, s.edit(func(now time.Time) error {
		for _, e := range s.latest(now, request.Kind, request.Id) {
			// The clock app is not asked: if the user has stopped it by hand, it would dismiss tomorrow's ring.
			if e.ringing(now) || e.OnPhone {
				response.Entries = append(response.Entries, e.message(now))
			}
			e.silence(now)
			s.store.settle(e)
			s.withdraw(e)
		}
		return nil
	})
}

func (s *server) Snooze(ctx context.Context, request *schedulev1.SnoozeRequest) (*schedulev1.SnoozeResponse, error) {
	length := cmp.Or(request.Length.AsDuration(), defaultSnooze)
	if length < time.Second || length > longestTimer {
		return nil, status.Error(codes.InvalidArgument, "a snooze lasts at least a second and at most 366 days")
	}
	response := &schedulev1.SnoozeResponse{Length: durationpb.New(length)}
	err := s.edit(func(now time.Time) error {
		for _, e := range s.latest(now, 0, request.Id) {
			if !e.OnPhone {
				e.silence(now)
				e.Snoozed = now.Add(length)
				s.store.settle(e)
				s.withdraw(e)
			}
			response.Entries = append(response.Entries, e.message(now))
		}
		return nil
	})
	if err == nil && len(response.Entries) > 0 && response.Entries[0].OnPhone {
		response.Handover = snoozeClockApp(ctx, length)
	}
	return response, err
}
