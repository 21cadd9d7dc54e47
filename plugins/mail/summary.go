package mail

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"pipit/plugins/sdk"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/services/language/search"
	"pipit/services/platform/plaintext"
)

// These keep three summaries within a tool's time limit on a phone that reads 100 tokens a second.
const (
	summed        = 3
	promptBytes   = 1200
	summaryTokens = 48
	summaryBytes  = 220 // a message this short is its own summary
	summaryTime   = 14 * time.Second
)

// sumUp has the model word each long message's summary. The model can call nothing,
// and where it is missing, late or makes things up, the message's opening stands in.
func (m *mailbox) sumUp(ctx context.Context, call *sdk.Call, letters []letter) error {
	writing, cancel := context.WithTimeout(ctx, summaryTime)
	defer cancel()
	usedModel := false
	for i := range letters {
		l := &letters[i]
		if err := m.read(l); err != nil {
			return err
		}
		text := sayable(l.Text)
		if l.Summary = plaintext.Opening(text, summaryBytes); len(text) > summaryBytes {
			usedModel = true
			read := plaintext.Opening(text, promptBytes)
			if written := summarize(writing, call, read); written != "" && isGrounded(written, l.From+" "+l.Subject+" "+text) {
				l.Summary, l.byModel = search.Supported(written, read, l.From)
			}
		}
	}
	if usedModel {
		_, _ = launcherv1.NewLauncherServiceClient(call.Dial(rpc.Launcher)).ReleaseModel(ctx, &launcherv1.ReleaseModelRequest{})
	}
	return nil
}

// told is the outcome that reads out some letters.
func told(sentences []string, result found) sdk.Outcome {
	outcome := sdk.Outcome{Reply: strings.Join(sentences, "\n"), Result: result, Untrusted: result.Count > 0}
	for _, l := range result.Messages {
		body := cmp.Or(sayable(l.Text), l.Subject)
		outcome.Documents = append(outcome.Documents, sdk.Document{Title: l.From + ": " + l.Subject, Body: body})
	}
	if slices.ContainsFunc(result.Messages, func(l letter) bool { return l.byModel }) {
		outcome.Source = sdk.FromModel
	}
	return outcome
}

func summarize(ctx context.Context, call *sdk.Call, text string) string {
	var written strings.Builder
	for part, err := range rpc.Receive(llmv1.NewLlmServiceClient(call.Dial(rpc.LLM)).Generate(ctx, &llmv1.GenerateRequest{
		Messages:  []*llmv1.Message{{Role: "system", Content: call.Say("summary_role")}, {Role: "user", Content: call.Say("summary_prompt", text)}},
		MaxTokens: summaryTokens,
	})) {
		if err != nil {
			return ""
		}
		written.WriteString(part.Text)
		if part.GetUsage().GetTruncated() { // keep its whole sentences
			line := plaintext.Line(written.String())
			return line[:strings.LastIndex(line, ". ")+1]
		}
	}
	return plaintext.Line(written.String())
}

// isGrounded holds if every figure and name in a summary, and most of its longer words, are in the source.
func isGrounded(summary, source string) bool {
	has := wordsOf(source)
	long, shared, opensSentence := 0, 0, true
	for token := range strings.FieldsSeq(summary) {
		isName := !opensSentence && len(token) > 1 && unicode.IsUpper([]rune(token)[0])
		for _, word := range wordsOf(token) {
			known := slices.Contains(has, word)
			if !known && (isName && len(word) > 1 || strings.ContainsFunc(word, unicode.IsDigit)) {
				return false
			}
			if len(word) > 4 {
				if long++; known {
					shared++
				}
			}
		}
		opensSentence = strings.ContainsAny(token[len(token)-1:], ".!?:")
	}
	return long > 0 && 2*shared >= long
}
