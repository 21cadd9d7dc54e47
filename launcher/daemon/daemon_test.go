package daemon_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"pipit/clients/session"
	"pipit/clients/testbed"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/homedir"
)

func start(t *testing.T, config string) *testbed.Pipit {
	t.Parallel()
	return testbed.New(t, config)
}

// commands lists the command lines of the home's live processes.
func commands(p *testbed.Pipit) map[int]string {
	found := map[int]string{}
	all, _ := procfs.AllProcs()
	for _, process := range all {
		if variables, _ := process.Environ(); slices.Contains(variables, "PIPIT_HOME="+p.Root) {
			words, _ := process.CmdLine()
			found[process.PID] = strings.Join(words, " ")
		}
	}
	return found
}

func running(p *testbed.Pipit, words string) (pids []int) {
	for pid, command := range commands(p) {
		if strings.Contains(command, words) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// standIn puts a script on the instance's PATH.
func standIn(t *testing.T, p *testbed.Pipit, name, body string) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	path := ""
	for _, variable := range p.Env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			path = value
		}
	}
	p.Env = append(p.Env, "PATH="+folder+":"+path)
}

func TestManyCommandsAtOnceStartOneLauncher(t *testing.T) {
	p := start(t, "")
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() {
			if result := p.Run("tool", "call", "get_time", "{}"); result.Code != 0 {
				t.Errorf("got %+v", result)
			}
		})
	}
	all.Wait()
	testbed.Eventually(t, "the other launchers have left", func() bool { return len(running(p, "detached")) == 1 })
	if tools := p.Service(rpc.Tools); tools.Restarts != 0 || len(running(p, "service tools")) != 1 {
		t.Errorf("tools is %v, among %v", tools, commands(p))
	}
	p.Must("down")
	testbed.Eventually(t, "nothing is left", func() bool { return len(commands(p)) == 0 })
	if sockets, _ := filepath.Glob(p.Home.Socket("*")); len(sockets) > 0 {
		t.Errorf("left behind: %v", sockets)
	}
}

func TestALongHome(t *testing.T) {
	p := start(t, "")
	root := filepath.Join(p.Root, strings.Repeat("a long name?% ", 12))
	p.Env = append(p.Env, "PIPIT_HOME="+root, "TMPDIR=/nowhere")
	p.Session, _ = session.Attach(homedir.At(root))
	p.Must("tool", "call", "get_time", "{}")
	if socket := p.Service(rpc.Tools).Socket; len(socket) > 107 {
		t.Errorf("the socket is %s", socket)
	}
}

func TestABadConfigStartsNothingAndChangesNothing(t *testing.T) {
	p := start(t, "\n[llm]\nunload = 'soon'")
	if result := p.Run("up"); result.Code != 1 || !strings.Contains(result.Stderr, p.Home.ConfigFile+", line 3") || p.Home.Up() {
		t.Errorf("got %+v", result)
	}
	p.Must("config", "set", "llm.unload", "task")
	p.Must("tool", "call", "get_time", "{}")
	before := p.Service(rpc.Tools).Pid
	p.Configure("offline = maybe")
	if result := p.Run("up"); result.Code != 1 || !strings.Contains(result.Stderr, "line 1") || p.Service(rpc.Tools).Pid != before {
		t.Errorf("got %+v", result)
	}
}

func TestSettingsTooLargeForTheEnvironmentReachAServiceExactly(t *testing.T) {
	filler := strings.Repeat("x", 100_000)
	p := start(t, fmt.Sprintf("plugins.a.text = %q\nplugins.b.text = %[1]q\nplugins.own.id = 1234567890123456789", filler))
	plugin := filepath.Join(t.TempDir(), "own.toml")
	if err := os.WriteFile(plugin, []byte("[show]\ndescription = 'Show'\neffect = 'read'\ncommand = ['printenv', 'PIPIT_SETTINGS']"), 0o600); err != nil {
		t.Fatal(err)
	}
	p.Must("plugin", "add", plugin)
	p.Hears("show", "{}", `{"id":1234567890123456789}`)
}

func TestAKilledLauncherLeavesNothingInTheWay(t *testing.T) {
	p := start(t, "")
	standIn(t, p, "termux-wifi-connectioninfo", "sleep 600 & wait")
	standIn(t, p, "termux-wifi-enable", "sleep 600 & wait")
	go p.Run("tool", "call", "toggle_wifi", `{"on": true}`)
	testbed.Eventually(t, "a plugin's grandchild hangs", func() bool { return len(running(p, "sleep 600")) > 0 })
	before := commands(p)
	p.Kill(rpc.Launcher)
	p.Must("tool", "call", "get_time", "{}")
	testbed.Eventually(t, "the earlier processes are gone", func() bool {
		now := commands(p)
		return !slices.ContainsFunc(running(p, ""), func(pid int) bool { return before[pid] != "" && before[pid] == now[pid] })
	})
}

func TestAKilledServiceLeavesNoOrphan(t *testing.T) {
	p := start(t, "")
	standIn(t, p, "termux-wifi-connectioninfo", "sleep 600 & wait")
	standIn(t, p, "termux-wifi-enable", "sleep 600 & wait")
	go p.Run("tool", "call", "toggle_wifi", `{"on": true}`)
	testbed.Eventually(t, "a plugin's grandchild hangs", func() bool { return len(running(p, "sleep 600")) > 0 })
	p.Kill(rpc.Tools)
	testbed.Eventually(t, "it is gone", func() bool { return len(running(p, "sleep 600")) == 0 })
}

func TestOnAPhoneTheLauncherComesBack(t *testing.T) {
	p := start(t, "")
	user := t.TempDir()
	p.Env = append(p.Env, "HOME="+user)
	for _, command := range []string{"termux-wake-lock", "am", "termux-job-scheduler"} {
		standIn(t, p, command, `echo "${0##*/} $*" >>"$HOME/calls"`)
	}
	p.Must("boot", "enable")
	calls, _ := os.ReadFile(filepath.Join(user, "calls"))
	_, job, _ := strings.Cut(strings.TrimSpace(string(calls)), "--script ")
	_ = os.Remove(filepath.Join(user, "calls"))
	runScript := func(path string) {
		cmd := p.Command()
		cmd.Path, cmd.Args = path, []string{path}
		cmd.Env = slices.DeleteFunc(slices.Clone(p.Env), func(v string) bool { return strings.HasPrefix(v, "PIPIT_") })
		if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
			t.Fatalf("%s: %v: %s", path, err, output)
		}
	}
	script := filepath.Join(user, ".termux/boot/pipit")
	runScript(script)
	if calls, _ := os.ReadFile(filepath.Join(user, "calls")); !bytes.HasPrefix(calls, []byte("termux-wake-lock \nam start")) || !bytes.Contains(calls, []byte("TermuxActivity")) {
		t.Errorf("at boot it ran %q", calls)
	}

	keepers := running(p, "--revive")
	_ = syscall.Kill(keepers[0], syscall.SIGKILL)
	testbed.Eventually(t, "there is another keeper", func() bool { now := running(p, "--revive"); return len(now) == 1 && now[0] != keepers[0] })
	first := int(p.Status().LauncherPid)
	_ = syscall.Kill(first, syscall.SIGKILL)
	testbed.Eventually(t, "the launcher is back", func() bool { return !slices.Contains(running(p, "detached"), first) && p.Home.Up() })

	testbed.Eventually(t, "Android has ended the whole app", func() bool {
		for pid := range commands(p) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		return len(commands(p)) == 0 && !p.Home.Up()
	})
	if runScript(job); !p.Home.Up() {
		t.Error("the scheduled job did not bring it back")
	}
	p.Must("down")
	runScript(job)
	testbed.Eventually(t, "it stays down", func() bool { return len(commands(p)) == 0 })
	p.Must("boot", "disable")
	if left, _ := os.ReadDir(filepath.Dir(script)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestTheSystemdUnitStandsBy(t *testing.T) {
	p := start(t, "")
	folder := t.TempDir()
	p.Env = append(p.Env, "XDG_CONFIG_HOME="+folder, "PREFIX=")
	standIn(t, p, "systemctl", "exit 0")
	p.Must("boot", "enable")
	unit, _ := os.ReadFile(filepath.Join(folder, "systemd/user/default.target.wants/pipit.service"))
	for _, want := range []string{strconv.Quote(p.Bin + "/pipitd"), strconv.Quote("PIPIT_HOME=" + p.Root), "PIPIT_STANDBY=1", "Restart=on-failure"} {
		if !bytes.Contains(unit, []byte(want)) {
			t.Errorf("no %s in:\n%s", want, unit)
		}
	}
	p.Must("up")
	standby := p.Command()
	standby.Path, standby.Args, standby.Env = p.Bin+"/pipitd", []string{"pipitd"}, append(slices.Clone(p.Env), "PIPIT_STANDBY=1")
	if err := standby.Start(); err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(int(p.Status().LauncherPid), syscall.SIGKILL)
	testbed.Eventually(t, "the unit's launcher has taken over", func() bool {
		status, _ := p.Launcher().Status(t.Context(), &launcherv1.StatusRequest{})
		return int(status.GetLauncherPid()) == standby.Process.Pid
	})
	if p.Must("down"); standby.Wait() != nil {
		t.Error("systemd would start it again after `pipit down`")
	}
	if p.Must("boot", "disable"); p.Must("boot", "status") != "disabled\n" {
		t.Error("it is still enabled")
	}
}

func TestBatchWorkWaitsForTheBattery(t *testing.T) {
	p := start(t, "")
	standIn(t, p, "termux-battery-status", `echo '{"percentage": 9, "plugged": "UNPLUGGED", "temperature": 30}'`)
	reason := func() string {
		answer, _ := p.Launcher().CheckBatch(t.Context(), &launcherv1.CheckBatchRequest{})
		return fmt.Sprint(answer.GetWait(), " ", answer.GetReason())
	}
	p.Must("up")
	testbed.Eventually(t, "the battery is read", func() bool { return reason() == "true the battery is at 9%" })
	if p.Must("config", "set", "launcher.battery_low", "5"); reason() != "false " {
		t.Errorf("with a lower threshold: %s", reason())
	}
	if p.Must("config", "set", "launcher.floor_mb", "9000000"); !strings.HasPrefix(reason(), "true memory is short") {
		t.Errorf("under the floor: %s", reason())
	}
}

func TestTheCacheAndTheLogsAreCapped(t *testing.T) {
	p := start(t, "launcher.cache_mb = 1")
	p.Forget()
	p.Must("up")
	for age, name := range []string{"new", "old"} {
		path := filepath.Join(p.Home.Cache, name)
		_ = os.WriteFile(path, make([]byte, 600_000), 0o600)
		_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour))
	}
	p.Must("up")
	testbed.Eventually(t, "only the new file is left", func() bool {
		left, _ := os.ReadDir(p.Home.Cache)
		return len(left) == 1 && left[0].Name() == "new"
	})
	noisy := &launcherv1.PublishRequest{Event: &launcherv1.Event{Source: strings.Repeat("s", 2000), Kind: strings.Repeat("K", 2000), Detail: strings.Repeat("\x00", 2000)}}
	for range 800 { // about 5 MB
		_, _ = p.Launcher().Publish(t.Context(), noisy)
	}
	testbed.Eventually(t, "three logs are left", func() bool { logs, _ := os.ReadDir(p.Home.Logs); return len(logs) == 3 })
	_ = os.Remove(filepath.Join(p.Home.Logs, "pipit.log"))
}
