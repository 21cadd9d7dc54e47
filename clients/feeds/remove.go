package feeds

import (
	"context"

	"github.com/spf13/cobra"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/language"
)

func removeCommand() *cobra.Command {
	command := &cobra.Command{Use: "rm NAME", Short: "Delete a feed with its readings and alerts, or only some readings", Args: cobra.ExactArgs(1),
		Example: `  pipit feeds rm river
  pipit feeds rm river --at '2026-03-14 09:30'
  pipit feeds rm river --from now`}
	some, flags := &feedsv1.RemoveReadingsRequest{}, command.Flags()
	flags.StringVar(&some.At, "at", "", "delete only the reading of this `time`")
	flags.StringVar(&some.From, "from", "", "delete only the readings from this `time` on; now means those dated ahead")
	command.RunE = calling(func(ctx context.Context, feeds client, args []string) error {
		// A flag that is given but empty must not delete the whole feed.
		if !flags.Changed("at") && !flags.Changed("from") {
			_, err := feeds.Remove(ctx, &feedsv1.RemoveRequest{Name: args[0]})
			return err
		}
		some.Name = args[0]
		removed, err := feeds.RemoveReadings(ctx, some)
		if err != nil {
			return err
		}
		deleted := language.English().Count(int(removed.Readings), "reading")
		if removed.Rejected > 0 {
			deleted += " and " + language.English().Count(int(removed.Rejected), "quarantined row")
		}
		say("%s: %s deleted", args[0], deleted)
		return nil
	})
	return command
}
