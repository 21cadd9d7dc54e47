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
	// A summary has a sentence for each passage, up to this many.
	mostSentences = 4
)

// summary has the chat model sum a short text up. Of a longer one the encoder picks the key sentences, and the model shortens the long ones.
func summary(ctx context.Context, w *Work) {
	const role = "summary"
	if size := passage.Size(w.sentences); size <= shortBytes {
		cost := modelCost(size+80, 28)
		w.job.Expect(role, cost)
		line, _ := do(ctx, w, role, part("passage", 0), cost, func(ctx context.Context) (string, error) { return w.sumUp(ctx, passage.Join(w.sentences)) })
		w.job.Update(func(r *swarmv1.Report) { r.Summary = line })
		return
	}
	passages := passage.Divide(w.sentences, min(len(w.passages), mostSentences))
	cost := modelCost(longSentenceBytes, 10)
	w.job.Expect(role, cost*float64(len(passages)))
	if !w.read(ctx, role) {
		return
	}
	lines := make([]string, len(passages))
	each(ctx, len(lines), func(i int) {
		lines[i], _ = do(ctx, w, role, part("passage", i), cost, func(ctx context.Context) (string, error) { return w.shorten(ctx, w.keySentence(passages[i])) })
	})
	w.job.Update(func(r *swarmv1.Report) { r.Summary = joinLines(lines) })
}

// sumUp has the chat model write one sentence. If the text does not support that, the text's own nearest sentence stands.
func (w *Work) sumUp(ctx context.Context, text string) (string, error) {
	enough := func(written string) bool { return len(sentence.Split(written)) > 1 || inventsName(written, text) }
	written, usage, err := w.models.writeUntil(ctx, language().Summarize.line(text, sentenceTokens), enough)
	if err != nil {
		return "", err
	}
	line, err := wholeSentence(written)
	if err != nil {
		return wholeSentence(text)
	}
	if _, supported := search.Supported(line, text, ""); supported && !usage.GetTruncated() && !inventsName(line, text) && isFaithful(line, text) {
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
