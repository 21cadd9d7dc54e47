package audio

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pipit/services/platform/child"
)

// Pactl runs one command of PulseAudio's client.
func Pactl(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var output strings.Builder
	cmd := child.Command(ctx, "pactl", args...)
	cmd.Stdout = &output
	if err := child.Run(cmd); err != nil {
		return "", fmt.Errorf("pactl %s: %w", args[0], err)
	}
	return output.String(), nil
}

// Device is one of PulseAudio's sources or sinks.
type Device struct{ Name, Driver string }

// Devices lists PulseAudio's "sources" or "sinks".
func Devices(ctx context.Context, kind string) (all []Device, err error) {
	table, err := Pactl(ctx, "list", "short", kind)
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > 1 {
			all = append(all, Device{fields[1], fields[min(2, len(fields)-1)]})
		}
	}
	return all, err
}
