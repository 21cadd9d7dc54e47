package calendar

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"pipit/plugins/calendar/ics"
	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

const (
	longestTitle = 200
	longestEvent = 366 * 24 * time.Hour
	// A remark with more words than this is read back before it becomes an event.
	longestHintedTitle = 7
)

type addParams struct {
	Title   string `json:"title,omitempty"`
	Kind    string `json:"kind,omitempty" slot:"name" jsonschema:"words that come before title"`
	Joint   string `json:"joint,omitempty" jsonschema:"a word between kind and title"`
	Noun    string `json:"noun,omitempty" jsonschema:"a word that comes after title"`
	When    string `json:"when,omitempty" slot:"when"`
	Time    string `json:"time,omitempty" slot:"when" jsonschema:"the time of day, if when lacks it"`
	Link    string `json:"link,omitempty" jsonschema:"a word that leads to more"`
	More    string `json:"more,omitempty" jsonschema:"the rest of the title, if the time came in between"`
	Name    string `json:"name,omitempty" jsonschema:"the title, if that only described the event"`
	Seconds int    `json:"seconds,omitempty" slot:"duration" jsonschema:"how long it lasts"`
	AllDay  bool   `json:"all_day,omitempty"`
	Hinted  bool   `json:"hinted,omitempty" jsonschema:"no calendar was named, so the words may be no event"`
}

// addition is one event, or one for each of the days or times that were named.
type addition struct {
	Drafts []ics.Draft `json:"drafts"`
}

func resolveAdd(_ context.Context, call *sdk.Call, params addParams) (a addition, readBack string, err error) {
	if english.Means("all day", plain(strings.Fields(params.Time))...) {
		params.AllDay, params.Time = true, ""
	}
	now, said := wallclock.Now(), params.When+" "+params.Time
	e := newEntry(strings.Join([]string{params.Kind, params.Joint, params.Title, params.Noun}, " "), said, strings.TrimSpace(params.Link+" "+params.More), now)
	title, allDay := cmp.Or(capitalised(plaintext.Line(params.Name)), e.name()), params.AllDay || e.allDay
	if params.Hinted && len(e.title) > longestHintedTitle {
		readBack = call.Say("confirm", title, e.said)
	}
	asked, isTime := e.time()
	switch {
	case params.Hinted && (!e.isAppointment() || asked.IsExact()):
		return a, "", call.Fail("no_event")
	case title == "" || english.Means("not an event", strings.ToLower(title)):
		return a, "", &sdk.Question{Param: "title", Text: call.Say("what")}
	case len(title) > longestTitle:
		return a, "", call.Fail("too_long", longestTitle)
	case e.days != nil:
		return addition{[]ics.Draft{{UID: rand.Text(), Title: title, AllDay: true, Stretch: *e.days}}}, readBack, nil
	case !isTime:
		return a, "", &sdk.Question{Param: "when", Text: call.Say("when")}
	case !asked.HasClock() && !allDay && (asked.HasPartOfDay() || !e.mentions("occasion")):
		return a, "", &sdk.Question{Param: "time", Text: call.Say("what_time"), Choices: []string{call.Say("all_day")}}
	case asked.Repeat.Unit == when.Second:
		return a, "", call.Fail("too_often")
	case params.Seconds < 0 || params.Seconds > int(longestEvent/time.Second):
		return a, "", call.Fail("bad_length")
	}
	length := cmp.Or(asked.Length(), time.Duration(params.Seconds)*time.Second)
	a.Drafts, err = drafts(title, asked.Beginning(), length, now)
	return a, readBack, err
}

func drafts(title string, asked when.When, length time.Duration, now time.Time) (all []ics.Draft, err error) {
	allDay, from := !asked.HasClock(), now
	if allDay { // today has not passed
		from = time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	} else if length == 0 {
		length = usualLength
	}
	rules, err := asked.Rules(from, when.Daytime)
	for _, rule := range rules {
		d := ics.Draft{UID: rand.Text(), Title: title, AllDay: allDay, Repeat: rule.Repeat, Until: rule.Last(now.Location())}
		d.From = rule.First(now.Location()).Truncate(time.Minute)
		d.To = d.From.Add(length)
		if allDay {
			d.From = time.Date(d.From.Year(), d.From.Month(), d.From.Day(), 0, 0, 0, 0, now.Location())
			d.To = d.From.AddDate(0, 0, max(int(length/(24*time.Hour)), 1))
		}
		if run, err := asked.Stretches(now); err == nil && allDay && len(rules) == 1 && rule.Repeat.Unit == 0 && length == 0 {
			d.Stretch = run[0] // "next week"
		}
		all = append(all, d)
	}
	return all, err
}

// target is the calendar that takes new events. One that cannot be reached is never swapped for another.
func (d diary) target(call *sdk.Call) (held, collection, error) {
	wanted := d.config.AddTo
	for _, h := range d.sources {
		isWanted := wanted == "" || strings.EqualFold(h.name, wanted)
		mayTakeEvents := !isRemote(h.config) || h.config.Username != ""
		if h.snapshot == nil && isWanted && mayTakeEvents {
			return h, collection{}, call.Fail("unread", h.title(call), h.problem)
		}
		for _, c := range h.collections() {
			if c.Writable && (isWanted || strings.EqualFold(c.Name, wanted)) {
				return h, c, nil
			}
		}
	}
	return held{}, collection{}, call.Fail("no_target", wanted)
}

func (d diary) source(name string) (held, bool) {
	at := slices.IndexFunc(d.sources, func(h held) bool { return h.name == name })
	if at < 0 {
		return held{}, false
	}
	return d.sources[at], true
}

func (d diary) writer(h held) (writer, error) {
	if isRemote(h.config) && d.config.Offline {
		return nil, errOffline
	}
	opened, err := open(h.config)
	if writes, ok := opened.(writer); ok || err != nil {
		return writes, err
	}
	return nil, errUnwritable
}

func (s *shelf) add(ctx context.Context, call *sdk.Call, a addition) (sdk.Outcome, error) {
	d, err := s.load(ctx, call, current)
	if err != nil {
		return sdk.Outcome{}, err
	}
	source, target, err := d.target(call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	w, name := wording{call, wallclock.Now()}, source.nameOf(call, target)
	writes, err := d.writer(source)
	var timings, uids []string
	var clashes bool
	for _, draft := range a.Drafts {
		if err == nil {
			err = writes.put(ctx, path.Join(target.Path, draft.UID+".ics"), "", ics.New(draft, w.now.Location()))
		}
		if err != nil {
			break
		}
		draft.From, draft.To = draft.From.In(w.now.Location()), draft.To.In(w.now.Location())
		timings, uids = append(timings, w.draft(draft)), append(uids, draft.UID)
		others := d.during([]when.Stretch{draft.Stretch}, func(e *ics.Event) bool { return !e.Free && !e.Start.IsDate })
		clashes = clashes || len(others) > 0 && !draft.AllDay
	}
	if uids == nil {
		return sdk.Outcome{}, fmt.Errorf("%s: %w", call.Say("not_changed", name), err)
	}
	reply := call.Say("added", a.Drafts[0].Title, name, call.Language().List(timings, "and"))
	if clashes {
		reply += " " + call.Say("clash")
	}
	if err != nil {
		reply += " " + call.Say("partly", err)
	}
	_, _ = s.load(ctx, call, current) // so that the saved copy has it
	first := a.Drafts[0]
	mention(call, first.UID, first.From)
	result := map[string]any{"title": first.Title, "start": first.From.Format(time.RFC3339), "end": first.To.Format(time.RFC3339), "uids": uids}
	return sdk.Outcome{Reply: reply, Result: result}, nil
}

func (w wording) draft(d ics.Draft) string {
	timing := w.stretch(d.Stretch)
	if d.Repeat.Unit != 0 {
		timing += ", " + w.Language().Repeat(d.Repeat)
	}
	if !d.Until.IsZero() {
		timing += w.Say("until", w.bareDay(d.Until.In(w.now.Location())))
	}
	return timing
}
