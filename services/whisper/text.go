package whisper

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// word is also used for a piece of one.
type word struct {
	text        string
	probability float64
}

// loopedTokens says how many of the last tokens are the decoder going round in a circle.
// People say a word or a digit several times, and a phrase twice, so a loop is longer than that.
func loopedTokens(tokens []int32) int {
	const fewestTokens, fewestRounds = 12, 3
	for length := 1; length*fewestRounds <= len(tokens); length++ {
		repeated := 0
		for i := len(tokens) - 1; i >= length && tokens[i] == tokens[i-length]; i-- {
			repeated++
		}
		if repeated+length >= max(fewestTokens, fewestRounds*length) {
			return repeated
		}
	}
	return 0
}

func meanLogProbability(pieces []word) float64 {
	sum := 0.0
	for _, piece := range pieces {
		sum += math.Log(piece.probability)
	}
	return sum / float64(max(len(pieces), 1))
}

// isInvented tells the "you" or "Thank you." that Whisper writes for noise, given its own probability that nobody speaks.
func isInvented(pieces []word, silence float64) bool {
	return silence > 0.5 && meanLogProbability(pieces) < -0.5
}

// Whisper learnt from subtitles, which describe sounds between these marks.
var closers = map[rune]rune{'[': ']', '(': ')', '*': '*', '♪': '♪'}

func hasLetters(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// wordsOf joins pieces, and leaves out what a subtitle has beside the words.
func wordsOf(pieces []word) []word {
	var words []word
	for _, piece := range pieces {
		if len(words) == 0 || strings.HasPrefix(piece.text, " ") {
			words = append(words, word{probability: 1})
		}
		last := &words[len(words)-1]
		last.text += strings.TrimPrefix(piece.text, " ")
		if hasLetters(piece.text) {
			last.probability = min(last.probability, piece.probability)
		}
	}
	words = withoutDescriptions(words)
	// A dash or ">>" marks a new speaker.
	for len(words) > 0 && !hasLetters(words[0].text) {
		words = words[1:]
	}
	for i := range words {
		words[i].text = strings.ToValidUTF8(strings.ReplaceAll(words[i].text, `"`, ""), "")
	}
	return slices.DeleteFunc(words, func(w word) bool { return w.text == "" || w.text == ">>" })
}

func withoutDescriptions(words []word) (kept []word) {
	var closer rune
	for _, w := range words {
		letters := []rune(w.text)
		// "(555) 010" is a telephone number, and a lone star is a product.
		describes := len(letters) > 0 && w.text != "*" && !strings.ContainsFunc(w.text, unicode.IsDigit)
		if closer == 0 && describes && closers[letters[0]] != 0 {
			closer, letters = closers[letters[0]], letters[1:]
		}
		if closer == 0 {
			kept = append(kept, w)
		} else if slices.Contains(letters, closer) {
			closer = 0
		}
	}
	return kept
}
