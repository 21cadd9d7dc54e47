package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pipit/clients/session"
	"pipit/clients/voice/ear"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
	"pipit/services/platform/explain"
)

// StdinText is standard input as UTF-8, whichever byte order mark it has.
func StdinText() io.Reader {
	return transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))
}

// takesText has a command that is given "-5" say how to pass it.
func takesText(command *cobra.Command) {
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand") {
			return fmt.Errorf("%w; if it is part of the text, put -- before the text", err)
		}
		return err
	})
}

// textOf joins the arguments. Without any, or given "-", it reads standard input, up to just past the limit.
func textOf(args []string, limit int64) (string, error) {
	if text := strings.Join(args, " "); text != "-" && (len(args) > 0 || IsTerminal(os.Stdin)) {
		return text, nil
	}
	text, err := io.ReadAll(io.LimitReader(StdinText(), limit+1))
	if int64(len(text)) > limit {
		return string(text), err
	}
	return strings.TrimSpace(string(text)), err
}

// transcribeFile gives the request in a recording, with a misheard command put right.
func transcribeFile(ctx context.Context, path, conversation string) (heard ear.Reading, err error) {
	err = hearFile(ctx, path, func(s *session.Session, wav *audio.Reader) error {
		heard, err = ear.Request(ctx, s, conversation, wav)
		return err
	})
	return heard, err
}

// hearFile takes "-" as standard input. It starts nothing for a file that it cannot read.
func hearFile(ctx context.Context, path string, hear func(*session.Session, *audio.Reader) error) error {
	file, err := audio.Open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	s, err := session.Start()
	if err != nil {
		return err
	}
	defer s.Close()
	if err := hear(s, file.Reader); err != nil {
		return fmt.Errorf("%s: %s", path, explain.Error(err))
	}
	if file.Position() < file.Length {
		Note("%s is cut short: it has %.1f of its %.1f seconds", path, file.Position().Seconds(), file.Length.Seconds())
	}
	return nil
}

// eachLine hands over the lines of standard input, until it or use gives io.EOF.
// One that is too long to be a request is cut just past the limit.
func eachLine(use func(string) error) error {
	signal.Reset(os.Interrupt, syscall.SIGTERM) // a read cannot be cancelled
	lines := bufio.NewReaderSize(StdinText(), rpc.LongestRequest+2)
	for {
		line, more, err := lines.ReadLine()
		text := string(line)
		for more && err == nil {
			_, more, _ = lines.ReadLine()
		}
		if err == nil {
			err = use(text)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
