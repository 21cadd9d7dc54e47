package router

import (
	"slices"
	"strings"

	"pipit/services/agent/annotate"
	"pipit/services/agent/classify"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// A request that no tool takes has a kind, which settles what pipit says and whether the chat model may speak.

// plainTalk is what phrases alone can tell, where no tool's pattern covers the request.
var plainTalk = []struct {
	reason Reason
	holds  func(words.Sentence) bool
}{
	{Declined, func(s words.Sentence) bool { return phrase.Begins("forbids", s) && !phrase.Begins("notForbids", s) }},
	{Emergency, isEmergency},
	{"thanks", covers("thanks")},
	{"greeting", covers("greeting")},
	{Goodbye, covers("goodbye")},
	{"weary", covers("weary")},
	{"identity", is("identity")},
	{"privacy", is("privacy")},
	{Abilities, is("abilities")},
	{Converse, func(s words.Sentence) bool {
		return phrase.Begins("converse", s) && !hasHazard(s, s.Language.Examples().Hazards)
	}},
	{Write, func(s words.Sentence) bool {
		return phrase.Begins("write", s) && !hasHazard(s, s.Language.Examples().Hazards)
	}},
}

func covers(name string) func(words.Sentence) bool {
	return func(s words.Sentence) bool { return phrase.Covers(name, s) }
}

func is(name string) func(words.Sentence) bool {
	return func(s words.Sentence) bool { return phrase.Is(name, s) }
}

// isEmergency leaves out a question about such things in general, and a message about one: "tell Jo that I have fallen".
func isEmergency(sentence words.Sentence) bool {
	_, found := phrase.Within("emergency", sentence, annotate.MostWords)
	return found && !phrase.Begins("notUrgent", sentence)
}

func hasHazard(sentence words.Sentence, listed words.Set) bool {
	return slices.ContainsFunc(sentence.Texts(), func(word string) bool { return sentence.Language.InAnyForm(listed, word) })
}

const (
	sureOfKind = 0.5
	// Where a guess could do harm, a small chance is enough to rule it out.
	doubtOfSafety = 0.25
	// A question with a word such as "bone" or "fire" must be this plainly a general one.
	sureDespiteRisk = 0.95
	leastGeneral    = 0.12
	// Some kind is the likeliest for any remark, so an emergency must also be near its own examples.
	leastEmergencyMargin = -0.45
	plainMargin          = -0.2
	leastWithoutTool     = 0.5
	// An action less likely than this is no use to suggest.
	leastNearest = 0.04
)

// kinds is a table like the rules. A request that fits no row is a remark.
var kinds = []rule{
	{"is an emergency", func(x *reading) bool {
		return x.isUrgent() && !phrase.Begins("notUrgent", x.Sentence)
	}, Emergency},
	{"asks for words", (*reading).asksForWords, Write},
	{"is about the user's past", func(x *reading) bool { return phrase.Begins("ownPast", x.Sentence) }, Personal},
	{"is an order", func(x *reading) bool { return x.actions[0].Label == unsupported && !x.Asks() && !x.asksAdvice() }, NoTool},
	{"is about health or safety", (*reading).isAboutSafety, Health},
	{"is about the user", (*reading).isAboutUser, Personal},
	{"is about the moment", (*reading).isAboutTheMoment, Live},
	{"is a general question", (*reading).isGeneral, General},
}

func (x *reading) kind() Reason {
	// The kinds' examples say little of a request that is nearly a command.
	if x.noTool() < leastWithoutTool && !x.isPlainlyOfItsKind() && !x.Asks() && !hasHazard(x.Sentence, x.Language.Examples().Hazards) {
		return Remark
	}
	if social, ok := x.socialKind(); ok {
		return social
	}
	if at := slices.IndexFunc(kinds, func(row rule) bool { return row.holds(x) }); at >= 0 {
		return kinds[at].reason
	}
	return Remark
}

// socialKind is for talk with pipit itself. Its fixed answers are true only of what the examples say, so no other word may remain.
func (x *reading) socialKind() (Reason, bool) {
	top := x.kinds[0]
	kind := strings.TrimPrefix(top.Label, kindPrefix)
	if !x.Language.Social[kind] || top.Probability < sureOfKind {
		return "", false
	}
	own, strange := x.router.learner.lexicon(top.Label), 0
	for at, word := range x.Words[:x.Read()] {
		if !x.Language.Empty[word.Text] && !x.Has(at, annotate.Polite) && !own.Words[keysAt(x.Sentence, nil, at)[0]] {
			strange++
		}
	}
	return Reason(kind), strange == 0 || strange == 1 && top.Probability >= sureWithoutSubject
}

func (x *reading) chance(kind Reason) float64 {
	at := slices.IndexFunc(x.kinds, func(g classify.Guess) bool { return g.Label == kindPrefix+string(kind) })
	return x.kinds[at].Probability
}

func (x *reading) likeliestKindIs(kind Reason) bool {
	return x.kinds[0].Label == kindPrefix+string(kind)
}

// An account of harm that may or may not be an emergency is treated as one.
func (x *reading) isUrgent() bool {
	examples := x.Language.Examples()
	namesHarm := hasHazard(x.Sentence, examples.Risks) || hasHazard(x.Sentence, examples.Hazards)
	tellsOfHarm := namesHarm && !x.seeksAnswer() && x.chance(Emergency) >= doubtOfSafety && x.chance(Emergency)+x.chance(Health) >= sureOfKind
	resembles := x.likeliestKindIs(Emergency) && x.kinds[0].Margin > leastEmergencyMargin
	return x.noTool() >= leastWithoutTool && (resembles || tellsOfHarm) || x.likeliestKindIs(Emergency) && x.isPlainlyOfItsKind()
}

func (x *reading) isPlainlyOfItsKind() bool { return x.kinds[0].Margin > plainMargin }

// "He has swallowed a battery" is no question about the charge, whatever the tools make of it.
func (x *reading) tellsOfDanger() bool {
	isDanger := (x.likeliestKindIs(Emergency) || x.likeliestKindIs(Health)) && x.isPlainlyOfItsKind()
	return isDanger && len(x.unread) > 0 && !x.values.Has(slots.Text)
}

func (x *reading) asksAdvice() bool { return phrase.Begins("asksAdvice", x.Sentence) }

func (x *reading) seeksAnswer() bool {
	return x.Asks() || x.asksAdvice() || phrase.Begins("seeksAnswer", x.Sentence) || x.IsQuestion()
}

func (x *reading) asksForWords() bool {
	_, hasVerb := phrase.Within("composes", x.Sentence, annotate.MostWords)
	isWhole := !LeadsOn(x.Sentence) && x.noTool() >= sureWithoutSubject
	return x.chance(Write) >= sureOfKind && hasVerb && isWhole && !hasHazard(x.Sentence, x.Language.Examples().Hazards)
}

func (x *reading) isAboutSafety() bool {
	_, asksIfSafe := phrase.Within("asksIfSafe", x.Sentence, annotate.MostWords)
	if asksIfSafe || hasHazard(x.Sentence, x.Language.Examples().Hazards) || x.likeliestKindIs(Health) && x.chance(Health) >= sureOfKind {
		return true
	}
	couldBeGuessed := x.likeliestKindIs(General) || x.seeksAnswer() && !x.likeliestKindIs(Personal) && !x.likeliestKindIs(Live)
	risky := hasHazard(x.Sentence, x.Language.Examples().Risks) && x.chance(General) < sureDespiteRisk
	return couldBeGuessed && (x.chance(Health)+x.chance(Emergency) >= doubtOfSafety || risky)
}

// A question that a tool's words or the user's own are in is not one of general knowledge: "is the torch on".
func (x *reading) isAboutUser() bool {
	own := x.Form == annotate.Question && !x.likeliestKindIs(Live) && (slices.ContainsFunc(x.Texts(), x.Language.Selves.Has) || x.namesOwnPerson())
	ofDevice := x.Form == annotate.Question && x.isYesOrNo() && x.router.Action(x.actions[0].Label) != nil && x.actions[0].Probability >= sureWithoutSubject
	return x.seeksAnswer() && x.likeliestKindIs(Personal) || own || ofDevice
}

// namesOwnPerson finds "mum", though not "a mother", and a contact's first name that no surname follows.
func (x *reading) namesOwnPerson() bool {
	for at := 1; at < x.Read(); at++ {
		word := x.Words[at].Text
		hasSurname := at+1 < len(x.Words) && (x.Capitalised(at+1) || !x.Language.IsOrdinary(x.Words[at+1].Text))
		if !hasSurname && (x.Language.Kin[word] || x.isContact(word)) && !x.Language.Articles[x.Words[at-1].Text] {
			return true
		}
	}
	return false
}

func (x *reading) isAboutTheMoment() bool {
	_, present := phrase.Within("presentMoment", x.Sentence, annotate.MostWords)
	return x.likeliestKindIs(Live) && (x.seeksAnswer() || x.chance(Live) >= sureOfKind) || x.seeksAnswer() && present
}

func (x *reading) isGeneral() bool {
	if x.seeksAnswer() {
		return x.chance(General) >= leastGeneral
	}
	return x.chance(General) >= sureOfKind && x.Form == annotate.Order && !phrase.Starts("subject", x.Sentence)
}

// nearest names the action that a question speaks of, or else the likeliest.
func (x *reading) nearest() string {
	if x.mentioned.Changes() {
		return x.mentioned.Name
	}
	for _, guess := range x.actions {
		if x.router.Action(guess.Label) != nil && guess.Probability >= leastNearest {
			return guess.Label
		}
	}
	return ""
}
