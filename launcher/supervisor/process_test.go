package supervisor

import (
	"strings"
	"testing"
)

func TestWhyAServiceEndedIsToldInPlainWords(t *testing.T) {
	for printed, want := range map[string]string{
		"loading\nthe port is taken: use another\ndiagnostic: bind: address in use\n":                 "the port is taken: use another",
		"panic: runtime error: index out of range [3]\n\ngoroutine 1 [running]:\n":                    "it crashed: if it happens again, report it",
		"SIGILL: illegal instruction\nPC=0x1 m=0\n":                                                   "it was built for another processor",
		"/a/pipit-stt: error while loading shared libraries: libvosk.so: cannot open shared object\n": "libvosk.so is missing or broken: build or install",
		`CANNOT LINK EXECUTABLE "/a/pipit-llm": library "libc++_shared.so" not found: needed by main`: "libc++_shared.so is missing or has changed: run `pkg upgrade`",
	} {
		if got := forUser(logLines("test", strings.NewReader(printed))); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %q", printed, got)
		}
	}
}
