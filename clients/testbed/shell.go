package testbed

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Shell is a running sh, which is given one line at a time.
type Shell struct {
	p      *Pipit
	input  io.Writer
	output *os.File
}

const endOfOutput = "--end--"

// Script starts a shell that has no terminal.
func (p *Pipit) Script() *Shell { return p.shell(nil) }

// Terminal starts a shell in a terminal of its own.
func (p *Pipit) Terminal() *Shell {
	keys, screen := PseudoTerminal(p.t)
	p.t.Cleanup(func() { _ = keys.Close() })
	defer screen.Close()
	return p.shell(screen)
}

// PseudoTerminal gives the two ends of a new terminal: the person's, and the program's.
func PseudoTerminal(t testing.TB) (keys, screen *os.File) {
	keys, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	var number int
	raw, _ := keys.SyscallConn() // Fd would switch deadlines off
	_ = raw.Control(func(fd uintptr) {
		_ = unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0)
		number, _ = unix.IoctlGetInt(int(fd), unix.TIOCGPTN)
	})
	screen, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	return keys, screen
}

func (p *Pipit) shell(terminal *os.File) *Shell {
	output, written, err := os.Pipe()
	if err != nil {
		p.t.Fatal(err)
	}
	defer written.Close()
	cmd := exec.Command("sh")
	cmd.Env, cmd.Stdout, cmd.Stderr = p.Env, written, written
	if terminal != nil {
		cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{terminal}, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	}
	input, _ := cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _, _, _ = input.Close(), cmd.Wait(), output.Close() })
	s := &Shell{p, input, output}
	s.Run(fmt.Sprintf("PATH='%s':$PATH", p.Bin))
	return s
}

// Run gives all that a line prints.
func (s *Shell) Run(line string) string {
	s.p.t.Helper()
	fmt.Fprintf(s.input, "%s\necho %s\n", line, endOfOutput)
	_ = s.output.SetReadDeadline(time.Now().Add(patience))
	printed := ""
	for piece := make([]byte, 4096); !strings.HasSuffix(printed, endOfOutput+"\n"); {
		n, err := s.output.Read(piece)
		if err != nil {
			s.p.t.Fatalf("%s: %v, after %q", line, err, printed)
		}
		printed += string(piece[:n])
	}
	return strings.TrimSuffix(printed, endOfOutput+"\n")
}
