package alike

import (
	"strings"
	"sync"
)

// English spellings of one sound; at each place the first that fits is taken. ^ and $ are the ends of the word.
var respelling = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"^sean$", "^Son$", "^geof", "^jef", "^steph", "^stef", "^stev", "^stef", "^kn", "^n", "^wr", "^r", "^wh", "^w", "^x", "^z", "^y", "^Y", "^thom", "^tom",
		"chr", "kr", "chl", "kl", "chae", "ke", "chol", "kol", "ach$", "ak$", "sch", "S", "tch", "C", "ch", "C", "sh", "S", "ph", "f", "th", "T",
		"eigh", "A", "igh", "i", "gh", "g", "ck", "k", "cq", "k", "qu", "kw", "q", "k", "x", "ks", "z", "s", "dg", "j",
		"ce", "se", "ci", "si", "cy", "si", "c", "k", "ie$", "i$", "ey$", "i$", "ee$", "i$",
		"oa", "O", "ee", "E", "ea", "E", "ei", "E", "ai", "A", "ay", "A", "ae", "A", "aw", "o", "au", "o", "oo", "u", "ou", "u", "ew", "u", "y", "i", "h", "",
	)
})

func isVowel(letter byte) bool { return strings.IndexByte("aeiouAEO", letter) >= 0 }

// sound is the same for words that are said alike. Unlike Soundex it keeps the
// first vowel and a final one, so that Tim is not Tom and Dan is not Dana.
func sound(word string) string {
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
