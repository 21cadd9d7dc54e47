package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"pipit/clients/session"
	"pipit/services/platform/audio"
)

const longestSpeech = 1 << 19

func transcribeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "transcribe FILE...",
		Short: "Print what is said in recordings, a line for each",
		Long:  "Prints what is said in recordings, a line for each; - is standard input.\nWAV is read directly, and m4a, opus, mp3 and the like through ffmpeg.\nAmong several, a file that cannot be read gives an empty line and exit code 1.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) (failure error) {
			for _, path := range paths {
				begun, err := printTranscript(command.Context(), path)
				givesUp := err != nil && (len(paths) == 1 || command.Context().Err() != nil)
				if begun || !givesUp {
					fmt.Println()
				}
				if givesUp {
					return err
				}
				if err != nil {
					Note("%v", err)
					failure = ErrReported
				}
			}
			return failure
		},
	}
}

// printTranscript prints each utterance as it is recognised, and leaves the line for the caller to end.
func printTranscript(ctx context.Context, path string) (begun bool, err error) {
	err = hearFile(ctx, path, func(s *session.Session, wav *audio.Reader) error {
		progress, onScreen := progressOf(path, wav.Length), IsTerminal(os.Stdout)
		return s.Transcribe(ctx, wav, func(words string, done time.Duration) {
			if words != "" {
				if begun {
					fmt.Print(" ")
				}
				fmt.Print(words)
				begun = true
			}
			if !onScreen || !begun { // a note would break into the line
				progress(done)
			}
		})
	})
	return begun, err
}

// progressOf notes how far a long recording has got, every few seconds. Its length may be zero, for unknown.
func progressOf(path string, length time.Duration) func(time.Duration) {
	next := time.Now().Add(2 * time.Second)
	return func(done time.Duration) {
		if time.Now().Before(next) || done < 10*time.Second {
			return
		}
		if next = time.Now().Add(5 * time.Second); length == 0 {
			Note("%s: %s done", path, done.Round(time.Second))
		} else {
			Note("%s: %d%%, %s of %s", path, 100*done/length, done.Round(time.Second), length.Round(time.Second))
		}
	}
}

// createWAV opens for writing only: a pipe that this process also read would never report that its reader had gone.
func createWAV(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
}

func sayCommand() *cobra.Command {
	var speakTo string
	command := &cobra.Command{
		Use:   "say [TEXT]",
		Short: "Say the arguments, or standard input, aloud",
		RunE: func(command *cobra.Command, args []string) error {
			text, err := textOf(args, longestSpeech)
			switch {
			case err != nil:
				return err
			case len(text) > longestSpeech:
				return Usage("the text is too long: the limit is %d bytes", longestSpeech)
			case strings.TrimSpace(text) == "" || !utf8.ValidString(text):
				return Usage("there is nothing to say: give some text, in UTF-8")
			}
			s, err := session.Start()
			if err != nil {
				return err
			}
			var wav io.Writer
			if speakTo != "" {
				file, err := createWAV(speakTo)
				if err != nil {
					return err
				}
				defer file.Close()
				wav = file
			}
			speech := s.Speak(command.Context(), wav)
			speech.Add(text)
			return speech.Finish()
		},
	}
	takesText(command)
	command.Flags().StringVar(&speakTo, "speak-to", "", "write the speech to this `WAV` file instead")
	return command
}
