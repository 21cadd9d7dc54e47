package feeds

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"pipit/clients/cli"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
)

const sinceUsage = "begin at a `date`, or a length of time ago such as 7d"

func reportCommand() *cobra.Command {
	command := &cobra.Command{Use: "report NAME", Short: "Report on a feed, with a chart", Args: cobra.ExactArgs(1)}
	since, asJSON := command.Flags().String("since", "", sinceUsage), cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		var r *feedsv1.Report
		if err := throughKills(command.Context(), func(feeds client) error {
			response, err := feeds.GetReport(command.Context(), &feedsv1.GetReportRequest{Name: args[0], Since: *since, Charts: !*asJSON, Patient: true})
			r = response.GetReport()
			return err
		}); err != nil {
			return err
		}
		if r.Pending {
			cli.Note("some readings are not in this report yet: see `pipit feeds agents`")
		}
		if r.SourceError != "" {
			cli.Note("the last poll failed: %s", r.SourceError)
		}
		if time.Until(r.LastTime.AsTime()) > 24*time.Hour {
			cli.Note("the last reading is dated in the future: `pipit feeds rm %q --from now` deletes such readings", r.Name)
		}
		if *asJSON {
			return printJSON(r)
		}
		if r.TextChart != "" {
			say("%s\n", r.TextChart)
		}
		say("%s", r.Summary)
		return nil
	}
	return command
}

func exportCommand() *cobra.Command {
	command := &cobra.Command{Use: "export [NAME]", Short: "Write a feed's readings or report, or a digest of all feeds", Args: cobra.MaximumNArgs(1),
		Example: `  pipit feeds export oil --every 7d > weekly.csv
  pipit feeds export oil --rejected
  pipit feeds export --output digest.html`}
	request, flags := &feedsv1.ExportRequest{}, command.Flags()
	flags.StringVar(&request.Format, "format", "", "csv, json, markdown or html (default: the output's ending, else csv)")
	flags.StringVar(&request.Since, "since", "", sinceUsage)
	flags.BoolVar(&request.Rejected, "rejected", false, "write the quarantined rows with their reasons")
	lengthFlag(command, &request.Every, "every", "give the last reading of each such period")
	output := flags.StringP("output", "o", "", "write to this `file`")
	command.RunE = calling(func(ctx context.Context, feeds client, args []string) error {
		formats := map[string]string{"md": "markdown", "htm": "html", "markdown": "markdown", "html": "html", "json": "json"}
		ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(*output), "."))
		request.Name, request.Format = first(args), cmp.Or(formats[request.Format], request.Format, formats[ending], "csv")
		export := func(to io.Writer) error {
			for part, err := range rpc.Receive(feeds.Export(ctx, request)) {
				if err == nil {
					_, err = to.Write(part.Data)
				}
				if err != nil {
					return err
				}
			}
			return nil
		}
		if info, err := os.Lstat(*output); *output == "" || *output == "-" {
			if request.Rejected && cli.IsTerminal(os.Stdout) {
				return export(terminal{})
			}
			return export(os.Stdout)
		} else if err == nil && !info.Mode().IsRegular() { // a link or a device is written through, not replaced
			file, err := os.Create(*output)
			if err != nil {
				return err
			}
			return cmp.Or(export(file), file.Close())
		}
		file, err := renameio.NewPendingFile(*output, renameio.WithTempDir(filepath.Dir(*output)), renameio.WithExistingPermissions())
		if err != nil {
			return err
		}
		defer func() { _ = file.Cleanup() }()
		if err := export(file); err != nil {
			return err
		}
		return file.CloseAtomicallyReplace()
	})
	return command
}

// terminal shows text that came from a source.
type terminal struct{}

func (terminal) Write(data []byte) (int, error) {
	_, err := fmt.Print(cli.Printable(string(data)))
	return len(data), err
}

func watchCommand() *cobra.Command {
	command := &cobra.Command{Use: "watch [NAME]", Short: "Show readings and alerts as they come", Args: cobra.MaximumNArgs(1)}
	asJSON := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, shown := command.Context(), map[string]*feedsv1.Feed{}
		show := func(news *feedsv1.FollowResponse) error {
			feed, alert := news.GetFeed(), news.GetAlert()
			if feed != nil {
				before := shown[feed.Name]
				if shown[feed.Name] = feed; before != nil && before.Error == feed.Error && proto.Equal(before.Last, feed.Last) {
					return nil
				}
			}
			switch {
			case *asJSON:
				return printJSON(news)
			case alert != nil:
				say("%s  ALERT  %s", when(alert.Time), alert.Text)
			case feed.Error != "":
				say("%s is failing: %s", feed.Name, feed.Error)
			case feed.Last != nil:
				say("%s  %s  %s", when(feed.Last.Time), feed.Name, feed.LastText)
			}
			return nil
		}
		err := throughKills(ctx, func(feeds client) error { return follow(ctx, feeds, first(args), show) })
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	return command
}

// follow shows how the feeds stand, and then their news.
func follow(ctx context.Context, feeds client, name string, show func(*feedsv1.FollowResponse) error) error {
	for news, err := range rpc.Receive(feeds.Follow(ctx, &feedsv1.FollowRequest{Name: name})) {
		if err == nil && news.News != nil {
			err = show(news)
		} else if err == nil {
			var listed *feedsv1.ListResponse
			listed, err = feeds.List(ctx, &feedsv1.ListRequest{})
			for _, feed := range listed.GetFeeds() {
				if name == "" || strings.EqualFold(name, feed.Name) {
					err = cmp.Or(err, show(&feedsv1.FollowResponse{News: &feedsv1.FollowResponse_Feed{Feed: feed}}))
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func agentsCommand() *cobra.Command {
	command := &cobra.Command{Use: "agents", Short: "Show each agent's backlog, rate and last error", Args: cobra.NoArgs,
		Long: "Shows each agent's backlog in messages, its rate in readings a second of its own work, and its last error."}
	retry, asJSON := command.Flags().Bool("retry", false, "first put back the messages that were set aside"), cli.JSONFlag(command)
	command.RunE = calling(func(ctx context.Context, feeds client, _ []string) error {
		if *retry {
			retried, err := feeds.Retry(ctx, &feedsv1.RetryRequest{})
			if err != nil {
				return err
			}
			cli.Note("put back %s", language.English().Count(int(retried.Messages), "message"))
		}
		listed, err := feeds.ListAgents(ctx, &feedsv1.ListAgentsRequest{})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(listed)
		}
		rows := [][]string{{"STAGE", "AGENT", "BACKLOG", "DONE", "RATE", "LAST ERROR"}}
		for _, a := range listed.Agents {
			rows = append(rows, []string{a.Stage, a.Name, fmt.Sprint(a.Backlog), fmt.Sprint(a.Handled), fmt.Sprintf("%.0f/s", a.Rate), a.LastError})
		}
		if err := cli.PrintTable(rows); err != nil || len(listed.SetAside) == 0 {
			return err
		}
		say("\nSet aside, until `pipit feeds agents --retry`:")
		rows = [][]string{{"AGENT", "FEED", "READINGS", "ERROR"}}
		for _, m := range listed.SetAside {
			rows = append(rows, []string{m.Agent, m.Feed, fmt.Sprint(m.Readings), m.Error})
		}
		return cli.PrintTable(rows)
	})
	return command
}
