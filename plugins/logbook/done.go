package logbook

import (
	"context"
	"encoding/base64"
	"strings"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

type doneParams struct {
	// A notification outlives its reminder, so the button holds all that is needed. The encoding keeps the user's words away from Android's shell.
	Button string `json:"button,omitempty" jsonschema:"from a notification: its ID, a colon, and the reminder's text in base64url"`
}

type doneReminder struct {
	Text         string `json:"text"`
	Notification string `json:"notification"`
}

func resolveDone(ctx context.Context, call *sdk.Call, params doneParams) (doneReminder, string, error) {
	if params.Button != "" {
		notification, encoded, _ := strings.Cut(params.Button, ":")
		text, err := base64.RawURLEncoding.DecodeString(encoded)
		if err != nil || len(text) == 0 || len(text) > longestEntry || !strings.HasPrefix(notification, "pipit-") {
			return doneReminder{}, "", call.Fail("bad_button")
		}
		return doneReminder{plaintext.Line(string(text)), notification}, "", nil
	}
	request := &schedulev1.ListRequest{Kind: schedulev1.Kind_KIND_REMINDER, RangLast: true}
	rang, err := schedulev1.NewScheduleServiceClient(call.Dial(rpc.Schedule)).List(ctx, request)
	if err != nil {
		return doneReminder{}, "", err
	}
	if len(rang.Entries) == 0 {
		return doneReminder{}, "", call.Fail("none_rang")
	}
	return doneReminder{rang.Entries[0].Label, rang.Entries[0].Notification}, "", nil
}

func (s *store) markDone(ctx context.Context, call *sdk.Call, done doneReminder) (sdk.Outcome, error) {
	now := wallclock.Now().Unix()
	outcome, err := s.add(ctx, call, entry{Text: done.Text, From: now, To: now, Reminder: true})
	if err == nil {
		_ = termux.Withdraw(ctx, done.Notification) // at worst it is left to be swiped away
	}
	return outcome, err
}
