package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"pipit/plugins/internal/webapi"
	"pipit/services/platform/fetch"
)

// server is one of the account's two.
type server struct {
	setting, address, security string
	// The usual ports. Some providers, iCloud among them, have only one.
	tlsPort, startTLSPort string
}

// target gives the ports to try, the better first.
func (s server) target() (host string, ports []string) {
	if host, port, err := net.SplitHostPort(s.address); err == nil {
		return host, []string{port}
	}
	switch s.security {
	case "tls":
		return s.address, []string{s.tlsPort}
	case "starttls":
		return s.address, []string{s.startTLSPort}
	}
	return s.address, []string{s.tlsPort, s.startTLSPort}
}

func (s server) startsInTheClear(port string) bool {
	return s.security == "starttls" || s.security == "auto" && slices.Contains([]string{"25", s.startTLSPort}, port)
}

// headStart is how long a port that says nothing holds up the next.
const headStart = 700 * time.Millisecond

// dial gives the first of the ports to answer.
func dial(ctx context.Context, host string, ports []string) (net.Conn, string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		port string
		err  error
	}
	attempts := make(chan attempt)
	try := func(port string) {
		dialer := fetch.Dialer()
		dialer.Timeout = webapi.Patience
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, port))
		select {
		case attempts <- attempt{conn, port, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close()
			}
		}
	}
	var failures []error
	for started := 0; len(failures) < len(ports) && ctx.Err() == nil; {
		if started < len(ports) {
			go try(ports[started])
			started++
		}
		select {
		case ended := <-attempts:
			if ended.err == nil {
				return ended.conn, ended.port, nil
			}
			failures = append(failures, ended.err)
		case <-time.After(headStart):
		}
	}
	return nil, "", errors.Join(append(failures, ctx.Err())...)
}

// unreachable says what failed. Only a missing route or a name server's silence points to being offline.
func (s server) unreachable(cause error) error {
	host, ports := s.target()
	tried := "port " + strings.Join(ports, " or ")
	_, unknown := fetch.UnknownName(cause)
	_, lookupFailed := errors.AsType[*net.DNSError](cause)
	switch {
	case unknown:
		return fmt.Errorf("this network knows no mail server called %s: check mail.%s in config.toml", host, s.setting)
	case errors.Is(cause, syscall.ECONNREFUSED):
		return fmt.Errorf("the mail server %s takes no connection on %s: give its port in mail.%s", host, tried, s.setting)
	case lookupFailed || errors.Is(cause, syscall.ENETUNREACH):
		return fmt.Errorf("the mail server %s cannot be reached: you seem to be offline", host)
	}
	return fmt.Errorf("the mail server %s does not answer on %s: it may use another, or this network may block it", host, tried)
}

var errOutlook = errors.New("mail with Outlook, Hotmail or Live cannot work: Microsoft takes only an OAuth sign-in, which pipit does not have, and no password or app password")

func (a *account) isOutlookAddress() bool {
	domain := strings.ToLower(a.Address[strings.LastIndexByte(a.Address, '@')+1:])
	name, ending, _ := strings.Cut(domain, ".")
	const longestEnding = len("com.au")
	return slices.Contains([]string{"outlook", "hotmail", "live", "msn"}, name) && len(ending) <= longestEnding
}

// isOutlook is false for a bridge that signs in on the user's behalf, and for an employer's SMTP, where a password may still be allowed.
func (a *account) isOutlook(host string) bool {
	host = strings.ToLower(host)
	if host == "" || host == "smtp.office365.com" {
		return a.isOutlookAddress()
	}
	return strings.HasSuffix(host, ".outlook.com") || strings.HasSuffix(host, ".office365.com")
}

// link is a connection on which nothing has been said yet. It closes when its context ends.
type link struct {
	net.Conn
	// startTLS is set if the connection is still in the clear, and must be upgraded with this.
	startTLS *tls.Config
	// greeted ends the short wait that shows a dead network up.
	greeted func() bool
}

func (a *account) connect(ctx context.Context, to server) (link, error) {
	host, ports := to.target()
	if a.isOutlook(host) {
		return link{}, errOutlook
	}
	if to.address == "" {
		return link{}, fmt.Errorf("set mail.%s in config.toml to your provider's %s server", to.setting, strings.ToUpper(to.setting))
	}
	config := &tls.Config{ServerName: host, RootCAs: fetch.Roots()}
	if a.CAFile != "" {
		pem, _ := os.ReadFile(underHome(a.CAFile))
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return link{}, fmt.Errorf("no PEM certificate can be read from mail.ca_file, %s", a.CAFile)
		}
	}
	conn, port, err := dial(ctx, host, ports)
	if err != nil {
		return link{}, to.unreachable(err)
	}
	hangUp := func() { _ = conn.Close() }
	context.AfterFunc(ctx, hangUp)
	// Once the server has said anything the network is up, and the rest of its greeting may take its time.
	silence := time.AfterFunc(webapi.Patience, func() {
		a.silent.Store(true)
		hangUp()
	})
	alive := func() { silence.Reset(4 * webapi.Patience) }
	if to.startsInTheClear(port) {
		return link{&heard{Conn: conn, first: alive}, config, silence.Stop}, nil
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		hangUp()
		if _, inTheClear := errors.AsType[tls.RecordHeaderError](err); inTheClear {
			return link{}, fmt.Errorf(`the mail server does not speak TLS on port %s: try mail.%s_security = "starttls"`, port, to.setting)
		}
		return link{}, a.explain(err)
	}
	alive()
	return link{secured, nil, silence.Stop}, nil
}

// heard calls first when the first read returns.
type heard struct {
	net.Conn
	first func()
	once  sync.Once
}

func (h *heard) Read(buffer []byte) (int, error) {
	defer h.once.Do(h.first)
	return h.Conn.Read(buffer)
}
