package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/plugins/internal/kept"
	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

const (
	// How far back the inbox is read: for its news, and to find a sender or a day.
	newsDepth, searchDepth = 50, 500
	usualCount             = 3
	longestSaid            = 500
)

type inboxParams struct {
	From   string `json:"from,omitempty" slot:"contact"`
	Unread bool   `json:"unread,omitempty"`
	Count  int    `json:"count,omitempty" range:"1 20"`
	When   string `json:"when,omitempty" slot:"when"`
	Hinted bool   `json:"hinted,omitempty" jsonschema:"no message was mentioned, so from may be no contact"`
}

type inboxQuery struct {
	inboxParams
	Sender   contact `json:"sender"`
	Stranger bool    `json:"stranger,omitempty"`
}

type message struct {
	ID       int    `json:"_id"`
	Read     bool   `json:"read"`
	Sender   string `json:"sender"` // its name among the contacts
	Address  string `json:"address"`
	Number   string `json:"number"`
	Received string `json:"received"`
	Body     string `json:"body"`
}

func (m message) from() contact {
	number := cmp.Or(m.Number, m.Address)
	if normal, ok := normalNumber(number); ok {
		number = normal
	}
	return contact{Name: m.Sender, Number: number}
}

func (p *phone) resolveInbox(ctx context.Context, call *sdk.Call, params inboxParams) (inboxQuery, string, error) {
	query := inboxQuery{inboxParams: params}
	err := termux.Need("termux-sms-list")
	if number, ok := saidNumber(call.Language(), params.From); ok {
		query.Sender.Number = number
	} else if err == nil && params.From != "" {
		query.Sender, err = p.contacts.pick(ctx, call, "from", params.From)
		if errors.As(err, new(unknownName)) { // a bank, say, which sends under its name
			query.Sender, err = contact{Number: params.From}, nil
		}
	}
	if params.Hinted && query.Sender.Name == "" { // "what did Churchill say"
		return inboxQuery{Stranger: true}, "", nil
	}
	return query, "", err
}

func (q inboxQuery) wants(m message, received, from, to time.Time) bool {
	sender := m.from()
	switch {
	case q.Unread && m.Read, q.When != "" && (received.Before(from) || !received.Before(to)):
		return false
	case q.From == "" || q.Sender.Name != "" && q.Sender.Name == sender.Name:
		return true
	}
	return sameNumber(strings.ToLower(sender.Number), strings.ToLower(q.Sender.Number))
}

// pastSpan takes Tuesday, the 24th or March 2 for the last such day.
func pastSpan(call *sdk.Call, said string, now time.Time) (from, to time.Time, ok bool) {
	day, isTime := call.Language().ReadTime(said)
	from, to, err := day.Span(now)
	if !isTime || err != nil {
		return from, to, false
	}
	for _, earlier := range []time.Time{now.AddDate(0, 0, -7), now.AddDate(0, -1, 0), now.AddDate(-1, 0, 0)} {
		if from.After(now) {
			from, to, _ = day.Span(earlier)
		}
	}
	return from, to, true
}

func readSMS(ctx context.Context, call *sdk.Call, q inboxQuery) (sdk.Outcome, error) {
	if q.Stranger {
		return sdk.Outcome{Reply: call.Say("stranger"), Unanswered: true}, nil
	}
	now, depth := wallclock.Now(), newsDepth
	if q.From != "" || q.When != "" {
		depth = searchDepth
	}
	from, to, ok := pastSpan(call, cmp.Or(q.When, "today"), now)
	if !ok {
		return sdk.Outcome{}, call.Fail("unclear", q.When)
	}
	inbox, err := termux.Read[[]message](ctx, "termux-sms-list", "-t", "inbox", "-l", strconv.Itoa(depth))
	if err != nil {
		return sdk.Outcome{}, err
	}
	received := func(m message) time.Time {
		t, _ := time.ParseInLocation(time.DateTime, m.Received, now.Location())
		return t
	}
	inbox = slices.DeleteFunc(inbox, func(m message) bool { return !q.wants(m, received(m), from, to) })
	slices.Reverse(inbox)
	unread := slices.DeleteFunc(slices.Clone(inbox), func(m message) bool { return m.Read })
	var sentences []string
	switch {
	case len(inbox) == 0 && q.Unread:
		sentences = append(sentences, call.Say("none_unread"))
	case len(inbox) == 0:
		sentences = append(sentences, call.Say("none"))
	case len(unread) > 0 && (q.Unread || q.Count == 0 && q.When == ""):
		inbox, sentences = unread, append(sentences, call.Say("unread", call.Language().Count(len(unread), "unread message")))
	}
	inbox = inbox[:min(len(inbox), cmp.Or(q.Count, usualCount))]
	results, senders := []map[string]any{}, []recipient{}
	var documents []sdk.Document
	for _, m := range inbox {
		sender, at := m.from(), ""
		if t := received(m); !t.IsZero() {
			at = call.Say("at", call.Language().Moment(t, now))
		}
		body := strings.Join(strings.Fields(m.Body), " ")
		if said := fmt.Sprintf("%.*s", longestSaid, body); said != body {
			body = said + "…"
		}
		sentences = append(sentences, call.Say("message", cmp.Or(sender.Name, sender.Number), at, body))
		results = append(results, map[string]any{"id": m.ID, "name": sender.Name, "number": sender.Number, "received": m.Received, "read": m.Read, "body": m.Body})
		senders = append(senders, recipient{contact: sender, Answer: m.ID})
		documents = append(documents, sdk.Document{Title: cmp.Or(sender.Name, sender.Number), Body: m.Body})
	}
	kept.Write(call.DataFolder(), "senders", senders)
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: map[string]any{"messages": results, "unread": len(unread)}, Untrusted: true, Documents: documents}, nil
}

// findSender resolves "message 12" and "last message" among the messages or calls that were last read out, so that no word of a message picks a recipient.
func findSender(call *sdk.Call, said string) (sender recipient, isMessage bool, err error) {
	said = strings.ToLower(said)
	text, numbered := strings.CutPrefix(said, "message ")
	id, notNumber := strconv.Atoi(text)
	if said != "last message" && (!numbered || notNumber != nil) {
		return sender, false, nil
	}
	for _, sender := range kept.Read[[]recipient](call.DataFolder(), "senders") {
		if !numbered || sender.Answer == id {
			if _, ok := normalNumber(sender.Number); !ok {
				return recipient{}, true, call.Fail("no_answers")
			}
			return sender, true, nil
		}
	}
	return sender, true, call.Fail("not_read")
}
