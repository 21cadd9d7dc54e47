package termux

import (
	"context"
	"time"
)

// Notify shows a notification: Android's on a phone, else the desktop's.
// The title must be pipit's own words; the text may be anybody's.
func Notify(ctx context.Context, id, title, text string) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	if !Has("termux-notification") && Has("notify-send") {
		// The summary is plain text, whereas the body would be read as markup.
		return Do(ctx, "", "notify-send", "--app-name", title, "--", text)
	}
	return Do(ctx, text, "termux-notification", "-i", id, "-t", title, "--priority", "high", "--sound")
}
