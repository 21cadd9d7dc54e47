package testbed

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Phone is a set of stand-ins for Termux's commands. They keep their state as
// files in Folder; testdata/termux/standin.sh says which.
type Phone struct {
	Folder string
	Env    []string // puts the stand-ins on PATH

	t testing.TB
}

// NewPhone makes a phone that nothing uses yet.
func NewPhone(t testing.TB) *Phone {
	folder := t.TempDir()
	standIns := filepath.Join(Root(t), "clients/testbed/testdata/termux")
	return &Phone{folder, []string{"PHONE=" + folder, "PATH=" + standIns + ":" + os.Getenv("PATH")}, t}
}

// OnPhone gives the instance a phone. Call it before the first command.
func (p *Pipit) OnPhone() *Phone {
	phone := NewPhone(p.t)
	p.Env = append(p.Env, phone.Env...)
	return phone
}

// Set writes one of the phone's files.
func (p *Phone) Set(name, content string) {
	if err := os.WriteFile(filepath.Join(p.Folder, name), []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// Get reads one of the phone's files, or gives "".
func (p *Phone) Get(name string) string {
	content, _ := os.ReadFile(filepath.Join(p.Folder, name))
	return string(content)
}

// Fault has a command misbehave from now on, in one of standin.sh's ways; "" mends it.
func (p *Phone) Fault(command, fault string) { p.Set(command+".fault", fault) }

// Calls lists the arguments of each call of a command.
func (p *Phone) Calls(command string) (calls []string) {
	for line := range strings.Lines(p.Get(command + ".calls")) {
		calls = append(calls, strings.TrimSuffix(line, "\n"))
	}
	return calls
}

// Release ends a command's hang, and reports whether it was hanging.
func (p *Phone) Release(command string) bool {
	helper, err := strconv.Atoi(strings.TrimSpace(p.Get(command + ".helper")))
	if err != nil {
		return false
	}
	p.Set(command+".helper", "")
	group, err := syscall.Getpgid(helper)
	return err == nil && group != syscall.Getpgrp() && syscall.Kill(-group, syscall.SIGKILL) == nil
}
