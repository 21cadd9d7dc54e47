// Package annotate reads a request once for what does not depend on any tool: its form, the part
// that each word plays, and the times, lengths and numbers in it.
package annotate

import (
	"slices"

	"pipit/services/agent/phrase"
	"pipit/services/language/words"
)

// MostWords is how far a request is read. What is longer is dictation.
const MostWords = 60

// Form is what kind of sentence a request is.
type Form int

// The forms. Each from HowTo on is a question.
const (
	Order     Form = iota // or anything that has no other form
	Account               // "I turned off the wifi"
	Intention             // "I am going to call Jo"
	HowTo                 // "how do I set a timer"
	Whether               // "did you text Jo"
	Supposing             // "what if I turn it off"
	Question
)

// Each form is known by the phrase that opens it; the first that fits wins.
var forms = []struct {
	form   Form
	phrase string
}{{HowTo, "howTo"}, {Whether, "whether"}, {Supposing, "supposing"}, {Question, "asks"}, {Account, "narrates"}, {Intention, "intends"}}

// Mark is a part that a word plays. A word may have several.
type Mark uint8

// The marks.
const (
	Polite    Mark = 1 << iota // "could you", "if you can"
	Negated                    // "don't turn it off"
	Reported                   // "he said turn it off", or anything quoted
	Condition                  // "if it rains"
	Exception                  // "except the egg one"
	Reason                     // "because I fly at nine"
	Purpose                    // "for my flight"
	Idle                       // "that I have set"
)

// Request is a sentence with its annotations.
type Request struct {
	words.Sentence
	Form Form
	// Body is the index after the words that show the form.
	Body int

	marks []Mark
}

// Of annotates a sentence.
func Of(sentence words.Sentence) Request {
	r := Request{Sentence: sentence, marks: make([]Mark, min(len(sentence.Words), MostWords))}
	r.findForm()
	r.markPoliteness()
	r.markClauses()
	return r
}

// Read is how many words were annotated.
func (r Request) Read() int { return len(r.marks) }

// Has reports whether a word has any of some marks.
func (r Request) Has(at int, marks Mark) bool { return at < len(r.marks) && r.marks[at]&marks != 0 }

// Asks reports whether the request is a question.
func (r Request) Asks() bool { return r.Form >= HowTo }

// Orders reports whether a word is a verb that tells somebody to do something, as "call" is in "so call Jo" but not in "my call".
func (r Request) Orders(at int) bool {
	language := r.Language
	if !language.Verbs[r.Words[at].Text] {
		return false
	}
	if at == 0 || r.Words[at-1].Pause || r.Has(at-1, Polite) {
		return true
	}
	endsNounPhrase := at > 1 && language.AlsoNouns[r.Words[at].Text] && r.opensNounPhrase(at-2)
	return !endsNounPhrase && !r.opensNounPhrase(at-1) && !language.Doers[r.Words[at-1].Text]
}

func (r Request) opensNounPhrase(at int) bool {
	word := r.Words[at].Text
	return r.Language.Determiners[word] || r.Language.Articles[word] || r.Language.Pointers[word]
}

// LaterOrder finds an order that follows an account or a question: "is salt on the list? if not, add it".
func (r Request) LaterOrder() (at int, ok bool) {
	for at := max(r.Body, 1) + 1; at < r.Read(); at++ {
		before := r.Words[at-1]
		begins := before.Pause || r.Has(at-1, Polite) || r.Language.Consequences[before.Text]
		if r.Orders(at) && (begins || !r.Asks() && !r.Language.Prepositions[before.Text]) {
			return at, true
		}
	}
	return 0, false
}

func (r *Request) findForm() {
	for _, row := range forms {
		if body, ok := phrase.After(row.phrase, r.Sentence); ok {
			r.Form, r.Body = row.form, body
			return
		}
	}
	if verb, ok := r.pastVerb(); ok {
		r.Form, r.Body = Account, verb+1
	}
}

// pastVerb finds the verb of "my alarm went off at six". "I was hoping for an alarm" has none, since it is a wish.
func (r *Request) pastVerb() (int, bool) {
	language, said := r.Language, r.Slice(0, r.Read()).Texts()
	if len(said) == 0 || slices.ContainsFunc(said, language.Wishes.Has) {
		return 0, false
	}
	first, ok := phrase.Opening("subject", r.Sentence)
	last := first
	if !ok && language.Determiners[said[0]] {
		first, last = 2, 4
	} else if !ok {
		return 0, false
	}
	for at := first; at <= last && at < len(said); at++ {
		if language.IsPast(said[at]) {
			passive := language.Asking.Auxiliaries[said[at-1]] && !language.Pasts[said[at-1]] // "my alarm is cancelled"
			return at, !passive
		}
	}
	return 0, false
}

func (r *Request) mark(from, to int, mark Mark) {
	for at := from; at < min(to, len(r.marks)); at++ {
		r.marks[at] |= mark
	}
}

func (r *Request) markPoliteness() {
	r.mark(0, phrase.PoliteStart(r.Sentence), Polite)
	for at := range r.marks {
		if length, ok := phrase.Opening("politeness", r.From(at)); ok {
			r.mark(at, at+length, Polite)
		}
		if length, ok := phrase.Opening("idle", r.From(at)); ok && at > r.Body+1 {
			r.mark(at, at+length, Idle)
		}
	}
}

func (r *Request) markClauses() {
	for at := range r.marks {
		rest := r.From(at)
		if r.Words[at].Quoted {
			r.mark(at, at+1, Reported)
			continue
		}
		switch {
		case r.Has(at, Polite):
		case phrase.Starts("exception", rest):
			r.mark(at, r.clauseEnd(at+1), Exception)
		case phrase.Starts("condition", rest):
			r.mark(at, r.clauseEnd(at), Condition)
		case phrase.Starts("reported", rest) && (at == 0 || !r.Language.Selves[r.Words[at-1].Text] && !r.Language.Wishes[r.Words[at-1].Text]):
			r.mark(at, MostWords, Reported)
		case r.negates(at):
			r.mark(at, r.clauseEnd(at), Negated)
		case at > 1:
			r.markReason(at)
		}
	}
}

func (r *Request) negates(at int) bool {
	word := r.Words[at]
	return r.Language.Negators[word.Text] && !word.Pause && at+1 < len(r.Words) && !r.Language.Harmless[r.Words[at+1].Text]
}

// markReason looks at a word that may part a request from why it is made.
func (r *Request) markReason(at int) {
	rest, before := r.From(at), r.Words[at-1]
	ordered := false
	for earlier := range at {
		isInfinitive := earlier > 0 && r.Language.Prepositions[r.Words[earlier-1].Text] && !r.Has(earlier-1, Polite)
		ordered = ordered || r.Orders(earlier) && !isInfinitive
	}
	leads := before.Pause || r.Language.Consequences[before.Text]
	switch {
	case !ordered && !r.Asks() && leads && (r.Orders(at) || r.Has(at, Polite)):
		r.mark(0, at, Reason) // "I have a train at nine so wake me at seven"
	case phrase.Starts("reason", rest), (ordered || r.Asks()) && before.Pause && phrase.Starts("subject", rest):
		r.mark(at, r.clauseEnd(at+1), Reason)
	case phrase.Starts("purpose", rest):
		r.mark(at, r.clauseEnd(at), Purpose)
	}
}

// clauseEnd gives the index after the clause that goes on from a word.
func (r *Request) clauseEnd(from int) int {
	end := from + 1
	for end < r.Read() && !r.Words[end-1].Pause && !r.Language.Consequences[r.Words[end].Text] {
		end++
	}
	return end
}
