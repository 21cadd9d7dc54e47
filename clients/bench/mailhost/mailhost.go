// Package mailhost is a mail provider on loopback, with one account held in memory, for measuring and testing the mail plugin.
package mailhost

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"math/big"
	"net"
	"os"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"pipit/services/platform/homedir"
)

// The account.
const (
	Address  = "me@example.org"
	Password = "c0rrect horse"
)

// Security is how the servers encrypt.
type Security string

// The kinds of security. With None, a password is taken in the clear.
const (
	TLS      Security = "tls"
	StartTLS Security = "starttls"
	None     Security = "none"
)

// Host is a running IMAP and SMTP server.
type Host struct {
	// IMAP and SMTP are "host:port", and CAFile holds the certificate of both.
	IMAP, SMTP, CAFile string
	// User has the folders INBOX and Sent.
	User *imapmemserver.User

	inbox  *imapserver.Server
	outbox *smtp.Server
}

// Start serves until Close. The function makes the session of each SMTP connection.
func Start(security Security, submission func(*smtp.Conn) smtp.Session) (*Host, error) {
	config, caFile, err := certify()
	if err != nil {
		return nil, err
	}
	h, store, quiet := &Host{CAFile: caFile, User: imapmemserver.NewUser(Address, Password)}, imapmemserver.New(), log.New(io.Discard, "", 0)
	store.AddUser(h.User)
	if security == None {
		config = nil
	}
	h.inbox = imapserver.New(&imapserver.Options{TLSConfig: config, InsecureAuth: config == nil, Logger: quiet,
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return store.NewSession(), nil, nil
		}})
	h.outbox = smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return submission(conn), nil }))
	h.outbox.TLSConfig, h.outbox.AllowInsecureAuth, h.outbox.ErrorLog = config, config == nil, quiet
	serve := func(address *string, server func(net.Listener) error) error {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			return err
		}
		if *address = listener.Addr().String(); security == TLS {
			listener = tls.NewListener(listener, config)
		}
		go func() { _ = server(listener) }() // it ends with Close
		return nil
	}
	if err := errors.Join(h.User.Create("INBOX", nil), h.User.Create("Sent", nil), serve(&h.IMAP, h.inbox.Serve), serve(&h.SMTP, h.outbox.Serve)); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// certify makes a certificate for 127.0.0.1 that is its own root, and writes it to a temporary file.
func certify() (config *tls.Config, caFile string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, "", err
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, "", err
	}
	file, err := os.CreateTemp(homedir.SystemTemp(), "pipit-mailhost")
	if err != nil {
		return nil, "", err
	}
	config = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	return config, file.Name(), errors.Join(pem.Encode(file, &pem.Block{Type: "CERTIFICATE", Bytes: certificate}), file.Close())
}

// Close stops the servers, and removes the certificate.
func (h *Host) Close() { _, _, _ = h.inbox.Close(), h.outbox.Close(), os.Remove(h.CAFile) }

// Deliver puts a message, written with bare line feeds, in a folder.
func (h *Host) Deliver(folder string, at time.Time, text string, flags ...imap.Flag) error {
	_, err := h.User.Append(folder, strings.NewReader(strings.ReplaceAll(text, "\n", "\r\n")), &imap.AppendOptions{Time: at, Flags: flags})
	return err
}

// Discard is an SMTP session that takes any message from anybody, and keeps none.
type Discard struct{}

func (Discard) AuthMechanisms() []string             { return []string{sasl.Plain} }
func (Discard) Mail(string, *smtp.MailOptions) error { return nil }
func (Discard) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (Discard) Data(io.Reader) error                 { return nil }
func (Discard) Reset()                               {}
func (Discard) Logout() error                        { return nil }

func (Discard) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, _ string) error { return nil }), nil
}
