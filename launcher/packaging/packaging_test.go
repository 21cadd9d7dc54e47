// Package packaging holds the scripts that build, install and package pipit.
package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

// shell runs a script in a folder, with the packaging scripts on PATH after that folder's own.
func shell(t *testing.T, folder string, env []string, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = folder, append(env, "PATH="+folder+":"+filepath.Join(testbed.Root(t), "launcher/packaging")+":"+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

const onAndroid = `printf '#!/bin/sh\n[ $1 = -o ] && echo Android || echo ${MACHINE:-aarch64}\n' >uname; chmod +x uname; `

func TestAnInstalledCopyStandsAlone(t *testing.T) {
	p, prefix, checkout := testbed.New(t, ""), filepath.Join(t.TempDir(), "a prefix"), t.TempDir()
	env := append(p.Env, "P="+prefix, "BIN="+p.Bin, "XDG_CONFIG_HOME="+t.TempDir())
	shell(t, checkout, env, `for part in bin go.mod go.sum plugins proto services; do ln -s "$BIN/../$part" .; done; install.sh install "$P"; rm bin go.mod go.sum plugins proto services`)
	shell(t, checkout, env, `"$P/bin/pipit" plugin new dice; cd dice; go list -deps -test`)
	if got := shell(t, checkout, env, `"$P/bin/pipit" up; ldd "$P/lib/pipit/pipit-stt" "$P/lib/pipit/pipit-llm" | grep -E 'vosk|llama'`); strings.Count(got, "=> "+prefix) != 2 {
		t.Errorf("the libraries are:\n%s", got)
	}
	shell(t, checkout, env, `"$P/lib/pipit/pipit-piper" runtime`)
	if left := shell(t, checkout, env, `install.sh uninstall "$P" >/dev/null 2>&1; find "$P" ! -type d`); left != "" || p.Home.Up() {
		t.Errorf("still up: %v; left behind: %s", p.Home.Up(), left)
	}
}

func TestThePackageHasTermuxsLayout(t *testing.T) {
	testbed.Program(t, "dpkg-deb")
	got := shell(t, t.TempDir(), os.Environ(), onAndroid+`umask 077; mkdir -p bin/lib; touch bin/pipit bin/pipitd bin/pipit-llm bin/pipit-stt bin/pipit-whisper bin/pipit-piper bin/lib/libvosk.so
		deb=$(package.sh 1.2 dist); echo "$deb"; dpkg-deb -f "$deb"; dpkg-deb -c "$deb"; dpkg-deb -I "$deb" preinst >preinst; head -1 preinst; sh preinst install
		sed 's/for feature in/& no_such_feature/' preinst | sh -s install || echo refused`)
	for _, want := range []string{
		"dist/pipit_1.2_aarch64.deb", "Architecture: aarch64", "termux-api", "./data/data/com.termux/files/usr/bin/pipit -> ../lib/pipit/pipit",
		"./data/data/com.termux/files/usr/lib/pipit/lib/libvosk.so", "#!/data/data/com.termux/files/usr/bin/sh", "no_such_feature, which this one lacks", "refused",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestTheBuildRefusesWhatPipitCannotRunOn(t *testing.T) {
	got := shell(t, t.TempDir(), os.Environ(), onAndroid+`platform.sh; MACHINE=armv8l platform.sh || TERMUX_VERSION=googleplay.2026 platform.sh || echo both`)
	if !strings.Contains(got, "needs 64-bit") || !strings.Contains(got, "F-Droid") || !strings.HasSuffix(got, "both\n") {
		t.Errorf("got %s", got)
	}
}

func TestTermuxIsUpgradedBeforeAnInstallOrWhenAToolCannotLink(t *testing.T) {
	const tools = `for tool in c++ cmake unzip pip3 curl; do echo '#!/bin/sh' >$tool; chmod +x $tool; done
		printf '#!/bin/sh\necho "pkg $1"; touch upgraded\n' >pkg; chmod +x pkg; `
	const oldLibraries = `echo '[ -e upgraded ] || echo "CANNOT LINK EXECUTABLE \"cmake\": cannot locate symbol" >&2' >>cmake; `
	for script, want := range map[string]string{
		"system-packages.sh build":                "",
		oldLibraries + "system-packages.sh build": "pkg upgrade\n",
		"system-packages.sh run":                  "pkg upgrade\npkg install\n",
	} {
		if got := shell(t, t.TempDir(), os.Environ(), onAndroid+tools+script+" 2>/dev/null"); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
