package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/platform/wallclock"
)

type pastTurn struct {
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation"`
	Request      string    `json:"request"`
	Reply        string    `json:"reply"`
	Status       string    `json:"status"`
	Actions      []string  `json:"actions"`
	Untrusted    bool      `json:"untrusted"`
	Source       string    `json:"source,omitempty"`
}

func historyCommand() *cobra.Command {
	command := Group("history")
	command.Short = "Show or erase what was asked and answered"
	command.Long = `Shows the last turns, oldest first. They are kept for agent.history_days.
What a tool fetched, such as a message or a page, is never kept.`
	conversation := command.PersistentFlags().String("conversation", "", "only this `one`: cli, voice, web, or a name that was given to ask")
	last := command.Flags().Uint32P("last", "n", 50, "show this `many` turns, at most 1000")
	asJSON := JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := session.Start()
		if err != nil {
			return err
		}
		listed, err := s.Agent().History(command.Context(), &agentv1.HistoryRequest{Conversation: listedConversation(*conversation), Limit: *last})
		if err != nil {
			return err
		}
		turns, zone := []pastTurn{}, wallclock.Zone()
		for _, turn := range listed.Turns {
			past := pastTurn{
				Time: turn.Time.AsTime().In(zone), Conversation: turn.Conversation, Request: turn.Request, Reply: turn.Reply,
				Status: session.StatusName(turn.Status), Actions: append([]string{}, turn.Actions...), Untrusted: turn.Untrusted, Source: session.SourceName(turn.Source),
			}
			if turn.Running {
				past.Status = "running"
			}
			turns = append(turns, past)
		}
		if *asJSON {
			return PrintJSON(map[string]any{"turns": turns})
		}
		printTurns(turns)
		return nil
	}
	command.AddCommand(&cobra.Command{
		Use: "clear", Short: "Erase the history, the journal's text, and whatever waits for an answer", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := session.Start()
			if err != nil {
				return err
			}
			cleared, err := s.Agent().ClearHistory(command.Context(), &agentv1.ClearHistoryRequest{Conversation: listedConversation(*conversation)})
			if err == nil {
				fmt.Println("Turns erased:", cleared.Turns)
			}
			return err
		},
	})
	return command
}

func printTurns(turns []pastTurn) {
	if len(turns) == 0 {
		Note("the history is empty")
	}
	indent := strings.NewReplacer("\n", "\n    ")
	for _, turn := range turns {
		if turn.Untrusted {
			turn.Reply = "(fetched text, which is not kept)"
		} else if turn.Source == session.SourceName(agentv1.Source_SOURCE_MODEL) {
			turn.Reply = "(the model's words) " + turn.Reply
		}
		fmt.Println(Printable(fmt.Sprintf("%s %s> %s\n    %s", turn.Time.Format("2006-01-02 15:04"), turn.Conversation, indent.Replace(turn.Request), indent.Replace(turn.Reply))))
	}
}
