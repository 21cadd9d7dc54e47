package mail_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"pipit/clients/testbed"
)

const password = "c0rrect horse"

// provider is an IMAP and an SMTP server on loopback, with a certificate of its own.
type provider struct {
	t    *testing.T
	user *imapmemserver.User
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
	return fmt.Sprintf("%q", path)
}

// newProvider takes a security of "tls", "starttls", or "none" for servers that would take a password in the clear.
func newProvider(t *testing.T, security string) *provider {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	imapListener, smtpListener := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	p := &provider{t: t, user: imapmemserver.NewUser("me@example.org", password), settings: map[string]string{
		"address": `"me@example.org"`, "name": `"Zoë Me"`, "password_file": write(t, "\ufeff"+password+"\r\n", 0o600),
		"imap": fmt.Sprintf("%q", imapListener.Addr()), "smtp": fmt.Sprintf("%q", smtpListener.Addr()),
		"ca_file": write(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})), 0o644),
	}}
	if security == "tls" {
		imapListener, smtpListener = tls.NewListener(imapListener, config), tls.NewListener(smtpListener, config)
	} else {
		p.settings["imap_security"], p.settings["smtp_security"] = `"starttls"`, `"starttls"`
	}
	if security == "none" {
		config = nil
	}
	_, _ = p.user.Create("INBOX", nil), p.user.Create("Sent", nil)
	store, quiet := imapmemserver.New(), log.New(io.Discard, "", 0)
	store.AddUser(p.user)
	imapServer := imapserver.New(&imapserver.Options{TLSConfig: config, InsecureAuth: config == nil, Logger: quiet,
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return store.NewSession(), nil, nil
		}})
	smtpServer := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &submission{provider: p, conn: conn}, nil }))
	smtpServer.TLSConfig, smtpServer.AllowInsecureAuth, smtpServer.ErrorLog = config, config == nil, quiet
	go func() { _ = imapServer.Serve(imapListener) }()
	go func() { _ = smtpServer.Serve(smtpListener) }()
	t.Cleanup(func() { _, _ = imapServer.Close(), smtpServer.Close() })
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

// deliver takes a message with bare line feeds.
func (p *provider) deliver(folder string, ago time.Duration, text string, flags ...imap.Flag) {
	must(p.user.Append(folder, bytes.NewReader([]byte(strings.ReplaceAll(text, "\n", "\r\n"))), &imap.AppendOptions{Time: time.Now().Add(-ago), Flags: flags}))
}

func (p *provider) count(folder string) (all, unread int) {
	status := must(p.user.Status(folder, &imap.StatusOptions{NumMessages: true, NumUnseen: true}))
	return int(*status.NumMessages), int(*status.NumUnseen)
}

func (p *provider) outbox() (sent []string, logins int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.sent), p.logins
}

// submission refuses mail for "nobody", and hangs up after taking mail for "cut".
type submission struct {
	*provider
	conn *smtp.Conn
	to   []string
}

func (*submission) AuthMechanisms() []string             { return []string{sasl.Plain} }
func (*submission) Mail(string, *smtp.MailOptions) error { return nil }
func (*submission) Reset()                               {}
func (*submission) Logout() error                        { return nil }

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
