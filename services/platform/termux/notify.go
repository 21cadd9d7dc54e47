package termux

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const notifyTimeout = 15 * time.Second

// Button runs a command when it is pressed. A notification has up to three.
type Button struct {
	Label   string
	Command []string
}

// Quote makes one word of a text, for a shell.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Notify shows a notification: Android's on a phone, else the desktop's, which has no buttons.
// The title and the buttons must be pipit's own words; the text may be anybody's.
func Notify(ctx context.Context, id, title, text string, buttons ...Button) error {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	if !Has("termux-notification") && Has("notify-send") {
		// The summary is plain text, whereas the body would be read as markup.
		return Do(ctx, "", "notify-send", "--app-name", title, "--", text)
	}
	args := []string{"-i", id, "-t", title, "--priority", "high", "--sound"}
	for i, button := range buttons {
		var quoted []string // the app hands the line to a shell
		for _, word := range button.Command {
			quoted = append(quoted, Quote(word))
		}
		option := fmt.Sprint("--button", i+1)
		args = append(args, option, button.Label, option+"-action", strings.Join(quoted, " "))
	}
	return Do(ctx, text, "termux-notification", args...)
}

// Withdraw removes Android's notification, if it is still there.
func Withdraw(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	return Do(ctx, "", "termux-notification-remove", id)
}
