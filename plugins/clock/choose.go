package clock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/language"
	"pipit/services/language/alike"
	"pipit/services/platform/when"
)

// A reply that is listened to names no more than this.
const mostSaid = 5

// filter is what the user said of the entries that they mean.
type filter struct {
	kind    schedulev1.Kind
	param   string // the one that holds label
	label   string
	when    string
	seconds int
	which   string
}

const referencePrefix = "id "

// anyReminder is the text that a pattern gives to "my reminder", since a reminder's text is required.
const anyReminder = "*"

// reference is a label that means just these entries, so that an undo touches no other.
func reference(entries ...*entry) string {
	return referencePrefix + strings.ReplaceAll(strings.Trim(fmt.Sprint(ids(entries)), "[]"), " ", ", ")
}

// several reports whether more than one entry may be meant.
func (f filter) several() bool { return f.which == "all" || f.which == "these" }

func (f filter) narrows() bool { return f.label != "" || f.when != "" || f.seconds != 0 }

// find gives the entries that are meant, and all of their kind. It notes in the filter a label that says "all".
func (f *filter) find(ctx context.Context, call *sdk.Call, now time.Time) (found, all []*entry, err error) {
	listed, err := schedule(call).List(ctx, &schedulev1.ListRequest{Kind: f.kind})
	if err != nil {
		return nil, nil, err
	}
	all = listed.Entries
	found = slices.Clone(all)
	if at := slices.Index(choices(all, now), f.label); at >= 0 { // the answer to a question
		return all[at : at+1], all, nil
	}
	if wanted, ok := strings.CutPrefix(strings.ReplaceAll(f.label, ",", ""), referencePrefix); ok && strings.Trim(wanted, "0123456789 ") == "" {
		f.which, f.label = "these", ""
		found = keep(all, func(e *entry) bool { return strings.Contains(" "+wanted+" ", fmt.Sprintf(" %d ", e.Id)) })
		if len(found) < 2 { // of several, a time may still pick one
			return found, all, nil
		}
	}
	for _, which := range []string{"all", "next", "last"} {
		if english.Means(which, alike.Words(f.label)...) {
			f.which, f.label = which, ""
		}
	}
	if f.label == anyReminder {
		f.label = ""
	}
	if f.seconds != 0 {
		found = lasting(found, f.seconds)
	}
	if f.when != "" && !english.Means("now", strings.ToLower(f.when)) {
		said, ok := call.Language().ReadTime(f.when)
		if !ok {
			return nil, nil, errors.New(english.Say("not a time", f.when))
		}
		found = covered(found, said, now)
	}
	if f.label != "" {
		each := eachLabelled(found, f.label, now)
		if found = labelled(found, f.label, now); len(each) > 1 && (len(found) != 1 || !strings.Contains(found[0].Label, spacedAnd())) {
			found, f.which = each, "all"
		}
	}
	switch {
	case len(found) > 1 && f.which == "next":
		found = found[:1]
	case len(found) > 1 && f.which == "last":
		found = []*entry{slices.MaxFunc(found, func(a, b *entry) int { return cmp.Compare(a.Id, b.Id) })}
	}
	return found, all, nil
}

func keep(entries []*entry, passes func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !passes(e) })
}

func lasting(entries []*entry, seconds int) []*entry {
	return keep(entries, func(e *entry) bool { return e.Length.GetSeconds() == int64(seconds) })
}

func covered(entries []*entry, said when.When, now time.Time) []*entry {
	return keep(entries, func(e *entry) bool {
		return said.Covers(when.RuleFrom(e.Rule), now) || e.Due != nil && said.Covers(when.Rule{Start: e.Due.AsTime()}, now)
	})
}

// labelled also takes a length, a time or a state in the label's place: "the ten minute timer", "the morning alarm", "the paused timer".
func labelled(entries []*entry, label string, now time.Time) []*entry {
	if found, _ := alike.Best(alike.Gist(label), entries, func(e *entry) []string { return []string{alike.Gist(e.Label)} }); found != nil {
		return found
	}
	if found := keep(entries, func(e *entry) bool { return english.Means(state(e), alike.Words(label)...) }); len(found) > 0 {
		return found
	}
	if len(entries) == 2 && english.Means("later", label) || len(entries) == 3 && english.Means("middle", label) {
		return entries[1:2]
	}
	if place, ok := language.English().ReadOrdinal(alike.Words(label)); ok && !strings.ContainsAny(label, "0123456789") { // "the 2nd" is a date
		inOrderSet := slices.SortedFunc(slices.Values(entries), func(a, b *entry) int { return cmp.Compare(a.Id, b.Id) })
		return inOrderSet[min(place-1, len(entries)):min(place, len(entries))]
	}
	if seconds, ok := language.English().ReadDuration(alike.Words(label)); ok {
		return lasting(entries, int(seconds))
	}
	if said, ok := language.English().ReadTime(label); ok {
		return covered(entries, said, now)
	}
	if rest, timeSaid := language.English().CutTime(label); timeSaid != "" {
		said, _ := language.English().ReadTime(timeSaid)
		return labelled(covered(entries, said, now), rest, now)
	}
	return nil
}

// state is a key of both en.words.txt and the replies.
func state(e *entry) string {
	switch {
	case e.Ringing:
		return "ringing"
	case e.PausedWith != nil:
		return "paused"
	}
	return "running"
}

func spacedAnd() string { return " " + english.Say("and") + " " }

// eachLabelled is for "the bank and vet reminders". It gives nothing unless each part names an entry.
func eachLabelled(entries []*entry, label string, now time.Time) []*entry {
	one, other, both := strings.Cut(label, spacedAnd())
	if !both {
		return nil
	}
	first, second := labelled(entries, one, now), labelled(entries, other, now)
	if len(first) == 0 || len(second) == 0 {
		return nil
	}
	return keep(entries, func(e *entry) bool { return slices.Contains(first, e) || slices.Contains(second, e) })
}

// choices names each entry, and numbers those that are named alike.
func choices(entries []*entry, now time.Time) []string {
	all, seen := names(entries, now), map[string]int{}
	for i, choice := range all {
		if seen[choice]++; seen[choice] > 1 {
			all[i] = fmt.Sprintf("%s (%d)", choice, seen[choice])
		}
	}
	return all
}

// one asks which is meant, unless there is just one.
func (f filter) one(call *sdk.Call, found, all []*entry, now time.Time) error {
	if len(found) == 1 {
		return nil
	}
	if len(found) == 0 {
		return call.Fail(f.noneKey(all))
	}
	var among []string
	for i, choice := range choices(all, now) {
		if slices.Contains(found, all[i]) {
			among = append(among, choice)
		}
	}
	return &sdk.Question{Param: f.param, Choices: among, Text: call.Say("which", some(among, "or"))}
}

func (filter) noneKey(all []*entry) string {
	if len(all) == 0 {
		return "none"
	}
	return "none_like"
}

// some lists the first few, and counts the rest.
func some(items []string, conjunction string) string {
	if len(items) > mostSaid {
		items = append(items[:mostSaid:mostSaid], english.Say("so many more", len(items)-mostSaid))
	}
	return language.English().List(items, english.Say(conjunction))
}
