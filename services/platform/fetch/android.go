package fetch

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"pipit/services/platform/termux"
)

// resolverFrom asks the name servers of another resolv.conf, where Go would ask localhost.
func resolverFrom(path, port string) *net.Resolver {
	var failures atomic.Int64
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		content, _ := os.ReadFile(path)
		var servers []string
		for line := range strings.Lines(string(content)) {
			if words := strings.Fields(line); len(words) >= 2 && words[0] == "nameserver" {
				servers = append(servers, words[1])
			}
		}
		if len(servers) == 0 {
			return nil, fmt.Errorf("%s names no name server: run `pkg install resolv-conf`", path)
		}
		// Go tries several times; each try after a failure goes to the next server.
		turn := failures.Load()
		failed := func() { failures.CompareAndSwap(turn, turn+1) }
		conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(servers[int(turn)%len(servers)], port))
		if err != nil {
			failed()
		} else if packets, ok := conn.(*net.UDPConn); ok {
			return query{packets, failed}, nil
		}
		return conn, err
	}}
}

// query reports a name server that does not answer.
type query struct {
	*net.UDPConn
	failed func()
}

func (q query) Read(answer []byte) (int, error) {
	n, err := q.UDPConn.Read(answer)
	if err != nil {
		q.failed()
	}
	return n, err
}

// Roots is for tls.Config.RootCAs: the system's and Termux's, which stay current
// on a phone that no longer gets updates. Elsewhere it is nil, which means the system's.
func Roots() *x509.CertPool { return roots() }

var roots = sync.OnceValue(func() *x509.CertPool { return rootsUnder(termux.Prefix()) })

func rootsUnder(prefix string) *x509.CertPool {
	if prefix == "" {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	bundle, _ := os.ReadFile(filepath.Join(prefix, "etc/tls/cert.pem")) // without it, Android's own remain
	pool.AppendCertsFromPEM(bundle)
	return pool
}
