package mail

import (
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pipit/proto/settings"
)

// loopbackPort holds a port that is "open", that "refuses" a connection, or that "drops" the attempt as a firewall does.
func loopbackPort(t *testing.T, kind string) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil || syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}) != nil {
		t.Fatal("no socket can be made")
	}
	t.Cleanup(func() { _ = syscall.Close(socket) })
	address, _ := syscall.Getsockname(socket)
	port := strconv.Itoa(address.(*syscall.SockaddrInet4).Port)
	switch kind {
	case "open":
		_ = syscall.Listen(socket, 8)
	case "drops":
		_ = syscall.Listen(socket, 0)
		filler, err := net.Dial("tcp", "127.0.0.1:"+port) // with the queue full, the kernel ignores the next
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = filler.Close() })
	}
	return port
}

func TestAServerWithOnlyTheSTARTTLSPortIsFound(t *testing.T) {
	for _, first := range []string{"refuses", "drops"} {
		to := server{"smtp", "127.0.0.1", "auto", loopbackPort(t, first), loopbackPort(t, "open")}
		conn, err := new(account).connect(t.Context(), to)
		if err != nil || conn.startTLS == nil || !strings.HasSuffix(conn.RemoteAddr().String(), ":"+to.startTLSPort) {
			t.Errorf("where the TLS port %s: %+v, %v", first, conn, err)
		}
	}
}

func TestAFailureToConnectSaysWhatFailed(t *testing.T) {
	for kind, want := range map[string]string{"refuses": "takes no connection on port ", "drops": "does not answer on port "} {
		to := server{"smtp", "127.0.0.1", "auto", loopbackPort(t, kind), loopbackPort(t, kind)}
		if _, err := new(account).connect(t.Context(), to); err == nil || !strings.Contains(err.Error(), want+to.tlsPort+" or "+to.startTLSPort) {
			t.Errorf("a server that %s gives %v", kind, err)
		}
	}
	to := server{setting: "smtp", address: "smpt.example.org"}
	for cause, want := range map[error]string{
		&net.DNSError{IsNotFound: true}:                    "knows no mail server called smpt.example.org",
		&net.DNSError{IsTimeout: true}:                     "offline",
		os.NewSyscallError("connect", syscall.ENETUNREACH): "offline",
	} {
		if got := to.unreachable(cause).Error(); !strings.Contains(got, want) {
			t.Errorf("%v gives %s", cause, got)
		}
	}
}

func TestOutlookIsToldThatItCannotWork(t *testing.T) {
	for _, c := range []struct {
		address, host string
		outlook       bool
	}{
		{"a@hotmail.co.uk", "", true}, {"a@example.org", "outlook.office365.com", true}, {"a@outlook.com", "smtp-mail.outlook.com", true},
		{"a@live.com", "smtp.office365.com", true}, {"a@example.org", "smtp.office365.com", false}, {"a@outlook.com", "127.0.0.1", false},
		{"a@live.example.org", "", false},
	} {
		if a := (account{Mail: settings.Mail{Address: c.address}}); a.isOutlook(c.host) != c.outlook {
			t.Errorf("%+v is judged the other way", c)
		}
	}
	a := account{Mail: settings.Mail{Address: "a@outlook.com"}}
	if _, err := a.connect(t.Context(), server{setting: "imap"}); err == nil || !strings.Contains(err.Error(), "OAuth") {
		t.Errorf("got %v", err)
	}
}
