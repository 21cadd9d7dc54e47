package calendar

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pipit/plugins/calendar/ics"
	"pipit/plugins/sdk"
	"pipit/services/language/terms"
	"pipit/services/platform/when"
)

// A search with no day looks ahead this many days, and further only if it has found nothing.
var horizons = []int{8, 62, 2 * 366}

// event is an occurrence, and the file that it is in.
type event struct {
	ics.Occurrence
	file     fileRef
	writable bool
}

// fileRef names one version of a file.
type fileRef struct {
	Source string `json:"source"`
	Path   string `json:"path"`
	Stamp  string `json:"stamp"`
}

func anyEvent(*ics.Event) bool { return true }

// about picks events by words of their title or place. "Meeting" and the like fit any event.
func about(call *sdk.Call, said string, alsoIgnored ...string) (wanted func(*ics.Event) bool, narrows bool) {
	general := terms.Of(call.Say("words_for_event"))
	for _, key := range alsoIgnored {
		general = append(general, terms.Of(call.Say(key))...)
	}
	telling := slices.DeleteFunc(terms.Of(said), func(term string) bool { return slices.Contains(general, term) })
	if len(telling) == 0 {
		return anyEvent, false
	}
	return func(e *ics.Event) bool { return terms.Of(e.Title + " " + e.Place).Cover(telling) }, true
}

// namedWithin picks events whose whole title stands among other words: "not going to make yoga".
func namedWithin(said string) func(*ics.Event) bool {
	all := terms.Of(said)
	return func(e *ics.Event) bool {
		title := terms.Of(e.Title)
		return len(title) > 0 && all.Cover(title)
	}
}

// during gives the events in order, without invitations that the user has declined.
// One that is in two calendars is given once, from one that can be changed if there is one.
func (d diary) during(stretches []when.Stretch, wanted func(*ics.Event) bool) (found []event) {
	whole := stretches[0]
	for _, s := range stretches {
		whole.From, whole.To = earliest(whole.From, s.From), latest(whole.To, s.To)
	}
	if len(stretches) > 1 {
		whole.To = whole.To.Add(time.Second) // the last may be a moment
	}
	for _, h := range d.sources {
		for _, c := range h.collections() {
			for path, file := range c.Objects {
				user := append([]string{h.config.Username, file.Name}, h.Addresses...)
				attended := func(e *ics.Event) bool { return !e.IsDeclinedBy(user) && wanted(e) }
				for _, o := range file.During(whole, attended) {
					if slices.ContainsFunc(stretches, o.Meets) {
						found = append(found, event{o, fileRef{h.name, path, file.Stamp}, c.Writable})
					}
				}
			}
		}
	}
	order := func(a, b event) int {
		return cmp.Or(a.From.Compare(b.From), a.To.Compare(b.To), cmp.Compare(a.Title, b.Title), cmp.Compare(a.UID, b.UID))
	}
	slices.SortFunc(found, func(a, b event) int { return cmp.Or(order(a, b), cmp.Compare(rank(a), rank(b))) })
	return slices.CompactFunc(found, func(a, b event) bool { return order(a, b) == 0 })
}

func rank(e event) int {
	if e.writable {
		return 0
	}
	return 1
}

func earliest(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
func latest(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

func (h held) collections() []collection {
	if h.snapshot == nil {
		return nil
	}
	return h.Collections
}

// coming gives the nearest events that are not over and that pass.
func (d diary) coming(now time.Time, wanted func(*ics.Event) bool, passes func(event) bool) (found []event) {
	for _, days := range horizons {
		found = d.during([]when.Stretch{{From: now, To: now.AddDate(0, 0, days)}}, wanted)
		if found = slices.DeleteFunc(found, func(e event) bool { return !passes(e) }); len(found) > 0 {
			break
		}
	}
	return found
}

// isUnset holds if there is no calendar at all, so that an empty answer would say nothing of the user's plans.
func (d diary) isUnset() bool {
	own := d.sources[0].collections()
	return len(d.sources) == 1 && (own == nil || len(own[0].Objects) == 0)
}

func (h held) title(call *sdk.Call) string {
	if h.name == "" {
		return call.Say("own")
	}
	return call.Say("named", h.name)
}

// caveats says what an answer may lack.
func (d diary) caveats(call *sdk.Call, now time.Time) (sentences []string) {
	if d.isUnset() {
		return []string{call.Say("unset")}
	}
	for _, h := range d.sources {
		unreadable := 0
		for _, c := range h.collections() {
			for _, file := range c.Objects {
				unreadable += file.Unreadable
			}
		}
		switch {
		case h.snapshot == nil:
			sentences = append(sentences, call.Say("unread", h.title(call), h.problem))
		case h.problem != nil:
			sentences = append(sentences, call.Say("stale", h.title(call), call.Language().Moment(h.checked, now), h.problem))
		}
		if unreadable > 0 {
			sentences = append(sentences, call.Say("unreadable", call.Language().Count(unreadable, "event"), h.title(call)))
		}
	}
	return sentences
}

// check fails if there is nothing to answer from.
func (d diary) check(call *sdk.Call) error {
	configured := d.sources[:len(d.sources)-1]
	anyRead := slices.ContainsFunc(configured, func(h held) bool { return h.snapshot != nil })
	if len(configured) == 0 || anyRead || !(diary{sources: d.sources[len(configured):]}).isUnset() {
		return nil
	}
	return call.Fail("unread", configured[0].title(call), configured[0].problem)
}

// outcome is marked as untrusted if it names events, since anybody can send an invitation.
func (d diary) outcome(call *sdk.Call, now time.Time, found []event, sentences ...string) sdk.Outcome {
	caveats := d.caveats(call, now)
	result := map[string]any{"count": len(found), "events": factsOf(found), "complete": caveats == nil}
	if len(found) == 1 {
		result["start"] = found[0].From.Format(time.RFC3339)
		mention(call, found[0].UID, found[0].From)
	} else {
		mention(call, "", now)
	}
	return sdk.Outcome{Reply: strings.Join(append(sentences, caveats...), " "), Result: result, Untrusted: len(found) > 0}
}
