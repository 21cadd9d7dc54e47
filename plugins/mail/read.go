package mail

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-imap/v2"

	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/wallclock"
)

const (
	listed      = 5
	spokenBytes = 1200
	maxSearch   = 200 // characters in a sender or a subject to look for
)

var positions = []string{"first", "second", "third", "fourth", "fifth"}

type readParams struct {
	From  string `json:"from,omitempty" slot:"contact" jsonschema:"the sender's name or address"`
	About string `json:"about,omitempty" slot:"text" jsonschema:"words to search for"`
	When  string `json:"when,omitempty" slot:"when"`
	Only  string `json:"only,omitempty" choices:"unread all" jsonschema:"unread by default, but all in a search"`
	How   string `json:"how,omitempty" choices:"list aloud summary"`
	Which string `json:"which,omitempty" choices:"latest first second third fourth fifth next that" jsonschema:"one message, of those last listed unless it is the latest"`
}

func (p readParams) searches() bool { return p.From != "" || p.About != "" || p.When != "" }

func (p readParams) unreadOnly() bool {
	return p.Only == "unread" || p.Only == "" && !p.searches() && p.Which != "latest"
}

type found struct {
	Count int `json:"count"`
	// AtLeast says that older matches were left uncounted.
	AtLeast  bool     `json:"at_least,omitempty"`
	Messages []letter `json:"messages"`

	ids []imap.UID
}

func readMail(ctx context.Context, call *sdk.Call, params readParams) (sdk.Outcome, error) {
	params.From, params.About = plaintext.Line(params.From), plaintext.Line(params.About)
	if max(utf8.RuneCountInString(params.From), utf8.RuneCountInString(params.About)) > maxSearch {
		return sdk.Outcome{}, call.Fail("long_search", maxSearch)
	}
	a, err := accountOf(call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	box, err := a.inbox(ctx)
	if err != nil {
		return sdk.Outcome{}, err
	}
	defer box.close()
	if last := box.recall(call); params.Which != "" && params.Which != "latest" && !params.searches() && len(last.IDs) > 0 {
		return box.readOne(ctx, call, params, last)
	}
	matches, err := box.find(call, params)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if matches.Count > 0 && (params.Which != "" || params.How == "aloud") {
		return box.readOne(ctx, call, params, listing{IDs: matches.ids, Current: -1})
	}
	sentences := []string{matches.headline(call, params)}
	if params.How == "summary" {
		matches.Messages = matches.Messages[:min(len(matches.Messages), summed)]
		if err := box.sumUp(ctx, call, matches.Messages); err != nil {
			return sdk.Outcome{}, err
		}
	}
	if shown := len(matches.Messages); shown < matches.Count {
		sentences = append(sentences, call.Say("newest", shown))
	}
	for _, l := range matches.Messages {
		sentences = append(sentences, l.line(call))
	}
	return told(sentences, matches), box.keep(call, matches.ids, -1)
}

func (m *mailbox) find(call *sdk.Call, params readParams) (found, error) {
	sender := cmp.Or(m.addressOf(call, params.From), bareName(call, params.From))
	criteria := imap.SearchCriteria{Header: naming("From", sender)}
	for word := range strings.FieldsSeq(params.About) {
		if !call.IsOneOf(word, "small_words") || word == params.About {
			// TEXT would also match every header's name and route.
			criteria.Or = append(criteria.Or, [2]imap.SearchCriteria{{Header: naming("Subject", word)}, {Body: []string{word}}})
		}
	}
	if params.unreadOnly() {
		criteria.NotFlag = []imap.Flag{imap.FlagSeen}
	}
	var first, end time.Time
	if params.When != "" {
		var ok bool
		if first, end, ok = pastSpan(call, params.When, wallclock.Now()); !ok {
			return found{}, call.Fail("which_day", params.When)
		}
		// The server compares whole days, in a zone of its own.
		criteria.Since, criteria.Before = first.AddDate(0, 0, -1), end.AddDate(0, 0, 2)
	}
	ids, err := m.search(criteria)
	if err != nil {
		return found{}, err
	}
	if sender == "" && params.When == "" {
		letters, err := m.headers(ids[:min(len(ids), listed)]...)
		return found{Count: len(ids), Messages: append([]letter{}, letters...), ids: ids}, err
	}
	letters, err := m.headers(ids[:min(len(ids), examined)]...)
	uncounted := len(ids) > examined && len(letters) > 0 && !letters[len(letters)-1].Received.Before(first)
	if params.When != "" {
		letters = slices.DeleteFunc(letters, func(l letter) bool { return l.Received.Before(first) || !l.Received.Before(end) })
	}
	if sender != "" {
		exactly := slices.ContainsFunc(letters, func(l letter) bool { return l.isFrom(sender) })
		letters = slices.DeleteFunc(letters, func(l letter) bool { return !l.isFrom(sender) && (exactly || !isDistinctive(sender)) })
	}
	matches := found{Count: len(letters), AtLeast: uncounted, Messages: append([]letter{}, letters[:min(len(letters), listed)]...)}
	for _, l := range letters {
		matches.ids = append(matches.ids, l.ID)
	}
	return matches, err
}

// isDistinctive is a name that still means its owner as part of a word: Chris in Christopher, but not Al in Walmart.
func isDistinctive(name string) bool {
	return !strings.Contains(name, "@") && utf8.RuneCountInString(name) > 3
}

func (f found) headline(call *sdk.Call, params readParams) string {
	what := call.Say("email")
	if params.unreadOnly() {
		what = call.Say("unread", what)
	}
	what = call.Language().Count(f.Count, what)
	if f.AtLeast {
		what = call.Say("at_least", what)
	} else if f.Count == 0 {
		what = call.Say("no", strings.TrimPrefix(what, "0 "))
	}
	for _, filter := range [][2]string{{"from", params.From}, {"about", params.About}, {"when", params.When}} {
		if filter[1] != "" {
			what = call.Say(filter[0], what, filter[1])
		}
	}
	return call.Say("you_have", what)
}

func (m *mailbox) readOne(ctx context.Context, call *sdk.Call, params readParams, among listing) (sdk.Outcome, error) {
	at := max(0, slices.Index(positions, params.Which))
	switch params.Which {
	case "next":
		at = among.Current + 1
	case "that":
		at = max(0, among.Current)
	}
	if at >= len(among.IDs) {
		return sdk.Outcome{Reply: call.Say("no_more"), Result: found{Messages: []letter{}}}, nil
	}
	letters, err := m.headers(among.IDs[at])
	switch {
	case err != nil:
	case len(letters) == 0:
		err = call.Fail("gone")
	case params.How == "summary":
		err = m.sumUp(ctx, call, letters)
	case params.How != "list":
		err = m.read(&letters[0])
	}
	if err != nil {
		return sdk.Outcome{}, err
	}
	l := letters[0]
	sentences := []string{l.line(call)}
	if text := sayable(l.Text); l.Summary == "" && params.How != "list" {
		sentences = append(sentences, cmp.Or(plaintext.Opening(text, spokenBytes), call.Say("no_text")))
		if len(text) > spokenBytes {
			sentences = append(sentences, call.Say("goes_on"))
		}
	}
	if len(l.Attachments) > 0 {
		sentences = append(sentences, call.Say("attached", call.Language().Count(len(l.Attachments), call.Say("attachment")), strings.Join(l.Attachments[:min(len(l.Attachments), listed)], ", ")))
	}
	if left := len(among.IDs) - at - 1; left > 0 && params.Which != "latest" {
		sentences = append(sentences, call.Say("more"))
	}
	return told(sentences, found{Count: 1, Messages: letters}), m.keep(call, among.IDs, at)
}

func (l letter) line(call *sdk.Call) string {
	line := call.Language().Sentence(call.Say("line", cmp.Or(l.From, call.Say("nobody")), arrival(call, l.Received), cmp.Or(l.Subject, call.Say("no_subject"))))
	if l.Summary != "" {
		line += " " + call.Language().Sentence(l.Summary)
	}
	return line
}

func arrival(call *sdk.Call, at time.Time) string {
	now := wallclock.Now()
	switch at = at.In(now.Location()); at.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return call.Say("today_at", at.Format("3:04 PM"))
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return call.Say("yesterday_at", at.Format("3:04 PM"))
	}
	if at.Year() == now.Year() {
		return at.Format("January 2")
	}
	return at.Format("January 2, 2006")
}
