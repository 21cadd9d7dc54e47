package search

import (
	"slices"
	"strings"
	"unicode"
)

// A question with more terms than this is searched for by its first ones.
const mostTerms = 24

// Question is what can be told of a question from its words.
type Question struct {
	Text string
	// Terms has each of its terms once. Key leaves out those that only frame the question, such as "kind" and "called".
	Terms, Key []string

	words []string
}

// Parse reads a question.
func Parse(text string) Question {
	q := Question{Text: strings.Join(strings.Fields(text), " "), words: Words(text)}
	for _, word := range q.words {
		term := termOf(word)
		if term == "" || slices.Contains(q.Terms, term) || len(q.Terms) == mostTerms {
			continue
		}
		if q.Terms = append(q.Terms, term); !lists().Asking[word] {
			q.Key = append(q.Key, term)
		}
	}
	return q
}

// KeyWords gives a word of the question for each of its key terms, for an index that does its own stemming.
func (q Question) KeyWords() (words []string) {
	for _, term := range q.Key {
		words = append(words, q.words[slices.IndexFunc(q.words, func(word string) bool { return termOf(word) == term })])
	}
	return words
}

func (q Question) has(set wordSet) bool {
	return slices.ContainsFunc(q.words, func(word string) bool { return set[word] })
}

// IsQuestion goes by an asking word anywhere, since people say "the tower was built in which year".
func (q Question) IsQuestion() bool {
	return q.has(lists().Interrogatives) || strings.HasSuffix(q.Text, "?") || q.Subject() != "" || len(q.words) > 0 && lists().YesOrNo[q.words[0]]
}

// Pronoun is the word by which it refers to something said before, or "". In "when did Peru
// get its name" the pronoun has its noun, and in "how many are there" it stands for nothing.
func (q Question) Pronoun() string {
	keys := 0
	for i, word := range q.words {
		endsShortQuestion := keys <= 2 && i == len(q.words)-1
		isPlace := word == "there" && i > 0 && !lists().YesOrNo[q.words[i-1]]
		if lists().Pronouns[word] && (keys == 0 || endsShortQuestion) || isPlace && endsShortQuestion {
			return word
		}
		if slices.Contains(q.Key, termOf(word)) && (i == 0 || !lists().Interrogatives[q.words[i-1]] && q.words[i-1] != "many") {
			keys++
		}
	}
	return ""
}

// LacksSubject reports whether it makes sense only after something else: "how long", "who was the architect".
func (q Question) LacksSubject() bool {
	last := len(q.words) - 1
	return len(q.Key) == 0 || len(q.Key) == 1 && last > 0 && q.words[last-1] == "the"
}

// IsAboutUser reports whether it has a word such as "my".
func (q Question) IsAboutUser() bool { return q.has(lists().Selves) }

// GetsAdvice reports whether an answer is a figure that somebody might act on, such as a dose. A count of a plague's dead is not.
func (q Question) GetsAdvice(answer string) bool {
	isAdvice := func(word string) bool { return lists().Advice[strings.TrimLeft(word, "0123456789")] }
	isHistory := q.has(lists().Past) && !q.IsAboutUser()
	return hasFigure(answer) && !isHistory && (q.IsAboutUser() || slices.ContainsFunc(append(Words(answer), q.words...), isAdvice))
}

// hasFigure reports whether a text has a number or a word for an amount.
func hasFigure(text string) bool {
	return slices.ContainsFunc(Words(text), func(word string) bool {
		return strings.ContainsFunc(word, unicode.IsDigit) || lists().Amounts[word] || lists().Amounts[strings.TrimSuffix(word, "s")]
	})
}

// OffersChoice reports whether its answer may be among its own words.
func (q Question) OffersChoice() bool { return slices.Contains(q.words, "or") }

// WantsYesOrNo reports whether no span of a text could answer it.
func (q Question) WantsYesOrNo() bool {
	return len(q.words) > 0 && lists().YesOrNo[q.words[0]] && !q.has(lists().Interrogatives) && !q.OffersChoice()
}

// Subject is what a question such as "who was Ada Lovelace" asks for an account of, and "" for any other.
func (q Question) Subject() string {
	text := strings.ReplaceAll(q.Text, "’", "'")
	for _, opening := range lists().About {
		if len(text) > len(opening) && strings.EqualFold(text[:len(opening)+1], opening+" ") {
			return strings.Trim(text[len(opening):], " ?.!")
		}
	}
	return ""
}

// WantsAccount reports whether it asks to be told about something, rather than for one fact.
func (q Question) WantsAccount() bool {
	subject := q.Subject()
	opening := Words(strings.TrimSuffix(strings.TrimRight(q.Text, " ?.!"), subject))
	return subject != "" && (slices.Contains(opening, "about") || !lists().Interrogatives[opening[0]])
}

// Fits reports whether some words could be its answer: they say something new, and have a figure if it asks for one.
func (q Question) Fits(answer string) bool {
	words := Words(answer)
	isNew := func(word string) bool {
		term := termOf(word)
		return term != "" && (q.OffersChoice() || !slices.Contains(q.Terms, term))
	}
	spaced := " " + strings.Join(q.words, " ") + " "
	if slices.ContainsFunc(lists().WantsFigure, func(phrase string) bool { return strings.Contains(spaced, " "+phrase+" ") }) {
		return hasFigure(answer)
	}
	// "The US" and "May" are common words only in lower case.
	isInitials := len(answer) > 1 && answer == strings.ToUpper(answer) && len(words) > 0 && !strings.Contains(q.Text, answer)
	// "Which conjecture is about twin primes" may be answered by "the twin prime conjecture".
	const shortestName = 3
	terms := Terms(answer)
	isNewName := len(terms) >= shortestName && !strings.Contains(strings.Join(Terms(q.Text), " "), strings.Join(terms, " "))
	return slices.ContainsFunc(words, isNew) || isInitials || isNewName
}

// AsksWho reports whether its answer may be a person.
func (q Question) AsksWho() bool {
	return slices.Contains(q.words, "who") || slices.Contains(q.words, "whom")
}

// Without is the question less the words that have some terms.
func (q Question) Without(terms []string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(q.Text), func(word string) bool { return Shared(Terms(word), terms) > 0 }), " ")
}

// Things gives the terms that say which thing a short question is about, such as "cat" in "what is Jo's
// cat called". A passage without one of them is about another thing. A long question has words to spare.
func (q Question) Things() (terms []string) {
	const fewestKeys, mostKeys = 2, 3
	if len(q.Key) < fewestKeys || len(q.Key) > mostKeys {
		return nil
	}
	fields := strings.Fields(strings.ToLower(strings.ReplaceAll(q.Text, "’", "'")))
	for i := 1; i < len(fields); i++ {
		followsOwner := i > 1 && strings.HasSuffix(fields[i-1], "'s")
		words := Words(fields[i])
		if len(words) == 0 || lists().Vague[words[0]] || strings.HasSuffix(words[0], "ed") {
			continue
		}
		if term := termOf(words[0]); slices.Contains(q.Key, term) && (followsOwner || lists().BeforeThing[fields[i-1]]) {
			terms = append(terms, term)
		}
	}
	return terms
}
