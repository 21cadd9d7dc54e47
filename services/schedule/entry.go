package schedule

import (
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/language"
	"pipit/services/platform/when"
)

const (
	timer    = schedulev1.Kind_KIND_TIMER
	alarm    = schedulev1.Kind_KIND_ALARM
	reminder = schedulev1.Kind_KIND_REMINDER
	action   = schedulev1.Kind_KIND_ACTION
)

const (
	longestTimer = 366 * 24 * time.Hour
	// Later than this, an announcement says that it is late.
	lateAfter = 5 * time.Second
	// Later than this, it is made once, and is not rung again and again.
	staleAfter = 10 * time.Minute
	// How long after it rang an entry can still be snoozed.
	snoozeWithin = 15 * time.Minute
	// Zones differ by multiples of the first, and by no more than the second.
	zoneStep, zoneRange = 15 * time.Minute, 26 * time.Hour
)

// How long each kind goes on ringing if nobody stops it.
var ringsFor = [...]time.Duration{timer: time.Minute, alarm: 10 * time.Minute, reminder: 0}

// entry is a timer, an alarm or a reminder. Its methods take a now, whose Location is the user's zone.
type entry struct {
	ID      int64 `json:"-"`
	Kind    schedulev1.Kind
	Label   string `json:",omitempty"`
	Rule    when.Rule
	OnPhone bool   `json:",omitempty"`
	Call    []byte `json:",omitempty"` // an action's

	Length     time.Duration `json:",omitempty"` // a timer's
	PausedWith time.Duration `json:",omitempty"`

	Rang      time.Time `json:",omitzero"` // when it last did
	RuleDone  time.Time `json:",omitzero"` // the rule's times up to this one have rung
	RingUntil time.Time `json:",omitzero"`
	Snoozed   time.Time `json:",omitzero"`  // to this time
	Answered  bool      `json:",omitempty"` // the user has stopped or snoozed its last ring
}

// byRule gives the rule's next time that has not rung, which may be past.
func (e entry) byRule(now time.Time) time.Time {
	switch {
	case e.PausedWith > 0:
		return time.Time{}
	case e.RuleDone.IsZero(): // the first may be skipped
		return e.Rule.After(e.Rule.First(now.Location()).Add(-time.Nanosecond))
	case e.Rule.Repeat.Unit == 0:
		return time.Time{} // not again, though a flight west brings its hour back
	}
	return e.Rule.After(e.RuleDone.In(now.Location()))
}

// due is when it rings next: the zero time for never.
func (e entry) due(now time.Time) time.Time { return earlier(e.byRule(now), e.Snoozed) }

// earlier takes the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func (e entry) isDue(now time.Time) bool {
	due := e.due(now)
	return !due.IsZero() && !due.After(now)
}

// missed gives the latest time that has come without a ring. Days of them make one announcement.
func (e entry) missed(now time.Time) (latest time.Time) {
	for next := e.byRule(now); !next.IsZero() && !next.After(now); next = e.Rule.After(next) {
		latest = next
	}
	if e.Snoozed.After(latest) && !e.Snoozed.After(now) {
		return e.Snoozed
	}
	return latest
}

func (e entry) ringing(now time.Time) bool {
	return !e.OnPhone && e.Kind != action && (e.isDue(now) || e.RingUntil.After(now))
}

// set is false once there is nothing left to ring.
func (e entry) set(now time.Time) bool {
	return e.PausedWith > 0 || !e.due(now).IsZero() || e.ringing(now)
}

// announced records that what was due has been told.
func (e *entry) announced(now time.Time) {
	missed := e.missed(now)
	if missed.IsZero() || e.Kind == action {
		return
	}
	e.Rang, e.RuleDone, e.Snoozed, e.RingUntil = now, now, time.Time{}, time.Time{}
	e.Answered = false
	switch {
	case e.OnPhone:
		e.Rang = missed
	case now.Sub(missed) < staleAfter:
		e.RingUntil = now.Add(ringsFor[e.Kind])
	}
}

func (e *entry) silence(now time.Time) {
	e.announced(now)
	e.RingUntil, e.Answered = time.Time{}, true
}

// wake is when the service must next look at it. Nothing announces a change of
// zone, so it looks at each moment that is the entry's time in some zone.
func (e entry) wake(now time.Time) time.Time {
	if e.Kind == action {
		return time.Time{}
	}
	next := e.byRule(now)
	if e.Rule.Floating && !e.OnPhone && next.After(now) {
		next = next.Add(-min(next.Sub(now)-1, zoneRange).Truncate(zoneStep))
	}
	if !e.set(now) {
		next = e.Rang.Add(snoozeWithin) // to forget it
	}
	return earlier(next, e.Snoozed)
}

var errTimerLength = status.Error(codes.InvalidArgument, "a timer runs for at least a second and at most 366 days")

// run has a timer end after the given time.
func (e *entry) run(now time.Time, left time.Duration) {
	*e = entry{ID: e.ID, Kind: timer, Label: e.Label, Length: e.Length, Rule: when.Rule{Start: now.Add(left)}}
}

func (e *entry) change(now time.Time, change schedulev1.Change, length time.Duration) error {
	left, paused := e.PausedWith, e.PausedWith > 0
	if due := e.due(now); due.After(now) {
		left = due.Sub(now)
	}
	switch change {
	case schedulev1.Change_CHANGE_PAUSE, schedulev1.Change_CHANGE_RESUME:
		if left == 0 {
			return status.Error(codes.FailedPrecondition, "that timer has already ended")
		}
		paused = change == schedulev1.Change_CHANGE_PAUSE
	case schedulev1.Change_CHANGE_EXTEND:
		if length < 0 && left+length < time.Second {
			return status.Errorf(codes.FailedPrecondition, "that timer has only %s left", language.English().Duration(left))
		}
		if length > longestTimer || left+length > longestTimer || left+length < time.Second {
			return errTimerLength
		}
		left += length
	case schedulev1.Change_CHANGE_RESTART:
		if length != 0 {
			e.Length = length
		}
		if left, paused = e.Length, false; left < time.Second || left > longestTimer {
			return errTimerLength
		}
	default:
		return status.Error(codes.InvalidArgument, "say how the timer is to change")
	}
	if e.run(now, left); paused {
		e.PausedWith = left
	}
	return nil
}

func (e entry) kindName() string { return strings.TrimPrefix(e.Kind.String(), "KIND_") }

// announcement words a ring. One that is late says so.
func (e entry) announcement(now time.Time) string {
	missed := e.missed(now)
	late := !missed.IsZero() && now.Sub(missed) > lateAfter
	ago := language.English().Roughly(now.Sub(missed))
	switch {
	case e.Kind == timer && late:
		return fmt.Sprintf("%s ended %s ago; I am late telling you.", e.timerName(), ago)
	case late:
		return fmt.Sprintf("%s It was for %s, %s ago; I am late telling you.", e.heading(), language.English().Moment(missed, now), ago)
	case e.Kind == alarm:
		return fmt.Sprintf("%s It is %s.", e.heading(), language.English().Clock(now))
	}
	return e.heading()
}

func (e entry) timerName() string {
	if e.Label != "" {
		return "Your " + e.Label + " timer"
	}
	return "Your timer for " + language.English().Duration(e.Length)
}

func (e entry) heading() string {
	if e.Kind == timer {
		return e.timerName() + " is up."
	}
	heading := map[schedulev1.Kind]string{alarm: "Alarm", reminder: "Reminder"}[e.Kind]
	if e.Label != "" {
		heading += ": " + e.Label
	}
	return language.English().Sentence(heading)
}

func (e entry) message(now time.Time) *schedulev1.Entry {
	message := &schedulev1.Entry{Id: e.ID, Kind: e.Kind, Label: e.Label, Rule: e.Rule.Message(), Ringing: e.ringing(now), OnPhone: e.OnPhone}
	message.Notification, message.Call = notificationID(e), e.Call
	if e.Kind == timer {
		message.Length = durationpb.New(e.Length)
	}
	if e.PausedWith > 0 {
		message.PausedWith = durationpb.New(e.PausedWith)
	}
	e.announced(now)
	if due := e.due(now); !due.IsZero() {
		message.Due = timestamppb.New(due)
	}
	return message
}
