package mail

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-imap/v2"

	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
)

const (
	maxBodyBytes = 64 << 10
	maxSubject   = 500 // characters
)

type sendParams struct {
	To      string `json:"to" slot:"contact" jsonschema:"a name or an address; in a reply also that or latest"`
	Body    string `json:"body" slot:"text"`
	Subject string `json:"subject,omitempty" slot:"text"`
	As      string `json:"as,omitempty" choices:"reply" jsonschema:"reply answers that person's latest mail"`
}

// draft is what the user confirms.
type draft struct {
	To        string   `json:"to"`
	Subject   string   `json:"subject"`
	Body      string   `json:"body"`
	InReplyTo []string `json:"in_reply_to,omitempty"` // the thread's message IDs, the answered one last
}

func resolveMail(ctx context.Context, call *sdk.Call, params sendParams) (draft, string, error) {
	d, to := draft{Subject: plaintext.Line(params.Subject), Body: strings.TrimSpace(params.Body)}, plaintext.Line(params.To)
	if len(d.Body) > maxBodyBytes || max(utf8.RuneCountInString(d.Subject), utf8.RuneCountInString(to)) > maxSubject {
		return d, "", call.Fail("too_long", maxSubject, maxBodyBytes>>10)
	}
	a, err := accountOf(call)
	if err != nil {
		return d, "", err
	}
	if params.As == "reply" {
		return a.resolveReply(ctx, call, to, d)
	}
	if d.To = a.addressOf(call, to); d.To == "" {
		if d.To, err = a.lookUp(ctx, call, bareName(call, to)); err != nil {
			return d, "", err
		}
	}
	if d.Subject == "" {
		d.Subject = plaintext.Opening(plaintext.Line(d.Body), 60)
		return d, call.Say("confirm", d.Body, d.To), nil
	}
	return d, call.Say("confirm_subject", d.Body, d.To, d.Subject), nil
}

func (a *account) lookUp(ctx context.Context, call *sdk.Call, name string) (string, error) {
	if strings.Contains(name, "@") {
		return "", &sdk.Question{Param: "to", Text: call.Say("bad_address", name)}
	}
	if a.IMAP == "" || len(wordsOf(name)) == 0 {
		return theOne(call, name, nil)
	}
	box, err := a.logIn(ctx)
	if err != nil {
		return "", err
	}
	defer box.close()
	addresses, err := box.correspondents(name)
	if err != nil {
		return "", err
	}
	return theOne(call, name, addresses)
}

// resolveReply keeps the sender's words out of the read-back, which is no place for untrusted text.
func (a *account) resolveReply(ctx context.Context, call *sdk.Call, to string, d draft) (draft, string, error) {
	box, err := a.inbox(ctx)
	if err != nil {
		return d, "", err
	}
	defer box.close()
	original, err := box.answered(call, to)
	if err != nil {
		return d, "", err
	}
	envelope, sender := original.envelope, checked(original.Address)
	if d.To = sender; len(envelope.ReplyTo) > 0 {
		d.To = cmp.Or(checked(envelope.ReplyTo[0].Addr()), sender)
	}
	if d.To == "" {
		return d, "", call.Fail("no_sender")
	}
	if d.Subject == "" {
		if d.Subject = plaintext.Opening(plaintext.Line(envelope.Subject), maxSubject); !isReply(d.Subject) {
			d.Subject = strings.TrimSpace("Re: " + d.Subject)
		}
	}
	if envelope.MessageID != "" {
		d.InReplyTo = append(envelope.InReplyTo[:min(len(envelope.InReplyTo), 1)], envelope.MessageID)
	}
	if sender != "" && !strings.EqualFold(d.To, sender) {
		return d, call.Say("confirm_redirected", d.Body, d.To, sender, arrival(call, original.Received)), nil
	}
	return d, call.Say("confirm_reply", d.Body, d.To, arrival(call, original.Received)), nil
}

// answered finds the message that a reply is to: the one last read out, if it fits, or else the sender's latest.
func (m *mailbox) answered(call *sdk.Call, to string) (letter, error) {
	var current []letter
	if last := m.recall(call); last.Current >= 0 && last.Current < len(last.IDs) {
		var err error
		if current, err = m.headers(last.IDs[last.Current]); err != nil {
			return letter{}, err
		}
	}
	name := cmp.Or(m.addressOf(call, to), bareName(call, to))
	pointed := call.IsOneOf(to, "words_for_that")
	switch {
	case len(current) > 0 && (pointed || len(wordsOf(name)) > 0 && current[0].isFrom(name)):
		return current[0], nil
	case pointed || len(wordsOf(name)) == 0:
		return letter{}, &sdk.Question{Param: "to", Text: call.Say("whose")}
	case call.IsOneOf(name, "words_for_latest"):
		return m.latest(call, "")
	}
	addresses, err := m.named(name, "From", func(e *imap.Envelope) []imap.Address { return e.From })
	if err == nil && len(addresses) == 0 {
		err = call.Fail("nothing_from", to)
	}
	if err == nil {
		name, err = theOne(call, name, addresses)
	}
	if err != nil {
		return letter{}, err
	}
	return m.latest(call, name)
}

// latest is the last message from an address, or from anyone if that is "".
func (m *mailbox) latest(call *sdk.Call, address string) (letter, error) {
	ids, err := m.search(imap.SearchCriteria{Header: naming("From", address)})
	if err != nil {
		return letter{}, err
	}
	letters, err := m.headers(ids[:min(len(ids), examined)]...)
	if err != nil {
		return letter{}, err
	}
	if at := slices.IndexFunc(letters, func(l letter) bool { return address == "" || l.isFrom(address) }); at >= 0 {
		return letters[at], nil
	}
	return letter{}, call.Fail("nothing_to_answer")
}

func sendMail(ctx context.Context, call *sdk.Call, d draft) (sdk.Outcome, error) {
	a, err := accountOf(call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	id, encoded, err := a.compose(d)
	if err == nil {
		err = a.submit(ctx, d.To, encoded)
	}
	if err != nil {
		return sdk.Outcome{}, err
	}
	filed := a.file(ctx, id, encoded)
	return sdk.Outcome{Reply: call.Say("accepted", d.To), Result: map[string]any{"to": d.To, "body": d.Body, "message_id": id, "in_sent_folder": filed}}, nil
}
