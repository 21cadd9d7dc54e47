package mail_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"pipit/clients/bench/mailhost"
	"pipit/clients/testbed"
)

const password = mailhost.Password

// provider is a mail host that keeps what it is given to send.
type provider struct {
	*mailhost.Host
	t *testing.T
	// settings is the [mail] section for it, with values in TOML.
	settings map[string]string

	mu     sync.Mutex
	sent   []string // each is its recipients, a line break and the message
	logins int      // to SMTP
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, content string, mode os.FileMode) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := errors.Join(os.WriteFile(path, []byte(content), mode), os.Chmod(path, mode)); err != nil {
		t.Fatal(err)
	}
	return strconv.Quote(path)
}

func newProvider(t *testing.T, security mailhost.Security) *provider {
	p := &provider{t: t}
	p.Host = must(mailhost.Start(security, func(conn *smtp.Conn) smtp.Session { return &submission{provider: p, conn: conn} }))
	t.Cleanup(p.Close)
	p.settings = map[string]string{
		"address": strconv.Quote(mailhost.Address), "name": `"Zoë Me"`, "password_file": write(t, "\ufeff"+password+"\r\n", 0o600),
		"imap": strconv.Quote(p.IMAP), "smtp": strconv.Quote(p.SMTP), "ca_file": strconv.Quote(p.CAFile),
	}
	if security != mailhost.TLS {
		p.settings["imap_security"], p.settings["smtp_security"] = `"starttls"`, `"starttls"`
	}
	return p
}

func (p *provider) config() string {
	lines := []string{"[mail]"}
	for name, value := range p.settings {
		lines = append(lines, name+" = "+value)
	}
	return strings.Join(lines, "\n")
}

func (p *provider) pipit() *testbed.Pipit {
	pipit := testbed.New(p.t, p.config())
	pipit.Env = append(pipit.Env, "TZ=UTC")
	return pipit
}

func (p *provider) deliver(folder string, ago time.Duration, text string, flags ...imap.Flag) {
	if err := p.Deliver(folder, time.Now().Add(-ago), text, flags...); err != nil {
		p.t.Fatal(err)
	}
}

func (p *provider) count(folder string) (all, unread int) {
	status := must(p.User.Status(folder, &imap.StatusOptions{NumMessages: true, NumUnseen: true}))
	return int(*status.NumMessages), int(*status.NumUnseen)
}

func (p *provider) outbox() (sent []string, logins int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.sent), p.logins
}

// submission refuses mail for "nobody", and hangs up after taking mail for "cut".
type submission struct {
	mailhost.Discard
	*provider
	conn *smtp.Conn
	to   []string
}

func (s *submission) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, given string) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.logins++; given != password {
			return &smtp.SMTPError{Code: 535, Message: "not " + given}
		}
		return nil
	}), nil
}

func (s *submission) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "nobody@") {
		return &smtp.SMTPError{Code: 550, Message: "no such user, says " + password}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *submission) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent = append(s.sent, strings.Join(s.to, " ")+"\n"+string(text))
	if strings.HasPrefix(s.to[0], "cut@") {
		return s.conn.Conn().Close()
	}
	return err
}
