// Package clock is the plugin that tells the time, and sets timers, alarms and reminders.
package clock

import (
	"embed"
	"time"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/language/lexicon"
	"pipit/services/platform/when"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
	//go:embed en.words.txt
	wordFiles embed.FS

	english = lexicon.NewTable(wordFiles, "en.words.txt")
)

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "clock", Uses: []string{rpc.Schedule, rpc.TTS}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "get_time", Effect: sdk.Read}, resolveTime, getTime),
		sdk.Define(sdk.Action{Name: "set_timer", Effect: sdk.Local}, keepingNames(setTimer)),
		sdk.Define(sdk.Action{Name: "get_timer", Effect: sdk.Read}, keepingNames(getTimer)).Offering(things(timer, "cancel_timer")),
		sdk.DefineResolved(sdk.Action{Name: "update_timer", Effect: sdk.Local}, resolveUpdate, updateTimer),
		sdk.DefineResolved(sdk.Action{Name: "cancel_timer", Effect: sdk.Local}, resolveCancelTimer, keepingNames(cancel)),
		sdk.DefineResolved(sdk.Action{Name: "set_alarm", Effect: sdk.Local}, resolveAlarm, add),
		sdk.Define(sdk.Action{Name: "list_alarms", Effect: sdk.Read}, listAlarms).Offering(things(alarm, "cancel_alarm")),
		sdk.DefineResolved(sdk.Action{Name: "cancel_alarm", Effect: sdk.Local}, resolveCancelAlarm, cancel),
		sdk.DefineResolved(sdk.Action{Name: "set_reminder", Effect: sdk.Local}, resolveReminder, add),
		sdk.Define(sdk.Action{Name: "list_reminders", Effect: sdk.Read}, listReminders).Offering(things(reminder, "cancel_reminder")),
		sdk.DefineResolved(sdk.Action{Name: "cancel_reminder", Effect: sdk.Local}, resolveCancelReminder, cancel),
	}}
}

const (
	timer    = schedulev1.Kind_KIND_TIMER
	alarm    = schedulev1.Kind_KIND_ALARM
	reminder = schedulev1.Kind_KIND_REMINDER
)

func schedule(call *sdk.Call) schedulev1.ScheduleServiceClient {
	return schedulev1.NewScheduleServiceClient(call.Dial(rpc.Schedule))
}

type entry = schedulev1.Entry

// name tells an entry from the others: "the pasta timer", "the alarm for 7:00 AM every weekday".
func name(e *entry, now time.Time) string {
	switch {
	case e.Kind == timer && e.Label != "":
		return english.Say("the timer", e.Label)
	case e.Kind == timer:
		return english.Say("the timer", language.English().Length(e.Length.AsDuration()))
	case e.Kind == reminder:
		return english.Say("the reminder", e.Label, timing(e, now))
	case e.Label != "":
		return english.Say("the labelled alarm", e.Label, timing(e, now))
	}
	return english.Say("the alarm", timing(e, now))
}

// timing gives "7:00 AM tomorrow" or "7:00 AM every weekday".
func timing(e *entry, now time.Time) string {
	return usualTiming(e, now) + limits(when.RuleFrom(e.Rule), now)
}

func usualTiming(e *entry, now time.Time) string {
	rule := when.RuleFrom(e.Rule)
	switch rule.Repeat.Unit {
	case 0:
		if e.Due != nil {
			return language.English().Moment(e.Due.AsTime(), now)
		}
		return language.English().Moment(rule.First(now.Location()), now)
	case when.Second:
		return language.English().Repeat(rule.Repeat)
	}
	if !rule.Floating {
		rule.Start = rule.Start.In(now.Location())
	}
	said := language.English().Clock(rule.Start) + " " + language.English().Repeat(rule.Repeat)
	switch {
	case rule.Repeat.Nth != 0:
	case rule.Repeat.Unit == when.Month && rule.Start.Day() == 31:
		return said + " " + english.Say("last day of month")
	case rule.Repeat.Unit == when.Month:
		return said + " " + rule.Start.Format(english.Say("day of month"))
	case rule.Repeat.Unit == when.Year:
		return said + " " + rule.Start.Format(english.Say("day of year"))
	}
	return said
}

func names(entries []*entry, now time.Time) (all []string) {
	for _, e := range entries {
		all = append(all, name(e, now))
	}
	return all
}

// left is how long until it rings.
func left(e *entry, now time.Time) time.Duration {
	if e.Due == nil {
		return e.PausedWith.AsDuration()
	}
	return e.Due.AsTime().Sub(now)
}

// facts is an entry for a program.
type facts struct {
	ID      int64  `json:"id"`
	Label   string `json:"label,omitempty"`
	Due     string `json:"due,omitempty"`
	Seconds int    `json:"seconds,omitempty"`
	Left    int    `json:"seconds_left"`
	Repeat  string `json:"repeat,omitempty"`
	Paused  bool   `json:"paused,omitempty"`
	Ringing bool   `json:"ringing,omitempty"`
	OnPhone bool   `json:"on_phone,omitempty"`
}

func factsOf(now time.Time, entries ...*entry) []facts {
	all := []facts{}
	for _, e := range entries {
		f := facts{
			ID: e.Id, Label: e.Label, Seconds: int(e.Length.GetSeconds()), Left: int(left(e, now).Round(time.Second).Seconds()),
			Repeat: language.English().Repeat(when.RuleFrom(e.Rule).Repeat), Paused: e.PausedWith != nil, Ringing: e.Ringing, OnPhone: e.OnPhone,
		}
		if e.Due != nil {
			f.Due = e.Due.AsTime().In(now.Location()).Format(time.RFC3339)
		}
		all = append(all, f)
	}
	return all
}

// justSet is the result of setting one entry or more.
type justSet struct {
	facts
	Further   []facts `json:"further,omitempty"`
	Reference string  `json:"reference,omitempty"`
}

func newlySet(now time.Time, added ...*entry) justSet {
	all := factsOf(now, added...)
	return justSet{all[0], all[1:], reference(added...)}
}
