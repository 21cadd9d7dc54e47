package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/launcher/config"
	"pipit/models"
	"pipit/proto/settings"
	"pipit/services/platform/homedir"
)

// ConfigCommand is `pipit config`.
func ConfigCommand() *cobra.Command {
	set := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change a setting", Args: cobra.ExactArgs(2), ValidArgsFunction: completeKey,
		Example: "  pipit config set llm.unload task\n  pipit config set llm.cpus 4,5,6,7",
		RunE:    func(command *cobra.Command, args []string) error { return setSetting(command, args[0], args[1]) },
	}
	set.Flags().SetInterspersed(false) // a value may begin with a dash
	get := &cobra.Command{
		Use: "get [KEY]", Short: "Print a setting's value, a section's settings, or all", Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeKey,
	}
	reveal := get.Flags().Bool("reveal", false, "also print passwords, tokens and the keys inside addresses")
	get.RunE = func(_ *cobra.Command, args []string) error { return getSetting(args, *reveal) }
	command := cli.Group("config", set, get,
		&cobra.Command{
			Use: "unset KEY", Short: "Put a setting, or a section, back to its default", Args: cobra.ExactArgs(1), ValidArgsFunction: completeKey,
			RunE: func(command *cobra.Command, args []string) error { return changeKey(command, args[0], config.Unset) },
		},
		&cobra.Command{Use: "edit", Short: "Open the file in $VISUAL or $EDITOR", Args: cobra.NoArgs, RunE: editSettings},
		&cobra.Command{Use: "path", Short: "Print where the file is", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) { fmt.Println(homedir.Find().ConfigFile) }},
	)
	command.Long = "A change is checked before it is saved, and a running pipit applies it at once."
	return command
}

func completeKey(_ *cobra.Command, args []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	all, _ := config.List(settings.Default(), nil)
	for _, setting := range all {
		keys = append(keys, setting.Key.String())
	}
	return keys, cobra.ShellCompDirectiveNoFileComp
}

func getSetting(args []string, reveal bool) error {
	file, err := config.Load(homedir.Find().ConfigFile)
	if err != nil {
		return err
	}
	var key config.Key
	if len(args) == 1 {
		if key, err = config.ParseKey(args[0]); err != nil {
			return cli.Usage("%v", err)
		}
	}
	found, err := config.List(file, key)
	if err == nil && len(found) == 0 {
		return fmt.Errorf("%s is not set", key)
	}
	for _, setting := range found {
		if len(setting.Key) > len(key) {
			printListed(setting, reveal)
		} else {
			printValue(setting.Value, reveal)
		}
	}
	return err
}

// printListed hides all that could be a secret, since a listing is what gets pasted.
func printListed(setting config.Setting, reveal bool) {
	switch {
	case reveal:
		fmt.Printf("%s = %s\n", setting.Key, config.Literal(setting.Value))
	case config.MayBeSecret(setting):
		fmt.Printf("%s = (hidden, since it may hold a key; ask for it by name)\n", setting.Key)
	default:
		fmt.Printf("%s = %s\n", setting.Key, config.Literal(config.WithoutKeys(setting.Value, true)))
	}
}

func printValue(value any, reveal bool) {
	if safe := config.WithoutKeys(value, false); !reveal && !reflect.DeepEqual(safe, value) {
		value = safe
		cli.Note("what may be a key is shown as %s: --reveal prints it", config.Hidden)
	}
	if text, isText := value.(string); isText {
		fmt.Println(text)
	} else {
		fmt.Println(config.Literal(value))
	}
}

func setSetting(command *cobra.Command, name, value string) error {
	return changeKey(command, name, func(content []byte, key config.Key) ([]byte, error) { return config.Set(content, key, value) })
}

func changeKey(command *cobra.Command, name string, change func([]byte, config.Key) ([]byte, error)) error {
	key, err := config.ParseKey(name)
	if err != nil {
		return cli.Usage("%v", err)
	}
	err = config.Change(homedir.Find(), func(content []byte) ([]byte, error) { return change(content, key) })
	if errors.Is(err, config.ErrInvalid) {
		return cli.Usage("%v", err)
	} else if err != nil {
		return err
	}
	noteMissingVoice(key)
	if file, err := config.Load(homedir.Find().ConfigFile); err == nil && key[len(key)-1] == "model" {
		for _, kind := range append([]models.Kind{models.Dictation, models.Voice}, models.Kinds...) {
			if _, err := models.DefaultStore().Active(kind, kind.Configured(file)); err != nil && kind.Configured(file) != "" && kind.Configured(file) != settings.NoModel {
				cli.Note("it is saved, but %v", err)
			}
		}
	}
	return apply(command)
}

// editSettings works on a draft, so that pipit never reads a file with a mistake in it.
// A draft that is refused is kept, and the next edit carries on with it.
func editSettings(command *cobra.Command, _ []string) error {
	home := homedir.Find()
	original, err := config.Read(home.ConfigFile)
	if err = errors.Join(err, home.Create()); err != nil {
		return err
	}
	draft := filepath.Join(home.State, "config-draft.toml")
	if newer(draft, home.ConfigFile) {
		cli.Note("carrying on with your unsaved draft; to drop it, delete %s", draft)
	} else if err := os.WriteFile(draft, original, 0o600); err != nil {
		return err
	}
	for questions := newQuestions(command.Context(), false); ; {
		if err := runEditor(draft); err != nil {
			return fmt.Errorf("the editor failed (%w), so nothing was changed: set EDITOR to one that works", err)
		}
		err := config.Change(home, func(current []byte) ([]byte, error) {
			if !bytes.Equal(current, original) {
				original = current
				return nil, errors.New("config.toml was changed while you edited it")
			}
			return config.Read(draft)
		})
		if err == nil {
			_ = os.Remove(draft)
			return apply(command)
		}
		if cli.Note("%v", err); !questions.confirm("Edit it again?", true) {
			cli.Note("your draft is kept in %s", draft)
			return cli.ErrReported
		}
	}
}

func newer(path, than string) bool {
	info, err := os.Stat(path)
	other, missing := os.Stat(than)
	return err == nil && (missing != nil || info.ModTime().After(other.ModTime()))
}

func runEditor(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	for _, common := range []string{"editor", "nano", "vi"} {
		if _, err := exec.LookPath(common); editor == "" && err == nil {
			editor = common
		}
	}
	if editor == "" {
		return errors.New("none was found")
	}
	cmd := exec.Command("sh", "-c", editor+` "$1"`, "sh", path) // the variable may hold options
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
