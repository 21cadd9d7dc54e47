package analysis

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	swarmv1 "pipit/proto/pipit/swarm/v1"
)

// Report is a job's report as it is printed in JSON. A role that was not asked for is left out.
type Report struct {
	Job             int64      `json:"job"`
	Source          string     `json:"source,omitempty"`
	State           string     `json:"state"`
	Words           uint32     `json:"words"`
	Sentiment       *Sentiment `json:"sentiment,omitempty"`
	Topics          []string   `json:"topics,omitzero"`
	Keywords        []string   `json:"keywords,omitzero"`
	KeywordSpans    []Span     `json:"keyword_spans,omitzero"`
	RelatedKeywords []string   `json:"related_keywords,omitzero"`
	Summary         string     `json:"summary,omitempty"`
	Answers         []Answer   `json:"answers,omitzero"`
	Translation     string     `json:"translation,omitempty"`
	Findings        []Finding  `json:"findings,omitempty"`
	Gaps            []Gap      `json:"gaps,omitempty"`
	// Text is what the offsets count in, where that is not the source as it stands.
	Text string `json:"text,omitempty"`
}

// Sentiment is the label, and each label's probability.
type Sentiment struct {
	Label    string  `json:"label"`
	Positive float64 `json:"positive"`
	Negative float64 `json:"negative"`
	Neutral  float64 `json:"neutral"`
}

// Span is a piece of the text. Start and End count bytes of UTF-8; CharStart and CharEnd, code points.
type Span struct {
	Text      string  `json:"text"`
	Start     *uint32 `json:"start,omitempty"`
	End       *uint32 `json:"end,omitempty"`
	CharStart *int    `json:"char_start,omitempty"`
	CharEnd   *int    `json:"char_end,omitempty"`
}

// Answer has an empty text, and no offsets, if the text does not answer the question.
type Answer struct {
	Question string `json:"question"`
	Answered bool   `json:"answered"`
	Span
	Sentence   string  `json:"sentence,omitempty"`
	Confidence float32 `json:"confidence"`
	// Nearest is the sentence that comes closest, where there is no answer.
	Nearest string `json:"nearest,omitempty"`
}

// Finding is what a user's own role wrote about the passage between two byte offsets.
type Finding struct {
	Role   string          `json:"role"`
	Start  uint32          `json:"start"`
	End    uint32          `json:"end"`
	Result json.RawMessage `json:"result"`
}

// Gap is a part of the report that is missing.
type Gap struct {
	Role   string `json:"role"`
	Part   string `json:"part"`
	Reason string `json:"reason"`
}

// StateOf gives "running", "done", "partial" or "cancelled".
func StateOf(job *swarmv1.Job) string {
	return strings.ToLower(strings.TrimPrefix(job.State.String(), "STATE_"))
}

// ReportOf describes a job. Without the text that it was given, offsets are in bytes only.
func ReportOf(job *swarmv1.Job, text string) Report {
	from := job.Report
	report := Report{Job: job.Id, Source: job.Title, State: StateOf(job), Words: from.GetWords(), Summary: from.GetSummary(), Translation: from.GetTranslation()}
	span := func(s *swarmv1.Span) Span {
		if s == nil {
			return Span{}
		}
		converted := Span{Text: s.Text, Start: &s.Start, End: &s.End}
		if int(s.End) <= len(text) {
			converted.CharStart = new(utf8.RuneCountInString(text[:s.Start]))
			converted.CharEnd = new(*converted.CharStart + utf8.RuneCountInString(s.Text))
		}
		return converted
	}
	if s := from.GetSentiment(); s != nil {
		round := func(p float32) float64 { return math.Round(float64(p)*1000) / 1000 }
		report.Sentiment = &Sentiment{s.Label, round(s.Positive), round(s.Negative), round(s.Neutral)}
	}
	if slices.Contains(job.FinishedRoles, "topics") {
		report.Topics = append([]string{}, from.GetTopics()...)
	}
	if slices.Contains(job.FinishedRoles, "keywords") {
		report.Keywords, report.KeywordSpans, report.RelatedKeywords = []string{}, []Span{}, append([]string{}, from.GetRelatedKeywords()...)
		for _, keyword := range from.GetKeywords() {
			report.Keywords, report.KeywordSpans = append(report.Keywords, keyword.Text), append(report.KeywordSpans, span(keyword))
		}
	}
	for _, a := range from.GetAnswers() {
		report.Answers = append(report.Answers, Answer{a.Question, a.Span != nil, span(a.Span), a.Sentence.GetText(), a.Confidence, a.Nearest.GetText()})
	}
	for _, f := range from.GetFindings() {
		report.Findings = append(report.Findings, Finding{f.Role, f.Start, f.End, json.RawMessage(f.Json)})
	}
	for _, g := range from.GetGaps() {
		report.Gaps = append(report.Gaps, Gap{g.Role, g.Part, g.Reason})
	}
	return report
}
