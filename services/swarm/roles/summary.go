package roles

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
	"pipit/services/language/search"
	"pipit/services/platform/sentence"
	"pipit/services/swarm/facts"
)

const (
	sentenceTokens = 80
	// A summary has at most this many sentences; more are combined, this many at a time.
	mostSentences = 4
)

// summary has each passage summed up in a sentence, then those sentences in stages, until few are left.
func summary(ctx context.Context, w *Work) {
	const role = "summary"
	cost := modelCost(digestBytes+80, 28)
	w.job.Expect(role, cost*float64(len(w.passages)+len(w.passages)/(mostSentences+1)*2))
	if passage.Size(w.sentences) > shortBytes && !w.read(ctx, role) {
		return
	}
	sumUp := func(name, text, instruction string) string {
		line, _ := do(ctx, w, role, name, modelCost(len(text)+80, 28), func(ctx context.Context) (string, error) { return w.sumUp(ctx, text, instruction) })
		return line
	}
	lines := make([]string, len(w.passages))
	each(ctx, len(lines), func(i int) { lines[i] = sumUp(part("passage", i), w.digest(w.passages[i]), language().Summarize) })
	for stage := 1; len(lines) > mostSentences; stage++ {
		groups := (len(lines) + mostSentences - 1) / mostSentences
		combined := make([]string, groups)
		each(ctx, groups, func(i int) {
			if text := joinLines(lines[i*len(lines)/groups : (i+1)*len(lines)/groups]); text != "" {
				combined[i] = sumUp(part(part("stage", stage)+", group", i), text, language().Combine)
			}
		})
		lines = combined
	}
	w.job.Update(func(r *swarmv1.Report) { r.Summary = joinLines(lines) })
}

// sumUp has the chat model write one sentence. If the text does not support that, the text's own nearest sentence stands.
func (w *Work) sumUp(ctx context.Context, text, instruction string) (string, error) {
	request := language().Digest.line(text, "\n\n"+instruction, sentenceTokens)
	request.Stop = append(request.Stop, ". ")
	namesAStranger := func(line string) bool { return inventsName(line, w.request.Text) }
	written, usage, err := w.models.writeUntil(ctx, request, namesAStranger)
	if err != nil {
		return "", err
	}
	line, err := wholeSentence(written)
	if err != nil {
		return wholeSentence(text)
	}
	if _, supported := search.Supported(line, text, ""); supported && !usage.GetTruncated() && !namesAStranger(line) && isFaithful(line, text) {
		return line, nil
	}
	return wholeSentence(search.Nearest(line, text))
}

// inventsName reports whether a sentence has a capitalised word, after its first, that the source lacks.
func inventsName(line, source string) bool {
	for i, word := range strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		first, _ := utf8.DecodeRuneInString(word)
		if unicode.IsUpper(first) && i > 0 && !strings.Contains(source, word) && !strings.Contains(source, strings.ToLower(word)) {
			return true
		}
	}
	return false
}

// isFaithful reports whether a sentence keeps the numbers, times and negations of what the model read, and brings in nothing new.
func isFaithful(line, read string) bool {
	changed := facts.CheckSummary(facts.Read(read, languageOf(read)), facts.Read(line, languageOf(line)), tellingStem)
	return changed == nil && !inventsPhrase(line, read)
}

// inventsPhrase reports whether a sentence has two telling words in a row that the source lacks, such as
// "marine biologist". One alone is usually a rewording.
func inventsPhrase(line, source string) bool {
	known := map[string]bool{"": true}
	for _, word := range passage.Words(strings.ReplaceAll(source, "-", " ")) {
		known[word.Stem()] = true
	}
	previousIsNew := false
	for _, word := range passage.Words(strings.ReplaceAll(line, "-", " ")) {
		isNew := !known[tellingStem(word.Lower)]
		if isNew && previousIsNew {
			return true
		}
		previousIsNew = isNew
	}
	return false
}

// tellingStem is "" for a word that says little.
func tellingStem(word string) string {
	if language().common[word] || language().spanish[word] {
		return ""
	}
	return passage.Word{Lower: word}.Stem()
}

// wholeSentence gives the first sentence of what was written, with its stop.
func wholeSentence(text string) (string, error) {
	sentences := sentence.Split(text)
	if len(sentences) == 0 {
		return "", errors.New("there is nothing to sum up")
	}
	if text = strings.TrimSpace(sentences[0]); strings.TrimRight(text, `.!?"”`) == text {
		text += "."
	}
	return text, nil
}

// joinLines leaves out the lines that failed, and repeats.
func joinLines(lines []string) string {
	var kept []string
	for _, line := range lines {
		if line != "" && !slices.Contains(kept, line) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}
