package doctor

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/launcher/boot"
	"pipit/services/platform/termux"
)

// apiPatience allows for a slow phone's first call, which starts a Java VM.
const apiPatience = 10 * time.Second

func onPhone() bool { return boot.OnPhone() || termux.Has("termux-sms-send") }

func ask(ctx context.Context, command string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, apiPatience)
	defer cancel()
	answer, err := termux.Run(ctx, "", command, args...)
	return strings.TrimSpace(string(answer)), err
}

// Platform recognises the two kinds of phone that pipit cannot run on.
func (Machine) Platform(ctx context.Context) []Finding {
	if strings.HasPrefix(os.Getenv("TERMUX_VERSION"), "googleplay") || strings.HasPrefix(os.Getenv("TERMUX_APK_RELEASE"), "GOOGLE_PLAY") {
		return []Finding{{"platform", Failed, "this Termux is from the Play store: it cannot start pipit's services, and its API has no SMS or calls",
			"uninstall it, then install Termux, Termux:API and Termux:Boot from F-Droid"}}
	}
	processor, _ := ask(ctx, "uname", "-m")
	abi, _ := ask(ctx, "getprop", "ro.product.cpu.abi")
	if strings.HasPrefix(processor, "armv") || strings.HasSuffix(processor, "86") || strings.HasPrefix(abi, "armeabi") || abi == "x86" {
		return []Finding{{"platform", Failed, fmt.Sprintf("this is a 32-bit system (%s), and pipit needs a 64-bit one", strings.TrimSpace(processor+" "+abi)),
			"use a phone whose Android is 64-bit; if this one's is, install Termux's arm64-v8a build"}}
	}
	detail := runtime.GOOS + " on " + processor
	if onPhone() {
		release, _ := ask(ctx, "getprop", "ro.build.version.release")
		detail = strings.Join(strings.Fields(fmt.Sprintf("Termux %s on Android %s", os.Getenv("TERMUX_VERSION"), release)), " ")
	}
	return []Finding{{"platform", OK, detail, ""}}
}

// Companions checks the two apps beside Termux.
func (Machine) Companions(ctx context.Context) []Finding {
	if !onPhone() {
		return []Finding{{"Termux:API", OK, "this is no phone, so SMS, calls and the like are off", ""}}
	}
	const where = " app from where you got Termux (F-Droid or GitHub), and open it once"
	api := Finding{"Termux:API", OK, "it answers", ""}
	limited, cancel := context.WithTimeout(ctx, apiPatience)
	defer cancel()
	if !termux.Has("termux-battery-status") {
		api = Finding{"Termux:API", Failed, "its commands are not installed", "run `pkg install termux-api`"}
	} else if _, err := termux.Read[map[string]any](limited, "termux-battery-status"); err != nil {
		api = Finding{"Termux:API", Failed, err.Error(), "install the Termux:API" + where + "; then set its battery use to Unrestricted"}
	}
	listing, _ := ask(ctx, "cmd", "package", "list", "packages", "--user", "0", "com.termux")
	switch installed := strings.Fields(listing); {
	case slices.Contains(installed, "package:com.termux.boot"):
		return []Finding{api, {"Termux:Boot", OK, "installed", ""}}
	case slices.Contains(installed, "package:com.termux"):
		return []Finding{api, {"Termux:Boot", Warning, "it is not installed, so nothing starts pipit after a reboot", "install the Termux:Boot" + where}}
	}
	return []Finding{api, {"Termux:Boot", Warning, "Android does not say whether it is installed", "if it is not, install the Termux:Boot" + where}}
}

// Permissions tries those that a read can show. A missing one makes Android ask for it.
// Sending an SMS and calling cannot be tried without doing them.
func (Machine) Permissions(ctx context.Context) (findings []Finding) {
	if !onPhone() {
		return nil
	}
	for _, probe := range []struct {
		permission string
		command    []string
	}{
		{"Contacts", []string{"termux-contact-list"}},
		{"SMS", []string{"termux-sms-list", "-l", "1"}},
		{"Location", []string{"termux-location", "-p", "network", "-r", "last"}},
	} {
		finding := Finding{probe.permission + " permission", OK, "granted", ""}
		_, err := ask(ctx, probe.command[0], probe.command[1:]...)
		switch {
		case err == nil:
		case strings.Contains(err.Error(), "permission"):
			finding.State, finding.Detail = Failed, "it is not granted"
			finding.Fix = "accept Android's prompt, or allow it under Settings > Apps > Termux:API > Permissions > " + probe.permission
		case strings.Contains(err.Error(), "did not answer"):
			return append(findings, Finding{"permissions", Warning, "they cannot be tried while Termux:API does not answer", "mend Termux:API first"})
		default:
			finding.State, finding.Detail, finding.Fix = Warning, "it could not be tried: "+err.Error(), "run `"+strings.Join(probe.command, " ")+"` and see what the phone shows"
		}
		findings = append(findings, finding)
	}
	overlay := Finding{"Display over other apps", OK, "granted", ""}
	if _, err := ask(ctx, "am", "start", "--check-draw-over-apps-permission", "--user", "0", "-n", "com.termux/.app.TermuxActivity"); err != nil {
		overlay.State, overlay.Detail = Failed, "without it pipit cannot open apps, call or get the microphone after a boot ("+err.Error()+")"
		overlay.Fix = "allow it for Termux under Settings > Apps > Special app access > Display over other apps"
	}
	return append(findings, overlay)
}

// ProcessKiller checks for the limit that Android 12 put on apps' child processes.
func (Machine) ProcessKiller(ctx context.Context) []Finding {
	const name = "child-process killer"
	text, _ := ask(ctx, "getprop", "ro.build.version.sdk")
	level, err := strconv.Atoi(text)
	if err != nil {
		return nil
	}
	// Apps can read the developer option of Android 14, but not what adb sets.
	switch off, _ := ask(ctx, "getprop", "persist.sys.fflag.override.settings_enable_monitor_phantom_procs"); {
	case level < 31:
		return []Finding{{name, OK, "this Android has none", ""}}
	case off == "false":
		return []Finding{{name, OK, "it is off", ""}}
	}
	finding := Finding{name, Warning, "unless you have turned it off, Android kills apps' child processes past 32 in all, and busy ones in the background", ""}
	switch level {
	case 31:
		finding.Fix = "from a computer, run `adb shell device_config put activity_manager max_phantom_processes 2147483647`"
	case 32, 33:
		finding.Fix = "from a computer, run `adb shell settings put global settings_enable_monitor_phantom_procs false`"
	default:
		finding.Fix = `turn on Settings > System > Developer options > "Disable child process restrictions"`
	}
	return []Finding{finding}
}
