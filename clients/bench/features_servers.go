package bench

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"pipit/proto/rpc"
)

// loopback serves weather, Wikipedia and mail, so that the times are pipit's own and not a network's.
type loopback struct {
	config string // the part of config.toml that leads here
	size   atomic.Int64
	user   *imapmemserver.User
}

func (r *run) loopbackServices() (*loopback, error) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	trusted, err := os.CreateTemp(rpc.SystemTemp(), "pipit-bench")
	if err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, func() { _ = os.Remove(trusted.Name()) })
	err = errors.Join(pem.Encode(trusted, &pem.Block{Type: "CERTIFICATE", Bytes: certificate}), trusted.Close())
	serve := func(secure bool, server func(net.Listener) error) string {
		listener, failure := net.Listen("tcp4", "127.0.0.1:0")
		if err = errors.Join(err, failure); failure != nil {
			return ""
		}
		if secure {
			listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}})
		}
		r.cleanups = append(r.cleanups, func() { _ = listener.Close() })
		go func() { _ = server(listener) }()
		return listener.Addr().String()
	}

	l, store, quiet := &loopback{user: imapmemserver.NewUser("me@example.org", "bench")}, imapmemserver.New(), log.New(io.Discard, "", 0)
	err = errors.Join(err, l.user.Create("INBOX", nil), l.user.Create("Sent", nil))
	store.AddUser(l.user)
	inbox := imapserver.New(&imapserver.Options{Logger: quiet, NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
		return store.NewSession(), nil, nil
	}})
	outbox := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return discardedMail{}, nil }))
	outbox.ErrorLog = quiet
	l.config = fmt.Sprintf(`weather = { forecast_url = %q, geocoding_url = %[1]q }
web.wikipedia_url = %[1]q
mail = { address = "me@example.org", password_command = "echo bench", imap = %q, smtp = %q, ca_file = %q }
`, "http://"+serve(false, (&http.Server{Handler: l}).Serve), serve(true, inbox.Serve), serve(true, outbox.Serve), trusted.Name())
	return l, err
}

// grow gives the page 20 sentences, and the inbox 100 unread messages, for each unit of size.
func (l *loopback) grow(size int) error {
	for i := 100 * int(l.size.Swap(int64(size))); i < 100*size; i++ {
		message := fmt.Sprintf("From: sender%d@example.org\r\nSubject: Crate %[1]d\r\n\r\n%s", i, strings.Repeat("It has come.\r\n", 100))
		if _, err := l.user.Append("INBOX", strings.NewReader(message), &imap.AppendOptions{Time: time.Now()}); err != nil {
			return err
		}
	}
	return nil
}

// ServeHTTP gives a forecast, or else one object that is a place, a search's hits and a page at once.
func (l *loopback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now := time.Now().UTC()
	columns := func(count int, step time.Duration, layout, names string) map[string][]any {
		all := map[string][]any{}
		for i := range count {
			all["time"] = append(all["time"], now.Truncate(24*time.Hour).Add(time.Duration(i)*step).Format(layout))
			for name := range strings.SplitSeq(names, ",") {
				if name != "" && !strings.HasPrefix(name, "sun") {
					all[name] = append(all[name], i%4)
				}
			}
		}
		return all
	}
	const minutes = "2006-01-02T15:04"
	answer := map[string]any{
		"results": []any{map[string]any{"name": "Leeds", "latitude": 53.8, "longitude": -1.55, "country_code": "GB"}},
		"pages":   []any{map[string]any{"key": "Meadow_pipit"}},
		"type":    "standard", "extract": strings.Repeat("The meadow pipit is a small brown bird that nests on the ground in open country. ", 20*int(l.size.Load())),
	}
	if query := r.URL.Query(); query.Has("hourly") {
		answer = map[string]any{
			"current": map[string]any{"time": now.Format(minutes), "temperature_2m": 11.6, "weather_code": 1},
			"hourly":  columns(16*24, time.Hour, minutes, query.Get("hourly")), "daily": columns(16, 24*time.Hour, time.DateOnly, query.Get("daily")),
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

// discardedMail takes any message from anybody.
type discardedMail struct{}

func (discardedMail) AuthMechanisms() []string             { return []string{sasl.Plain} }
func (discardedMail) Mail(string, *smtp.MailOptions) error { return nil }
func (discardedMail) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (discardedMail) Data(io.Reader) error                 { return nil }
func (discardedMail) Reset()                               {}
func (discardedMail) Logout() error                        { return nil }

func (discardedMail) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, _ string) error { return nil }), nil
}
