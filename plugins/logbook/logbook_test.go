package logbook

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pipit/plugins/sdk/sdktest"
)

// onWednesday runs a test from 10:00 AM on January 5, 2000. The fake clock starts at the Saturday's midnight before.
func onWednesday(t *testing.T, test func(*sdktest.Host)) {
	t.Setenv("TZ", "UTC")
	t.Setenv("PATH", "")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep((4*24 + 10) * time.Hour)
		s := &store{}
		test(sdktest.New(t, s.plugin()))
		_ = s.db.Close()
	})
}

func TestAnswersOnlyFromWhatWasRecorded(t *testing.T) {
	onWednesday(t, func(h *sdktest.Host) {
		const noRecord = "I have no record of that. I only know what you have logged."
		h.Expect("read_log", `{"what": "lock the door"}`, noRecord)
		h.Expect("add_to_log", `{"what": "I unlocked the door"}`, `I logged "unlocked the door" at 10:00 AM today.`)
		h.Expect("read_log", `{"what": "lock the door"}`, noRecord)
		h.Expect("add_to_log", `{"what": "I didn't take my pills"}`, `I logged "didn't take my pills" at 10:00 AM today.`)
		h.Expect("read_log", `{"what": "take my pills"}`, noRecord)
		h.Expect("read_log", `{"what": "do it"}`, `I do not know what that is: name it, as in "did I feed the cat"`)

		h.Expect("add_to_log", `{"verb": "took", "whose": "my", "what": "tablets", "when": "at eight"}`, `I logged "took my tablets" at 8:00 AM today.`)
		h.Expect("read_log", `{"what": "take my pills today"}`, `Your log has "took my tablets" at 8:00 AM today.`)
		h.Expect("read_log", `{"what": "take my evening pills"}`, noRecord)
		h.Expect("add_to_log", `{"what": "took my pills"}`, `I logged "took my pills" at 10:00 AM today. Your log also has "took my tablets" at 8:00 AM today.`)
		h.Expect("read_log", `{"what": "taken my meds", "asks": "count"}`, `Your log has 2 entries: "took my pills" at 10:00 AM today and "took my tablets" at 8:00 AM today.`)

		time.Sleep(24 * time.Hour)
		h.Expect("read_log", `{"what": "take my pills"}`, `I have no record of that for today. The latest is "took my pills" at 10:00 AM yesterday.`)
		h.Expect("read_log", `{"what": "take my pills", "when": "last night"}`, `I have no record of that for last night. The latest is "took my pills" at 10:00 AM yesterday.`)
		time.Sleep(48 * time.Hour)
		h.Expect("read_log", `{"what": "take my pills", "asks": "last"}`, `The latest in your log is "took my pills" at 10:00 AM on Wednesday, January 5, 3 days ago.`)
	})
}

func TestATimeIsKeptAsExactlyAsItWasSaid(t *testing.T) {
	onWednesday(t, func(h *sdktest.Host) {
		for i, c := range [][2]string{
			{"yesterday", "yesterday"},
			{"on Monday", "on Monday, January 3"},
			{"on Friday at three", "at 3:00 PM on Friday, December 31, 1999"},
			{"two hours ago", "at 8:00 AM today"},
			{"at eleven", "at 11:00 PM yesterday"},
			{"this morning", "by 10:00 AM today"},
			{"yesterday afternoon", "between 12:00 PM and 6:00 PM yesterday"},
			{"on the 20th", "on Monday, December 20, 1999"},
		} {
			h.Expect("add_to_log", fmt.Sprintf(`{"what": "job%d %s"}`, i, c[0]), fmt.Sprintf(`I logged "job%d" %s.`, i, c[1]))
		}
		h.Expect("add_to_log", `{"what": "ran for 30 minutes"}`, `I logged "ran for 30 minutes" at 10:00 AM today.`)
		h.Expect("add_to_log", `{"what": "swam", "when": "tomorrow"}`, "that time is still to come")
		h.Expect("read_log", `{"what": "job1", "when": "this week"}`, `Your log has "job1" on Monday, January 3.`)
	})
}

func TestAButtonMarksAReminderDone(t *testing.T) {
	onWednesday(t, func(h *sdktest.Host) {
		button := "pipit-reminder-3:" + base64.RawURLEncoding.EncodeToString([]byte("take my pills"))
		h.Expect("mark_done", `{"button": "`+button+`"}`, `I marked "take my pills" done at 10:00 AM today.`)
		h.Expect("read_log", `{"what": "taken my tablets"}`, `Your log has "take my pills" marked done at 10:00 AM today.`)
		h.Expect("mark_done", `{"button": "?"}`, "that is not a reminder's button")
	})
}

func TestRemovalIsConfirmedUnlessItIsAnUndo(t *testing.T) {
	onWednesday(t, func(h *sdktest.Host) {
		h.Call("add_to_log", `{"what": "fed the cat"}`)
		id := h.Call("add_to_log", `{"what": "walked the dog"}`).Result["id"]
		if undo := h.Expect("remove_from_log", fmt.Sprintf(`{"id": %q}`, id), `I removed "walked the dog" at 10:00 AM today from your log.`); undo.ReadBack != "" {
			t.Errorf("an undo asks %q", undo.ReadBack)
		}
		h.Expect("remove_from_log", `{"what": "the dog"}`, "your log has no such entry")
		if got := h.Call("remove_from_log", `{}`).ReadBack; got != `Remove "fed the cat" at 10:00 AM today from your log?` {
			t.Errorf("the read-back is %q", got)
		}
		h.Expect("read_log", `{}`, "Your log is empty.")
	})
}

func TestQuestionsThatDoNotNameTheLog(t *testing.T) {
	onWednesday(t, func(h *sdktest.Host) {
		h.Expect("add_to_log", `{"what": "ran 5k", "when": "today in 28 mins"}`, `I logged "ran 5k today in 28 mins" at 10:00 AM today.`)
		h.Expect("add_to_log", `{"what": "I've just had my evening tablets,"}`, `I logged "had my evening tablets" at 10:00 AM today.`)
		h.Expect("read_log", `{"what": "take my pills"}`, `Your log has "had my evening tablets" at 10:00 AM today.`)
		h.Expect("add_to_log", `{"what": "weight", "value": "12", "more": "stone", "when": "3"}`, `I logged "weight 12 stone 3" at 10:00 AM today.`)
		h.Call("add_to_log", `{"what": "weighed", "value": "71.4", "more": "kilos"}`)
		h.Expect("read_log", `{"what": "weight reading", "asks": "last", "hinted": true}`, `The latest in your log is "weighed 71.4 kilos" at 10:00 AM today.`)
		for _, what := range []string{"90 minutes of revision", "revised for half an hour", "spent 23.40 at the market", "£3.20 spent on coffee"} {
			h.Call("add_to_log", fmt.Sprintf(`{"what": %q}`, what))
		}
		for what, want := range map[string]string{"revision have I done": "That is 2 hours in all.", "have I spent": "That is 26.6 in all."} {
			if got := h.Call("read_log", fmt.Sprintf(`{"what": %q, "asks": "total", "hinted": true}`, what)).Reply; !strings.HasSuffix(got, want) {
				t.Errorf("%s gives %q", what, got)
			}
		}
	})
}
