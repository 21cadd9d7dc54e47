package termux

import (
	"bytes"
	"context"
	"slices"
)

// CheckOverlay has Start fail if Termux may not "Display over other apps".
// Without that grant Android drops a start from the background, and am still reports success.
const CheckOverlay = "--check-draw-over-apps-permission"

// Start starts an activity, with the arguments of `am start`.
func Start(ctx context.Context, args ...string) error {
	output, err := Run(ctx, "", "am", slices.Concat([]string{"start", "--user", "0"}, args)...)
	for line := range bytes.Lines(output) {
		// A warning is normal. An error can come with exit 0 from Android's own am.
		if err == nil && bytes.HasPrefix(bytes.ToLower(line), []byte("error")) {
			return complaint("am", line)
		}
	}
	return err
}
