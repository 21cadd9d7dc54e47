package audio

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"pipit/services/platform/child"
	"pipit/services/platform/termux"
)

// SpeechStream is PulseAudio's name for pipit's voice, by which the voice loop finds it to cancel its echo.
const SpeechStream = "pipit's speech"

// OnPhone reports that PulseAudio is Termux's, whose devices need looking after.
func OnPhone() bool { return termux.Prefix() != "" || termux.Has("termux-notification") }

// Pactl runs one command of PulseAudio's client.
func Pactl(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var output strings.Builder
	cmd := child.Command(ctx, "pactl", args...)
	cmd.Stdout, cmd.Env = &output, append(os.Environ(), "LC_ALL=C") // its labels are translated
	if err := child.Run(cmd); err != nil {
		return "", fmt.Errorf("pactl %s: %w", args[0], err)
	}
	return output.String(), nil
}

// Devices names PulseAudio's "sources" or "sinks".
func Devices(ctx context.Context, kind string) (names []string, err error) {
	table, err := Pactl(ctx, "list", "short", kind)
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > 1 {
			names = append(names, fields[1])
		}
	}
	return names, err
}
