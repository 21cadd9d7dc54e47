package supervisor

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"pipit/proto/rpc"
	"pipit/services/platform/child"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
	"pipit/services/platform/lifecycle"
)

// process is one run of a service.
type process struct {
	cmd     *exec.Cmd
	started time.Time
	planned Plan          // as configured
	plan    Plan          // as admitted
	served  func() bool   // after the exit: whether it had answered a call
	exited  chan struct{} // closed once the exit is on record
	words   chan string   // why it failed, in its own words

	// Guarded by the service's mutex.
	asked   bool   // to exit
	verdict string // why the launcher killed it
}

// spawn starts a service on its socket, or with none a resident client.
func spawn(name string, home homedir.Home, plan Plan, socket *socket, health *os.File) (*process, error) {
	handover, err := json.Marshal(lifecycle.Handover[any]{
		Service: name, Home: home, Idle: plan.Idle, Settings: plan.Settings, LimitBytes: plan.LimitBytes, HangAfter: plan.HangAfter,
	})
	if err != nil {
		return nil, err
	}
	output, sink, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer sink.Close()
	cmd := exec.Command(plan.Command[0], plan.Command[1:]...)
	cmd.Env = append(os.Environ(), Mark(home))
	if filepath.Base(plan.Command[0]) != "pipitd" {
		cmd.Env = append(cmd.Env, installed.LibraryEnv())
	}
	cmd.Dir = home.State
	cmd.Stderr = sink
	if socket != nil { // a client's stdout is what the user said, which is not for the log
		cmd.Stdin, cmd.Stdout, cmd.ExtraFiles = bytes.NewReader(handover), sink, []*os.File{socket.file}
	}
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%d", lifecycle.HealthVariable, 3+len(cmd.ExtraFiles)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, health)
	if err := child.StartOn(cmd, plan.CPUs); err != nil {
		_ = output.Close()
		return nil, err
	}
	if plan.OOMScore > 0 { // so that the kernel takes it before the rest
		_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", cmd.Process.Pid), fmt.Append(nil, plan.OOMScore), 0)
	}
	p := &process{cmd: cmd, started: time.Now(), plan: plan, exited: make(chan struct{}), words: make(chan string, 1)}
	go func() {
		defer output.Close()
		p.words <- logLines(name, output)
	}()
	return p, nil
}

// Mark is in the environment of every process that a home's services start, however deep.
func Mark(home homedir.Home) string { return rpc.PluginSocketsVariable + "=" + home.Run }

// logLines copies a service's output to the log, and returns the line most likely to explain an exit.
func logLines(name string, output io.Reader) (explanation string) {
	crashed := false
	for lines := bufio.NewReader(output); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return explanation
		}
		text := strings.ToValidUTF8(string(line), "?")
		log.Printf("%s: %s", name, text)
		if !crashed && text != "" && !strings.HasPrefix(text, explain.LogPrefix) {
			explanation = text
			crashed = isCrash(text)
		}
	}
}

// isCrash knows the first line that Go's runtime prints as it ends a process.
func isCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "SIG")
}

// forUser replaces the last words of the loader or the runtime, which are in the log already.
func forUser(words string) string {
	library := cmp.Or(regexp.MustCompile(`lib[\w+-]+\.so`).FindString(words), "a library that it needs")
	switch {
	case strings.Contains(words, "CANNOT LINK EXECUTABLE"):
		return library + " is missing or has changed: run `pkg upgrade`, and if that is not enough, build or install pipit again"
	case strings.Contains(words, "error while loading shared libraries"):
		return library + " is missing or broken: build or install pipit again"
	case strings.HasPrefix(words, "SIGILL"):
		return "it was built for another processor: build pipit again on this machine"
	case isCrash(words):
		return "it crashed: " + explain.ReportIt
	}
	return words
}

// wait blocks until the process has exited, and says why unless that was in good order.
func (p *process) wait() (failure string, killed bool) {
	err := p.cmd.Wait()
	if err == nil {
		return "", false
	}
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("it was ended by signal %d (%[1]s)", status.Signal()), status.Signal() == syscall.SIGKILL
	}
	select {
	case words := <-p.words:
		if words != "" {
			return forUser(words), false
		}
	case <-time.After(100 * time.Millisecond): // a grandchild still holds the pipe
	}
	return fmt.Sprintf("it ended with %v: %s", err, explain.ReportIt), false
}

// await reports whether the process exits within the time.
func (p *process) await(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// returned words the memory that an exited process has given back.
func (p *process) returned() string {
	usage, ok := p.cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if !ok {
		return ""
	}
	return fmt.Sprintf("the process is gone; it held %d MB at its peak", usage.Maxrss*1024/1e6)
}
