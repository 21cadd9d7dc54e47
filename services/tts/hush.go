package tts

import (
	"errors"
	"os"

	"pipit/proto/settings"
	"pipit/services/platform/wallclock"
)

var errHeldBack = errors.New("unprompted speech is held back")

// hush knows when unprompted speech is unwelcome.
type hush struct {
	marker string // a file that exists while muted, since this process comes and goes
	hours  settings.Hours
}

func (h hush) quietHours() bool { return h.hours != "" && h.hours.Contain(wallclock.Now()) }

func (h hush) muted() bool {
	_, err := os.Stat(h.marker)
	return err == nil
}

func (h hush) mute(on bool) error {
	if on {
		return os.WriteFile(h.marker, nil, 0o600)
	}
	return os.RemoveAll(h.marker)
}
