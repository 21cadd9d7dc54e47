package ear

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	values "pipit/services/language"
)

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// plainWords gives a text's words as Vosk would write them: in lower case, with no punctuation around them.
func plainWords(text string) []string {
	words := strings.Fields(strings.ToLower(text))
	for i, word := range words {
		words[i] = strings.TrimFunc(word, isMark)
	}
	return words
}

func plain(text string) string { return strings.Join(plainWords(text), " ") }

func lastWord(text string) string {
	text = plain(text)
	return text[strings.LastIndexByte(text, ' ')+1:]
}

func contains(text, words string) bool { return strings.Contains(" "+text+" ", " "+words+" ") }

func hasFigures(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func capitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

func isCapitalised(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first)
}

// endMarks is the punctuation after a word.
func endMarks(word string) string { return word[len(strings.TrimRight(word, ",.?!")):] }

// token is a word, or a number under a hundred. Its key is the same whichever recogniser wrote it.
type token struct {
	written, key string
	// probability is Whisper's, and zero for Vosk's words.
	probability float64
}

// keyOf keeps an apostrophe, since "were" and "we're" are worth choosing between.
func keyOf(word string) string {
	return strings.Map(func(r rune) rune {
		if isMark(r) && r != '\'' {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

func tokensOf(text string) (tokens []token) {
	written, keys := strings.Fields(text), strings.Fields(text)
	for i, word := range written {
		keys[i] = keyOf(word)
	}
	for at := 0; at < len(written); {
		key, length := keys[at], 1
		if key != "" {
			key, length = numberKey(keys[at:])
		}
		tokens = append(tokens, token{written: strings.Join(written[at:at+length], " "), key: key})
		at += length
	}
	return tokens
}

// numberKey is the same for "seven" and "7", and for "seventh" and "7th". Any other word is its own key.
func numberKey(keys []string) (key string, used int) {
	if place, used := values.English().LeadingOrdinal(keys); used > 0 {
		return strconv.Itoa(place) + "th", used
	}
	if number, used := values.English().LeadingSmall(keys); used > 0 && !hasFigures(keys[0]) {
		return strconv.Itoa(number), used
	}
	return keys[0], 1
}

func joinedKeys(tokens []token) string {
	var keys strings.Builder
	for _, t := range tokens {
		keys.WriteString(t.key)
	}
	return keys.String()
}

var possessives = strings.NewReplacer("'s", "s", "s'", "s")

// sounds is the same for "into" and "in to", and for "farmers" and "farmer's", which no ear can tell apart.
func sounds(tokens []token) string { return possessives.Replace(joinedKeys(tokens)) }

func writtenOut(tokens []token) string {
	var words []string
	for _, t := range tokens {
		words = append(words, t.written)
	}
	return strings.Join(words, " ")
}

// difference is a run of one text's tokens, and what another has in its place.
type difference struct {
	from, to int
	other    []token
}

// differences aligns two texts on the most tokens that they share.
func differences(ours, theirs []token) (all []difference) {
	// shared[i][j] is for ours[i:] and theirs[j:].
	shared := make([][]int, len(ours)+1)
	for i := range shared {
		shared[i] = make([]int, len(theirs)+1)
	}
	for i := range slices.Backward(ours) {
		for j := range slices.Backward(theirs) {
			shared[i][j] = max(shared[i+1][j], shared[i][j+1])
			if ours[i].key == theirs[j].key {
				shared[i][j] = shared[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(ours) || j < len(theirs); i, j = i+1, j+1 {
		from, theirFrom := i, j
		for i < len(ours) && j < len(theirs) && ours[i].key != theirs[j].key {
			if shared[i+1][j] >= shared[i][j+1] {
				i++
			} else {
				j++
			}
		}
		if i == len(ours) || j == len(theirs) {
			i, j = len(ours), len(theirs)
		}
		if sounds(ours[from:i]) != sounds(theirs[theirFrom:j]) {
			all = append(all, difference{from, i, theirs[theirFrom:j]})
		}
	}
	return all
}
