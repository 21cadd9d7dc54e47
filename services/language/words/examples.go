package words

import "strings"

// Examples is what only the classifier needs of a language.
type Examples struct {
	// Chat is for the chat model, and Unsupported asks for something that no tool does.
	Chat, Unsupported []string
	// Padding is words that may stand before any noun.
	Padding []string
	// Classes groups words that play the same part.
	Classes map[string]Set
	// Incidental names the classes that any request may have.
	Incidental Set
	// ClassOf is the inverse of Classes.
	ClassOf map[string]string `toml:"-"`
}

func readExamples(text []byte) *Examples {
	examples := read[Examples](text)
	examples.ClassOf = map[string]string{}
	for class, members := range examples.Classes {
		for word := range members {
			if other, taken := examples.ClassOf[word]; taken {
				panic(word + " is in the classes " + other + " and " + class)
			}
			examples.ClassOf[word] = "#" + class
		}
	}
	return examples
}

// Class gives the class of a word, or the word itself if it has none.
func (l *Language) Class(word string) string {
	if class, ok := l.Examples().ClassOf[word]; ok {
		return class
	}
	if word[0] < '0' || word[0] > '9' {
		return word
	}
	switch rest := strings.TrimLeft(word, "0123456789.,:"); {
	case rest == "am" || rest == "pm" || rest == "a.m" || rest == "p.m" || strings.Contains(word, ":"):
		return "#clock"
	case rest == "st" || rest == "nd" || rest == "rd" || rest == "th":
		return "#ordinal"
	case strings.ContainsAny(rest, "+*/^x="):
		return "#operator"
	case l.Examples().ClassOf[rest] != "":
		return l.Examples().ClassOf[rest]
	}
	return "#number"
}
