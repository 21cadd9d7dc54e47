package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

func TestAskSaysWhenASmallerModelWasTaken(t *testing.T) {
	testbed.Model(t, "smollm2-135m")
	large := filepath.Join(t.TempDir(), "large.gguf")
	if err := os.WriteFile(large, []byte("GGUF"), 0o600); err != nil || os.Truncate(large, 2e9) != nil {
		t.Fatal(err)
	}
	p := testbed.New(t, fmt.Sprintf("[llm]\nmodel = %q\nmemory_mb = 600\nthreads = 1\n", large))
	for _, unload := range []string{"idle", "task"} {
		p.Must("config", "set", "llm.unload", unload)
		if said := p.Run("ask", "tell me a joke").Stderr; !strings.Contains(said, "because the model large needs about") {
			t.Errorf("with unload = %s, it says %q", unload, said)
		}
		if said := p.Run("ask", "what time is it").Stderr; said != "" {
			t.Errorf("a request that needs no model says %q", said)
		}
	}
}
