package mail

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-message"

	"pipit/services/platform/plaintext"
)

// examined is how many of a search's newest matches have their headers fetched, to be filtered further.
const examined = 200

// mailbox is a logged-in IMAP connection.
type mailbox struct {
	*account
	client   *imapclient.Client
	validity uint32 // of the open folder: its UIDs mean the same for as long as this does
}

// letter is a message's header and, once read, its text. All of it is the sender's own words.
type letter struct {
	ID          imap.UID  `json:"id"`
	From        string    `json:"from"`
	Address     string    `json:"address"`
	Subject     string    `json:"subject"`
	Received    time.Time `json:"received"`
	Unread      bool      `json:"unread"`
	Text        string    `json:"text,omitempty"`
	Summary     string    `json:"summary,omitempty"`
	Attachments []string  `json:"attachments,omitempty"`

	envelope *imap.Envelope
	byModel  bool // the model wrote Summary
}

func (a *account) logIn(ctx context.Context) (*mailbox, error) {
	password, err := a.password(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := a.connect(ctx, server{"imap", a.IMAP, a.IMAPSecurity, "993", "143"})
	if err != nil {
		return nil, err
	}
	options := &imapclient.Options{TLSConfig: conn.startTLS, WordDecoder: &mime.WordDecoder{CharsetReader: message.CharsetReader}}
	box := &mailbox{account: a}
	if conn.startTLS == nil {
		box.client = imapclient.New(conn.Conn, options)
	} else if box.client, err = imapclient.NewStartTLS(conn.Conn, options); err != nil {
		return nil, a.explain(err)
	}
	err = box.client.WaitGreeting()
	if conn.greeted(); err == nil {
		err = box.client.Login(a.Username, password).Wait()
		if refusal, ok := errors.AsType[*imap.Error](err); ok && refusal.Code != imap.ResponseCodeUnavailable {
			box.close()
			return nil, a.loginRefused()
		}
	}
	if err != nil {
		box.close()
		return nil, a.explain(err)
	}
	return box, nil
}

// inbox logs in and opens the configured folder.
func (a *account) inbox(ctx context.Context) (*mailbox, error) {
	box, err := a.logIn(ctx)
	if err != nil {
		return nil, err
	}
	if err := box.open(a.Mailbox); err != nil {
		box.close()
		return nil, err
	}
	return box, nil
}

// close does not wait for the server's goodbye, which would cost the user a round trip.
func (m *mailbox) close() {
	m.client.Logout()
	_ = m.client.Close()
}

func (m *mailbox) open(folder string) error {
	opened, err := m.client.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil {
		return m.explain(err)
	}
	m.validity = opened.UIDValidity
	return nil
}

// sentFolder is "" if there is none.
func (m *mailbox) sentFolder() string {
	folders, _ := m.client.List("", "*", nil).Collect()
	byName := ""
	for _, folder := range folders {
		if slices.Contains(folder.Attrs, imap.MailboxAttrSent) {
			return folder.Mailbox
		}
		leaf := strings.ToLower(folder.Mailbox[strings.LastIndexAny(folder.Mailbox, "./")+1:])
		if leaf == "sent" || leaf == "sent items" || leaf == "sent messages" || leaf == "sent mail" {
			byName = folder.Mailbox
		}
	}
	return byName
}

// search gives the matches, the last to arrive first.
func (m *mailbox) search(criteria imap.SearchCriteria) ([]imap.UID, error) {
	criteria.NotFlag = append(criteria.NotFlag, imap.FlagDeleted)
	found, err := m.client.UIDSearch(&criteria, nil).Wait()
	if err != nil {
		return nil, m.explain(err)
	}
	ids := found.AllUIDs()
	slices.Sort(ids)
	slices.Reverse(ids)
	return ids, nil
}

// headers gives the messages that still exist, the last to arrive first.
func (m *mailbox) headers(ids ...imap.UID) (letters []letter, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	fetched, err := m.client.Fetch(imap.UIDSetNum(ids...), &imap.FetchOptions{UID: true, Envelope: true, Flags: true, InternalDate: true}).Collect()
	if err != nil {
		return nil, m.explain(err)
	}
	for _, one := range fetched {
		if one.Envelope == nil {
			continue
		}
		l := letter{ID: one.UID, Subject: short(one.Envelope.Subject), Received: one.InternalDate, Unread: !slices.Contains(one.Flags, imap.FlagSeen), envelope: one.Envelope}
		if from := one.Envelope.From; len(from) > 0 {
			l.From, l.Address = short(cmp.Or(from[0].Name, from[0].Addr())), short(from[0].Addr())
		}
		letters = append(letters, l)
	}
	slices.SortFunc(letters, func(a, b letter) int { return cmp.Compare(b.ID, a.ID) })
	return letters, nil
}

func short(header string) string { return plaintext.Opening(plaintext.Line(header), 160) }

// naming asks for each word of a name in a header, so that "Ann Lee" finds "Lee, Ann".
func naming(header, name string) (fields []imap.SearchCriteriaHeaderField) {
	for word := range strings.FieldsSeq(name) {
		fields = append(fields, imap.SearchCriteriaHeaderField{Key: header, Value: word})
	}
	return fields
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isCalled matches whole words, where the server matches any part: Sam is not Samsung.
func isCalled(address imap.Address, name string) bool {
	if strings.Contains(name, "@") {
		return strings.EqualFold(address.Addr(), name)
	}
	has := wordsOf(address.Name + " " + address.Addr())
	return !slices.ContainsFunc(wordsOf(name), func(word string) bool { return !slices.Contains(has, word) })
}

func (l letter) isFrom(name string) bool {
	return len(l.envelope.From) > 0 && isCalled(l.envelope.From[0], name)
}
