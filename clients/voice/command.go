package voice

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/clients/voice/capture"
	"pipit/clients/voice/ear"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/audio"
	"pipit/services/platform/gctune"
	"pipit/services/platform/lifecycle"
)

// options are the flags of `pipit listen`.
type options struct {
	json, once          bool
	wake, device, input string
}

// open starts pipit, and gives [voice] with the flags laid over it.
func (o *options) open(command *cobra.Command) (s *session.Session, voice settings.Voice, err error) {
	if s, err = session.StartInZone(); err == nil {
		err = s.Settings(command.Context(), "voice", &voice)
	}
	if command.Flags().Changed("wake") {
		voice.Wake = o.wake
	}
	if command.Flags().Changed("device") {
		voice.Device = o.device
	}
	voice.Wake = strings.Join(ear.WakeWords(voice.Wake), " ")
	return s, voice, err
}

// Command is `pipit listen`.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use: "listen",
		Long: `Waits for the wake word, takes the request that follows, and answers aloud and
as text. Enter listens at once. To have it run in the background, set
listen = true under [voice].`,
		Example: `  pipit listen
  pipit listen --once
  pipit listen --json --input recording.wav`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.listen(command) },
	}
	command.PersistentFlags().StringVar(&o.wake, "wake", "", "the wake `WORD`, in place of config.toml's; \"\" takes all speech as requests")
	command.PersistentFlags().StringVar(&o.device, "device", "", "the PulseAudio source or ALSA device, by `NAME`")
	command.Flags().BoolVar(&o.json, "json", false, "print a line of JSON for each event")
	command.Flags().BoolVar(&o.once, "once", false, "push to talk: take one request, with no wake word")
	command.Flags().StringVar(&o.input, "input", "", "hear this `FILE` (- for standard input), and say nothing aloud")
	command.AddCommand(&cobra.Command{
		Use: "check-wake [WORD...]", Short: "Check that the speech model can hear a wake word",
		RunE: func(command *cobra.Command, words []string) error {
			s, voice, err := o.open(command)
			if len(words) > 0 {
				voice.Wake = strings.Join(words, " ")
			}
			if err == nil {
				err = ear.CheckWake(command.Context(), s, voice.Wake)
			}
			return printUnless(err, fmt.Sprintf("%q can be the wake word", voice.Wake))
		},
	}, &cobra.Command{
		Use: "check-microphone", Short: "Record for two seconds, and say whether there was sound", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, voice, err := o.open(command)
			if err != nil {
				return err
			}
			report, err := testMicrophone(command.Context(), voice.Device)
			return printUnless(err, report)
		},
	}, &cobra.Command{
		Use: "shortcut", Short: "Add a push-to-talk button for Termux:Widget", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			path, err := installShortcut()
			return printUnless(err, "wrote "+path+": add Termux:Widget to the home screen to use it")
		},
	})
	return command
}

func printUnless(err error, text string) error {
	if err == nil {
		fmt.Println(cli.Printable(text))
	}
	return err
}

func (o *options) listen(command *cobra.Command) (err error) {
	ctx, supervised := command.Context(), lifecycle.Supervised()
	var file *audio.File
	if command.Flags().Changed("input") { // first, so that a bad file starts nothing
		if file, err = audio.Open(ctx, o.input); err != nil {
			return err
		}
		defer file.Close()
		defer context.AfterFunc(ctx, file.Close)()
	}
	s, voice, err := o.open(command)
	if err != nil {
		return err
	}
	out := &output{json: o.json, live: file == nil, events: rpc.NewEvents(s.Home.Dial(rpc.Launcher), "voice"), notified: map[string]time.Time{}}
	out.unseen = out.live && !o.json && !cli.IsTerminal(os.Stdout)
	defer out.pending.Wait()
	l := &loop{session: s, settings: voice, once: o.once, print: out.print, trouble: out.trouble}
	if voice.Wake != "" {
		err = ear.CheckWake(ctx, s, voice.Wake)
	}
	switch {
	case err != nil:
	case file != nil:
		return l.hearFile(ctx, file)
	default:
		err = l.hearMicrophone(ctx)
	}
	if ctx.Err() != nil {
		return nil // being told to stop is how listening ends
	}
	if err != nil && out.live && (supervised || out.unseen && o.once) {
		out.trouble("voice", err)
		return cli.ErrReported
	}
	return err
}

func (l *loop) hearFile(ctx context.Context, file *audio.File) error {
	l.rate = file.Rate
	return l.run(ctx, func(_ context.Context, frameBytes int, _ bool) (ear.Sound, error) {
		frame := make([]byte, frameBytes)
		n, err := io.ReadFull(file, frame)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			if file.Position() < file.Length {
				cli.Note("the recording is cut short: it has %.1f of its %.1f seconds", file.Position().Seconds(), file.Length.Seconds())
			}
			return ear.Sound{Audio: frame[:n], Last: true}, nil
		}
		return ear.Sound{Audio: frame}, err
	})
}

func (l *loop) hearMicrophone(ctx context.Context) error {
	gctune.MinimizeFootprint()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	pushed, owner, err := claim(ctx, l.session.Home)
	switch {
	case err != nil:
		return err
	case owner > 0 && l.once:
		return syscall.Kill(owner, pushSignal)
	case owner > 0:
		return fmt.Errorf("pipit is listening already, as process %d", owner)
	}
	mic := &microphone{device: l.settings.Device, trouble: func(err error) { l.trouble("microphone", err) }}
	if l.once { // nobody would wait for a recovery
		if err := mic.open(ctx); err != nil {
			return err
		}
	}
	l.rate, l.pushed, l.mouth = capture.Rate, pushed, newMouth(ctx, l.session, func() { cancel(errors.New("pipit has been shut down")) })
	read, announced := mic.follow(ctx, l.mouth), l.once
	err = l.run(ctx, func(ctx context.Context, frameBytes int, idle bool) (ear.Sound, error) {
		sound, err := read(ctx, frameBytes, idle)
		if err == nil && !announced {
			announced = true
			gctune.TrimAfterStartup()
			if l.settings.Wake == "" {
				cli.Note("ready: all that is said is taken as requests")
			} else {
				cli.Note("ready: say %q and a request", l.settings.Wake)
			}
		}
		return sound, err
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
