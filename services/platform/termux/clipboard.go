package termux

import (
	"context"
	"os"
	"strings"
)

// Clipboard gives the text that was copied, on a phone or a desktop. Android gives none unless Termux is in front.
func Clipboard(ctx context.Context) (string, error) {
	command := clipboardCommand()
	content, err := Run(ctx, "", command[0], command[1:]...)
	if content != nil { // copied JSON may look like one of the API's complaints, and this command has none
		err = nil
	}
	return strings.ToValidUTF8(string(content), "\ufffd"), err
}

// clipboardCommand goes by the session, since a desktop may have both programs and only one works.
func clipboardCommand() []string {
	switch {
	case Has("termux-clipboard-get"):
	case os.Getenv("WAYLAND_DISPLAY") != "" && Has("wl-paste"):
		return []string{"wl-paste"}
	case Has("xclip"):
		return []string{"xclip", "-o", "-selection", "clipboard"}
	}
	return []string{"termux-clipboard-get"}
}
