package clock

import (
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/plugins/sdk/sdktest"
	"pipit/proto/rpc"
)

// step is an action, its parameters and a part of the answer. A call that needs a yes is answered "[its read-back] its reply",
// and a step that does not begin with "[" must need none.
type step [3]string

var rulesByName = map[string][]step{
	"a timer is found by its state, and a pause does not end by itself": {
		{"set_timer", `{"seconds": 1200, "label": "another"}`, "Timer set for 20 minutes."},
		{"update_timer", `{"change": "pause", "label": "ten minute"}`, "no such timer is set"},
		{"update_timer", `{"change": "pause", "seconds": 600}`, `left. I cannot resume it by myself, so say "resume the timer" in 10 minutes.`},
		{"set_timer", `{"seconds": 3600, "label": "stew"}`, "The stew timer is set for 1 hour."},
		{"get_timer", `{"label": "running"}`, "The stew timer has "},
		{"cancel_timer", `{}`, "Which one: "},
		{"cancel_timer", `{"label": "paused"}`, "I cancelled the 20 minute timer."},
		{"cancel_timer", `{"label": "paused"}`, "no such timer is set"},
		{"update_timer", `{"change": "add"}`, "How much time?"},
	},
	"timers are cancelled together without a yes": {
		{"cancel_timer", `{}`, "no timer is set"},
		{"set_timer", `{"seconds": 900, "label": "rice"}`, "rice"},
		{"set_timer", `{"seconds": 600, "label": "eggs"}`, "eggs"},
		{"set_timer", `{"seconds": 1800, "label": "bread"}`, "bread"},
		{"set_timer", `{"seconds": 1200, "label": "soup"}`, "soup"},
		{"cancel_timer", `{"which": "next"}`, "I cancelled the eggs timer."},
		{"cancel_timer", `{"which": "last"}`, "I cancelled the soup timer."},
		{"cancel_timer", `{"label": "laundry"}`, "no such timer is set"},
		{"cancel_timer", `{"which": "all"}`, "I cancelled the rice timer and the bread timer."},
	},
	"timers that are named alike are numbered for the question": {
		{"set_timer", `{"seconds": 600}`, "10 minutes"},
		{"set_timer", `{"seconds": 600}`, "10 minutes"},
		{"cancel_timer", `{}`, "Which one: the 10 minute timer or the 10 minute timer (2)?"},
		{"cancel_timer", `{"label": "the 10 minute timer (2)"}`, "I cancelled the 10 minute timer."},
		{"get_timer", `{}`, "The 10 minute timer has "},
	},
	"a change goes to the one timer that it can apply to": {
		{"set_timer", `{"seconds": 600, "label": "tea"}`, "tea"},
		{"set_timer", `{"seconds": 7200, "label": "roast"}`, "roast"},
		{"update_timer", `{"change": "pause"}`, "Which one: the tea timer or the roast timer?"},
		{"update_timer", `{"change": "pause", "label": "tea"}`, "The tea timer is paused"},
		{"update_timer", `{"change": "resume"}`, "The tea timer is running"},
		{"update_timer", `{"label": "tea"}`, "Should I pause it, resume it, restart it or add time?"},
		{"update_timer", `{"label": "roast", "seconds": 5400}`, "The roast timer is running with 3 hours"},
		{"update_timer", `{"label": "roast", "change": "subtract", "seconds": 3600}`, "The roast timer is running with 2 hours"},
	},
	"a reminder's time is read whole, and a move keeps what it does not say": {
		{"set_reminder", `{"text": "eat", "when": "tomorrow at fiev"}`, `I do not know what "fiev" means in a time. For when?`},
		{"set_reminder", `{"text": "eat", "when": "tomorrow", "time": "fiev"}`, `what "fiev" means`},
		{"set_reminder", `{"text": "eat", "when": "Fryday", "time": "5 pm"}`, `what "fryday" means`},
		{"set_reminder", `{"text": "to call the vet on March 3 2090 at 10"}`, "10:00 AM on Friday, March 3, 2090: call the vet."},
		{"set_reminder", `{"text": "*", "move": true, "when": "3"}`, "Reminder set for 3:00 PM on Friday, March 3, 2090: call the vet."},
		{"set_reminder", `{"text": "vet", "move": true, "when": "an hour", "shift": "later"}`, "Reminder set for 4:00 PM on Friday, March 3, 2090"},
		{"set_reminder", `{"text": "vet", "move": true, "when": "ten minutes"}`, "Earlier or later?"},
		{"set_reminder", `{"text": "vet", "move": true, "when": "March 6 2090"}`, "Reminder set for 4:00 PM on Monday, March 6, 2090"},
		{"list_reminders", `{}`, `You have 1 reminder: "call the vet" for 4:00 PM`},
	},
	"a reminder is not set without a time to come": {
		{"set_reminder", `{"text": "feed the cat"}`, "When should I remind you?"},
		{"set_reminder", `{"text": "feed the cat", "when": "March 3 2020 at 9 am"}`, "passed"},
		{"list_reminders", `{}`, "No reminder is set."},
	},
	"losing several reminders needs a yes": {
		{"set_reminder", `{"text": "ring the bank", "when": "March 3 2090 at 9 am"}`, "bank"},
		{"set_reminder", `{"text": "see the vet", "when": "March 3 2090 at 2 pm"}`, "vet"},
		{"set_reminder", `{"text": "pay the rent", "when": "March 4 2090 at 9 am"}`, "rent"},
		{"set_reminder", `{"text": "sow beans", "when": "March 5 2090 at 9 am"}`, "beans"},
		{"cancel_reminder", `{}`, "Which one: "},
		{"cancel_reminder", `{"text": "bank and plumber"}`, "no such reminder is set"},
		{"cancel_reminder", `{"text": "rent"}`, `I cancelled the reminder "pay the rent"`},
		{"cancel_reminder", `{"when": "March 3 2090"}`, `[Cancel the reminder "ring the bank"`},
		{"list_reminders", `{}`, `You have 1 reminder: "sow beans"`},
	},
	"a repeating alarm keeps its days when it moves": {
		{"set_alarm", `{"when": "every weekday"}`, "At what time?"},
		{"set_alarm", `{"when": "every weekday", "time": "6:30 am"}`, "Alarm set for 6:30 AM every weekday"},
		{"set_alarm", `{"move": true, "when": "5"}`, "Alarm set for 5:00 AM every weekday"},
		{"set_alarm", `{"when": "every Sunday at 9 am", "label": "swim"}`, "Alarm set for 9:00 AM every Sunday"},
		{"cancel_alarm", `{"when": "5 am"}`, "I cancelled the alarm for 5:00 AM every weekday."},
		{"list_alarms", `{}`, "You have 1 alarm: 9:00 AM every Sunday (swim)."},
		{"cancel_alarm", `{"when": "Sunday"}`, "[That is the swim alarm for 9:00 AM every Sunday. To leave out one ring, ask me to skip it."},
	},
	"a bare hour is in the morning for waking, and stays so when it moves": {
		{"set_alarm", `{"when": "every day at 6", "waking": true}`, "Alarm set for 6:00 AM every day"},
		{"set_alarm", `{"move": true, "when": "4"}`, "Alarm set for 4:00 AM every day"},
		{"set_alarm", `{"move": true, "when": "half an hour", "shift": "earlier"}`, "Alarm set for 3:30 AM every day"},
		{"set_alarm", `{"move": true, "when": "12"}`, "Alarm set for 12:00 PM every day"},
		{"list_alarms", `{}`, "You have 1 alarm"},
	},
	"a skip keeps the repetition, and cancels what does not repeat": {
		{"set_reminder", `{"text": "take the pill", "when": "every day at 8 am"}`, "every day"},
		{"cancel_reminder", `{"text": "pill", "skip": true, "when": "in 3 days"}`, "8:00 AM every day, but not"},
		{"set_reminder", `{"text": "sow beans", "when": "March 5 2090 at 9 am"}`, "beans"},
		{"cancel_reminder", `{"text": "beans", "skip": true}`, `I cancelled the reminder "sow beans"`},
		{"list_reminders", `{}`, `You have 1 reminder: "take the pill"`},
	},
	"stopping and snoozing cancel nothing": {
		{"set_alarm", `{"when": "March 3 2090 at 7 am"}`, "7:00 AM"},
		{"cancel_alarm", `{"ringing": "stop"}`, "Nothing is ringing."},
		{"cancel_alarm", `{"ringing": "snooze"}`, "nothing to snooze"},
		{"list_alarms", `{}`, "You have 1 alarm"},
	},
}

// The rules share one real schedule service, since the plugin dials it once.
func TestTimersAlarmsAndReminders(t *testing.T) {
	t.Setenv("TZ", "UTC")
	p := testbed.New(t, "offline = true")
	p.Must("up")
	t.Setenv(rpc.PluginSocketsVariable, p.Home.Run)
	for rule, steps := range rulesByName {
		t.Run(rule, func(t *testing.T) {
			host := sdktest.New(t, New())
			for _, action := range []string{"cancel_timer", "cancel_alarm", "cancel_reminder"} {
				host.Call(action, `{"which": "all"}`)
			}
			for _, s := range steps {
				answer := host.Call(s[0], s[1])
				got, want := answer.String(), s[2]
				if answer.ReadBack != "" {
					got = "[" + answer.ReadBack + "] " + got
				}
				if !strings.Contains(got, want) || (answer.ReadBack != "") != strings.HasPrefix(want, "[") {
					t.Errorf("%s %s: %q, want %q", s[0], s[1], got, want)
				}
			}
		})
	}
}
