package words

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Asking is what it takes to put a reported question directly. en.toml explains each part.
type Asking struct {
	Verbs, Whether, Interrogatives, Degrees, Auxiliaries, Subjects, Adverbs, Participles, Several, NoVerbs Set

	Frames, Agreement map[string]string
	Pronouns          map[string]map[string]string
	Shortened         map[string][]string
	Indirect          string
}

// Direct words a message that the request only reports: "ask Jo if she is home" means to send "Are you home?".
// The message is the words from one index up to another. It reports false for one that is to go as it was said.
func Direct(request Sentence, from, to int) (string, bool) {
	asking, lead := &request.Language.Asking, request.Slice(0, from).Texts()
	if from == 0 || request.Words[from].Quoted || !slices.ContainsFunc(lead, func(word string) bool { return asking.Verbs[word] }) {
		return "", false
	}
	// Only the first sentence is the question.
	end := from + 1
	for end < to && !strings.ContainsAny(request.Source[request.Words[end-1].End-1:request.Words[end-1].End], ".?!") {
		end++
	}
	clause := strings.Fields(strings.TrimRight(strings.ReplaceAll(request.Slice(from, end).Verbatim(), "’", "'"), pauses))
	if len(clause) == 0 {
		return "", false
	}
	link, first := lead[from-1], request.Words[from].Text
	if asking.Whether[first] && len(clause) > 1 {
		link, clause = first, clause[1:]
	}
	several := slices.ContainsFunc(lead, func(word string) bool { return asking.Several[word] })
	var question string
	switch {
	case asking.Whether[link]:
		question = request.Language.question(nil, clause, link, several)
	case asking.Interrogatives[first]:
		length := 1
		if len(clause) > 2 && asking.Degrees[strings.ToLower(clause[1])] {
			length = 2
		}
		question = request.Language.question(clause[:length], clause[length:], "", several)
	case asking.Frames[link] != "" && slices.ContainsFunc(lead, func(word string) bool { return strings.HasPrefix(word, "ask") }):
		question = fmt.Sprintf(asking.Frames[link], strings.Join(request.Language.addressed(clause, "", several), " "))
	default:
		return "", false
	}
	return strings.TrimSpace(capitalised(question) + "? " + request.Slice(end, to).Verbatim()), true
}

// question puts the verb before its subject where it is sure of both, and otherwise uses a frame that suits any clause.
func (l *Language) question(opening, clause []string, link string, several bool) string {
	a := &l.Asking
	if len(clause) == 0 {
		return strings.Join(opening, " ")
	}
	if parts := a.Shortened[strings.ToLower(clause[0])]; parts != nil {
		if len(clause) > 1 && a.isParticiple(clause[1]) && parts[1] == "is" {
			parts = []string{parts[0], "has"}
		}
		clause = slices.Concat(parts, clause[1:])
	}
	word := func(at int) string {
		if at >= len(clause) {
			return ""
		}
		return strings.ToLower(clause[at])
	}
	join := func(parts ...[]string) string {
		return strings.Join(slices.Concat(opening, slices.Concat(parts...)), " ")
	}
	subject := word(0)
	if link == "" && (a.Auxiliaries[subject] || strings.EqualFold(opening[0], "who") && !a.Subjects[subject]) {
		return join(clause) // it is a question already
	}
	said := clause
	clause = l.addressed(clause, subject, several)
	length := 1
	if l.Determiners[subject] || word(0) == "your" {
		length = 2
	}
	verb := length
	if a.Adverbs[word(verb)] {
		verb++
	}
	possesses := (word(verb) == "have" || word(verb) == "has") && !a.isParticiple(word(verb+1)) && !a.Adverbs[word(verb+1)]
	switch {
	case a.Auxiliaries[word(verb)] && !possesses && (link != "" || length == 2 || a.Subjects[subject]):
		return join([]string{word(verb)}, clause[:verb], clause[verb+1:])
	case word(0) == "you" && (possesses || verb < len(said) && clause[verb] != said[verb]): // only a present tense changes
		return join([]string{"do"}, clause)
	}
	return fmt.Sprintf(a.Indirect, strings.TrimSpace(link+" "+join(clause)))
}

func (a *Asking) isParticiple(word string) bool {
	word = strings.ToLower(word)
	return a.Participles[word] || len(word) > 4 && strings.HasSuffix(word, "ed")
}

// addressed has a clause speak to the one whom it speaks of. If its subject is somebody else, "his" may be too, and stays.
func (l *Language) addressed(clause []string, subject string, several bool) []string {
	a := &l.Asking
	pronouns := a.Pronouns[subject]
	if subject == "they" && !several {
		return clause
	}
	clause = slices.Clone(clause)
	for i, written := range clause {
		word := strings.ToLower(strings.TrimRight(written, pauses))
		if pronouns[word] == "" {
			continue
		}
		clause[i] = pronouns[word] + written[len(strings.TrimRight(written, pauses)):]
		next := i + 1
		if word == "her" && (next == len(clause) || l.NotInNames[strings.ToLower(clause[next])]) {
			clause[i] = cmp.Or(pronouns["she"], written) // "call her", not "her car"
		}
		if word == subject && next < len(clause)-1 && a.Adverbs[strings.ToLower(clause[next])] {
			next++
		}
		if word != subject || word == "they" || next == len(clause) {
			continue
		}
		if verb := strings.ToLower(clause[next]); a.Agreement[verb] != "" {
			clause[next] = a.Agreement[verb]
		} else if strings.HasSuffix(verb, "s") && !a.NoVerbs[verb] {
			clause[next] = plainVerb(verb)
		}
	}
	return clause
}

// plainVerb takes the ending off "carries", "watches" and "walks".
func plainVerb(verb string) string {
	if stem, ok := strings.CutSuffix(verb, "ies"); ok && len(stem) > 1 {
		return stem + "y"
	}
	for _, ending := range []string{"ches", "shes", "sses", "xes", "oes"} {
		if strings.HasSuffix(verb, ending) {
			return strings.TrimSuffix(verb, "es")
		}
	}
	return strings.TrimSuffix(verb, "s")
}
