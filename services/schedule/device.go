package schedule

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/services/platform/explain"
	"pipit/services/platform/installed"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

const volumeTimeout = 10 * time.Second

// device is the real world.
type device struct {
	service *lifecycle.Service
	tts     ttsv1.TtsServiceClient
	lock    *wakeLock
}

func (device) now() time.Time { return wallclock.Now().Round(0) }
func (d device) hold() func() { return d.service.Hold() }

func (device) sleep(ctx context.Context, until time.Time, signal <-chan struct{}) {
	due, cancel := wallclock.WithDeadline(ctx, until)
	defer cancel()
	select {
	case <-due.Done():
	case <-signal:
	}
}

func (d device) wakeAt(at time.Time) { d.service.WakeAt(at) }

func (d device) stayAwakeFor(near []int64) { d.lock.keepFor(near) }

func notificationID(e entry) string {
	return fmt.Sprint("pipit-", strings.ToLower(e.kindName()), "-", e.ID)
}

func (d device) show(ctx context.Context, e entry, text string) {
	unlabelled := e // events reach the logs
	unlabelled.Label = ""
	d.service.Events.Publish(e.kindName()+" RING", unlabelled.announcement(d.now()), 0)
	button := func(label, action, params string) termux.Button {
		return termux.Button{Label: label, Command: []string{"env", "PIPIT_HOME=" + os.Getenv("PIPIT_HOME"), installed.Path("pipit"), "tool", "call", action, params}}
	}
	buttons := []termux.Button{button("Stop", "cancel_alarm", `{"ringing": "stop"}`), button("Snooze", "cancel_alarm", `{"ringing": "snooze"}`)}
	if e.Kind == reminder {
		done := notificationID(e) + ":" + base64.RawURLEncoding.EncodeToString([]byte(e.Label))
		buttons = append(buttons, button("Done", "mark_done", `{"button": "`+done+`"}`))
	}
	err := termux.Notify(ctx, notificationID(e), "pipit", text, buttons...)
	if err != nil && !errors.Is(err, termux.ErrNoPhone) {
		d.service.Events.Publish("NOTIFICATION FAILURE", err.Error(), 0)
	}
}

func (d device) withdraw(e entry) {
	d.service.Events.Publish(e.kindName()+" STOP", "", 0)
	release := d.hold()
	go func() {
		defer release()
		_ = termux.Withdraw(context.Background(), notificationID(e)) // at worst it is left to be swiped away
	}()
}

// Speech plays on the music stream, which "mute" turns down.
func (device) audible(ctx context.Context) (restore func()) {
	ctx, cancel := context.WithTimeout(ctx, volumeTimeout)
	defer cancel()
	music, err := termux.GetVolume(ctx, "music")
	if err != nil || music.Level > 0 {
		return func() {}
	}
	_ = music.Set(ctx, (music.Most+1)/2) // failing that, the notification has a sound
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), volumeTimeout)
		defer cancel()
		_ = music.Set(ctx, 0)
	}
}

func (d device) speak(ctx context.Context, e entry, text string) (interrupted bool, err error) {
	priority := ttsv1.Priority_PRIORITY_ALARM
	if e.Kind == reminder {
		priority = ttsv1.Priority_PRIORITY_UNPROMPTED
	}
	said, err := d.tts.Speak(ctx, &ttsv1.SpeakRequest{Text: text, Priority: priority})
	if err != nil && ctx.Err() == nil {
		d.service.Events.Publish(e.kindName()+" SILENT", explain.Error(err), 0)
	}
	return said.GetInterrupted(), err
}
