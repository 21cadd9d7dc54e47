package doctor

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

func TestTheReportTimesEachStageAndHoldsNothingPrivate(t *testing.T) {
	model := filepath.Join(t.TempDir(), "imogens-model.gguf")
	if err := os.Symlink(testbed.Model(t, "smollm2-135m"), model); err != nil {
		t.Fatal(err)
	}
	// Without the encoder the router has little to learn, and the check that fails has a path in its text.
	p := testbed.New(t, "offline = true\nllm.model = '"+model+"'\nembed.model = '/home/imogen/gone.gguf'\n")
	result := p.Run("doctor", "--report")
	for _, want := range []string{
		`(?im)^hearing: [0-9.]+ ms .*what time is it`, `(?m)^routing: [0-9.]+ ms .*by template$`, `(?m)^reading: [0-9.]+ tokens/s$`,
		`(?m)^writing: [0-9.]+ tokens/s$`, `llama 135M Q8_0`, `check of encoder model: failed`,
	} {
		if !regexp.MustCompile(want).MatchString(result.Stdout) {
			t.Errorf("nothing matches %s in %+v", want, result)
		}
	}
	if public := strings.ReplaceAll(strings.ToLower(result.Stdout), "tokens/s", ""); strings.Contains(public, "imogen") || strings.Contains(public, "/") {
		t.Errorf("it names the user or a path:\n%s", result.Stdout)
	}
	if result.Code != 1 {
		t.Errorf("with a failed check it exits with %d", result.Code)
	}
}
