package roles

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
	"pipit/services/swarm/facts"
)

// Translation is the name of that role.
const Translation = "translation"

// direction is the way that a translation goes.
type direction struct{ from, to facts.Language }

func (d direction) prompt() Prompt { return language().Translate[string(d.to)] }

// translation goes a sentence at a time, which a small model does best and cannot cut short.
// The white space between sentences is kept, and one that fails stays as it was, in brackets.
func translation(ctx context.Context, w *Work) {
	const role = Translation
	cost := func(bytes int) float64 { return modelCost(bytes+40, bytes/3) }
	w.job.Expect(role, cost(passage.Size(w.sentences)))
	way := w.direction()
	_, fit := do(ctx, w, role, "the whole text", 0, func(ctx context.Context) (bool, error) { return true, w.models.requireTranslator(ctx, way) })
	if !fit {
		return
	}
	translated := make([]string, len(w.sentences))
	var text strings.Builder
	next := 0
	each(ctx, len(translated), func(i int) {
		source := w.sentences[i].Text
		line, ok := source, true
		if strings.ContainsFunc(source, unicode.IsLetter) {
			line, ok = do(ctx, w, role, part("sentence", i), cost(len(source)), func(ctx context.Context) (string, error) { return w.models.translate(ctx, way, source) })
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
func (m Models) translate(ctx context.Context, way direction, source string) (string, error) {
	runsOn := func(line string) bool { return len(line) > 40+2*len(source) }
	line, usage, err := m.writeUntil(ctx, way.prompt().line(source, 24+len(source)), runsOn)
	if err != nil {
		return "", err
	}
	if line == "" || usage.GetTruncated() || runsOn(line) {
		return "", errors.New("the chat model did not finish it")
	}
	// Another model may have taken over since the job began.
	if err := m.requirePass(ctx, way, usage.GetModel()); err != nil {
		return "", err
	}
	if err := way.check(source, line); err != nil {
		return "", fmt.Errorf("the chat model's translation was held back, as %w", err)
	}
	return line, nil
}

func (d direction) check(source, translation string) error {
	return facts.CheckTranslation(facts.Read(source, d.from), facts.Read(translation, d.to))
}

// direction is into the language asked for, or else the one that the text is not in.
func (w *Work) direction() direction {
	to := facts.Language(w.request.To)
	if to == facts.English || to == "" && languageOf(passage.Join(w.sentences[:min(len(w.sentences), 50)])) == facts.Spanish {
		return direction{facts.Spanish, facts.English}
	}
	return direction{facts.English, facts.Spanish}
}

func languageOf(text string) facts.Language {
	spanish := 0
	for _, word := range passage.Words(text) {
		if language().common[word.Lower] {
			spanish--
		}
		if language().spanish[word.Lower] || strings.ContainsAny(word.Lower, "áíóúñ") {
			spanish++
		}
	}
	if spanish > 0 {
		return facts.Spanish
	}
	return facts.English
}
