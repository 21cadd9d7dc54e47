package words

import (
	"slices"
	"strings"
	"unicode"
)

// Nothing marks where the name ends in "text Ana Silva running late", so this is a small grammar of how people are named.

// NameEnd gives the index after the person or people whom a sentence names from an index on.
func NameEnd(s Sentence, from int) int {
	end := onePerson(s, from)
	for next := end; next < len(s.Words)-1 && next > from; {
		joined := s.Words[next].Text == "and"
		if joined {
			next++
		} else if !s.Words[next-1].Pause {
			break
		}
		if word, language := s.Words[next].Text, s.Language; !IsPerson(s, next) ||
			language.IsOrdinary(word) && !s.Capitalised(next) && !language.IsPerson(word) && !language.Determiners[word] { // "and tell Jo"
			break
		}
		// In "Al, Bo and Cy" the comma counts only once the "and" has come.
		if next = onePerson(s, next); joined {
			return next
		}
	}
	return end
}

// IsPerson reports whether the words from an index on begin by naming somebody, as "my cousin" and "Ana" do and "my bank" does not.
func IsPerson(s Sentence, from int) bool {
	language := s.Language
	for at := from; at < onePerson(s, from); at++ {
		word := strings.TrimSuffix(s.Words[at].Text, "'s")
		if language.IsPerson(word) || language.Pronouns[word] || !language.IsOrdinary(word) || at > 0 && s.Capitalised(at) && !language.NotInNames[word] {
			return true
		}
	}
	return false
}

func onePerson(s Sentence, from int) int {
	language, at := s.Language, from
	if end := addressEnd(s, from); end > from {
		return end
	}
	if language.Pronouns[s.Words[at].Text] {
		return at + 1
	}
	if language.Determiners[s.Words[at].Text] && at+1 < len(s.Words) {
		return describedEnd(s, at+1)
	}
	if language.Titles[s.Words[at].Text] && at+1 < len(s.Words) && !language.IsOrdinary(s.Words[at+1].Text) || language.Titles[s.Words[at].Text] && capitalisedNext(s, at) {
		if !s.Words[at].Pause || len(s.Words[at].Text) <= 4 { // "Dr." ends nothing
			at++
		}
	}
	for names := 1; ; names++ {
		switch next := at + 1; {
		case next == len(s.Words) || s.Words[at].Pause || s.Words[next].Quoted != s.Words[at].Quoted:
			return next
		case s.Words[at].End == s.Words[next].Start, s.Words[at].Quoted: // Mary-Jane
		case strings.HasSuffix(s.Words[at].Text, "'s") && language.IsPerson(s.Words[next].Text):
			return describedEnd(s, next)
		case language.IsPerson(s.Words[at].Text) && !s.Capitalised(next):
			return describedEnd(s, at)
		case names == 3 || !isSurname(s, next):
			return next
		}
		at++
	}
}

func capitalisedNext(s Sentence, at int) bool {
	return at+1 < len(s.Words) && s.Capitalised(at+1) && !s.Language.NotInNames[s.Words[at+1].Text]
}

// addressEnd takes a phone number, or an address that is being spelled.
func addressEnd(s Sentence, from int) int {
	end := from
	for ; end < len(s.Words) && s.Language.isFigures(s.Words[end].Text); end++ {
		if end > from && len(s.Words[end-1].Text) > 2 && !s.Language.IsDigitWord(s.Words[end-1].Text) && s.Language.IsDigitWord(s.Words[end].Text) {
			break // the "ten" of "text 5550123 ten minutes late"
		}
		if s.Words[end].Pause {
			return end + 1
		}
	}
	if end > from {
		return end
	}
	said := s.Slice(from, min(from+9, len(s.Words))).Texts()
	at := slices.Index(said, "at")
	for i := len(said) - 2; at > 0 && at <= 3 && i > at+1; i-- {
		if said[i] == "dot" {
			return from + i + 2
		}
	}
	return from
}

func (l *Language) isFigures(word string) bool {
	return strings.Trim(word, "+()-0123456789") == "" && strings.ContainsFunc(word, unicode.IsDigit) || l.IsDigitWord(word)
}

// describedEnd reads what follows "my" or "the": up to the last word for a person in "my soccer team", and any name after it.
func describedEnd(s Sentence, from int) int {
	language, end := s.Language, from+1
	for at := from; at < min(from+4, len(s.Words)); at++ {
		word := s.Words[at].Text
		if at > from && (language.NotInNames[word] || s.Words[at-1].Pause || s.Words[at].Quoted) {
			break
		}
		if language.IsPerson(word) || at > from && s.Words[at-1].End == s.Words[at].Start {
			end = at + 1
		} else if language.IsPerson(s.Words[end-1].Text) {
			break
		}
	}
	if rest := s.Slice(end, min(end+2, len(s.Words))).Plain(); rest == "in law" || rest == "in laws" {
		return end + 2
	}
	if end < len(s.Words) && !s.Words[end-1].Pause && !s.Words[end].Quoted && isSurname(s, end) {
		return end + 1
	}
	return end
}

// isSurname goes by the word itself and by the one after it: in "tell Ana Tom is late" it is a subject.
func isSurname(s Sentence, at int) bool {
	language, word := s.Language, s.Words[at]
	if language.NotInNames[word.Text] || !unicode.IsLetter([]rune(word.Text)[0]) || s.Capitalised(at-1) && at > 1 && !s.Capitalised(at) {
		return false
	}
	ordinary := language.IsOrdinary(strings.TrimSuffix(word.Text, "'s"))
	if at+1 == len(s.Words) || word.Pause {
		return !ordinary || s.Capitalised(at) && s.Capitalised(at-1) && !language.Greetings[word.Text]
	}
	next := s.Words[at+1].Text
	if ordinary {
		return s.Capitalised(at) && s.Capitalised(at-1) && language.AfterNames[next] && !language.Greetings[word.Text]
	}
	if strings.HasSuffix(word.Text, "'s") {
		return language.IsPerson(next) || language.Messages[next]
	}
	// "Can you come" and "is it ready" begin a message, and "can come" only goes on with one.
	asks := at+2 < len(s.Words) && language.Asking.Subjects[s.Words[at+2].Text]
	return (!language.Asking.Auxiliaries[next] || asks) && !language.Predicates[next]
}

// isPersonWhole is for the names that ProperName cannot see to be one: "her", "mother in law", "al and bo".
func isPersonWhole(s Sentence) bool {
	language := s.Language
	first := s.Words[0].Text
	if language.Determiners[first] && len(s.Words) > 1 {
		first = s.Words[1].Text
	}
	return (!language.NotInNames[first] || language.Pronouns[s.Words[0].Text]) && NameEnd(s, 0) == len(s.Words)
}
