package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const ownMountsVariable = "PIPIT_TEST_OWN_MOUNTS"

// Disk is a small file system that a test can fill.
type Disk struct {
	Folder string
	t      testing.TB
}

// OnSmallDisk runs the body of a top-level test with a disk of that many megabytes. It runs the test
// again in a namespace of its own to mount one, and skips it on a system that allows none.
func OnSmallDisk(t *testing.T, megabytes int, body func(Disk)) {
	const cannotMount = "no disk can be mounted here"
	if os.Getenv(ownMountsVariable) != "" {
		folder := t.TempDir()
		if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, fmt.Sprintf("size=%dm", megabytes)); err != nil {
			t.Skipf("%s: %v", cannotMount, err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
		body(Disk{folder, t})
		return
	}
	again := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), ownMountsVariable+"=1")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	switch _, ran := errors.AsType[*exec.ExitError](err); {
	case ran:
		t.Fatalf("%s", output)
	case err != nil:
		t.Skipf("%s: %v", cannotMount, err)
	case strings.Contains(string(output), "--- SKIP"):
		t.Skipf("%s", output)
	}
}

// New is the package's New, with the home on this disk.
func (d Disk) New(config string) *Pipit { return newAt(d.t, filepath.Join(d.Folder, "home"), config) }

func (d Disk) filler() string { return filepath.Join(d.Folder, "filler") }

// Fill takes all the room that is left, but for that many bytes.
func (d Disk) Fill(spare int64) {
	filler, err := os.OpenFile(d.filler(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		d.t.Fatal(err)
	}
	defer filler.Close()
	for block := make([]byte, 1<<16); err == nil; {
		_, err = filler.Write(block)
	}
	info, _ := filler.Stat()
	if !errors.Is(err, syscall.ENOSPC) || filler.Truncate(info.Size()-spare) != nil {
		d.t.Fatalf("filling the disk: %v", err)
	}
}

// Empty gives back what Fill took.
func (d Disk) Empty() { _ = os.Remove(d.filler()) }
