package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// ModelNote follows the chat model's words on a terminal.
const ModelNote = "those are the chat model's words, which may be wrong"

func conversationFlag(command *cobra.Command, name *string) {
	command.Flags().StringVar(name, "conversation", "", "share a dialogue with every command that gives this `name`")
}

// namedConversation is the agent's name for one given with --conversation. It
// belongs to the command line whatever it is called, so tools.disabled_for.cli holds in it.
func namedConversation(name string) string {
	if name == "" {
		return ""
	}
	return "cli:" + strings.TrimPrefix(name, "cli:")
}

// listedConversation also takes a client's name, and a conversation's as the history shows it.
func listedConversation(name string) string {
	client, _, _ := strings.Cut(name, ":")
	if slices.Contains([]string{"cli", "voice", "web"}, client) {
		return name
	}
	return namedConversation(name)
}
