// Package cli is the pipit command. Results go to stdout and progress to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/services/platform/explain"
)

// The exit codes.
const (
	exitDone    = 0
	exitFailed  = 1
	exitUsage   = 2
	exitWaiting = 3
)

// exitCode ends a command that has already said what there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// ErrReported fails a command that has already said why.
var ErrReported error = exitCode(exitFailed)

// Usage is the error for a command that was called wrongly.
func Usage(format string, values ...any) error {
	return explain.Statusf(codes.InvalidArgument, format, values...)
}

// Main runs the command line and returns its exit code. pipitd passes the heavy
// commands; without them, a call for one is handed over to pipitd.
func Main(args []string, heavy ...*cobra.Command) int {
	if name := heavyCommand(args); name != "" && len(heavy) == 0 {
		handOver(name, args)
		return exitFailed
	}
	root := Group("pipit",
		askCommand(), chatCommand(), historyCommand(), routeCommand(), toolCommand(), transcribeCommand(), sayCommand(),
		upCommand(), downCommand(), statusCommand(), consoleCommand())
	root.Short = "An offline voice and chat agent"
	root.Long = `pipit is an offline voice and chat agent. A command starts what it needs.

Exit codes: 0 done, 1 failed, 2 wrong call, 3 waiting for an answer.
PIPIT_HOME holds config.toml, state, sockets and logs; unset, the XDG folders do.`
	root.Example = `  pipit ask set a timer for ten minutes
  pipit ask --audio request.wav --speak-to reply.wav
  pipit chat`
	root.AddCommand(withHeavy(heavy)...)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(args)
	wellFormed := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := command.ValidateFlagGroups()
		wellFormed = err == nil
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends a command that ignores the first
	command, err := root.ExecuteContextC(ctx)
	if code, said := errors.AsType[exitCode](err); said || err == nil {
		return int(code)
	}
	switch {
	case ctx.Err() != nil:
		Note("interrupted")
	case !wellFormed:
		Note("%v\nSee `%s --help`.", err, command.CommandPath())
		return exitUsage
	default:
		if Note("%v", err); status.Code(err) == codes.InvalidArgument {
			return exitUsage
		}
	}
	return exitFailed
}

// Group makes a command that only holds others, and refuses a name that is not among them.
func Group(name string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, SuggestionsMinimumDistance: 2, RunE: func(group *cobra.Command, _ []string) error { return group.Help() }}
	group.Args = func(group *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		if similar := group.SuggestionsFor(args[0]); len(similar) > 0 {
			return fmt.Errorf("there is no command %q; did you mean %q?", args[0], similar[0])
		}
		return fmt.Errorf("there is no command %q", args[0])
	}
	group.AddCommand(commands...)
	return group
}
