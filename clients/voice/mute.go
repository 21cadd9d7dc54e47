package voice

import (
	"strings"

	"github.com/spf13/cobra"

	"pipit/clients/session"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

// MuteCommand is `pipit mute`.
func MuteCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "mute [on|off|status]",
		Long:      "Holds back speech that nobody has just asked for, such as alerts.\nReplies, timers and alarms are still said. It lasts until `pipit mute off`.",
		ValidArgs: []string{"on", "off", "status"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			s, err := session.Start()
			if err != nil {
				return err
			}
			request := &ttsv1.MuteRequest{}
			if choice := strings.Join(args, ""); choice != "status" {
				request.Muted = new(choice != "off")
			}
			state, err := ttsv1.NewTtsServiceClient(s.Conn(rpc.TTS)).Mute(command.Context(), request)
			switch {
			case state.GetMuted():
				return printUnless(err, "muted: only replies, timers and alarms are said")
			case state.GetQuietHours():
				return printUnless(err, "not muted, but these are quiet hours")
			}
			return printUnless(err, "not muted")
		},
	}
}
