package mail

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"pipit/services/platform/wallclock"
)

const filingTime = 4 * time.Second

func (a *account) compose(d draft) (id string, encoded []byte, err error) {
	var header mail.Header
	header.SetDate(wallclock.Now())
	header.SetAddressList("From", []*mail.Address{{Name: a.Name, Address: a.Address}})
	header.SetAddressList("To", []*mail.Address{{Address: d.To}})
	header.SetSubject(d.Subject)
	header.SetContentType("text/plain", map[string]string{"charset": "utf-8"})
	if last := len(d.InReplyTo) - 1; last >= 0 {
		header.SetMsgIDList("In-Reply-To", d.InReplyTo[last:])
		header.SetMsgIDList("References", d.InReplyTo)
	}
	// The address's domain, so as not to tell the device's name.
	if err := header.GenerateMessageIDWithHostname(a.Address[strings.LastIndexByte(a.Address, '@')+1:]); err != nil {
		return "", nil, err
	}
	id, _ = header.MessageID()
	var buffer bytes.Buffer
	body, err := mail.CreateSingleInlineWriter(&buffer, header)
	if err != nil {
		return "", nil, err
	}
	_, _ = io.WriteString(body, d.Body+"\n")
	err = body.Close()
	return id, buffer.Bytes(), err
}

// unconfirmed is a deadline to the host, which then reports the outcome as unknown.
type unconfirmed struct{}

func (unconfirmed) Error() string {
	return "the mail server went silent after it was given the message"
}
func (unconfirmed) Unwrap() error { return context.DeadlineExceeded }

func (a *account) submit(ctx context.Context, to string, encoded []byte) error {
	password, err := a.password(ctx)
	if err != nil {
		return err
	}
	conn, err := a.connect(ctx, server{"smtp", a.SMTP, a.SMTPSecurity, "465", "587"})
	if err != nil {
		return err
	}
	defer conn.Close()
	var client *smtp.Client
	if conn.startTLS == nil {
		client = smtp.NewClient(conn.Conn)
	} else if client, err = smtp.NewClientStartTLS(conn.Conn, conn.startTLS); err != nil {
		return a.explain(err)
	}
	if err := client.Hello("localhost"); err != nil {
		return a.explain(err)
	}
	conn.greeted()
	login := sasl.NewPlainClient("", a.Username, password)
	if !client.SupportsAuth(sasl.Plain) && client.SupportsAuth(sasl.Login) {
		login = sasl.NewLoginClient(a.Username, password)
	}
	if err := client.Auth(login); err != nil {
		if refusal, ok := errors.AsType[*smtp.SMTPError](err); ok && !refusal.Temporary() {
			return a.loginRefused()
		}
		return a.explain(err)
	}
	var data *smtp.DataCommand
	if err = client.Mail(a.Address, &smtp.MailOptions{UTF8: strings.ContainsFunc(a.Address+to, func(r rune) bool { return r > 127 })}); err == nil {
		err = client.Rcpt(to, nil)
	}
	if err == nil {
		data, err = client.Data()
	}
	if err == nil {
		_, err = data.Write(encoded)
	}
	if err != nil {
		return a.explain(err)
	}
	// From the final dot on, only the server's answer tells whether the message went.
	if err := data.Close(); err != nil {
		if _, refused := errors.AsType[*smtp.SMTPError](err); refused {
			return a.explain(err)
		}
		return unconfirmed{}
	}
	defer time.AfterFunc(time.Second, func() { _ = conn.Close() }).Stop()
	_ = client.Quit()
	return nil
}

// file puts a copy in the Sent folder, unless the provider has. The mail has gone, so a failure here is no error.
func (a *account) file(ctx context.Context, id string, encoded []byte) bool {
	ctx, cancel := context.WithTimeout(ctx, filingTime)
	defer cancel()
	box, err := a.logIn(ctx)
	if err != nil {
		return false
	}
	defer box.close()
	sent := box.sentFolder()
	if sent == "" || box.open(sent) != nil {
		return false
	}
	if copies, err := box.search(imap.SearchCriteria{Header: naming("Message-ID", id)}); err != nil || len(copies) > 0 {
		return err == nil
	}
	appending := box.client.Append(sent, int64(len(encoded)), &imap.AppendOptions{Flags: []imap.Flag{imap.FlagSeen}})
	_, _ = appending.Write(encoded)
	_ = appending.Close()
	_, err = appending.Wait()
	return err == nil
}
