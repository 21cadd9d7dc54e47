package phone_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestTheCallLog(t *testing.T) {
	host, device := start(t)
	device.Set("contacts", contacts)
	host.Expect("read_calls", `{"kind": "missed"}`, "I found no missed calls among your recent calls.")
	now := time.Now().UTC()
	var log []string
	for _, c := range []struct {
		ago                time.Duration
		name, number, kind string
	}{
		{80 * time.Hour, "Mum", "555 0105", "MISSED"}, {3 * time.Hour, "Sean", "5550104", "OUTGOING"}, {2 * time.Hour, "UNKNOWN_CALLER", "", "MISSED"},
		{time.Hour, "UNKNOWN_CALLER", "5550199", "BLOCKED"}, {time.Minute, "Sam Hill", "5550101", "INCOMING"},
	} {
		log = append(log, fmt.Sprintf(`{"name": %q, "phone_number": %q, "type": %q, "date": %q, "duration": "00:00", "sim_id": null}`,
			c.name, c.number, c.kind, now.Add(-c.ago).Format(time.DateTime)))
	}
	device.Set("calls", "["+strings.Join(log, ",")+"]")
	for params, begins := range map[string]string{
		`{"kind": "missed"}`:                  "You had 1 missed call in the last 24 hours. You missed a withheld number at ",
		`{"kind": "incoming"}`:                "You had 2 incoming calls in the last 24 hours. You answered Sam Hill at ",
		`{"kind": "incoming", "with": "mom"}`: "You had no incoming calls from Mum in the last 24 hours. The last time, you missed Mum at ",
		`{"kind": "outgoing", "last": true}`:  "You called Sean at ",
		`{"kind": "missed", "when": "` + now.Add(-80*time.Hour).Weekday().String() + `"}`: "You had 1 missed call then. You missed Mum at ",
	} {
		if got := host.Call("read_calls", params); !strings.HasPrefix(got.Reply, begins) || !got.Untrusted {
			t.Errorf("%s gives %q", params, got)
		}
	}
	host.Expect("get_contact", `{"name": "shawn"}`, "The number for Sean is 5550104.")
	host.Expect("get_contact", `{"name": "Ada"}`, "there is no contact called Ada")
}

func TestNotifications(t *testing.T) {
	host, device := start(t)
	device.Set("notifications", `[
		{"packageName": "com.termux", "title": "Termux", "content": "1 session", "when": "2027-01-04 08:00:00"},
		{"packageName": "org.mozilla.firefox", "title": "Download done", "content": "", "when": "2027-01-04 09:00:00"},
		{"packageName": "com.whatsapp", "title": "Ana", "content": "2 messages", "lines": ["Hi\u001b[2J", "Lunch?"], "when": "2027-01-04 10:00:00"},
		{"packageName": "com.whatsapp", "title": "", "content": "", "when": "2027-01-04 10:00:00"}]`)
	all := host.Call("read_notifications", `{}`)
	if all.Reply != `You have 2 notifications. From whatsapp: "Ana: Hi[2J; Lunch?" From mozilla firefox: "Download done"` || !all.Untrusted {
		t.Errorf("got %q", all)
	}
	host.Expect("read_notifications", `{"app": "firefox"}`, `You have 1 notification from Firefox. From Firefox: "Download done"`)
}

func TestTheClipboardAndTheRinger(t *testing.T) {
	host, device := start(t)
	host.Expect("read_clipboard", `{}`, "the clipboard is empty, or hidden: Android shows it only while Termux is on the screen")
	host.Expect("copy_text", `{"text": "that"}`, "I can copy only words that you give me. Which?")
	const copied = `{"error": "-h \c"}`
	host.Call("copy_text", fmt.Sprintf(`{"text": %q}`, copied))
	if got := host.Expect("read_clipboard", `{}`, `The clipboard holds: "`+copied+`"`); !got.Untrusted {
		t.Error("the clipboard is trusted")
	}
	host.Expect("get_volume", `{"stream": "ring"}`, "The ringer is on, at 86%.")
	device.Set("volume-ring", "0")
	host.Expect("get_volume", `{"stream": "ring"}`, "The ringer is off. Termux cannot tell silent from vibrate or Do Not Disturb.")
	if got := host.Call("get_storage", `{}`); got.Err != nil || got.Result["free_bytes"].(float64) >= got.Result["total_bytes"].(float64) {
		t.Errorf("got %+v", got)
	}
}

func TestIntents(t *testing.T) {
	host, device := start(t)
	host.Expect("navigate", `{"place": "M&S, York", "mode": "walking"}`, "I asked the phone for directions to M&S, York.")
	device.Set("unresolved", "google.navigation")
	host.Expect("navigate", `{"place": "home"}`, "I asked your map to show home. Start the directions there.")
	device.Set("unresolved", "-p org.mozilla.firefox")
	host.Expect("play_music", `{"music": "jazz", "app": "firefox"}`, "Firefox does not take requests to play by name")
	device.Set("overlay", "denied")
	host.Expect("play_music", `{"music": "jazz"}`, `I asked your music app to play "jazz". If nothing appears, allow Termux to "Display over other apps".`)
	if got := host.Call("run_task", `{"task": "Good Night"}`); got.ReadBack != `Ask Tasker to run "Good Night"?` {
		t.Errorf("got %+v", got)
	}
	const want = `start --user 0 --check-draw-over-apps-permission -a android.intent.action.VIEW -d google.navigation:q=M%26S%2C%20York&mode=w
start --user 0 --check-draw-over-apps-permission -a android.intent.action.VIEW -d geo:0,0?q=home
start --user 0 -a android.media.action.MEDIA_PLAY_FROM_SEARCH --es android.intent.extra.focus vnd.android.cursor.item/* --es query jazz
broadcast --user 0 -a app.pipit.TASK --es task good night
`
	if got := device.Get("started"); got != want {
		t.Errorf("the phone got:\n%s", got)
	}
}
