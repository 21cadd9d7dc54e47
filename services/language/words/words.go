// Package words splits a request into words, and holds what it takes to understand one in a language.
// A sentence carries its language, so the code that reads it names none.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word is one word of a request.
type Word struct {
	Text       string // in lower case, without the punctuation around it
	Start, End int    // in the request, with that punctuation
	Quoted     bool   // it stands between quotation marks
	Pause      bool   // a comma, a full stop or the like follows it
}

// OpensQuote reports whether the word is written with an opening quotation mark.
func (w Word) OpensQuote(source string) bool {
	first, _ := utf8.DecodeRuneInString(source[w.Start:w.End])
	return strings.ContainsRune(openers, first)
}

// Sentence is a request as words. A slice of it still knows the text that it came from.
type Sentence struct {
	Language *Language
	Source   string
	Words    []Word
}

const (
	pauses  = ".,;:!?…"
	openers = `"'“‘«` + "`"
	closers = `"'”’»` + "`"
)

// Split keeps a mark that stands alone, such as "+", as a word.
func (l *Language) Split(text string) Sentence {
	sentence := Sentence{Language: l, Source: text, Words: make([]Word, 0, len(text)/5+1)}
	start, before := -1, ' '
	for i, r := range text + " " {
		space := unicode.IsSpace(r)
		// A hyphen parts words, so that "wi-fi" and "5-minute" read as they are said. So does a percent sign.
		if start >= 0 && (space || before == '-' && r != '-' && strings.Trim(text[start:i], "-") != "" || r == '%' && unicode.IsDigit(before)) {
			sentence.add(start, i)
			start = -1
		}
		if before = r; start < 0 && !space {
			start = i
		}
	}
	sentence.markQuotes()
	return sentence
}

func (s *Sentence) add(start, end int) {
	written := s.Source[start:end]
	if unit := strings.TrimLeft(written, "-0123456789.,"); len(unit) < len(written) && s.Language.JoinedUnits[strings.ToLower(strings.TrimRight(unit, pauses))] {
		s.add(start, end-len(unit))
		s.add(end-len(unit), end)
		return
	}
	word := strings.TrimRight(strings.ToLower(strings.ReplaceAll(written, "’", "'")), pauses+closers+")-")
	pause := strings.ContainsAny(written[len(strings.TrimRight(written, pauses+closers+")-")):], pauses)
	if word = strings.TrimLeft(word, openers+"("); word != "" {
		s.Words = append(s.Words, Word{Text: word, Start: start, End: end, Pause: pause})
	} else if last := len(s.Words) - 1; last >= 0 && pause {
		s.Words[last].End, s.Words[last].Pause = end, true
	} else if strings.ContainsAny(written, "-()") {
		s.Words = append(s.Words, Word{Text: written, Start: start, End: end})
	}
}

// markQuotes needs both marks, since one alone is an apostrophe or an inch.
func (s *Sentence) markQuotes() {
	opened, single := -1, false
	for i, word := range s.Words {
		written := s.Source[word.Start:word.End]
		if first, _ := utf8.DecodeRuneInString(written); opened < 0 && strings.ContainsRune(openers, first) {
			opened, single = i, first == '\'' || first == '‘'
		}
		last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(written, pauses+")"))
		if opened >= 0 && strings.ContainsRune(closers, last) && single == (last == '\'' || last == '’') {
			for ; opened <= i; opened++ {
				s.Words[opened].Quoted = true
			}
			opened = -1
		}
	}
}

// Slice is the words from one index up to another.
func (s Sentence) Slice(from, to int) Sentence {
	return Sentence{s.Language, s.Source, s.Words[from:to]}
}

// From is the words from an index on.
func (s Sentence) From(index int) Sentence { return s.Slice(index, len(s.Words)) }

// Texts lists the words.
func (s Sentence) Texts() []string {
	texts := make([]string, len(s.Words))
	for i, word := range s.Words {
		texts[i] = word.Text
	}
	return texts
}

// Plain is the words without case or punctuation, as a recogniser would write them.
func (s Sentence) Plain() string { return strings.Join(s.Texts(), " ") }

// Verbatim is the words as they were written.
func (s Sentence) Verbatim() string {
	if len(s.Words) == 0 {
		return ""
	}
	return s.Source[s.Words[0].Start:s.Words[len(s.Words)-1].End]
}

// Bare is Verbatim without the punctuation at its ends.
func (s Sentence) Bare() string { return strings.Trim(s.Verbatim(), pauses+openers+"”’» ") }

// IsQuestion reports whether the sentence is written as one.
func (s Sentence) IsQuestion() bool { return strings.Contains(s.Verbatim(), "?") }

// Capitalised reports whether a word begins with a capital that the whole request does not have.
func (s Sentence) Capitalised(index int) bool {
	word := s.Words[index]
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(s.Source[word.Start:word.End], openers))
	return unicode.IsUpper(first) && word.Text != "i" && !strings.HasPrefix(word.Text, "i'") && strings.ContainsFunc(s.Source, unicode.IsLower)
}

// Hash names a feature that is made of several parts. It is FNV-1a, inline because it runs for every word many times.
func Hash(parts ...string) uint32 {
	hash := uint32(2166136261)
	for _, part := range parts {
		for i := range len(part) {
			hash = (hash ^ uint32(part[i])) * 16777619
		}
		hash = (hash ^ 0xff) * 16777619
	}
	return hash
}
