package clock

import (
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/plugins/sdk/sdktest"
	"pipit/proto/rpc"
)

// The steps share one real schedule service, since the plugin dials it once.
func TestTimersAlarmsAndReminders(t *testing.T) {
	t.Setenv("TZ", "UTC")
	p := testbed.New(t, "offline = true")
	p.Must("up")
	t.Setenv(rpc.PluginSocketsVariable, p.Home.Run)
	host := sdktest.New(t, New())
	for _, step := range [][3]string{
		{"set_timer", `{"seconds": 1200, "label": "another"}`, "Timer set for 20 minutes."},
		{"update_timer", `{"change": "pause", "label": "ten minute"}`, "no such timer is set"},
		{"update_timer", `{"change": "pause", "seconds": 600}`, `left. I cannot resume it by myself, so say "resume the timer" in 10 minutes.`},
		{"set_timer", `{"seconds": 3600, "label": "stew"}`, "The stew timer is set for 1 hour."},
		{"get_timer", `{"label": "running"}`, "The stew timer has "},
		{"cancel_timer", `{}`, "Which one: "},
		{"cancel_timer", `{"label": "paused"}`, "I cancelled the 20 minute timer."},
		{"cancel_timer", `{"label": "paused"}`, "no such timer is set"},
		{"update_timer", `{"change": "add"}`, "How much time?"},

		{"set_reminder", `{"text": "eat", "when": "tomorrow at fiev"}`, `I do not know what "fiev" means in a time. For when?`},
		{"set_reminder", `{"text": "eat", "when": "tomorrow", "time": "fiev"}`, `what "fiev" means`},
		{"set_reminder", `{"text": "eat", "when": "Fryday", "time": "5 pm"}`, `what "fryday" means`},
		{"set_reminder", `{"text": "to call the vet on March 3 2090 at 10"}`, "10:00 AM on Friday, March 3, 2090: call the vet."},
		{"set_reminder", `{"text": "*", "move": true, "when": "3"}`, "Reminder set for 3:00 PM on Friday, March 3, 2090: call the vet."},
		{"set_reminder", `{"text": "vet", "move": true, "when": "an hour", "shift": "later"}`, "Reminder set for 4:00 PM on Friday, March 3, 2090"},
		{"set_reminder", `{"text": "vet", "move": true, "when": "ten minutes"}`, "Earlier or later?"},
		{"set_reminder", `{"text": "vet", "move": true, "when": "March 6 2090"}`, "Reminder set for 4:00 PM on Monday, March 6, 2090"},
		{"list_reminders", `{}`, `You have 1 reminder: "call the vet" for 4:00 PM`},

		{"set_alarm", `{"when": "every weekday"}`, "At what time?"},
		{"set_alarm", `{"when": "every weekday", "time": "6:30 am"}`, "Alarm set for 6:30 AM every weekday"},
		{"set_alarm", `{"move": true, "when": "5"}`, "Alarm set for 5:00 AM every weekday"},
		{"set_alarm", `{"when": "every Sunday at 9 am", "label": "swim"}`, "Alarm set for 9:00 AM every Sunday"},
		{"cancel_alarm", `{"when": "5 am"}`, "I cancelled the alarm for 5:00 AM every weekday."},
		{"list_alarms", `{}`, "You have 1 alarm: 9:00 AM every Sunday (swim)."},
	} {
		if got := host.Call(step[0], step[1]).String(); !strings.Contains(got, step[2]) {
			t.Errorf("%s %s: %q lacks %q", step[0], step[1], got, step[2])
		}
	}
	if asked := host.Prepare("cancel_alarm", `{"when": "Sunday"}`).ReadBack; !strings.HasSuffix(asked, "every Sunday. To leave out one ring, ask me to skip it. Cancel it for good?") {
		t.Errorf("one day of a repeating alarm gives %q", asked)
	}
}
