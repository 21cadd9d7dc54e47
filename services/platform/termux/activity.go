package termux

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
)

// CheckOverlay has Start fail if Termux may not "Display over other apps".
// Without that grant Android drops a start from the background, and am still reports success.
const CheckOverlay = "--check-draw-over-apps-permission"

// ErrOverlay is Start's failure under CheckOverlay.
var ErrOverlay = errors.New(`the permission "Display over other apps" is missing: grant it to Termux in Android's settings`)

// Start starts an activity, with the arguments of `am start`.
func Start(ctx context.Context, args ...string) error { return am(ctx, "start", args) }

// Broadcast sends an intent, with the arguments of `am broadcast`. Nothing tells whether an app received it.
func Broadcast(ctx context.Context, args ...string) error { return am(ctx, "broadcast", args) }

func am(ctx context.Context, command string, args []string) error {
	output, errorOutput, err := run(ctx, "", "am", slices.Concat([]string{command, "--user", "0"}, args)...)
	if err != nil && strings.Contains(err.Error(), "Display over other apps") {
		return ErrOverlay
	}
	// A warning is normal. An error can come with exit 0 from Android's own am.
	for line := range bytes.Lines(slices.Concat(output, errorOutput)) {
		if bytes.HasPrefix(bytes.ToLower(line), []byte("error")) {
			return complaint("am", line)
		}
	}
	return err
}
