package tts

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"pipit/proto/settings"
	"pipit/services/platform/lifecycle"
)

// Its sound works only while the file "loaded" is there.
const forgetfulPactl = `#!/bin/sh
case $1 in
load-module) touch "$0.loaded" ;;
*) [ -e "$0.loaded" ] && printf '1\tAAudio_sink\tmodule-aaudio-sink.c\n' || printf '0\tauto_null\tmodule-null-sink.c\n' ;;
esac
`

func TestTheSinkIsLoadedAgainOncePulseAudioMayHaveExited(t *testing.T) {
	pactl := filepath.Join(t.TempDir(), "pactl")
	if err := os.WriteFile(pactl, []byte(forgetfulPactl), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(pactl)+":"+os.Getenv("PATH"))
	t.Setenv("PREFIX", "/data/data/com.termux/files/usr")
	e := newEngines(t.Context(), &lifecycle.Service{}, settings.TTS{})
	for _, when := range []string{"at first", "after the server's idle exit"} {
		if err := e.checkSink(t.Context()); err != nil || os.Remove(pactl+".loaded") != nil {
			t.Fatalf("%s, the module is not loaded: %v", when, err)
		}
		e.sinkSeen.Store(time.Now().Add(-20 * time.Second).Unix())
	}
}
