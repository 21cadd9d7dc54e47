// Package feeds is `pipit feeds`.
package feeds

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"pipit/clients/cli"
	"pipit/clients/session"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/span"
	"pipit/services/platform/wallclock"
)

// Command is `pipit feeds`.
func Command() *cobra.Command {
	group := cli.Group("feeds", addCommand(), importCommand(), pushCommand(), listCommand(), removeCommand(), reportCommand(),
		watchCommand(), alertCommand(), agentsCommand(), exportCommand())
	group.Example = `  pipit feeds add bitcoin
  pipit feeds alert bitcoin --move 5 --within 1h
  pipit feeds import oil prices.csv
  pipit feeds report oil --since 2020-01-01`
	return group
}

type client = feedsv1.FeedsServiceClient

// calling makes a command's body of a function of the service.
func calling(run func(ctx context.Context, feeds client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		s, err := session.Start()
		if err != nil {
			return err
		}
		defer s.Close()
		return run(command.Context(), feedsv1.NewFeedsServiceClient(s.Conn(rpc.Feeds)), args)
	}
}

func printJSON(message proto.Message) error {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	return cli.PrintJSON(json.RawMessage(encoded))
}

func say(format string, values ...any) { fmt.Println(cli.Printable(fmt.Sprintf(format, values...))) }

var zone = sync.OnceValue(wallclock.Zone)

func when(at *timestamppb.Timestamp) string {
	if at == nil {
		return ""
	}
	return strings.TrimSuffix(at.AsTime().In(zone()).Format(time.DateTime), " 00:00:00")
}

// short gives "1m" for a minute, where Go gives "1m0s".
func short(length *durationpb.Duration) string {
	if length == nil {
		return ""
	}
	return strings.Replace(strings.Replace(length.AsDuration().String(), "m0s", "m", 1), "h0m", "h", 1)
}

func first(args []string) string { return strings.Join(args[:min(1, len(args))], "") }

// optional is a flag whose field stays nil unless it is given.
type optional[T any] struct {
	field **T
	kind  string
	parse func(string) (*T, error)
}

func (o optional[T]) String() string { return "" }
func (o optional[T]) Type() string   { return o.kind }

func (o optional[T]) Set(text string) (err error) {
	*o.field, err = o.parse(text)
	return err
}

func lengthFlag(command *cobra.Command, field **durationpb.Duration, name, usage string) {
	command.Flags().Var(optional[durationpb.Duration]{field, "length", func(text string) (*durationpb.Duration, error) {
		length, err := span.Parse(text)
		return durationpb.New(length), err
	}}, name, usage)
}

func numberFlag(command *cobra.Command, field **float64, name, usage string) {
	command.Flags().Var(optional[float64]{field, "number", func(text string) (*float64, error) {
		number, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		if err != nil || number-number != 0 {
			return nil, fmt.Errorf("write it like 70000 or -2.5")
		}
		return &number, nil
	}}, name, usage)
}
