package calendar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/plugins/calendar/ics"
	"pipit/plugins/sdk"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

const mostChoices = 5

// edit is a change to one event, in the version of its file that was read back.
type edit struct {
	fileRef
	UID  string   `json:"uid"`
	Slot ics.Time `json:"slot"`
	// Series has all of a repeating event cancelled.
	Series bool `json:"series,omitempty"`
	// To is set for a move.
	To     *when.Stretch `json:"to,omitempty"`
	AllDay bool          `json:"all_day,omitempty"`
	// Title is set for a new name.
	Title string `json:"title,omitempty"`
}

// changes is what one request does, and its words.
type changes struct {
	Edits []edit `json:"edits"`
	Said  string `json:"said"`
}

func editOf(e event) edit { return edit{fileRef: e.file, UID: e.UID, Slot: e.Slot} }

// search gives the events of a time, or with none the nearest.
func (d diary) search(w wording, wanted func(*ics.Event) bool, said string) ([]event, error) {
	if said == "" {
		return d.coming(w.now, wanted, func(event) bool { return true }), nil
	}
	period, err := w.stretches(said)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(d.during(period, wanted), func(e event) bool { return e.Start.IsDate && period[0].IsMoment() }), nil
}

// pick finds the one event that is meant, or asks which.
func (d diary) pick(w wording, words, said, choice string, series bool) (e event, err error) {
	words, said = withoutTime(w.Call, words, said)
	wanted, narrows := about(w.Call, words)
	found, err := d.search(w, wanted, said)
	if len(found) == 0 && narrows && err == nil {
		found, err = d.search(w, namedWithin(words), said)
	}
	if err != nil {
		return e, err
	}
	if last := d.lastMentioned(w); last != nil && !narrows && said == "" {
		found = last
	}
	if said == "" || series { // of a series, the next is meant
		seen := map[string]bool{}
		found = slices.DeleteFunc(found, func(e event) bool {
			repeated := seen[e.UID]
			seen[e.UID] = true
			return repeated
		})
	}
	var choices []string
	for _, e := range found[:min(len(found), mostChoices)] {
		choices = append(choices, w.event(e))
	}
	at := slices.Index(choices, choice)
	switch {
	case len(found) == 0:
		return e, errors.New(strings.Join(append([]string{w.Say("no_such")}, d.caveats(w.Call, w.now)...), " "))
	case len(found) > 1 && at < 0:
		return e, &sdk.Question{Param: "choice", Choices: choices, Text: w.Say("which", w.Language().List(choices, "or"))}
	}
	if e = found[max(at, 0)]; !e.writable {
		source, _ := d.source(e.file.Source)
		return e, w.Fail("read_only", source.title(w.Call))
	}
	return e, nil
}

// readBack warns of guests, since a CalDAV server may send them mail.
func (w wording) readBack(e event, key, said string) string {
	if e.HasGuests {
		return w.Say("guests") + " " + w.Say(key, said)
	}
	return w.Say(key, said)
}

type cancelParams struct {
	About  string `json:"about,omitempty" jsonschema:"words from the event's title"`
	Kind   string `json:"kind,omitempty" slot:"name" jsonschema:"a further word from it"`
	When   string `json:"when,omitempty" slot:"when"`
	Series bool   `json:"series,omitempty" jsonschema:"every time that it repeats"`
	Choice string `json:"choice,omitempty" jsonschema:"the answer to which one"`
	UIDs   string `json:"uids,omitempty" jsonschema:"from the result of add_event"`
}

func (s *shelf) resolveCancel(ctx context.Context, call *sdk.Call, params cancelParams) (changes, string, error) {
	d, w, err := s.open(ctx, call)
	if err != nil {
		return changes{}, "", err
	}
	if params.UIDs != "" {
		return d.undoing(strings.Split(params.UIDs, ", "))
	}
	e, err := d.pick(w, params.Kind+" "+params.About, params.When, params.Choice, params.Series)
	if err != nil {
		return changes{}, "", err
	}
	cancellation := w.cancellation(e, params.Series)
	return cancellation, w.readBack(e, "confirm_cancel", cancellation.Said), nil
}

func (w wording) cancellation(e event, series bool) changes {
	c := changes{Edits: []edit{editOf(e)}, Said: w.event(e)}
	if c.Edits[0].Series = series; series && e.Repeats() {
		c.Said = w.Say("whole_series", w.title(e))
	} else if e.Repeats() {
		c.Said = w.Say("just_this", c.Said)
	}
	return c
}

// undoing takes back add_event, which names each file for its event. Any other event is only cancelled after a yes.
func (d diary) undoing(uids []string) (c changes, readBack string, err error) {
	for _, h := range d.sources {
		for _, calendar := range h.collections() {
			for path, file := range calendar.Objects {
				if len(file.Events) == 0 || !calendar.Writable {
					continue
				}
				if e := file.Events[0]; slices.Contains(uids, e.UID) && strings.HasSuffix(path, "/"+e.UID+".ics") && !e.HasGuests {
					c.Edits, c.Said = append(c.Edits, edit{fileRef: fileRef{h.name, path, file.Stamp}, UID: e.UID, Series: true}), e.Title
				}
			}
		}
	}
	if c.Edits == nil {
		err = ics.ErrGone
	}
	return c, "", err
}

func (s *shelf) change(ctx context.Context, call *sdk.Call, c changes) (sdk.Outcome, error) {
	d, err := sourcesOf(call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	for i, e := range c.Edits {
		source, known := d.source(e.Source)
		if !known {
			return sdk.Outcome{}, ics.ErrGone
		}
		if err := d.apply(ctx, source, e); err != nil {
			if err = fmt.Errorf("%s: %w", call.Say("not_changed", source.title(call)), err); i > 0 {
				err = sdk.MayHaveHappened(err)
			}
			return sdk.Outcome{}, err
		}
	}
	_, _ = s.load(ctx, call, current) // so that the saved copy follows
	done, result := "done", map[string]any{"changed": len(c.Edits)}
	switch {
	case len(c.Edits) == 0:
	case c.Edits[0].Title != "":
		done = "renamed"
	case c.Edits[0].To != nil:
		result["start"] = c.Edits[0].To.From.Format(time.RFC3339)
		mention(call, c.Edits[0].UID, c.Edits[0].To.From)
	}
	return sdk.Outcome{Reply: call.Say(done, c.Said), Result: result, Untrusted: true}, nil
}

func (d diary) apply(ctx context.Context, source held, e edit) error {
	writes, err := d.writer(source)
	if err != nil {
		return err
	}
	file, err := writes.get(ctx, e.Path, e.Stamp)
	if err != nil {
		return err
	}
	switch {
	case e.Title != "":
		err = ics.Rename(file, e.UID, e.Title)
	case e.To != nil:
		err = ics.Move(file, e.UID, e.Slot, *e.To, e.AllDay, wallclock.Zone())
	default:
		err = ics.Remove(file, e.UID, e.Slot, e.Series)
	}
	if err != nil {
		return err
	}
	if ics.IsEmpty(file) {
		return writes.remove(ctx, e.Path, e.Stamp)
	}
	return writes.put(ctx, e.Path, e.Stamp, file)
}
