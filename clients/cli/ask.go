package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pipit/clients/session"
	"pipit/clients/voice/ear"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// asking is how a turn is asked and shown.
type asking struct {
	yes, llm, json, speak bool
	wav                   io.Writer
	noted                 string // a warning, so that a chat says it once
	conversation          string
	// answers is the ID of the last answer shown, in a command that takes several turns.
	answers *string
	// doubtful says that the request was spoken, and may have been misheard.
	doubtful bool
}

func askCommand() *cobra.Command {
	var how asking
	var audioPath, speakTo string
	command := &cobra.Command{
		Use:   "ask [TEXT]",
		Short: "Make one request",
		Long: `Makes one request: the arguments, standard input, or a recording.

An outward action, such as a text message, is read back and not run: the exit
code is 3, and "pipit ask yes" runs it. A question is answered in the same way.
Only the terminal or script that was asked can answer, unless both commands give
the same --conversation. --yes confirms its own request, and answers nothing earlier.`,
		Example: `  pipit ask what time is it
  pipit ask text Sam that I am late
  pipit ask --audio request.wav --speak-to reply.wav`,
		RunE: func(command *cobra.Command, args []string) error {
			how.conversation = namedConversation(how.conversation)
			text, err := how.requestOf(command.Context(), args, audioPath)
			if err != nil {
				return err
			}
			if audioPath != "" && !how.json {
				Note("heard: %s", text)
			}
			s, err := session.StartInZone()
			if err != nil {
				return err
			}
			if speakTo != "" {
				file, err := createWAV(speakTo) // before the request, so that a bad path runs nothing
				if err != nil {
					return err
				}
				defer file.Close()
				how.wav = file
			}
			return how.ask(command.Context(), s, text)
		},
	}
	takesText(command)
	conversationFlag(command, &how.conversation)
	flags := command.Flags()
	flags.BoolVar(&how.json, "json", false, "print JSON")
	flags.BoolVarP(&how.yes, "yes", "y", false, "confirm this request in advance")
	flags.BoolVar(&how.llm, "llm", false, "let the chat model alone decide, among all actions")
	flags.BoolVar(&how.speak, "speak", false, "also say the reply on the speaker")
	flags.StringVar(&audioPath, "audio", "", "take the request from this `WAV` file (- for standard input)")
	flags.StringVar(&speakTo, "speak-to", "", "write the spoken reply to this `WAV` file")
	command.MarkFlagsMutuallyExclusive("speak", "speak-to")
	return command
}

func (how *asking) requestOf(ctx context.Context, args []string, audioPath string) (text string, err error) {
	switch {
	case audioPath == "":
		text, err = textOf(args, rpc.LongestRequest)
	case len(args) > 0:
		err = Usage("give either text or --audio, not both")
	default:
		var heard ear.Reading
		heard, err = transcribeFile(ctx, audioPath, cmp.Or(how.conversation, "cli"))
		text, how.doubtful = heard.Text, heard.Doubtful
		if err == nil && text == "" {
			err = fmt.Errorf("no speech was heard in %s", audioPath)
		}
	}
	if err != nil {
		return "", err
	}
	return text, rpc.CheckRequest(text)
}

// ask runs a turn and shows it. Unless it is done, the error carries the exit code.
func (how *asking) ask(ctx context.Context, s *session.Session, text string) error {
	request := &agentv1.AskRequest{Text: text, Yes: how.yes, Conversation: how.conversation, Answers: how.answers, Doubtful: how.doubtful}
	if how.llm {
		request.Routing = agentv1.Routing_ROUTING_LLM_ONLY
	}
	say, finish := func(string) {}, func() error { return nil }
	if how.speak || how.wav != nil {
		speech := s.Speak(ctx, how.wav)
		say, finish = speech.Add, speech.Finish
	}
	streamed, began := false, time.Now()
	answer, err := s.Ask(ctx, request, func(delta string) {
		if streamed = true; !how.json {
			fmt.Print(Printable(delta))
		}
		say(delta)
	})
	if streamed && !how.json {
		fmt.Println()
	}
	if err != nil {
		answer = &agentv1.Answer{Status: agentv1.Status_STATUS_FAILED, Reply: explain.Error(err)}
	}
	if note := cmp.Or(answer.Warning, smallerModel(ctx, s, answer, began)); note != "" && note != how.noted {
		how.noted = note
		Note("%s", note)
	}
	failed := answer.Status == agentv1.Status_STATUS_FAILED
	switch {
	case ctx.Err() != nil:
		if streamed {
			Note(ModelNote)
		} else {
			Note("anything that you had confirmed goes on: `pipit history` shows how it ended")
		}
		return errors.Join(ctx.Err(), finish())
	case how.json:
		if err := PrintJSON(session.ReportOf(text, answer)); err != nil {
			return err
		}
	case failed:
		Note("%s", answer.Reply)
	case !streamed:
		fmt.Println(Printable(answer.Reply))
	}
	if how.answers != nil && err == nil {
		how.answers = &answer.Id
	}
	if !how.json && (streamed || answer.Source == agentv1.Source_SOURCE_MODEL) {
		Note(ModelNote)
	}
	if failed || !streamed {
		say("\n" + session.Spoken(answer))
	}
	if err := finish(); err != nil {
		return fmt.Errorf("the reply was not spoken: %w", err)
	}
	switch {
	case failed:
		return ErrReported
	case strings.HasPrefix(answer.Status.String(), "STATUS_NEEDS_"):
		return exitCode(exitWaiting)
	}
	return nil
}
