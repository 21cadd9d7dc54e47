package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"pipit/clients/session"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/wallclock"
)

type eventLine struct {
	Time   time.Time `json:"time"`
	Source string    `json:"source"`
	Kind   string    `json:"kind"`
	Detail string    `json:"detail"`
	Millis float64   `json:"ms,omitempty"`
}

func consoleCommand() *cobra.Command {
	var recent uint32
	var once bool
	command := &cobra.Command{Use: "console", Short: "Watch each step as it happens", Args: cobra.NoArgs}
	asJSON := JSONFlag(command)
	command.Flags().Uint32VarP(&recent, "recent", "n", 100, "how many past events to show first")
	command.Flags().BoolVar(&once, "once", false, "show the past events and exit")
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := session.Start()
		if err != nil {
			return err
		}
		zone := wallclock.Zone()
		for response, err := range rpc.Receive(s.Launcher().Watch(command.Context(), &launcherv1.WatchRequest{Recent: recent, Follow: !once})) {
			if command.Context().Err() != nil {
				return nil // an interrupt is the way to leave
			}
			if err != nil {
				return err
			}
			event := response.Event
			line := eventLine{event.Time.AsTime().In(zone), event.Source, event.Kind, event.Detail, float64(event.Duration.AsDuration().Microseconds()) / 1000}
			if *asJSON {
				err = PrintJSON(line)
			} else {
				_, err = fmt.Println(line)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

func (e eventLine) String() string {
	text := fmt.Sprintf("%s  %-8s  %-15s  %s", e.Time.Format("15:04:05.000"), e.Source, e.Kind, e.Detail)
	if e.Millis > 0 {
		text += fmt.Sprintf("  (%.1f ms)", e.Millis)
	}
	return Printable(text)
}
