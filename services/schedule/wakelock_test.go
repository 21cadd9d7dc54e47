package schedule

import (
	"testing"
	"testing/synctest"
	"time"

	"pipit/clients/testbed"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/proto/rpc"
)

func TestThePhoneIsKeptAwakeWhileARingIsNear(t *testing.T) {
	run(t, func(b *bench) {
		after := func(wait time.Duration, what string, want bool) {
			time.Sleep(wait)
			synctest.Wait()
			b.with(func() {
				if b.awake != want {
					b.t.Errorf("%s, awake is %v", what, b.awake)
				}
			})
		}
		id := b.timer(20 * time.Hour)
		after(0, "with a timer far off", false)
		after(12*time.Hour, "eight hours before it", true)
		_ = b.change(id, schedulev1.Change_CHANGE_PAUSE, 0)
		after(0, "with it paused", false)
		_ = b.change(id, schedulev1.Change_CHANGE_RESUME, 0)
		after(8*time.Hour+30*time.Second, "while it rings", true)
		after(2*time.Minute, "when it has rung", false)
		b.set(reminder, "tea", "in two hours")
		after(0, "with a reminder near", true)
	})
}

func TestTheWakeLockIsDroppedOnlyByTheUsersLeave(t *testing.T) {
	for config, want := range map[string]string{"": "held\n", `schedule.wake_lock = "release"`: "released\n"} {
		p := testbed.New(t, "offline = true\n"+config)
		phone := p.OnPhone()
		if p.Use("get_timer", `{}`); phone.Get("wake-lock") != "" {
			t.Errorf("with nothing to ring, the lock is %s", phone.Get("wake-lock"))
		}
		p.Use("set_timer", `{"seconds": 600}`)
		testbed.Eventually(t, "the lock is taken", func() bool { return phone.Get("wake-lock") == "held\n" })
		p.Use("cancel_timer", `{}`)
		p.Configure("offline = true\nlauncher.idle = \"1s\"\n" + config)
		p.Must("up")
		p.Use("get_timer", `{}`)
		testbed.Eventually(t, "the service has no more to do", func() bool { return p.Service(rpc.Schedule).Pid == 0 })
		if got := phone.Get("wake-lock"); got != want {
			t.Errorf("with %q the lock is left %s", config, got)
		}
	}
}

func TestAWakeLockThatFailsIsReported(t *testing.T) {
	p := testbed.New(t, "offline = true")
	p.OnPhone().Set("no-services", "")
	p.Use("set_timer", `{"seconds": 600}`)
	testbed.Eventually(t, "the failure is an event", func() bool { return p.Saw("WAKE LOCK FAILURE") })
}
