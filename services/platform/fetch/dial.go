package fetch

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pipit/services/platform/child"
	"pipit/services/platform/termux"
)

// PortableDialer is a net.Dialer whose DialContext finds names on Android too.
type PortableDialer struct {
	net.Dialer
	onAndroid bool
}

// Dialer is a new dialer.
func Dialer() *PortableDialer {
	dialer := &PortableDialer{Dialer: net.Dialer{Timeout: 30 * time.Second}}
	if _, err := os.Stat("/etc/resolv.conf"); err != nil && termux.Prefix() != "" {
		dialer.Resolver, dialer.onAndroid = resolverFrom(filepath.Join(termux.Prefix(), "etc/resolv.conf"), "53"), true
	}
	return dialer
}

// DialContext connects. Termux's name servers are public ones, which know nothing of the
// home network, so Android is asked first for a name that looks private, and last for any other.
func (d *PortableDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || !d.onAndroid {
		return d.Dialer.DialContext(ctx, network, address)
	}
	private := looksPrivate(host)
	if private {
		if found, ok := askAndroid(ctx, host); ok {
			address = net.JoinHostPort(found.String(), port)
		}
	}
	conn, err := d.Dialer.DialContext(ctx, network, address)
	if _, lookupFailed := errors.AsType[*net.DNSError](err); lookupFailed && !private {
		if found, ok := askAndroid(ctx, host); ok {
			return d.Dialer.DialContext(ctx, network, net.JoinHostPort(found.String(), port))
		}
	}
	return conn, err
}

var privateEndings = []string{".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain", ".fritz.box"}

func looksPrivate(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	oneWord := !strings.ContainsAny(host, ".:") && host != "localhost"
	return oneWord || slices.ContainsFunc(privateEndings, func(ending string) bool { return strings.HasSuffix(host, ending) })
}

// IsLocal reports whether a host is this device or on the home network, going by how it is written.
func IsLocal(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsPrivate() || address.IsLinkLocalUnicast()
	}
	return strings.EqualFold(host, "localhost") || looksPrivate(host)
}

const androidTimeout = 5 * time.Second

// askAndroid has ping find a name. Android's resolver is reached through its C library, which pipitd
// does not link, and ping is the one program on every phone that prints what it found: "PING nas.lan (192.168.1.5)".
func askAndroid(ctx context.Context, host string) (netip.Addr, bool) {
	if strings.HasPrefix(host, "-") {
		return netip.Addr{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, androidTimeout)
	defer cancel()
	var output strings.Builder
	cmd := child.Command(ctx, "ping", "-n", "-c", "1", "-W", "1", host)
	cmd.Stdout = &output
	_ = child.Run(cmd) // the host need not answer
	_, rest, _ := strings.Cut(output.String(), "(")
	written, _, _ := strings.Cut(rest, ")")
	found, err := netip.ParseAddr(written)
	return found, err == nil
}

// UnknownName gives the name that a failure is about, if a name server said that there is none such.
// The network is then up.
func UnknownName(err error) (string, bool) {
	lookup, ok := errors.AsType[*net.DNSError](err)
	if !ok || !lookup.IsNotFound {
		return "", false
	}
	return lookup.Name, true
}
