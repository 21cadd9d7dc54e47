package tts

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// A long sentence is said in pieces, so that it starts as soon as a short one and takes no more memory.
const (
	longestWords    = 200 // bytes
	longestPhonemes = 600 // bytes; a symbol that is spelled out has many
)

// phonemizer has espeak-ng write the phonemes that Piper's voices are trained on.
type phonemizer struct{ spare spare }

func phonemeCommand(accent string) ([]string, error) {
	program, err := espeakProgram()
	return []string{program, "-q", "--ipa", "--stdin", "-b", "1", "-v", accent}, err
}

func (p *phonemizer) prepare(accent string) {
	if command, err := phonemeCommand(accent); err == nil {
		p.spare.prepare(command)
	}
}

// pieces gives the phonemes of one sentence. An error is the last item.
func (p *phonemizer) pieces(ctx context.Context, accent, line string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, words := range divide(line, longestWords) {
			phonemes, err := p.transcribe(ctx, accent, words)
			if err != nil {
				yield("", err)
				return
			}
			for _, piece := range divide(phonemes, longestPhonemes) {
				if !yield(piece, nil) {
					return
				}
			}
		}
	}
}

func (p *phonemizer) transcribe(ctx context.Context, accent, words string) (string, error) {
	command, err := phonemeCommand(accent)
	if err != nil {
		return "", err
	}
	espeak, err := p.spare.take(ctx, command)
	if err != nil {
		return "", err
	}
	defer espeak.discard()
	// A stop inside a sentence is an abbreviation's, at which espeak-ng would pause. A failure to write shows in the exit.
	_, _ = io.WriteString(espeak.in, strings.ReplaceAll(words, ". ", " ")+"\n")
	_ = espeak.in.Close()
	written, err := io.ReadAll(espeak.out)
	if err = cmp.Or(espeak.wait(), err); err != nil {
		return "", fmt.Errorf("espeak-ng gave no phonemes: %w", err)
	}
	return punctuate(string(written), words), nil
}

// espeak-ng marks a word of another language like this: (fr)…(en).
var languageMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\([a-z-]+\)`) })

// punctuate puts back what gives the voice its pauses and its tune. espeak-ng writes a clause a line, with no marks.
func punctuate(written, words string) string {
	var clauses []string
	for line := range strings.Lines(languageMark().ReplaceAllString(written, "")) {
		if line = strings.TrimSpace(line); line != "" {
			clauses = append(clauses, line)
		}
	}
	if len(clauses) == 0 {
		return ""
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(words, `"'”’) `))
	if !strings.ContainsRune(",;:!?", last) {
		last = '.'
	}
	return strings.Join(clauses, ", ") + string(last)
}

// divide cuts a text into pieces of at most that many bytes: after a comma if it can, or else at a space.
func divide(text string, longest int) (pieces []string) {
	for len(text) > longest {
		end := strings.LastIndex(text[:longest], ", ") + 1
		if end < longest/4 {
			end = strings.LastIndex(text[:longest], " ")
		}
		if end <= 0 {
			for end = longest; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pieces, text = append(pieces, text[:end]), strings.TrimSpace(text[end:])
	}
	if text == "" {
		return pieces
	}
	return append(pieces, text)
}
