package setup

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pipit/clients/testbed"
	"pipit/models"
)

// terminal is a command as a person sees it.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	unread string
}

func inTerminal(t *testing.T, cmd *exec.Cmd) *terminal {
	keys, screen := testbed.PseudoTerminal(t)
	defer screen.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = screen, screen, screen, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), keys.Close() })
	return &terminal{t: t, cmd: cmd, keys: keys}
}

// answer waits for a text, and types.
func (term *terminal) answer(text, keys string) {
	term.t.Helper()
	_ = term.keys.SetReadDeadline(time.Now().Add(90 * time.Second))
	for piece := make([]byte, 4096); !strings.Contains(term.unread, text); {
		n, err := term.keys.Read(piece)
		if term.unread += string(piece[:n]); err != nil {
			term.t.Fatalf("no %q came after:\n%s", text, term.unread)
		}
	}
	before, after, _ := strings.Cut(term.unread, text)
	term.t.Log(before + text)
	term.unread = after
	_, _ = term.keys.WriteString(keys)
}

func (term *terminal) ends(text string, code int) {
	term.t.Helper()
	term.answer(text, "")
	if _ = term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != code {
		term.t.Errorf("it ended with %v", term.cmd.ProcessState)
	}
}

func TestSetupAtATerminalIsInterruptedAndResumed(t *testing.T) {
	p, script := phone(t, "llm.threads = 1")
	p.Forget() // set-up is to do the learning
	store := t.TempDir()
	for _, name := range []string{"vosk-en-us", "minilm-l6", "whisper-base", "distilbert-squad", "msmarco-minilm-l6"} {
		if err := os.Symlink(filepath.Dir(testbed.Model(t, name)), filepath.Join(store, name)); err != nil {
			t.Fatal(err)
		}
	}
	served, err := models.DefaultStore().Get("smollm2-135m")
	if err != nil {
		testbed.Missing(t, "the test model")
	}
	var resumed atomic.Bool
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
		w.Header().Set("X-Linked-Etag", served.SHA256["."])
		if r.Method == http.MethodHead || r.Header.Get("Range") != "" {
			resumed.Store(r.Method == http.MethodGet)
			http.ServeFile(w, r, served.Path)
			return
		}
		file, _ := os.Open(served.Path)
		defer file.Close()
		w.Header().Set("Content-Length", fmt.Sprint(models.Size(served.Path)))
		for piece := make([]byte, 64<<10); r.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			n, _ := file.Read(piece)
			_, _ = w.Write(piece[:n])
		}
	}))
	defer hub.Close()
	p.Env = append(p.Env, "PIPIT_MODELS="+store, "HF_ENDPOINT="+hub.URL)
	script("termux-setup-storage", "")
	script("termux-tts-speak", "cat >/dev/null")
	script("termux-sms-list", `echo '{"error": "grant android.permission.READ_SMS"}'`)

	term := inTerminal(t, p.Command("setup"))
	term.answer("Check again? [Y/n]", "")
	script("termux-sms-list", "echo []")
	term.answer("", "\n")
	term.answer("files in Download? [y/N]", "\x04")
	term.ends("`pipit setup` carries on", 1)

	term = inTerminal(t, p.Command("setup"))
	term.answer("files in Download? [y/N]", "maybe\n")
	term.answer("files in Download? [y/N]", "y\n")
	term.answer("to start speaking. [y/N]", "\n")
	term.answer("(533 MB)? [Y/n]", "\n")
	term.answer("%)", "\x03")
	term.ends("`pipit setup` carries on", 1)

	term = inTerminal(t, p.Command("setup"))
	term.answer("(533 MB)? [Y/n]", "y\n")
	term.answer("installed qwen3.5-0.8b", "")
	term.answer("Check again? [Y/n]", "n\n") // there is no microphone
	term.answer(`keeps "computer".)`, "zorblaxx\n")
	term.answer("could never hear", "")
	term.answer(`keeps "computer".)`, "hey robin\n")
	term.answer("Did you hear it? [Y/n]", "y\n")
	term.answer("skips this.)", "Leeds\n")
	term.answer("Connect a calendar? [y/N]", "\n")
	term.answer("survive one? [Y/n]", "n\n")
	term.answer("general questions? [y/N]", "\n")
	term.ends("not yet in order: microphone;", 1)
	if got := p.Must("config", "get", "voice.wake") + p.Must("config", "get", "weather.home") + p.Must("boot", "status"); got != "hey robin\nLeeds\ndisabled\n" || !resumed.Load() {
		t.Errorf("the download was resumed: %v; the settings are %q", resumed.Load(), got)
	}
	if learnt, _ := filepath.Glob(filepath.Join(p.Home.Cache, "router-encoder*")); len(learnt) == 0 {
		t.Error("the router has not learnt from the encoder")
	}
	if refused := p.Run("setup", "--wake", "zorblaxx"); !strings.Contains(refused.Stderr, "in order: microphone, wake word") || p.Must("config", "get", "voice.wake") != "hey robin\n" {
		t.Errorf("got %+v", refused)
	}
}
