package calendar

import (
	"embed"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"pipit/services/language"
	"pipit/services/language/lexicon"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/when"
)

//go:embed en.words.txt
var wordFiles embed.FS

var english = lexicon.NewTable(wordFiles, "en.words.txt")

// In words.
const (
	longestTime     = 12
	longestTrimming = 6
)

// Which half of the day an hour is in, unless the title says otherwise.
const (
	eveningUnlessEarly = 7
	morningEvenTonight = 9
)

// entry is the words for an event. The router may have left some of the time in the title, or the other way round.
type entry struct {
	title  []string
	said   string
	allDay bool
	// days is set for "from the 15th to the 19th".
	days *when.Stretch
}

func plain(words []string) []string {
	lower := make([]string, len(words))
	for i, word := range words {
		lower[i] = strings.Trim(strings.ToLower(strings.ReplaceAll(word, "’", "'")), ".,:;!?")
	}
	return lower
}

func (e *entry) mentions(meaning string) bool {
	return slices.ContainsFunc(plain(e.title), func(word string) bool { return english.Means(meaning, word) })
}

// newEntry takes the words before the time, the time, and the words after it.
func newEntry(before, said, after string, now time.Time) *entry {
	e := &entry{title: strings.Fields(plaintext.Line(before)), said: strings.TrimSpace(said)}
	if len(before)+len(after) > 2*longestTitle {
		return e
	}
	first, rest, _ := strings.Cut(e.said, " ")
	if _, isTime := language.English().ReadEventTime(rest); isTime && len(e.title) > 0 && english.Means("ends a title", plain([]string{first})...) {
		e.title, e.said = append(e.title, first), rest
	}
	e.takeStart(now)
	e.takeWholeTime()
	if after != "" {
		e.trim()
		e.title = append(e.title, strings.Fields(plaintext.Line(after))...)
	}
	e.allDay = e.cut(func(words []string) bool { return english.Means("all day", plain(words)...) })
	if e.said == "" { // "book the 15th to the 19th off"
		e.cut(func(words []string) bool {
			e.days = severalDays(words, now)
			return e.days != nil
		})
	}
	for e.days == nil && e.cut(e.takeTime) {
	}
	e.trim()
	return e
}

// takeStart finds the first half of a range at the end of the title: "work 9 to" and "5 on Friday".
func (e *entry) takeStart(now time.Time) {
	for from := max(len(e.title)-longestTrimming, 0); from < len(e.title) && e.said != ""; from++ {
		joined := strings.Join(e.title[from:], " ") + " " + e.said
		own, _ := language.English().ReadEventTime(e.said)
		whole, isTime := language.English().ReadEventTime(joined)
		if english.Means("ends a title", plain(e.title[from:from+1])...) {
			continue
		}
		if e.days = severalDays(strings.Fields(joined), now); e.days != nil || isTime && whole.Length() > 0 && own.Length() == 0 {
			e.title, e.said = e.title[:from], joined
			return
		}
	}
	e.days = severalDays(strings.Fields(e.said), now)
}

// takeWholeTime lets a day and an hour at the end of the title stand for those of an earlier request: "and chemistry Thursday 2-5".
func (e *entry) takeWholeTime() {
	isWhole := func(said string) bool {
		w, ok := language.English().ReadEventTime(said)
		return ok && w.HasDay() && w.HasClock() && !w.Bare
	}
	if old, _ := language.English().ReadEventTime(e.said); !old.HasClock() || !old.HasDay() {
		return
	}
	for from := max(len(e.title)-longestTime, 1); from < len(e.title); from++ {
		if said := strings.Join(e.title[from:], " "); isWhole(said) && !english.Means("ends a title", plain(e.title[from:from+1])...) {
			e.title, e.said = e.title[:from], said
			return
		}
	}
}

// severalDays reads "from the 15th to the 19th of February" and "Monday till Wednesday".
func severalDays(words []string, now time.Time) *when.Stretch {
	const longestRun = 27 // days, so that "the 15th" is the one before the end
	at := slices.IndexFunc(plain(words), func(word string) bool { return english.Means("through", word) })
	if at <= 0 {
		return nil
	}
	opening, hasOpening := oneDay(words[:at])
	closing, hasClosing := oneDay(words[at+1:])
	if !hasOpening || !hasClosing {
		return nil
	}
	first, firstErr := opening.Day(now)
	last, lastErr := closing.Day(first)
	if firstErr != nil || lastErr != nil {
		return nil
	}
	if nearer, err := opening.Day(last.AddDate(0, 0, -longestRun)); err == nil && nearer.After(first) && nearer.Before(last) {
		first = nearer
	}
	if !last.After(first) {
		return nil
	}
	return &when.Stretch{From: first, To: last.AddDate(0, 0, 1)}
}

func oneDay(words []string) (when.When, bool) {
	day, ok := language.English().ReadTime(strings.Join(words, " "))
	return day, ok && day.HasDay() && !day.HasClock() && !day.HasPartOfDay() && day.Repeat.Unit == 0
}

// cut takes out of the title its longest run of words that is wanted. Of two, it takes the later.
func (e *entry) cut(wanted func([]string) bool) bool {
	for length := min(len(e.title), longestTime); length > 0; length-- {
		for from := len(e.title) - length; from >= 0; from-- {
			if wanted(e.title[from : from+length]) {
				before := entry{title: slices.Clone(e.title[:from])}
				before.trimEnd()
				e.title = append(before.title, e.title[from+length:]...)
				return true
			}
		}
	}
	return false
}

// takeTime adds words to the time if they give what it lacks. "Sunday lunch" keeps its Sunday if another day was named.
func (e *entry) takeTime(words []string) bool {
	reader, said := language.English(), strings.Join(words, " ")
	own, isTime := reader.ReadEventTime(said)
	inFigures := own.Length() > 0 || own.HasClock() && strings.ContainsAny(strings.TrimRight(said, ".:"), ".:")
	if !isTime || own.Bare && !inFigures || own.IsExact() && e.said != "" || english.Means("ends a title", plain(words[:1])...) {
		return false
	}
	known, _ := reader.ReadEventTime(e.said)
	hasDay := known.HasDay() || known.Repeat.Unit != 0
	isSubject := !own.HasClock() && !reader.SaysWhen("", said) // "Christmas party"
	adds := own.HasClock() && !known.HasClock() || own.HasDay() && !hasDay || own.Repeat.Unit != 0 && known.Repeat.Unit == 0
	for _, joined := range []string{e.said + " " + said, said + " " + e.said} {
		if _, joins := reader.ReadEventTime(joined); joins && adds && !isSubject {
			e.said = strings.TrimSpace(joined)
			return true
		}
	}
	return false
}

func (e *entry) trim() {
	for length := min(len(e.title)-1, longestTrimming); length > 0; length-- {
		if english.Means("before a title", plain(e.title[:length])...) {
			e.title = e.title[length:]
			length = min(len(e.title), longestTrimming)
		}
	}
	e.trimEnd()
}

func (e *entry) trimEnd() {
	for length := min(len(e.title)-1, longestTrimming); length > 0; length-- {
		if end := len(e.title) - length; english.Means("after a title", plain(e.title[end:])...) {
			e.title = e.title[:end]
			length = min(len(e.title), longestTrimming)
		}
	}
	if last := len(e.title) - 1; last >= 0 {
		e.title[last] = strings.TrimRight(e.title[last], ",:")
	}
}

func (e *entry) name() string { return capitalised(strings.Join(e.title, " ")) }

func capitalised(title string) string {
	title = strings.Trim(title, ".,: ")
	first, size := utf8.DecodeRuneInString(title)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + title[size:]
}

// time reads the time as a diary would have it: dinner at 8 is in the evening.
func (e *entry) time() (when.When, bool) {
	asked, isTime := language.English().ReadEventTime(e.said)
	if !isTime || !asked.EitherHalf() && asked.Length() == 0 {
		return asked, isTime
	}
	hour := asked.Beginning().Hour()
	isEvening := hour >= eveningUnlessEarly && hour < 12 && e.mentions("evening") || hour == eveningUnlessEarly && !e.mentions("early")
	var half string
	switch {
	case isEvening:
		half = english.Say("in the evening")
	case hour >= morningEvenTonight && hour < 12:
		half = english.Say("in the morning")
	}
	if settled, ok := language.English().ReadEventTime(e.said + " " + half); ok && settled.Length() == asked.Length() {
		return settled, true
	}
	return asked, true
}

// isAppointment is false of "book me a taxi" and "I can't make it", which may also end in a day and an hour.
func (e *entry) isAppointment() bool {
	words := plain(e.title)
	isOrder := len(words) > 0 && english.Means("order", words[0]) && !english.Means("like an order", words[:min(len(words), 2)]...)
	return !isOrder && !e.mentions("not an event")
}
