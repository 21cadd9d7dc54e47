package fetch

import (
	"crypto/tls"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// nameServer answers every question with 192.0.2.7, or else that there is no such name.
func nameServer(t *testing.T, knows bool) (port string) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for query := make([]byte, 512); ; {
			_, from, err := conn.ReadFrom(query)
			if err != nil {
				return
			}
			question := query[12 : 12+slices.Index(query[12:], 0)+5]
			header, record := []byte{0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0}, []byte{0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 192, 0, 2, 7}
			if !knows {
				header, record = []byte{0x81, 0x83, 0, 1, 0, 0, 0, 0, 0, 0}, nil
			}
			_, _ = conn.WriteTo(slices.Concat(query[:2], header, question, record), from)
		}
	}()
	_, port, _ = net.SplitHostPort(conn.LocalAddr().String())
	return port
}

func TestTermuxsNameServersAreAskedInTurn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "resolv.conf")
	port := nameServer(t, true)
	// A socket that is connected elsewhere holds its port, and refuses the resolver at once.
	down, err := (&net.Dialer{LocalAddr: net.UDPAddrFromAddrPort(netip.MustParseAddrPort("127.0.0.2:" + port))}).Dial("udp", "127.0.0.1:"+port)
	if err != nil {
		t.Fatal(err)
	}
	defer down.Close()
	resolver := resolverFrom(path, port)
	if _, err := resolver.LookupIP(t.Context(), "ip4", "pipit.example."); err == nil || !strings.Contains(err.Error(), "pkg install resolv-conf") {
		t.Errorf("without the file: %v", err)
	}
	_ = os.WriteFile(path, []byte("# the first is down\nnameserver 127.0.0.2\nnameserver 127.0.0.1\n"), 0o600)
	if found, err := resolver.LookupIP(t.Context(), "ip4", "pipit.example."); err != nil || found[0].String() != "192.0.2.7" {
		t.Errorf("got %v, %v", found, err)
	}
}

// Like the real one, it prints the address whether or not the host answers.
const ping = `#!/bin/sh
for host; do :; done
case $host in missing.*) echo "ping: unknown host $host" >&2 && exit 2 ;; esac
echo "PING $host (127.0.0.1) 56(84) bytes of data."
exit 1
`

func TestNamesOnTheHomeNetworkAreAskedOfAndroid(t *testing.T) {
	folder := t.TempDir()
	_ = os.WriteFile(folder+"/ping", []byte(ping), 0o700)
	_ = os.WriteFile(folder+"/resolv.conf", []byte("nameserver 127.0.0.1\n"), 0o600)
	t.Setenv("PATH", folder)
	server := httptest.NewServer(nil)
	defer server.Close()
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	dialer := PortableDialer{net.Dialer{Resolver: resolverFrom(folder+"/resolv.conf", nameServer(t, false))}, true}
	for _, host := range []string{"nas.lan", "homeassistant.local", "attic", "mail.family.example"} {
		conn, err := dialer.DialContext(t.Context(), "tcp", net.JoinHostPort(host, port))
		if err != nil {
			t.Fatalf("%s: %v", host, err)
		}
		_ = conn.Close()
	}
	_, err := dialer.DialContext(t.Context(), "tcp", net.JoinHostPort("missing.lan", port))
	if name, _ := UnknownName(err); name != "missing.lan" {
		t.Errorf("a name that nobody knows gives %v", err)
	}
}

func TestTermuxsRootsAreTrusted(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	prefix := t.TempDir()
	connect := func() error {
		conn, err := tls.Dial("tcp", server.Listener.Addr().String(), &tls.Config{RootCAs: rootsUnder(prefix)})
		if err == nil {
			_ = conn.Close()
		}
		return err
	}
	if connect() == nil {
		t.Error("an unknown root was trusted")
	}
	_ = os.MkdirAll(prefix+"/etc/tls", 0o700)
	_ = os.WriteFile(prefix+"/etc/tls/cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
	if err := connect(); err != nil {
		t.Error(err)
	}
}
