package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"pipit/clients/session"
	"pipit/proto/rpc"
)

const longestSpeech = 1 << 19

func transcribeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "transcribe FILE...",
		Short: "Print what is said in WAV files, a line for each",
		Long:  "Prints what is said in WAV files, a line for each; - is standard input.\nAmong several, a file that cannot be read gives an empty line and exit code 1.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) (failure error) {
			for _, path := range paths {
				text, err := transcribeFile(command.Context(), path)
				if err != nil && (len(paths) == 1 || command.Context().Err() != nil) {
					return err
				}
				if err != nil {
					Note("%s", rpc.Message(err))
					failure = ErrReported
				}
				fmt.Println(text)
			}
			return failure
		},
	}
}

func sayCommand() *cobra.Command {
	var speakTo string
	command := &cobra.Command{
		Use:               "say [TEXT]",
		Short:             "Say the arguments, or standard input, aloud",
		ValidArgsFunction: cobra.NoFileCompletions,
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
				file, err := os.Create(speakTo)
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
	command.Flags().StringVar(&speakTo, "speak-to", "", "write the speech to this `WAV` file instead")
	return command
}
