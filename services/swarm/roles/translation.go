package roles

import (
	"context"
	"errors"
	"strings"
	"unicode"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/swarm/passage"
)

// Translation is the name of that role.
const Translation = "translation"

// translation goes a sentence at a time, which a small model does best and cannot cut short.
// The white space between sentences is kept, and one that fails stays as it was, in brackets.
func translation(ctx context.Context, w *Work) {
	const role = Translation
	cost := func(bytes int) float64 { return modelCost(bytes+40, bytes/3) }
	w.job.Expect(role, cost(passage.Size(w.sentences)))
	prompt := language().Translate[w.target()]
	translated := make([]string, len(w.sentences))
	var text strings.Builder
	next := 0
	each(ctx, len(translated), func(i int) {
		source := w.sentences[i].Text
		line, ok := source, true
		if strings.ContainsFunc(source, unicode.IsLetter) {
			line, ok = do(ctx, w, role, part("sentence", i), cost(len(source)), func(ctx context.Context) (string, error) { return w.translate(ctx, prompt, source) })
		}
		if !ok && ctx.Err() != nil {
			return
		} else if !ok {
			line = "[" + source + "]"
		}
		w.job.Update(func(r *swarmv1.Report) {
			for translated[i] = line; next < len(translated) && translated[next] != ""; next++ {
				if next > 0 {
					text.WriteString(w.request.Text[w.sentences[next-1].End:w.sentences[next].Start])
				}
				text.WriteString(translated[next])
			}
			r.Translation = text.String()
		})
	})
}

// translate stops a model that runs on, as a small one does on a sentence that is beyond it. Another try would only give nonsense that ends.
func (w *Work) translate(ctx context.Context, prompt Prompt, source string) (string, error) {
	runsOn := func(line string) bool { return len(line) > 40+2*len(source) }
	line, truncated, err := w.models.writeUntil(ctx, prompt.line("", source, 24+len(source)), runsOn)
	if err == nil && (line == "" || truncated || runsOn(line)) {
		err = errors.New("the chat model did not finish it")
	}
	return line, err
}

// target is the language asked for, or else the one that the text is not in.
func (w *Work) target() string {
	if w.request.To != "" {
		return w.request.To
	}
	spanish := 0
	for _, word := range passage.Words(passage.Join(w.sentences[:min(len(w.sentences), 50)])) {
		if language().common[word.Lower] {
			spanish--
		}
		if language().spanish[word.Lower] || strings.ContainsAny(word.Lower, "áíóúñ") {
			spanish++
		}
	}
	if spanish > 0 {
		return "en"
	}
	return "es"
}
