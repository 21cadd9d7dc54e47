// Package analyze is `pipit analyze`, the command line of the text swarm.
package analyze

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/cli"
	"pipit/clients/session"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
	"pipit/services/platform/explain"
	"pipit/services/platform/wallclock"
)

type options struct {
	json, markdown, detach, jobs bool
	only, questions              []string
	to, text                     string
	mayGoOnline                  func() error
	job, cancel                  int64
}

// Command is `pipit analyze`. mayGoOnline is asked before a URL is fetched.
func Command(mayGoOnline func() error) *cobra.Command {
	o := options{mayGoOnline: mayGoOnline}
	command := &cobra.Command{
		Use: "analyze [FILE | FOLDER | URL | -]...",
		Long: `Analyses plain text, Markdown or HTML of up to 2 MB. Results appear as they arrive.

The roles are sentiment, topics, keywords and summary; answers, given a --question;
translation, given --to; and any of your own in config.toml. A job outlives kills
and restarts. Ctrl-C cancels it. A report with gaps names them, and exits with 1.`,
		Example: `  pipit analyze article.txt --question "Who paid for it?"
  pipit analyze --only translation --to es --text "The shop opens at nine."
  pipit analyze --json notes/`,
		RunE: func(command *cobra.Command, args []string) error {
			return o.run(command.Context(), args, command.Flags().Changed("text"))
		},
	}
	flags := command.Flags()
	flags.BoolVar(&o.json, "json", false, "print JSON, a line for each source")
	flags.BoolVar(&o.markdown, "markdown", false, "print Markdown")
	flags.StringSliceVar(&o.only, "only", nil, "run only these `ROLES`")
	flags.StringArrayVarP(&o.questions, "question", "q", nil, "answer this from the text; may be repeated")
	flags.StringVar(&o.to, "to", "", "translate into es or en")
	flags.StringVar(&o.text, "text", "", "analyse this text")
	flags.BoolVar(&o.detach, "detach", false, "start the job, print its number and return")
	flags.BoolVar(&o.jobs, "jobs", false, "list the unfinished and recent jobs")
	flags.Int64Var(&o.job, "job", 0, "follow or show the job with this `number`")
	flags.Int64Var(&o.cancel, "cancel", 0, "cancel the job with this `number`")
	command.MarkFlagsMutuallyExclusive("json", "markdown")
	command.MarkFlagsMutuallyExclusive("text", "jobs", "job", "cancel")
	noFiles := cobra.ShellCompDirectiveNoFileComp
	_ = command.RegisterFlagCompletionFunc("to", cobra.FixedCompletions([]string{"es", "en"}, noFiles))
	_ = command.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(builtinRoles, noFiles))
	return command
}

func connect() (swarmv1.SwarmServiceClient, error) {
	s, err := session.Start()
	return swarmv1.NewSwarmServiceClient(s.Conn(rpc.Swarm)), err
}

func (o options) run(ctx context.Context, args []string, hasText bool) error {
	managing := o.jobs || o.job != 0 || o.cancel != 0
	if len(args) > 0 && (hasText || managing) {
		return cli.Usage("give a file, or one of --text, --jobs, --job and --cancel, not both")
	}
	if managing {
		return o.manage(ctx)
	}
	sources, err := o.sources(args, hasText)
	if err != nil {
		return err
	}
	var failure error
	for _, source := range sources {
		err := o.analyze(ctx, source, len(sources) > 1)
		if err != nil && (len(sources) == 1 || ctx.Err() != nil || status.Code(err) == codes.InvalidArgument) {
			return err
		}
		if err != nil {
			if failure = cli.ErrReported; !errors.Is(err, cli.ErrReported) {
				cli.Note("%v", err)
			}
		}
	}
	return failure
}

func (o options) analyze(ctx context.Context, source source, oneOfMany bool) error {
	text, err := source.read(ctx)
	if err != nil {
		return err
	}
	swarm, err := connect()
	if err != nil {
		return err
	}
	submitted, err := swarm.Submit(ctx, &swarmv1.SubmitRequest{Text: text, Title: strings.ToValidUTF8(source.name, "?"), Roles: o.only, Questions: o.questions, To: o.to})
	if err != nil {
		return err
	}
	if o.detach {
		fmt.Println(submitted.Id)
		return nil
	}
	view := o.view(text, source.markedUp)
	view.titled = view.titled || oneOfMany
	if err = follow(ctx, swarm, submitted.Id, view); ctx.Err() != nil {
		_, err = swarm.Cancel(context.WithoutCancel(ctx), &swarmv1.CancelRequest{Id: submitted.Id})
		return errors.Join(ctx.Err(), err)
	}
	return err
}

func follow(ctx context.Context, swarm swarmv1.SwarmServiceClient, id int64, view *view) error {
	job, err := analysis.Follow(ctx, swarm, id, view.update)
	view.clearProgress()
	if err != nil && job != nil {
		return fmt.Errorf("%s; the job is kept: `pipit analyze --job %d` takes it up again", explain.Error(err), id)
	} else if err != nil {
		return err
	}
	if err := view.finish(job); err != nil || job.State == swarmv1.State_STATE_DONE {
		return err
	}
	return cli.ErrReported
}

func (o options) manage(ctx context.Context) error {
	swarm, err := connect()
	switch {
	case err != nil:
		return err
	case o.job != 0:
		return follow(ctx, swarm, o.job, o.view("", false))
	case o.cancel != 0:
		_, err := swarm.Cancel(ctx, &swarmv1.CancelRequest{Id: o.cancel})
		return err
	}
	listed, err := swarm.ListJobs(ctx, &swarmv1.ListJobsRequest{})
	if err != nil {
		return err
	}
	rows, jobs, zone := [][]string{{"JOB", "STATE", "DONE", "SUBMITTED", "SOURCE"}}, []any{}, wallclock.Zone()
	for _, job := range listed.Jobs {
		submitted := job.Submitted.AsTime().In(zone)
		rows = append(rows, []string{fmt.Sprint(job.Id), analysis.StateOf(job), fmt.Sprintf("%.0f%%", 100*job.Progress), submitted.Format("Jan 2 15:04"), job.Title})
		jobs = append(jobs, map[string]any{"job": job.Id, "state": analysis.StateOf(job), "progress": job.Progress, "submitted": submitted, "source": job.Title})
	}
	if o.json {
		return cli.PrintJSON(map[string]any{"jobs": jobs})
	}
	return cli.PrintTable(rows)
}
