package feeds

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/cli"
	"pipit/clients/session"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/platform/homedir"
)

// readingFlags are those that `add` and `import` share.
func readingFlags(command *cobra.Command) *feedsv1.Source {
	source, flags := &feedsv1.Source{}, command.Flags()
	flags.StringVar(&source.Column, "column", "", "the file's column of values, by `name` or number")
	flags.StringVar(&source.Time, "time", "", "the `column` or JSON path of the times")
	flags.StringVar(&source.Table, "table", "", "the SQLite table's `name`")
	flags.Func("where", "keep only the file's rows with this `COLUMN=TEXT`; it may be repeated, and COLUMN=* keeps all", func(condition string) error {
		source.Where = strings.TrimPrefix(source.Where+","+condition, ",")
		return nil
	})
	flags.StringVar(&source.Credit, "credit", "", "the `sign`, positive or negative, of amounts marked CR where the others have no mark")
	flags.StringVar(&source.Decimal, "decimal", "", "the decimal `mark`, point or comma, where the numbers do not tell")
	flags.StringVar(&source.Dates, "dates", "", "the `order`, day-first or month-first, where the dates do not tell")
	flags.StringVar(&source.Zone, "zone", "", "the `zone` of times that name none, such as UTC or +01:00 (default: the header's, else yours)")
	flags.StringVar(&source.Unit, "unit", "", "the `word` said after a value")
	numberFlag(command, &source.Min, "min", "quarantine values below this")
	numberFlag(command, &source.Max, "max", "quarantine values above this")
	return source
}

func addCommand() *cobra.Command {
	command := &cobra.Command{Use: "add NAME", Short: "Follow a preset, a source in config.toml, a URL, a file or a command", Args: cobra.ExactArgs(1),
		Long: `Reads the source once, shows the value that it finds, and follows it from then on.
With a name alone it takes [feeds.sources.NAME] from config.toml, or the preset of that name.`,
		Example: `  pipit feeds add bitcoin
  pipit feeds add river --url https://example.org/gauge.json --path level.metres --every 15m
  pipit feeds add diesel --url https://example.org/prices --selector '#diesel .price' --preview
  pipit feeds add room --file ~/room.csv
  pipit feeds add signal --command termux-wifi-connectioninfo --path rssi`}
	request, flags := &feedsv1.AddRequest{Source: readingFlags(command)}, command.Flags()
	source := request.Source
	flags.StringVar(&source.Url, "url", "", "the `address` of a JSON API or a page")
	flags.StringVar(&source.File, "file", "", "the `path` of a CSV, JSON Lines or SQLite file")
	flags.StringVar(&source.Command, "command", "", "a shell `command` that prints the value")
	flags.StringVar(&source.Path, "path", "", "the value's `path` in JSON, such as data.amount")
	flags.StringVar(&source.Selector, "selector", "", "the CSS `selector` of the value on a page")
	flags.StringVar(&source.Attribute, "attribute", "", "read this `attribute` of the element instead of its text")
	flags.StringVar(&source.Pattern, "pattern", "", "a regular `expression` whose first group is the value")
	flags.BoolVar(&request.Preview, "preview", false, "only show the value")
	lengthFlag(command, &source.Every, "every", "the time between polls (default 1m)")
	asJSON := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		s, err := session.Start()
		if err != nil {
			return err
		}
		defer s.Close()
		if request.Name = args[0]; source.Url+source.File+source.Command == "" {
			err = s.Reload(command.Context()) // its source may have just been written
		} else if source.File != "" && !strings.HasPrefix(source.File, "~/") {
			source.File, err = filepath.Abs(source.File)
		}
		if err != nil {
			return err
		}
		added, err := feedsv1.NewFeedsServiceClient(s.Conn(rpc.Feeds)).Add(command.Context(), request)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(added)
		}
		say("Found %q, read as %s at %s.", added.Extracted, strconv.FormatFloat(added.Reading.Value, 'f', -1, 64), when(added.Reading.Time))
		if feed := added.Feed; feed != nil {
			say("Following %s from %s every %s.", feed.Name, feed.Source, short(feed.Every))
		}
		return nil
	}
	return command
}

func importCommand() *cobra.Command {
	command := &cobra.Command{Use: "import NAME FILE", Short: "Read CSV, JSON Lines or an SQLite table into a feed", Args: cobra.ExactArgs(2),
		Long: `Reads a file (- is standard input) into a feed, which is created if need be, and returns when the report is ready.
A row replaces an earlier one of the same time, so importing a file again is harmless.`}
	request := &feedsv1.ImportRequest{Source: readingFlags(command), Token: rand.Text()}
	asJSON := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		path, remove, err := ordinaryFile(args[1])
		if err != nil {
			return err
		}
		request.Name, request.Source.File = args[0], path
		result, err := importThroughKills(command.Context(), request)
		if remove(); status.Code(err) == codes.FailedPrecondition {
			return fmt.Errorf("%s: %w", args[1], err)
		} else if status.Code(err) == codes.Unavailable {
			return errors.New("pipit was shut down; import the file again, which adds no reading twice")
		} else if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(result)
		}
		cli.Note("read as %s", result.Layout)
		for _, rejection := range result.Rejections {
			cli.Note("line %d: %s", rejection.Line, rejection.Reason)
		}
		if int(result.Rejected) > len(result.Rejections) {
			cli.Note("`pipit feeds export --rejected %s` lists every rejected row", args[0])
		}
		say("%s: %s added, %d corrected, %d repeated, %d rejected", args[0], language.English().Count(int(result.Added), "reading"), result.Corrected, result.Repeated, result.Rejected)
		return nil
	}
	return command
}

// ordinaryFile gives a path that the service can open, and open again after a kill. A pipe is copied for that.
func ordinaryFile(name string) (path string, remove func(), err error) {
	input := os.Stdin
	if name != "-" {
		if input, err = os.Open(name); err != nil {
			return "", nil, err
		}
		defer input.Close()
		if info, err := input.Stat(); err == nil && (info.Mode().IsRegular() || info.IsDir()) && !strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/proc/") {
			path, err = filepath.Abs(name)
			return path, func() {}, err
		}
	}
	home := homedir.Find()
	if err := home.Create(); err != nil {
		return "", nil, err
	}
	spool, err := os.CreateTemp(home.Cache, "import-")
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.Remove(spool.Name()) }
	_, err = io.Copy(spool, input)
	if err = errors.Join(err, spool.Close()); err != nil {
		remove()
	}
	return spool.Name(), remove, err
}

func importThroughKills(ctx context.Context, request *feedsv1.ImportRequest) (result *feedsv1.ImportResponse, err error) {
	ctx, cancel := context.WithTimeout(ctx, 24*time.Hour) // instead of a call's usual few minutes
	defer cancel()
	err = throughKills(ctx, func(feeds client) error {
		result, err = feeds.Import(ctx, request)
		return err
	})
	return result, err
}

func pushCommand() *cobra.Command {
	command := &cobra.Command{Use: "push NAME VALUE", Short: "Hand a feed one live reading", Args: cobra.ExactArgs(2)}
	at := command.Flags().String("time", "", "the reading's `time` (default: now)")
	command.Flags().SetInterspersed(false) // so that a negative value is not taken for a flag
	command.RunE = calling(func(ctx context.Context, feeds client, args []string) error {
		_, err := feeds.Push(ctx, &feedsv1.PushRequest{Name: args[0], Value: args[1], Time: *at})
		return err
	})
	return command
}

func listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the feeds", Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(command)
	command.RunE = calling(func(ctx context.Context, feeds client, _ []string) error {
		listed, err := feeds.List(ctx, &feedsv1.ListRequest{})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(listed)
		}
		if len(listed.Unused) > 0 {
			cli.Note("config.toml also has %s, which `pipit feeds add NAME` starts", language.English().List(listed.Unused, "and"))
		}
		if len(listed.Feeds) == 0 {
			cli.Note("there are no feeds; `pipit feeds add NAME` knows %s", language.English().List(listed.Presets, "and"))
			return nil
		}
		rows := [][]string{{"NAME", "READINGS", "LAST", "AT", "SOURCE", "EVERY", "ERROR"}}
		for _, f := range listed.Feeds {
			rows = append(rows, []string{f.Name, fmt.Sprint(f.Count), f.LastText, when(f.Last.GetTime()), f.Source, short(f.Every), f.Error})
		}
		return cli.PrintTable(rows)
	})
	return command
}
