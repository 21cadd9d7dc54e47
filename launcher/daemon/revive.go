package daemon

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pipit/launcher/boot"
	"pipit/launcher/guard"
	"pipit/launcher/supervisor"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
)

// takeOver clears away what a killed launcher left running, and records this one for its own successor.
func takeOver(home homedir.Home) {
	record, _ := os.ReadFile(home.RunMarker())
	if session, err := strconv.Atoi(string(record)); err == nil {
		guard.SweepSession(session, supervisor.Mark(home))
	}
	session, _ := unix.Getsid(0)
	_ = os.WriteFile(home.RunMarker(), fmt.Append(nil, session), 0o600) // a full disk must not keep pipit from starting
}

// standBy waits for a launcher that a command started to end, and reports whether it should be replaced.
func standBy(home homedir.Home) bool {
	lock := lockOf(home)
	defer lock.Close()
	if free, err := lock.TryLock(); free || err != nil || lock.Lock() != nil {
		return true
	}
	_, err := os.Stat(home.RunMarker())
	return err == nil
}

// The read ends when the launcher dies, since only the launcher holds the pipe's other end.
const keeperScript = `read -r _; for delay in 1 2 10 60; do sleep "$delay"; "$0" up --revive && break; done`

// keeper is a sleeping shell that starts the launcher again if it is killed. Each replaces
// the other, since Android kills the oldest child first and so would take a mere loop before its launcher.
type keeper struct {
	home homedir.Home

	mu        sync.Mutex
	shell     *exec.Cmd
	dismissed bool
}

// review starts or ends the shell, as this is a phone or not.
func (k *keeper) review() {
	k.mu.Lock()
	defer k.mu.Unlock()
	wanted := !k.dismissed && (runtime.GOOS == "android" || boot.TermuxStarts(k.home))
	if !wanted && k.shell != nil {
		_ = k.shell.Process.Kill()
	}
	if !wanted || k.shell != nil {
		return
	}
	shell := exec.Command("sh", "-c", keeperScript, installed.Path("pipit"))
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	_, err := shell.StdinPipe() // which Wait closes
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		log.Printf("launcher: nothing will start it again if it is killed: %v", err)
		return
	}
	k.shell = shell
	go func() {
		_ = shell.Wait()
		k.mu.Lock()
		k.shell = nil
		k.mu.Unlock()
		time.AfterFunc(time.Second, k.review)
	}()
}

func (k *keeper) dismiss() {
	k.mu.Lock()
	k.dismissed = true
	k.mu.Unlock()
	k.review()
}
