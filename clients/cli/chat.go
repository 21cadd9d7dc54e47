package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/peterh/liner"
	"github.com/spf13/cobra"

	"pipit/clients/session"
	"pipit/proto/rpc"
)

func chatCommand() *cobra.Command {
	var how asking
	command := &cobra.Command{
		Use:   "chat",
		Short: "Hold a conversation, a request to a line",
		Long:  "Holds a conversation, a request to a line. Ctrl-C stops an answer; Ctrl-D or \"exit\" leaves.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			how.conversation = cmp.Or(namedConversation(how.conversation), "cli#"+rand.Text())
			how.answers = new("") // so that a yes means only what this chat has read back
			signal.Reset(syscall.SIGTERM)
			// An interrupt ends a turn here, not the command.
			ctx := context.WithoutCancel(command.Context())
			if !IsTerminal(os.Stdin) || !IsTerminal(os.Stdout) {
				return eachLine(func(line string) error { return how.chatTurn(ctx, line) })
			}
			editor := liner.NewLiner()
			defer editor.Close()
			Note("try \"set a timer for ten seconds\", or ask a question; Ctrl-D leaves")
			for {
				line, err := editor.Prompt("> ")
				if err == nil {
					editor.AppendHistory(line)
					err = how.chatTurn(ctx, line)
				}
				if errors.Is(err, io.EOF) {
					fmt.Println()
					return nil
				} else if err != nil {
					return err
				}
			}
		},
	}
	conversationFlag(command, &how.conversation)
	command.Flags().BoolVar(&how.speak, "speak", false, "also say each reply on the speaker")
	command.Flags().BoolVar(&how.llm, "llm", false, "let the chat model alone decide, among all actions")
	return command
}

// chatTurn fails only if pipit cannot run at all. It gives io.EOF when the user leaves.
func (how *asking) chatTurn(ctx context.Context, line string) error {
	switch strings.ToLower(strings.TrimSpace(line)) {
	case "":
		return nil
	case "exit", "quit":
		return io.EOF
	}
	s, err := session.StartInZone() // for each turn, since the launcher may have been killed meanwhile
	if err != nil {
		return err
	}
	defer s.Close()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if err = rpc.CheckRequest(line); err == nil {
		err = how.ask(ctx, s, line)
	}
	if _, said := errors.AsType[exitCode](err); err != nil && !said && ctx.Err() == nil {
		Note("%v", err)
	}
	return nil
}
