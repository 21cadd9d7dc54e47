package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/launcher/boot"
	"pipit/launcher/config"
	"pipit/launcher/doctor"
	"pipit/launcher/guard"
	"pipit/models"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
	"pipit/services/platform/termux"
)

// wizard is one run of `pipit setup`.
type wizard struct {
	doctor.Machine
	*questions
	command *cobra.Command

	place, wake string
	boot, again bool
}

// errPutOff leaves a step to be offered again, without failing the run.
var errPutOff = errors.New("put off")

// Command is `pipit setup`.
func Command() *cobra.Command {
	w := &wizard{}
	w.command = &cobra.Command{
		Use: "setup", Args: cobra.NoArgs,
		Long: `Goes through the companion apps, permissions, storage, models, routing, the
microphone, the wake word, the speaker, your home location and starting at boot.
It can be stopped at any point: the next run carries on, downloads included.`,
	}
	yes := w.command.Flags().BoolP("yes", "y", false, "ask nothing, as when there is no terminal")
	w.command.Flags().StringVar(&w.place, "home", "", "the `PLACE` whose weather you get when the phone gives no location")
	w.command.Flags().StringVar(&w.wake, "wake", "", "the `WORD`, or few words, that a spoken request begins with")
	w.command.Flags().BoolVar(&w.boot, "boot", false, "start pipit at boot")
	w.command.AddCommand(calendarCommand())
	w.command.Flags().BoolVar(&w.again, "again", false, "repeat the steps that are done")
	w.command.RunE = func(command *cobra.Command, _ []string) (err error) {
		w.Home, w.questions = homedir.Find(), newQuestions(command.Context(), *yes)
		if w.Settings, err = config.Load(w.Home.ConfigFile); err != nil {
			return err
		}
		return w.run(command.Context())
	}
	w.command.AddCommand(homeAssistantCommand())
	return w.command
}

func (w *wizard) run(ctx context.Context) error {
	if show(w.Platform(ctx)) {
		return cli.ErrReported
	}
	record := filepath.Join(w.Home.State, "setup-done")
	content, _ := os.ReadFile(record)
	done := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	var failed []string
	for _, step := range []struct {
		name string
		once bool // it needs a person, or makes a noise
		run  func(context.Context) error
	}{
		{"companion apps", false, w.until(doctor.Machine.Companions, doctor.Machine.ProcessKiller)},
		{"permissions", true, w.until(doctor.Machine.Permissions)},
		{"storage", false, w.until(doctor.Machine.Storage)},
		{"shared storage", true, w.sharedStorage},
		{"natural voice", true, w.naturalVoice},
		{"models", false, w.models},
		{"routing", false, w.learn},
		{"microphone", true, w.until(doctor.Machine.Microphone)},
		{"wake word", w.wake == "", w.wakeWord},
		{"speaker", true, w.speaker},
		{"home location", w.place == "", w.homeLocation},
		{"calendar", true, w.calendar},
		{"boot", !w.boot, w.startAtBoot},
		{"Wikipedia", true, w.wikipedia},
	} {
		if step.once && !w.again && slices.Contains(done, step.name) {
			continue
		}
		switch err := step.run(ctx); {
		case ctx.Err() != nil || w.quit:
			fmt.Fprintln(os.Stderr)
			cli.Note("stopped; `pipit setup` carries on from here")
			return cli.ErrReported
		case err == nil && !slices.Contains(done, step.name):
			done = append(done, step.name)
			if err := errors.Join(w.Home.Create(), renameio.WriteFile(record, []byte(strings.Join(done, "\n")), 0o600, renameio.WithTempDir(w.Home.State))); err != nil {
				return err
			}
		case err != nil && !errors.Is(err, errPutOff):
			if failed = append(failed, step.name); !errors.Is(err, cli.ErrReported) {
				cli.Note("%s: %s", step.name, explain.Error(err))
			}
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("not yet in order: %s; the rest works, and `pipit setup` carries on from here", strings.Join(failed, ", "))
	}
	fmt.Println("to work your lights and doors, run `pipit setup home-assistant`; for an MCP server's tools, `pipit mcp add`")
	fmt.Println("pipit is ready: try `pipit chat`, or `pipit config set voice.listen true` to have it always listen")
	return nil
}

// show prints findings, and reports whether one failed.
func show(findings []doctor.Finding) (failed bool) {
	for _, finding := range findings {
		finding.Print()
	}
	return doctor.AnyFailed(findings)
}

// until repeats checks for as long as they fail and the user is fixing them.
func (w *wizard) until(checks ...doctor.Check) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, check := range checks {
			for show(check(w.Machine, ctx)) {
				if !w.confirm("Check again?", true) {
					return cli.ErrReported
				}
			}
		}
		return nil
	}
}

func (w *wizard) sharedStorage(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(os.Getenv("HOME"), "storage")); err == nil || !termux.Has("termux-setup-storage") {
		return nil
	}
	if !w.confirm("Let Termux read shared storage, so that pipit can analyse files in Download?", false) {
		return w.declined()
	}
	return exec.CommandContext(ctx, "termux-setup-storage").Run()
}

// declined settles a question that a person said no to, and keeps one that nobody heard.
func (w *wizard) declined() error {
	if w.attended {
		return nil
	}
	return errPutOff
}

func (w *wizard) models(ctx context.Context) error {
	wanted, err := toPull(ctx, w.Settings, nil)
	if err != nil {
		return err
	}
	if len(wanted) > 0 && w.Settings.Offline {
		return errors.New("pipit is set to be offline: run `pipit config unset offline`, or use `pipit models add`")
	}
	var declined error
	for _, choices := range wanted {
		if fitting := sizedTo(choices, w.ChatAllowance()); len(fitting) < len(choices) {
			cli.Note("%s would need more than the %d MB that this machine can spare", choices[0].Name, w.ChatAllowance()/guard.MB)
			choices = fitting
		}
		if w.quit || w.attended && !w.confirm(fmt.Sprintf("Download %s (%d MB)?", choices[0].About, choices[0].DownloadMB), true) {
			declined = errors.New("a model is still to be downloaded")
			continue
		}
		model, err := installer().PullBest(ctx, choices)
		if err != nil {
			return err
		}
		fmt.Printf("installed %s\n", model.Name)
	}
	return errors.Join(declined, apply(w.command))
}

// learn has the router learn the tools' examples now, or else the first request that no pattern covers would wait for that.
func (w *wizard) learn(ctx context.Context) error {
	if _, err := models.DefaultStore().Active(models.Encoder, w.Settings.Embed.Model); err != nil {
		return errPutOff
	}
	s, err := session.Start()
	if err != nil {
		return err
	}
	defer s.Close()
	cli.Note("learning the tools' example sentences; the first time takes a while")
	ctx, cancel := context.WithTimeout(ctx, time.Hour) // an old phone may need more than a call's usual five minutes
	defer cancel()
	// The n-grams must be unsure of it, or the encoder is not asked.
	_, err = s.Agent().Route(ctx, &agentv1.RouteRequest{Text: "could you give me a shout in a bit", Routing: agentv1.Routing_ROUTING_NO_LLM})
	return err
}

// sizedTo drops the chat models that need more than the allowance, but never the last.
func sizedTo(choices []models.Entry, allowance int64) []models.Entry {
	for len(choices) > 1 && choices[0].Kind == models.Chat {
		bytes := choices[0].DownloadMB * guard.MB
		if choices[0].Quantize != "" {
			bytes = bytes * 17 / 32 // from 16 bits a weight to Q8_0's 8.5
		}
		if guard.ChatNeed(bytes) <= allowance {
			break
		}
		choices = choices[1:]
	}
	return choices
}

// wakeWord saves only a word that the speech model can hear.
func (w *wizard) wakeWord(ctx context.Context) error {
	if _, err := models.DefaultStore().Active(models.Speech, w.Settings.STT.Model); err != nil && w.wake == "" {
		return errPutOff
	} else if err != nil {
		return err
	}
	for given := w.wake; ; given = "" {
		trial, current := w.Machine, w.Settings.Voice.Wake
		if given == "" {
			given = w.ask(fmt.Sprintf("Which word should wake pipit? (Enter keeps %q.)", current))
		}
		if w.quit {
			return errPutOff
		}
		trial.Settings.Voice.Wake = cmp.Or(given, current)
		switch unheard := show(trial.WakeWord(ctx)); {
		case unheard && (!w.attended || given == ""):
			return cli.ErrReported
		case unheard:
		case given == "":
			return w.declined()
		default:
			return setSetting(w.command, "voice.wake", given)
		}
	}
}

func (w *wizard) speaker(ctx context.Context) error {
	return w.until(func(machine doctor.Machine, ctx context.Context) []doctor.Finding {
		findings := machine.Speaker(ctx)
		if !doctor.AnyFailed(findings) && w.attended && !w.confirm("Did you hear it?", true) {
			return []doctor.Finding{{Name: "speaker", State: doctor.Failed, Detail: "it was played, but not heard", Fix: "turn the media volume up, and check for headphones or Bluetooth"}}
		}
		return findings
	})(ctx)
}

func (w *wizard) homeLocation(context.Context) error {
	place := w.place
	if place == "" && (w.Settings.Weather.Home == "" || w.again) {
		place = w.ask("Which town is home, for the weather? (Enter skips this.)")
	}
	if place == "" {
		return w.declined()
	}
	return setSetting(w.command, "weather.home", place)
}

func (w *wizard) startAtBoot(context.Context) error {
	if w.boot || boot.Enabled(w.Home) || w.confirm("Start pipit at boot, so that timers and reminders survive one?", boot.OnPhone()) {
		return enableBoot(w.command)
	}
	return w.declined()
}
