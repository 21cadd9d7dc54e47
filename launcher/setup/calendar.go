package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pipit/clients/cli"
	"pipit/launcher/config"
	"pipit/proto/settings"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
)

const calendarAdvice = `Give one of these:
  a CalDAV server (Nextcloud, Fastmail, iCloud, Radicale), which pipit can also add to
  a link to an .ics file (Google's "secret address in iCal format", Outlook's published link)
  an .ics file or a folder of them on this device
`

// calendarAnswers is what connects one calendar.
type calendarAnswers struct {
	settings.CalendarSource
	name, password string
}

func calendarCommand() *cobra.Command {
	var a calendarAnswers
	command := &cobra.Command{
		Use: "calendar [ADDRESS]", Short: "Connect a calendar", Args: cobra.MaximumNArgs(1),
		Long: calendarAdvice + "It is tried, and saved if it works. Without a terminal, the password is read from stdin.",
	}
	command.Flags().StringVar(&a.Username, "user", "", "the user `NAME` at a CalDAV server")
	command.Flags().StringVar(&a.name, "name", "personal", "what to `CALL` it; give another for a second calendar")
	command.RunE = func(command *cobra.Command, args []string) error {
		a.Address = strings.Join(args, "")
		if err := a.complete(newQuestions(command.Context(), false)); err != nil {
			return err
		}
		return a.connect(command)
	}
	return command
}

func (a *calendarAnswers) complete(q *questions) (err error) {
	if strings.Trim(a.name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" || a.name == "" {
		return cli.Usage("a calendar's name is of lower-case letters, digits, - and _")
	}
	if a.Address == "" {
		a.Address = q.ask(calendarAdvice + "Where is your calendar?")
	}
	switch isURL := strings.Contains(a.Address, "://"); {
	case a.Address == "":
		return cli.Usage("give the calendar's address or path: see `pipit setup calendar --help`")
	case !isURL && strings.HasPrefix(a.Address, "~/"):
		return nil
	case !isURL:
		a.Address, err = filepath.Abs(a.Address)
		return err
	case a.Username == "" && !strings.HasSuffix(a.Address, ".ics"):
		a.Username = q.ask("What is your user name there? (Enter, if it is a link that needs none.)")
	}
	switch {
	case q.quit:
		return cli.ErrReported
	case a.Username == "":
	case q.attended:
		fmt.Fprint(os.Stderr, "Paste its password, or an app password; it will not be shown: ")
		typed, err := term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(os.Stderr)
		a.password = string(typed)
		return err
	default:
		line, _ := q.lines.ReadString('\n') // a server may need none
		a.password = strings.TrimRight(line, "\r\n")
	}
	return nil
}

// connect has the plugin itself try the settings. If it fails, the earlier ones are put back.
func (a *calendarAnswers) connect(command *cobra.Command) error {
	home := homedir.Find()
	before, err := config.Load(home.ConfigFile)
	if err != nil {
		return err
	}
	if old, taken := before.Calendar.Sources[a.name]; taken && old.Address != a.Address && !command.Flags().Changed("name") {
		return cli.Usage("there is a calendar called %s already: add this one with --name work, say, or replace it with --name %[1]s", a.name)
	}
	passwordFile := filepath.Join(filepath.Dir(home.ConfigFile), "calendar-"+a.name+"-password")
	oldPassword, _ := os.ReadFile(passwordFile)
	if a.password != "" {
		a.PasswordFile = passwordFile
	}
	var oldSettings []byte
	err = config.Change(home, func(content []byte) (_ []byte, err error) {
		oldSettings = append([]byte{}, content...)
		for _, setting := range [][2]string{{"address", a.Address}, {"username", a.Username}, {"password_file", a.PasswordFile}} {
			if content, err = config.Set(content, config.Key{"calendar", "sources", a.name, setting[0]}, setting[1]); err != nil {
				return nil, err
			}
		}
		return content, nil
	})
	if err != nil {
		return err
	}
	var reply string
	if err = errors.Join(keepPassword(passwordFile, a.password), apply(command)); err == nil {
		reply, err = readCalendar(command.Context(), a.name)
	}
	if err == nil {
		fmt.Println(cli.Printable(reply))
		cli.Note(`saved; try "pipit ask what is on my calendar"`)
		return nil
	}
	restored := config.Change(home, func([]byte) ([]byte, error) { return oldSettings, nil })
	return errors.Join(fmt.Errorf("nothing is saved: %s", explain.Error(err)), restored, keepPassword(passwordFile, string(oldPassword)), apply(command))
}

func keepPassword(path, password string) error {
	if password == "" {
		return os.RemoveAll(path)
	}
	return renameio.WriteFile(path, []byte(password), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

func readCalendar(ctx context.Context, name string) (string, error) {
	outcome, err := tryAction(ctx, "list_calendars")
	if problem := outcome.GetResult().GetFields()["problems"].GetStructValue().GetFields()[name]; problem != nil {
		err = cmp.Or(err, errors.New(problem.GetStringValue()))
	}
	return outcome.GetReply(), err
}

// calendar is a step of `pipit setup`.
func (w *wizard) calendar(context.Context) error {
	if len(w.Settings.Calendar.Sources) > 0 {
		return nil
	}
	if !w.confirm("Connect a calendar?", false) {
		return w.declined()
	}
	a := calendarAnswers{name: "personal"}
	if err := a.complete(w.questions); err != nil {
		return err
	}
	return a.connect(w.command)
}
