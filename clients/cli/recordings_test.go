package cli_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

// followedBySilence makes a recording of the text, and then of that many seconds of silence.
func followedBySilence(t *testing.T, text, seconds string) string {
	path := filepath.Join(t.TempDir(), "padded.wav")
	if output, err := exec.Command(testbed.Program(t, "sox"), testbed.Speech(t, text), path, "pad", "0", seconds).CombinedOutput(); err != nil {
		t.Fatalf("sox: %v: %s", err, output)
	}
	return path
}

func TestARecordedRequestLastsAtMostAMinute(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	result := p.Run("ask", "--audio", followedBySilence(t, "set a timer for ten minutes", "60"))
	if result.Code != 1 || !strings.Contains(result.Stderr, "at most a minute") || p.Saw("CLOCK SUCCESS") {
		t.Errorf("over a minute: %+v", result)
	}
	if report := p.Ask("--audio", followedBySilence(t, "what time is it", "55")); report.Heard != "what time is it" {
		t.Errorf("under a minute: %+v", report)
	}
}

func TestTranscribePrintsBeforeTheRecordingEnds(t *testing.T) {
	t.Parallel()
	p := testbed.New(t, "offline = true")
	recording, err := os.ReadFile(followedBySilence(t, "what time is it", "40"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := p.Command("transcribe", "-")
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	lastSample := len(recording) - 2
	go func() { _, _ = input.Write(recording[:lastSample]) }()

	printed, begun := bufio.NewReader(output), make(chan bool, 1)
	go func() {
		_, _ = printed.Peek(1)
		begun <- true
	}()
	testbed.Eventually(t, "words are printed while the recording is still open", func() bool { return len(begun) > 0 })
	<-begun
	_ = input.Close()
	line, _ := io.ReadAll(printed)
	if err := cmd.Wait(); err != nil || !strings.HasPrefix(strings.ToLower(string(line)), "what time is it") || strings.Count(string(line), "\n") != 1 {
		t.Errorf("it printed %q: %v", line, err)
	}
}
