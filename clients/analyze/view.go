package analyze

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"pipit/clients/cli"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language"
	"pipit/services/platform/analysis"
)

// builtinRoles is also the order of a finished report.
var builtinRoles = []string{"summary", "sentiment", "topics", "keywords", "answers", "translation"}

// A log gets a line of progress this often.
const progressInterval = 10 * time.Second

// view prints one job: progress to stderr, and each role's result to stdout once it is whole.
type view struct {
	options
	text     string
	markedUp bool
	titled   bool

	printed    []string
	translated int // bytes of the translation that are printed
	terminal   bool
	progressAt time.Time
}

func (o options) view(text string, markedUp bool) *view {
	return &view{options: o, text: text, markedUp: markedUp, titled: o.markdown, terminal: cli.IsTerminal(os.Stderr), progressAt: time.Now()}
}

func (v *view) update(job *swarmv1.Job) {
	if job.State != swarmv1.State_STATE_RUNNING {
		return
	}
	if !v.json && !v.markdown {
		v.print(job, job.FinishedRoles)
	}
	line := fmt.Sprintf("job %d: %.0f%%, about %s left", job.Id, 100*job.Progress, language.English().Duration(roughly(job.Remaining.AsDuration())))
	if job.Waiting != "" {
		line = fmt.Sprintf("job %d waits: %s", job.Id, job.Waiting)
	} else if job.Remaining == nil {
		return
	}
	if v.terminal && v.translated == 0 {
		fmt.Fprint(os.Stderr, "\r\x1b[K", line)
	} else if !v.terminal && (time.Since(v.progressAt) >= progressInterval || job.Waiting != "") {
		v.progressAt = time.Now()
		cli.Note("%s", line)
	}
}

func roughly(d time.Duration) time.Duration {
	if d > 2*time.Minute {
		return d.Round(time.Minute)
	}
	return max(d, time.Second)
}

func (v *view) clearProgress() {
	if v.terminal && v.translated == 0 {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

func (v *view) finish(job *swarmv1.Job) error {
	if v.json {
		report := analysis.ReportOf(job, v.text)
		if v.markedUp {
			report.Text = v.text
		}
		if err := cli.PrintJSON(report); err != nil {
			return err
		}
	} else {
		v.print(job, job.Roles)
		if v.translated > 0 {
			fmt.Println()
		}
		if v.markdown && len(job.Report.GetGaps()) > 0 {
			v.section(job, "Missing", v.list(gaps(job)))
		}
	}
	for _, gap := range gaps(job) {
		cli.Note("missing: %s", gap)
	}
	if job.State == swarmv1.State_STATE_CANCELLED {
		cli.Note("job %d was cancelled", job.Id)
	}
	return nil
}

// gaps gives a line for each reason, since one fault often leaves many gaps.
func gaps(job *swarmv1.Job) (lines []string) {
	var reasons []string
	parts := map[string][]string{}
	for _, gap := range job.Report.GetGaps() {
		if parts[gap.Reason] == nil {
			reasons = append(reasons, gap.Reason)
		}
		parts[gap.Reason] = append(parts[gap.Reason], strings.TrimSpace(gap.Role+" ("+gap.Part+")"))
	}
	for _, reason := range reasons {
		lines = append(lines, strings.Join(parts[reason], ", ")+": "+reason)
	}
	return lines
}

// print shows those of the roles that it has not shown yet. The translation comes last, and grows as it is written.
func (v *view) print(job *swarmv1.Job, roles []string) {
	report := analysis.ReportOf(job, "")
	roles = slices.Clone(roles)
	slices.SortStableFunc(roles, func(a, b string) int {
		return cmp.Compare(uint(slices.Index(builtinRoles, a)), uint(slices.Index(builtinRoles, b)))
	})
	for _, role := range roles {
		if role != "translation" && !slices.Contains(v.printed, role) {
			v.printed = append(v.printed, role)
			v.section(job, strings.ToUpper(role[:1])+role[1:], v.body(report, role))
		}
	}
	if len(v.printed) >= len(job.Roles)-1 && len(report.Translation) > v.translated {
		v.clearProgress()
		if v.translated == 0 {
			v.heading(job, "Translation")
		}
		fmt.Print(v.escape(report.Translation[v.translated:]))
		v.translated = len(report.Translation)
	}
}

func (v *view) heading(job *swarmv1.Job, name string) {
	if v.titled && job.Title != "" {
		fmt.Printf("# %s\n\n", v.escape(job.Title))
	}
	if v.titled = false; v.markdown {
		fmt.Printf("## %s\n\n", v.escape(name))
	} else if len(job.Roles) > 1 {
		fmt.Println(cli.Printable(name))
	}
}

func (v *view) section(job *swarmv1.Job, name, body string) {
	if body == "" {
		return
	}
	v.clearProgress()
	v.heading(job, name)
	if len(job.Roles) > 1 && !v.markdown {
		body = "  " + strings.ReplaceAll(body, "\n", "\n  ")
	}
	if fmt.Println(body); len(job.Roles) > 1 || v.markdown {
		fmt.Println()
	}
}

func (v *view) body(report analysis.Report, role string) string {
	var items []string
	switch role {
	case "summary":
		return v.escape(report.Summary)
	case "sentiment":
		if s := report.Sentiment; s != nil {
			return fmt.Sprintf("%s (%.0f%%)", s.Label, 100*max(s.Positive, s.Negative, s.Neutral))
		}
	case "topics":
		return strings.Join(report.Topics, ", ")
	case "keywords":
		line := v.escape(oneLine(strings.Join(report.Keywords, ", ")))
		if len(report.RelatedKeywords) > 0 {
			line += " (related, not in the text: " + v.escape(strings.Join(report.RelatedKeywords, ", ")) + ")"
		}
		return line
	case "answers":
		for _, answer := range report.Answers {
			found := strings.Join(strings.Fields(answer.Text), " ")
			if answer.Confidence < 0.5 {
				found = "perhaps " + found
			}
			if !answer.Answered {
				found = "no answer found. The nearest sentence: " + strings.Join(strings.Fields(answer.Nearest), " ")
			}
			items = append(items, answer.Question+" — "+found)
		}
	}
	for _, finding := range report.Findings {
		if text := string(finding.Result); finding.Role == role {
			_ = json.Unmarshal(finding.Result, &text) // anything but a string is shown as JSON
			items = append(items, text)
		}
	}
	return v.list(items)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (v *view) list(items []string) string {
	for i, item := range items {
		if items[i] = v.escape(oneLine(item)); v.markdown {
			items[i] = "- " + items[i]
		}
	}
	return strings.Join(items, "\n")
}

// escape keeps text from being read as Markdown, or as commands to the terminal.
func (v *view) escape(text string) string {
	text = cli.Printable(strings.ReplaceAll(text, "\r\n", "\n"))
	if !v.markdown {
		return text
	}
	text = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#]").ReplaceAllString(text, `\$0`)
	return regexp.MustCompile(`(?m)^(\s*\d*)([-+=.)])`).ReplaceAllString(text, `$1\$2`)
}
