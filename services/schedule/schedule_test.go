package schedule

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"pipit/clients/testbed"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/language"
	"pipit/services/platform/when"
)

// bench is the service in a world whose clock runs only when everything waits.
type bench struct {
	*server
	t    *testing.T
	path string
	stop func()

	lock      sync.Mutex
	zone      *time.Location
	shown     []string
	spoken    int
	withdrawn int
	deaf      bool
	wake      time.Time
	awake     bool
}

func (b *bench) with(work func()) {
	b.lock.Lock()
	defer b.lock.Unlock()
	work()
}

type fakeWorld struct{ b *bench }

func (w fakeWorld) now() (now time.Time) {
	w.b.with(func() { now = time.Now().In(w.b.zone) })
	return now
}
func (w fakeWorld) wakeAt(at time.Time)          { w.b.with(func() { w.b.wake = at }) }
func (w fakeWorld) stayAwakeFor(near []int64)    { w.b.with(func() { w.b.awake = len(near) > 0 }) }
func (fakeWorld) hold() func()                   { return func() {} }
func (w fakeWorld) withdraw(entry)               { w.b.with(func() { w.b.withdrawn++ }) }
func (fakeWorld) audible(context.Context) func() { return func() {} }

func (fakeWorld) sleep(ctx context.Context, until time.Time, signal <-chan struct{}) {
	var due <-chan time.Time
	if !until.IsZero() {
		due = time.After(time.Until(until))
	}
	select {
	case <-due:
	case <-signal:
	case <-ctx.Done():
	}
}

func (w fakeWorld) show(_ context.Context, _ entry, text string) {
	at := w.now().Format("Jan 2 15:04:05 MST ")
	w.b.with(func() { w.b.shown = append(w.b.shown, at+text) })
}

func (w fakeWorld) speak(context.Context, entry, string) (_ bool, err error) {
	w.b.with(func() {
		if w.b.spoken++; w.b.deaf {
			err = errors.New("no speaker")
		}
	})
	return false, err
}

// run starts a test at noon on Friday, March 12, 2027 in New York, two days before the clocks go forward.
func run(t *testing.T, test func(b *bench)) {
	t.Setenv("PATH", "")
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, path: filepath.Join(t.TempDir(), "schedule.db")}
		b.travel("America/New_York")
		time.Sleep(time.Until(time.Date(2027, 3, 12, 12, 0, 0, 0, b.zone)))
		b.start()
		test(b)
		b.stop()
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b *bench) travel(zone string) { b.with(func() { b.zone = must(time.LoadLocation(zone)) }) }

func (b *bench) start() {
	b.server = &server{ringer: newRinger(must(openStore(b.path)), fakeWorld{b})}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { b.run(ctx) })
	b.stop = func() {
		cancel()
		running.Wait()
		b.ringing.Wait()
		_ = b.store.db.Close()
	}
}

func (b *bench) set(kind schedulev1.Kind, label, said string) int64 {
	w, _ := language.English().ReadTime(said)
	rule := must(w.Rules(b.now(), when.Soonest))[0]
	return must(b.Add(b.t.Context(), &schedulev1.AddRequest{Kind: kind, Label: label, Rule: rule.Message()})).Entry.Id
}

func (b *bench) timer(length time.Duration) int64 {
	return must(b.AddTimer(b.t.Context(), &schedulev1.AddTimerRequest{Length: durationpb.New(length)})).Entry.Id
}

func (b *bench) change(id int64, change schedulev1.Change, length time.Duration) error {
	_, err := b.UpdateTimer(b.t.Context(), &schedulev1.UpdateTimerRequest{Id: id, Change: change, Length: durationpb.New(length)})
	return err
}

// after lets time pass, and checks what was announced in it. It gives how often something was spoken.
func (b *bench) after(d time.Duration, want ...string) (spoken int) {
	b.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if !slices.Equal(b.shown, want) {
		b.t.Errorf("announced:\n%s\nwanted:\n%s", strings.Join(b.shown, "\n"), strings.Join(want, "\n"))
	}
	spoken, b.shown, b.spoken = b.spoken, nil, 0
	return spoken
}

func TestATimerIsPausedExtendedAndResumedAcrossARestart(t *testing.T) {
	run(t, func(b *bench) {
		id := b.timer(10 * time.Minute)
		b.after(4 * time.Minute)
		err := errors.Join(b.change(id, schedulev1.Change_CHANGE_PAUSE, 0), b.change(id, schedulev1.Change_CHANGE_EXTEND, 2*time.Minute))
		b.stop()
		b.start()
		b.after(time.Hour)
		if err != nil || b.change(id, schedulev1.Change_CHANGE_EXTEND, -9*time.Minute) == nil || b.change(id, schedulev1.Change_CHANGE_RESUME, 0) != nil {
			b.t.Error("a change was wrongly taken or refused")
		}
		if spoken := b.after(time.Hour, "Mar 12 13:12:00 EST Your timer for 10 minutes is up."); spoken != 8 {
			b.t.Errorf("it was spoken %d times in its minute", spoken)
		}
		if len(b.store.entries) != 0 || !b.wake.IsZero() {
			b.t.Errorf("it is still kept, or a wake is set for %v", b.wake)
		}
	})
}

func TestAnAlarmKeepsItsHourThroughSummerTimeAndTravel(t *testing.T) {
	run(t, func(b *bench) {
		b.set(alarm, "", "every day at 7")
		b.after(48*time.Hour, "Mar 13 07:00:00 EST Alarm. It is 7:00 AM.", "Mar 14 07:00:00 EDT Alarm. It is 7:00 AM.")
		b.travel("Asia/Kathmandu")
		b.after(12*time.Hour, "Mar 15 07:00:00 +0545 Alarm. It is 7:00 AM.")
	})
}

func TestASingleAlarmDoesNotRingAgainAfterAFlightWest(t *testing.T) {
	run(t, func(b *bench) {
		b.set(alarm, "", "1 pm")
		b.after(time.Hour, "Mar 12 13:00:00 EST Alarm. It is 1:00 PM.")
		b.travel("America/Chicago")
		b.after(3 * time.Hour)
	})
}

func TestWhatWasMissedIsAnnouncedOnceAndSaysSo(t *testing.T) {
	run(t, func(b *bench) {
		b.set(reminder, "water the ferns", "daily at 9 am")
		b.stop()
		b.after(72 * time.Hour)
		b.start()
		b.after(21*time.Hour, "Mar 15 13:00:00 EDT Reminder: water the ferns. It was for 9:00 AM today, 4 hours ago; I am late telling you.", "Mar 16 09:00:00 EDT Reminder: water the ferns.")
	})
}

func TestStopSnoozeAndCancel(t *testing.T) {
	run(t, func(b *bench) {
		ctx := b.t.Context()
		id := b.set(alarm, "nap", "every day at 1 pm")
		b.after(time.Hour+time.Minute, "Mar 12 13:00:00 EST Alarm: nap. It is 1:00 PM.")
		must(b.Snooze(ctx, &schedulev1.SnoozeRequest{}))
		if b.after(9*time.Minute) > 0 {
			b.t.Error("it spoke while snoozed")
		}
		b.after(time.Minute, "Mar 12 13:11:00 EST Alarm: nap. It is 1:11 PM.")
		b.stop()
		b.start()
		if b.after(time.Minute) == 0 {
			b.t.Error("a restart silenced it")
		}
		if len(must(b.Stop(ctx, &schedulev1.StopRequest{})).Entries) != 1 || b.after(time.Hour) > 0 {
			b.t.Error("it was not stopped")
		}
		if len(must(b.Snooze(ctx, &schedulev1.SnoozeRequest{})).Entries) > 0 {
			b.t.Error("it was snoozed an hour later")
		}
		b.after(23*time.Hour-12*time.Minute, "Mar 13 13:00:00 EST Alarm: nap. It is 1:00 PM.")
		must(b.Cancel(ctx, &schedulev1.CancelRequest{Ids: []int64{id}}))
		if b.after(72*time.Hour) > 0 || b.withdrawn != 3 {
			b.t.Errorf("it spoke after it was cancelled, or of three notifications %d were withdrawn", b.withdrawn)
		}
	})
}

func TestManyAtOnceAreAllShownWithoutASpeaker(t *testing.T) {
	run(t, func(b *bench) {
		b.deaf = true
		for range 9 {
			b.timer(time.Minute)
		}
		b.after(time.Hour, slices.Repeat([]string{"Mar 12 12:01:00 EST Your timer for 1 minute is up."}, 9)...)
	})
}

func TestWhatTheClockAppHoldsIsNotRungHere(t *testing.T) {
	run(t, func(b *bench) {
		e, _ := b.store.get(b.set(alarm, "", "1 pm"))
		e.OnPhone = true
		if err := b.edit(func(time.Time) error { return b.store.put(&e) }); err != nil || b.after(2*time.Hour) > 0 || len(b.store.entries) > 0 {
			b.t.Errorf("it rang, or is still kept (%v)", err)
		}
	})
}

func TestWhichAlarmsTheClockAppCanRing(t *testing.T) {
	now := time.Date(2027, 3, 12, 12, 0, 0, 0, time.UTC)
	for said, want := range map[string]string{
		"8:05 am": "--ei HOUR 8 --ei MINUTES 5 --ez SKIP_UI true", "in 20 minutes": "--ei HOUR 12 --ei MINUTES 20 --ez SKIP_UI true",
		"weekdays at 7":    "--ei HOUR 7 --ei MINUTES 0 --ez SKIP_UI true --eial DAYS 2,3,4,5,6",
		"tomorrow at 3 pm": "", "in 90 seconds": "", "every other day at 7": "", "every 20 minutes": "", "daily at 7 starting march 20": "",
	} {
		w, _ := language.English().ReadTime(said)
		extras, _ := alarmExtras(entry{Kind: alarm, Rule: must(w.Rules(now, when.Soonest))[0]}, now)
		if got := strings.ReplaceAll(strings.Join(extras, " "), extra, ""); got != want {
			t.Errorf("%q gives %q", said, got)
		}
	}
}

func TestSettingTheSameAgainLeavesOneThatIsTheLatest(t *testing.T) {
	run(t, func(b *bench) {
		b.set(alarm, "", "7 am")
		other, again := b.set(alarm, "", "8 am"), b.set(alarm, "", "tomorrow at seven")
		if listed := must(b.List(b.t.Context(), &schedulev1.ListRequest{})).Entries; len(listed) != 2 || again < other {
			b.t.Error(listed)
		}
	})
}

func TestOnlyAClockAppThatAnswersHasTheAlarm(t *testing.T) {
	phone := testbed.NewPhone(t)
	for _, variable := range phone.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	const taken, refused = schedulev1.Handover_HANDOVER_TAKEN, schedulev1.Handover_HANDOVER_REFUSED
	for fault, want := range map[string]schedulev1.Handover{
		"": taken, "slow": taken, "permission": refused, "api_error": refused, "text": refused, "usage": refused, "hang": schedulev1.Handover_HANDOVER_UNANSWERED,
	} {
		phone.Fault("am", fault)
		ctx := t.Context()
		if fault == "hang" {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, 200*time.Millisecond)
			defer cancel()
		}
		if got := askClockApp(ctx, "SET_ALARM"); got != want {
			t.Errorf("the fault %q gives %v", fault, got)
		}
	}
}

func TestLimits(t *testing.T) {
	run(t, func(b *bench) {
		refusal := func(length time.Duration, label string) string {
			_, err := b.AddTimer(b.t.Context(), &schedulev1.AddTimerRequest{Length: durationpb.New(length), Label: label})
			return status.Convert(err).Message()
		}
		label := strings.Repeat("x", longestLabel)
		if !strings.Contains(refusal(longestTimer+time.Second, ""), "366 days") || !strings.Contains(refusal(time.Hour, label+"x"), "1000 bytes") || refusal(longestTimer, label) != "" {
			b.t.Error("the longest timer or label is wrongly taken or refused")
		}
		b.timer(time.Minute)
		must(b.store.db.Exec(`PRAGMA synchronous = OFF`))
		for range mostEntries - 2 {
			b.timer(time.Hour)
		}
		if got := refusal(time.Hour, ""); !strings.Contains(got, "1000 timers") {
			b.t.Errorf("one too many gives %q", got)
		}
		b.after(5*time.Minute, "Mar 12 12:01:00 EST Your timer for 1 minute is up.")
		if got := refusal(time.Hour, ""); got != "" {
			b.t.Errorf("one that has rung still counts: %s", got)
		}
	})
}
