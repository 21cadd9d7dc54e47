// Package library is `pipit library`.
package library

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"pipit/clients/cli"
	"pipit/clients/session"
	libraryv1 "pipit/proto/pipit/library/v1"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// Command is `pipit library`.
func Command() *cobra.Command {
	group := cli.Group("library", addCommand(), listCommand(), removeCommand())
	group.Example = `  pipit library add ~/notes
  pipit ask where is the stopcock
  pipit library add wikipedia.zim`
	return group
}

func clientOf(s *session.Session) libraryv1.LibraryServiceClient {
	return libraryv1.NewLibraryServiceClient(s.Conn(rpc.Library))
}

func addCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "add PATH...",
		Short: "Add a folder of notes, a document or a Kiwix ZIM file",
		Long: `Adds a folder of text, Markdown, HTML and PDF files, one such file, or a Kiwix ZIM
file, where it lies. It returns when you can ask about it. Changes are followed from
then on. If it is interrupted, run it again: it carries on where it was.`,
		Args: cobra.MinimumNArgs(1),
	}
	asJSON := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		for _, path := range paths {
			added, err := Add(command.Context(), path)
			if err != nil {
				return err
			}
			noteSkipped(added)
			if *asJSON {
				err = printJSON(added)
			} else {
				fmt.Println(cli.Printable(fmt.Sprintf("added %s: %s", added.Path, contents(added))))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

// Add shows its progress on stderr. It carries on if the service is killed, as long as each try gets further.
func Add(ctx context.Context, path string) (added *libraryv1.Source, err error) {
	const triesWithoutProgress = 3
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	meter := newMeter()
	defer meter.end()
	for tries := 1; ; tries++ {
		before := meter.furthest
		added, err = tryToAdd(ctx, path, meter)
		if meter.furthest > before {
			tries = 0
		}
		if !session.WasKilled(err) || tries == triesWithoutProgress {
			return added, err
		}
		time.Sleep(time.Duration(tries+1) * 200 * time.Millisecond)
	}
}

func tryToAdd(ctx context.Context, path string, meter *meter) (added *libraryv1.Source, err error) {
	s, err := session.Start()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for response, err := range rpc.Receive(clientOf(s).Add(ctx, &libraryv1.AddRequest{Path: path})) {
		if err != nil {
			return nil, err
		}
		meter.show(response.Done, response.Total)
		added = response.Source
	}
	// This loads the reader's models for the first question, or shows that they are missing.
	_, err = readerv1.NewReaderServiceClient(s.Conn(rpc.Reader)).Read(ctx, &readerv1.ReadRequest{Question: "?"})
	if meter.end(); err != nil {
		cli.Note("it cannot be asked yet: %s", explain.Error(err))
	}
	return added, nil
}

// meter keeps one line up to date on a terminal, and writes a line now and then to a log.
type meter struct {
	furthest   uint32
	shown      time.Time
	onTerminal bool
	open       bool // a line has not been ended
}

func newMeter() *meter { return &meter{onTerminal: cli.IsTerminal(os.Stderr)} }

func (m *meter) show(done, total uint32) {
	const logEvery = 2 * time.Second
	m.furthest = max(m.furthest, done)
	switch {
	case done == total && !m.open:
	case m.onTerminal:
		m.open = true
		fmt.Fprintf(os.Stderr, "\rpipit: read %d of %d files", done, total)
	case time.Since(m.shown) >= logEvery:
		m.shown = time.Now()
		cli.Note("read %d of %d files", done, total)
	}
}

func (m *meter) end() {
	if m.open {
		m.open = false
		fmt.Fprintln(os.Stderr)
	}
}

func noteSkipped(source *libraryv1.Source) {
	for _, skipped := range source.Skipped {
		cli.Note("skipped %s: %s", skipped.Path, skipped.Reason)
	}
	if more := int(source.SkippedCount) - len(source.Skipped); more > 0 {
		cli.Note("skipped %d more", more)
	}
}

func contents(source *libraryv1.Source) string {
	noun := "document"
	if source.Kind == "zim" {
		noun = "article"
	}
	if source.Documents != 1 {
		noun += "s"
	}
	text := strconv.Itoa(int(source.Documents)) + " " + noun
	if source.SkippedCount > 0 {
		text += fmt.Sprintf(", %d skipped", source.SkippedCount)
	}
	return text
}

func printJSON(message proto.Message) error {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	return cli.PrintJSON(json.RawMessage(encoded))
}

func listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "Show what is in the library, and what could not be read", Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		s, err := session.Start()
		if err != nil {
			return err
		}
		defer s.Close()
		listed, err := clientOf(s).List(command.Context(), &libraryv1.ListRequest{})
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(listed)
		case len(listed.Sources) == 0:
			cli.Note("the library is empty: add a folder or a ZIM file with `pipit library add PATH`")
		}
		var rows [][]string
		for _, source := range listed.Sources {
			noteSkipped(source)
			row := []string{source.Path, contents(source)}
			if source.Problem != "" {
				row = append(row, source.Problem)
			}
			rows = append(rows, row)
		}
		return cli.PrintTable(rows)
	}
	return command
}

func removeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rm PATH...",
		Short: "Take a folder or a file out of the library; your files are left alone",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			s, err := session.Start()
			if err != nil {
				return err
			}
			defer s.Close()
			for _, path := range paths {
				if path, err = filepath.Abs(path); err != nil {
					return err
				}
				if _, err := clientOf(s).Remove(command.Context(), &libraryv1.RemoveRequest{Path: path}); err != nil {
					return err
				}
				fmt.Println(cli.Printable("removed " + path + " from the library"))
			}
			return nil
		},
	}
}
