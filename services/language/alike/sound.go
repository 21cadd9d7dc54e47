package alike

import (
	"strings"
	"sync"
)

var respelling = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, pair := range english.Ways("sounds") {
		pairs = append(pairs, strings.Split(pair, "=")...)
	}
	return strings.NewReplacer(pairs...)
})

func isVowel(letter byte) bool { return strings.IndexByte("aeiouAEO", letter) >= 0 }

// Sound is the same for words that are said alike. Unlike Soundex it keeps the
// first vowel and a final one, so that Tim is not Tom and Dan is not Dana.
func Sound(word string) string {
	spelt := strings.Trim(respelling().Replace("^"+word+"$"), "^$")
	if strings.HasPrefix(word, "h") {
		spelt = "h" + spelt
	}
	if n := len(spelt); n > 3 && spelt[n-1] == 'e' && !isVowel(spelt[n-2]) {
		spelt = spelt[:n-1]
		if n <= 5 && isVowel(spelt[n-3]) && !isVowel(spelt[n-4]) { // the e of Jane makes its a long
			spelt = spelt[:n-3] + strings.ToUpper(spelt[n-3:n-2]) + spelt[n-2:]
		}
	}
	var key []byte
	voiced := false
	for i := range len(spelt) {
		letter := spelt[i]
		if i > 0 && letter == spelt[i-1] || isVowel(letter) && voiced && i < len(spelt)-1 {
			continue
		}
		key, voiced = append(key, letter), voiced || isVowel(letter)
	}
	return string(key)
}
