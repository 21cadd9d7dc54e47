package voice

import (
	"context"
	"fmt"
	"sync"
	"time"

	"pipit/clients/cli"
	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/platform/explain"
	"pipit/services/platform/termux"
)

// A fault that comes and goes is not worth a notification each time.
const repeatAfter = 10 * time.Minute

// output shows the user, as text, what the loop hears and says.
type output struct {
	json bool
	// unseen says that nobody reads standard output, so replies go to a notification.
	unseen bool
	// live says that faults are worth a notification.
	live   bool
	events *rpc.Events

	mu       sync.Mutex
	notified map[string]time.Time
	pending  sync.WaitGroup
}

func (o *output) print(event Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.json:
		_ = cli.PrintJSON(event) // a closed pipe ends the process by its signal
	case event.Event == "wake":
		cli.Note("listening")
	case event.Event == "heard":
		fmt.Println("> " + cli.Printable(event.Text))
	default:
		fmt.Println(cli.Printable(event.Text))
		if event.Source == session.SourceName(agentv1.Source_SOURCE_MODEL) {
			cli.Note(cli.ModelNote)
		}
	}
	if event.Event == "wake" {
		o.events.Publish("WAKE", "", 0)
	}
	if event.Event == "reply" && event.Text != "" && o.unseen {
		o.pending.Go(func() { notifyQuietly(event.Text) })
	}
}

// notifyQuietly makes no sound, which would play over the reply and into the microphone.
func notifyQuietly(text string) {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	if termux.Has("termux-notification") {
		_ = termux.Do(ctx, text, "termux-notification", "-i", "pipit-reply", "-t", "pipit", "--priority", "low")
	} else {
		_ = termux.Notify(ctx, "pipit-reply", "pipit", text) // `pipit history` has it too
	}
}

// trouble tells of a fault, or with nil that it has passed.
func (o *output) trouble(topic string, err error) {
	if err == nil {
		cli.Note("the %s works again", topic)
		o.events.Publish("VOICE RESTORED", topic, 0)
		return
	}
	reason := explain.Error(err)
	cli.Note("%s", reason)
	o.events.Publish("VOICE FAILURE", reason, 0)
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.live || time.Since(o.notified[reason]) < repeatAfter {
		return
	}
	o.notified[reason] = time.Now()
	o.pending.Go(func() {
		_ = termux.Notify(context.Background(), "pipit-"+topic, "pipit: "+topic, language.English().Sentence(reason)) // it is in the log too
	})
}
