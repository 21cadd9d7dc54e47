package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"pipit/clients/session"
	"pipit/launcher/boot"
	"pipit/launcher/cpu"
	"pipit/launcher/guard"
	"pipit/models"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/services/platform/explain"
	"pipit/services/platform/installed"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

const (
	reinstall = "in pipit's source folder on this machine, run `make clean install`"
	// Under the first there is no room for the model's saved prompts; under the second, for a database's log.
	lowDisk, fullDisk = 300 * guard.MB, 10 * guard.MB
)

// kernelFeatures names, as /proc/cpuinfo does, the features that decide llama.cpp's speed.
var kernelFeatures = [][2]string{{"AVX2", "avx2"}, {"FMA", "fma"}, {"AVX512", "avx512f"}, {"DOTPROD", "asimddp"}, {"MATMUL_INT8", "i8mm"}}

// Libraries checks that the native libraries load, and suit this CPU.
func (m Machine) Libraries(ctx context.Context) []Finding {
	native := func(program string, args ...string) (string, error) {
		return output(ctx, 30*time.Second, []string{installed.LibraryEnv()}, installed.Path(program), args...)
	}
	llama := Finding{Name: "llama.cpp"}
	if features, err := native("pipit-llm", "features"); err != nil {
		llama.State, llama.Detail, llama.Fix = Failed, err.Error(), reinstall
	} else {
		cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
		llama = judgeFeatures(strings.Fields(features), strings.Fields(string(cpuinfo)))
	}
	// Asked nothing that it knows, it prints its usage, which it can do only once the library has loaded.
	vosk := Finding{"Vosk", OK, "the library loads", ""}
	if _, err := native("pipit-stt", "help"); err != nil && !strings.HasPrefix(err.Error(), "usage:") {
		vosk = Finding{"Vosk", Failed, err.Error(), reinstall}
	}
	espeak := Finding{"espeak-ng", OK, "installed", ""}
	if !termux.Has("espeak-ng") && !termux.Has("espeak") {
		espeak = Finding{"espeak-ng", Failed, "it is not installed", installing("espeak-ng", "espeak")}
	}
	cores := Finding{"cores", OK, fmt.Sprintf("the model runs on CPUs %v, of %v", cpu.ForModel(m.Settings.LLM.CPUs), cpu.Allowed(0)), ""}
	if slices.ContainsFunc(m.Settings.LLM.CPUs, func(id int) bool { return !slices.Contains(cpu.Allowed(0), id) }) {
		cores.State, cores.Fix = Warning, fmt.Sprintf("not all of the configured %v can be used; run `pipit config unset llm.cpus`", m.Settings.LLM.CPUs)
	}
	return []Finding{llama, vosk, espeak, cores}
}

func judgeFeatures(compiled, present []string) Finding {
	finding := Finding{"llama.cpp", OK, "it uses " + strings.Join(compiled, " "), ""}
	for _, names := range kernelFeatures {
		switch used, there := slices.Contains(compiled, names[0]), slices.Contains(present, names[1]); {
		case used && !there && len(present) > 0:
			return Finding{"llama.cpp", Failed, "it was compiled for " + names[0] + ", which this CPU lacks", reinstall}
		case there && !used:
			finding = Finding{"llama.cpp", Warning, "it does not use this CPU's " + names[0] + ", and so is slower than it could be", reinstall}
		}
	}
	return finding
}

func installing(debianPackage, termuxPackage string) string {
	if boot.OnPhone() {
		return "run `pkg upgrade && pkg install " + termuxPackage + "`"
	}
	return "run `sudo apt install " + debianPackage + "`, or your system's equivalent"
}

func (m Machine) active(kind models.Kind) (models.Model, error) {
	return models.DefaultStore().Active(kind, kind.Configured(m.Settings))
}

// Models checks each active model's files, and runs it if there is room.
func (m Machine) Models(ctx context.Context) (findings []Finding) {
	for _, kind := range models.Kinds {
		name := string(kind) + " model"
		model, err := m.active(kind)
		if err != nil {
			findings = append(findings, Finding{name, Failed, err.Error(), "run `pipit models pull`, or choose one of `pipit models list` with `pipit config edit`"})
		} else if _, room := m.memory(); kind == models.Chat && guard.ChatNeed(models.Size(model.Path)) > room {
			findings = append(findings, Finding{name, Warning, model.Name + " was not tried, for want of memory", "free some, then run `pipit models verify`"})
		} else if report, err := model.Verify(ctx); err != nil {
			findings = append(findings, Finding{name, Failed, err.Error(), fmt.Sprintf("if the libraries are ok, run `pipit models rm %s`, then `pipit models pull`", model.Name)})
		} else {
			findings = append(findings, Finding{name, OK, model.Name + ": " + report, ""})
		}
	}
	return findings
}

// memory gives the machine's, and what pipit may take of it now.
func (m Machine) memory() (total, room int64) {
	proc, _ := procfs.NewDefaultFS()
	info, err := proc.Meminfo()
	if err != nil || info.MemTotalBytes == nil || info.MemAvailableBytes == nil {
		return 0, 0
	}
	room = int64(*info.MemAvailableBytes) - int64(m.Settings.Launcher.FloorMB)*guard.MB
	if budget := int64(m.Settings.Launcher.BudgetMB) * guard.MB; budget > 0 {
		room = min(room, budget)
	}
	return int64(*info.MemTotalBytes), room
}

// ChatAllowance is what a chat model may need here: a third of the RAM, since Android and its apps keep the rest.
func (m Machine) ChatAllowance() int64 {
	total, _ := m.memory()
	allowance := total / 3
	for _, limit := range []int{m.Settings.Launcher.BudgetMB, m.Settings.LLM.MemoryMB} {
		if limit > 0 {
			allowance = min(allowance, int64(limit)*guard.MB)
		}
	}
	return allowance
}

// Memory checks that the chat model fits now.
func (m Machine) Memory(context.Context) []Finding {
	total, room := m.memory()
	finding := Finding{"memory", OK, fmt.Sprintf("%d MB in all, of which pipit may take %d MB now", total/guard.MB, max(room, 0)/guard.MB), ""}
	model, err := m.active(models.Chat)
	if err != nil {
		return []Finding{finding}
	}
	need := guard.ChatNeed(models.Size(model.Path))
	finding.Detail += fmt.Sprintf("; %s needs about %d MB", model.Name, need/guard.MB)
	if limit := int64(m.Settings.LLM.MemoryMB) * guard.MB; limit > 0 && need > limit {
		finding.State, finding.Fix = Failed, fmt.Sprintf("its limit is %d MB; run `pipit config unset llm.memory_mb`", limit/guard.MB)
	} else if need > room {
		finding.State, finding.Fix = Failed, "close other apps, lower floor_mb or raise budget_mb under [launcher], or run `pipit models pull smollm2-135m` for a smaller model to fall back on"
	}
	return []Finding{finding}
}

// TimeZone shows the time as pipit has it.
func (Machine) TimeZone(context.Context) []Finding {
	if err := wallclock.Check(); err != nil {
		return []Finding{{"time zone", Failed, err.Error(), "mend TZ in your shell's profile, then run `pipit down`"}}
	}
	return []Finding{{"time zone", OK, wallclock.Now().Format("it is 15:04 MST (UTC-07:00)"), ""}}
}

// Storage checks the disks that hold the home and the models.
func (m Machine) Storage(context.Context) []Finding {
	return []Finding{disk("disk for state", m.Home.State, "PIPIT_HOME", Failed), disk("disk for models", models.DefaultStore().Folder, "PIPIT_MODELS", Warning)}
}

func disk(name, folder, variable string, ifShared State) Finding {
	existing := folder
	var usage unix.Statfs_t
	for errors.Is(unix.Statfs(existing, &usage), unix.ENOENT) && existing != "/" {
		existing = filepath.Dir(existing)
	}
	real, _ := filepath.EvalSymlinks(existing)
	free := int64(usage.Bavail) * usage.Bsize
	finding := Finding{name, OK, fmt.Sprintf("%d MB free in %s", free/guard.MB, folder), ""}
	switch {
	case boot.OnPhone() && (strings.HasPrefix(real, "/storage/") || strings.HasPrefix(real, "/sdcard")):
		return Finding{name, ifShared, folder + " is on shared storage, which is slow and has no locks or sockets", "unset " + variable + ", or point it at a folder under $HOME"}
	case unix.Access(existing, unix.W_OK) != nil:
		return Finding{name, ifShared, existing + " cannot be written", "point " + variable + " at a folder of your own"}
	case free < fullDisk:
		finding.State = Failed
	case free < lowDisk:
		finding.State = Warning
	default:
		return finding
	}
	finding.Fix = "make room, say with `pipit models rm` or `go clean -cache`, or point " + variable + " at another disk"
	return finding
}

// Services reports what a running launcher knows to be wrong, and whether pipit starts at boot.
func (m Machine) Services(ctx context.Context) (findings []Finding) {
	switch {
	case boot.TermuxStarts(m.Home) && boot.Obstacle() != "":
		findings = append(findings, Finding{"boot", Failed, "Termux:Boot stops at a folder among its scripts, before it comes to pipit", "move " + boot.Obstacle() + " elsewhere"})
	case boot.Enabled(m.Home):
		findings = append(findings, Finding{"boot", OK, boot.File(), ""})
	case boot.OnPhone():
		findings = append(findings, Finding{"boot", Warning, "pipit does not start at boot, and holds the wake lock only once it has something to ring", "run `pipit boot enable`"})
	}
	s, running := session.Attach(m.Home)
	defer s.Close()
	if !running {
		return findings
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	status, err := s.Launcher().Status(ctx, &launcherv1.StatusRequest{})
	if err != nil {
		return append(findings, Finding{"launcher", Failed, "it does not answer: " + explain.Error(err), "kill that pipitd, then run `pipit up`"})
	}
	findings = append(findings, Finding{"launcher", OK, fmt.Sprintf("running as process %d", status.LauncherPid), ""})
	for _, service := range status.Services {
		if service.LastError != "" && service.Pid == 0 {
			state := map[bool]State{true: Failed, false: Warning}[service.State == "backoff"]
			findings = append(findings, Finding{service.Name + " service", state, service.LastError, "mend that, then run `pipit up`; there is more in " + filepath.Join(m.Home.Logs, "pipit.log")})
		}
	}
	return findings
}
