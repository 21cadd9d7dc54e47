package words

import "strings"

// Examples is what only the classifier needs of a language.
type Examples struct {
	// Unsupported are orders for what no tool does, and Kinds the other requests that no tool takes.
	Unsupported []string
	Kinds       map[string][]string
	// Hazards and Risks are stems. en.kinds.toml explains them.
	Hazards, Risks Set
	// Padding is words that may stand before any noun.
	Padding []string
	// Classes groups words that play the same part.
	Classes map[string]Set
	// Incidental names the classes that any request may have.
	Incidental Set
	// Counting names the classes of numbers and times, and Days those of dates.
	Counting, Days Set
	// ClassOf is the inverse of Classes.
	ClassOf map[string]string `toml:"-"`
}

func readExamples(names ...string) *Examples {
	examples := read[Examples](names...)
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

// Counts reports whether a word is a number or a word of time.
func (l *Language) Counts(word string) bool { return l.Examples().Counting[l.Class(word)] }

// Stem only drops a possessive: endings such as -s and -ed tell a question about alarms from an order for one.
func (*Language) Stem(word string) string {
	if stem, ok := strings.CutSuffix(word, "'s"); ok && len(stem) > 1 {
		return stem + "s"
	}
	return word
}

// OneOf gives "a timer" for "timers".
func (*Language) OneOf(plural string) string { return "a " + strings.TrimSuffix(plural, "s") }

// AllOf gives "all the timers" for "timer".
func (l *Language) AllOf(noun string) string {
	return l.Every + " " + strings.TrimSuffix(noun, "s") + "s"
}

// Root is what "remind", "reminded" and "reminders" have in common.
func (*Language) Root(word string) string {
	for _, ending := range [...]string{"ing", "ers", "ed", "es", "er", "s", "e"} {
		if stem, ok := strings.CutSuffix(word, ending); ok {
			return stem
		}
	}
	return word
}
