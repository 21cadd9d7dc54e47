package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pipit/clients/cli"
	"pipit/launcher/config"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
)

const usualHomeAssistant = "http://homeassistant.local:8123"

func homeAssistantCommand() *cobra.Command {
	return &cobra.Command{
		Use: "home-assistant [URL]", Short: "Connect to Home Assistant, and learn its devices", Args: cobra.MaximumNArgs(1),
		Long: "Asks for the address and a token, tries them, and saves them if they work.\nWithout a terminal, the token is read from stdin.",
		RunE: func(command *cobra.Command, args []string) error {
			address, q := strings.Join(args, ""), newQuestions(command.Context(), false)
			if address == "" && !q.attended {
				return cli.Usage("give the address, as in `pipit setup home-assistant %s <token.txt`", usualHomeAssistant)
			}
			if address == "" {
				address = cmp.Or(q.ask(fmt.Sprintf("Where is Home Assistant? (Enter takes %s.)", usualHomeAssistant)), usualHomeAssistant)
			}
			token, err := askToken(q)
			if err != nil {
				return err
			}
			return connectHomeAssistant(command, address, token)
		},
	}
}

func askToken(q *questions) (string, error) {
	const longestToken = 4096
	var typed []byte
	var err error
	switch {
	case q.quit:
		return "", cli.ErrReported
	case q.attended:
		fmt.Fprint(os.Stderr, "In Home Assistant, as an administrator, open your profile, then Security, and create a long-lived access token.\nPaste it here; it will not be shown: ")
		typed, err = term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(os.Stderr)
	default:
		typed, err = io.ReadAll(io.LimitReader(os.Stdin, longestToken))
	}
	token := strings.TrimSpace(string(typed))
	if err == nil && token == "" {
		err = cli.Usage("no token was given")
	}
	return token, err
}

// connectHomeAssistant has the plugin itself try the settings. If it fails, the earlier ones and their token are put back.
func connectHomeAssistant(command *cobra.Command, address, token string) error {
	home := homedir.Find()
	tokenFile := filepath.Join(filepath.Dir(home.ConfigFile), "home-assistant-token")
	oldToken, _ := os.ReadFile(tokenFile)
	var oldSettings []byte
	err := config.Change(home, func(content []byte) ([]byte, error) {
		oldSettings = slices.Clone(content)
		content, err := config.Set(content, config.Key{"home_assistant", "url"}, address)
		if err != nil {
			return nil, err
		}
		return config.Set(content, config.Key{"home_assistant", "token_file"}, tokenFile)
	})
	if err != nil {
		return err
	}
	var reply string
	if err = errors.Join(renameio.WriteFile(tokenFile, []byte(token+"\n"), 0o600), apply(command)); err == nil {
		reply, err = listDevices(command.Context())
	}
	if err == nil {
		fmt.Println(cli.Printable(reply))
		cli.Note(`saved; try "pipit ask which lights are on"`)
		return nil
	}
	restored := os.Remove(tokenFile)
	if oldToken != nil {
		restored = renameio.WriteFile(tokenFile, oldToken, 0o600)
	}
	restored = errors.Join(restored, config.Change(home, func([]byte) ([]byte, error) { return oldSettings, nil }), apply(command))
	return errors.Join(fmt.Errorf("nothing is saved: %s", explain.Error(err)), restored)
}

func listDevices(ctx context.Context) (string, error) {
	outcome, err := tryAction(ctx, "list_devices")
	return outcome.GetReply(), err
}
