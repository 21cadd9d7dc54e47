// Package text is the plugin that translates and summarises, through the swarm.
package text

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pipit/plugins/sdk"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
	"pipit/services/platform/document"
	"pipit/services/platform/termux"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "text", Uses: []string{rpc.Swarm}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "translate", Effect: sdk.Read}, resolveTranslation, translate),
		sdk.DefineResolved(sdk.Action{Name: "summarize", Effect: sdk.Read}, resolveSummary, summarize),
	}}
}

type summarizeParams struct {
	Text      string `json:"text,omitempty" jsonschema:"the words themselves"`
	Clipboard bool   `json:"clipboard,omitempty" jsonschema:"take the text from the clipboard"`
	File      string `json:"file,omitempty" jsonschema:"take the text from this file"`
}

type translateParams struct {
	summarizeParams
	To string `json:"to,omitempty" slot:"name" jsonschema:"the language"`
}

// resolveSummary also reads "the clipboard" or a file's path given as the text, as in the answer to its question.
func resolveSummary(_ context.Context, call *sdk.Call, params summarizeParams) (summarizeParams, string, error) {
	said := strings.ToLower(strings.Trim(params.Text, " .?!"))
	switch {
	case call.IsOneOf(said, "clipboard_names"):
		params = summarizeParams{Clipboard: true}
	case document.FormatOf(said) != "" && (!strings.Contains(said, " ") || strings.ContainsAny(said[:1], "/~")):
		params = summarizeParams{File: strings.TrimRight(strings.TrimSpace(params.Text), ".?!")}
	case !params.Clipboard && params.File == "" && (said == "" || said == "this" || said == "that" || said == "it"):
		return params, "", &sdk.Question{Param: "text", Text: call.Say("what")}
	}
	return params, "", nil
}

var languages = map[string]string{"": "", "es": "es", "spanish": "es", "español": "es", "espanol": "es", "en": "en", "english": "en", "inglés": "en"}

func resolveTranslation(ctx context.Context, call *sdk.Call, params translateParams) (_ translateParams, _ string, err error) {
	to, known := languages[strings.ToLower(params.To)]
	if !known {
		return params, "", call.Fail("language", params.To)
	}
	params.To = to
	params.summarizeParams, _, err = resolveSummary(ctx, call, params.summarizeParams)
	return params, "", err
}

func (p summarizeParams) read(ctx context.Context, call *sdk.Call) (string, error) {
	switch {
	case p.File != "":
		// A plugin does not share the user's working folder.
		if path := strings.TrimPrefix(p.File, "~/"); !filepath.IsAbs(path) {
			p.File = filepath.Join(os.Getenv("HOME"), path)
		}
		return document.ReadFile(p.File)
	case p.Clipboard:
		content, err := termux.Clipboard(ctx)
		if err == nil && strings.TrimSpace(content) == "" {
			err = call.Fail("empty_clipboard")
		}
		return content, err
	}
	return p.Text, nil
}

func translate(ctx context.Context, call *sdk.Call, params translateParams) (sdk.Outcome, error) {
	return analyze(ctx, call, params.summarizeParams, &swarmv1.SubmitRequest{Roles: []string{"translation"}, To: params.To})
}

func summarize(ctx context.Context, call *sdk.Call, params summarizeParams) (sdk.Outcome, error) {
	return analyze(ctx, call, params, &swarmv1.SubmitRequest{Roles: []string{"summary"}})
}

// analyze waits for as long as a tool may. A job that takes longer goes on, and the reply says where to find it.
func analyze(ctx context.Context, call *sdk.Call, source summarizeParams, request *swarmv1.SubmitRequest) (_ sdk.Outcome, err error) {
	if request.Text, err = source.read(ctx, call); err != nil {
		return sdk.Outcome{}, err
	}
	// A long job must not hold up what is said next.
	request.Title, request.Spoken = source.File, len(request.Text) <= rpc.LongestRequest
	swarm := swarmv1.NewSwarmServiceClient(call.Dial(rpc.Swarm))
	submitted, err := swarm.Submit(ctx, request)
	if err != nil {
		return sdk.Outcome{}, err
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	if deadline, ok := ctx.Deadline(); ok {
		defer time.AfterFunc(time.Until(deadline)*9/10, stop).Stop()
	}
	job, err := analysis.Follow(waiting, swarm, submitted.Id, func(*swarmv1.Job) {})
	switch {
	case ctx.Err() != nil:
		_, err := swarm.Cancel(context.WithoutCancel(ctx), &swarmv1.CancelRequest{Id: submitted.Id})
		return sdk.Outcome{}, errors.Join(ctx.Err(), err)
	case err != nil && waiting.Err() != nil:
		return sdk.Outcome{Reply: call.Say("later", submitted.Id), Result: map[string]any{"job": submitted.Id, "state": "running"}}, nil
	case err != nil:
		return sdk.Outcome{}, err
	}
	report := analysis.ReportOf(job, "")
	if job.State != swarmv1.State_STATE_DONE {
		return sdk.Outcome{}, explainGaps(call, report, request.Text)
	}
	read := sdk.Document{Title: call.Say("the_text"), Location: source.File, Body: request.Text}
	if source.Clipboard {
		read.Title = call.Say("the_clipboard")
	} else if source.File != "" {
		read.Title = filepath.Base(source.File)
	}
	return sdk.Outcome{Reply: report.Summary + report.Translation, Result: report, Untrusted: true, Source: sdk.FromModel, Documents: []sdk.Document{read}}, nil
}

// explainGaps points to the rest of the report only if there is any. A sentence that was not translated stays in it, in brackets.
func explainGaps(call *sdk.Call, report analysis.Report, source string) error {
	reason := report.State
	if len(report.Gaps) > 0 {
		reason = report.Gaps[0].Reason
	}
	bare := strings.NewReplacer("[", "", "]", "", " ", "", "\n", "").Replace
	written := bare(report.Summary + report.Translation)
	if written == "" || written == bare(source) {
		return call.Fail("nothing", reason)
	}
	return call.Fail("failed", reason, report.Job)
}
