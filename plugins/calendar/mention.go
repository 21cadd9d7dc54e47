package calendar

import (
	"time"

	"pipit/plugins/calendar/ics"
	"pipit/plugins/internal/kept"
	"pipit/plugins/sdk"
	"pipit/services/platform/when"
)

// "Push it back an hour" names no event. It means the one that was last spoken of, for this long.
const mentionLasts = 2 * time.Minute

type mentioned struct {
	UID      string
	From, At time.Time
}

// mention records the event that a reply is about, or with no UID that it is about none.
func mention(call *sdk.Call, uid string, from time.Time) {
	if uid != "" || kept.Read[mentioned](call.DataFolder(), "mentioned").UID != "" {
		kept.Write(call.DataFolder(), "mentioned", mentioned{uid, from, time.Now()})
	}
}

// lastMentioned gives nil if no one event has just been spoken of, or it has gone.
func (d diary) lastMentioned(w wording) []event {
	last := kept.Read[mentioned](w.DataFolder(), "mentioned")
	if last.UID == "" || time.Since(last.At) > mentionLasts {
		return nil
	}
	found := d.during([]when.Stretch{{From: last.From, To: last.From.Add(time.Minute)}}, func(e *ics.Event) bool { return e.UID == last.UID })
	if len(found) == 0 {
		return nil
	}
	return found
}
