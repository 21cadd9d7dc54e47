package session

import (
	"cmp"
	"strings"

	agentv1 "pipit/proto/pipit/agent/v1"
)

// Report is a turn as clients print it in JSON.
type Report struct {
	ID     string `json:"id,omitempty"`
	Heard  string `json:"heard"`
	Reply  string `json:"reply"`
	Status string `json:"status"`
	Steps  []Step `json:"steps"`
	Source string `json:"source"`
	// Choices are short replies that answer it.
	Choices []string `json:"choices,omitempty"`
	// Warning is a fault that did not stop the turn.
	Warning string `json:"warning,omitempty"`
	// Answer is the bare words of a document that answer the question.
	Answer    string     `json:"answer,omitempty"`
	Citations []Citation `json:"citations,omitempty"`
}

// Citation is a sentence that a reply quotes, and the passage around it.
type Citation struct {
	Title    string `json:"title"`
	Location string `json:"location"`
	Text     string `json:"text"`
	Passage  string `json:"passage"`
}

// Step is one action of a turn.
type Step struct {
	Action string         `json:"action"`
	Params map[string]any `json:"params"`
	Tier   string         `json:"tier"`
	Result map[string]any `json:"result"`
}

// ReportOf describes the answer to what was heard.
func ReportOf(heard string, answer *agentv1.Answer) Report {
	report := Report{
		ID: answer.Id, Heard: cmp.Or(answer.Heard, heard), Reply: answer.Reply, Status: StatusName(answer.Status), Steps: []Step{}, Choices: answer.Choices,
		Source: SourceName(cmp.Or(answer.Source, agentv1.Source_SOURCE_NONE)), // a client's own sentence has none set
		Answer: answer.Answer, Warning: answer.Warning,
	}
	for _, cited := range answer.Citations {
		report.Citations = append(report.Citations, Citation{Title: cited.Title, Location: cited.Location, Text: cited.Text, Passage: cited.Passage})
	}
	for _, step := range answer.Steps {
		report.Steps = append(report.Steps, StepOf(step))
	}
	return report
}

// StatusName is a status as clients print it: "done", "needs_input".
func StatusName(status agentv1.Status) string {
	return strings.ToLower(strings.TrimPrefix(status.String(), "STATUS_"))
}

// SourceName is a source as clients print it: "tool", "model". It is empty if the source is not known.
func SourceName(source agentv1.Source) string {
	if source == agentv1.Source_SOURCE_UNSPECIFIED {
		return ""
	}
	return strings.ToLower(strings.TrimPrefix(source.String(), "SOURCE_"))
}

// StepOf describes one step.
func StepOf(step *agentv1.Step) Step {
	described := Step{Action: step.Action, Params: step.Params.AsMap(), Tier: step.Tier}
	if step.Result != nil {
		described.Result = step.Result.AsMap()
	}
	return described
}
