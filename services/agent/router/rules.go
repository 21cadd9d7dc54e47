package router

import (
	"slices"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
)

// The probabilities that the classifier's choice needs.
const (
	sureToRead   = 0.3
	sureToChange = 0.45
	sureToAsk    = 0.4
	// An action that changes something also needs it to be this unlikely that no tool is wanted.
	doubtToChange = 0.1
	// A message with a person and words for them is evidence of its own, and is read back before it goes.
	doubtToMessage = 0.25
	// With words left over, a request that does not name the action's subject needs this much to be asked about.
	sureWithoutSubject = 0.8
	// One that names it, and only reads, needs this much to be answered at once.
	sureDespiteWords = 0.8
	sureDespiteKind  = 0.995
	sureOfGeneral    = 0.45
)

// onlyLikely names the rule whose doubt a conversation can settle.
const onlyLikely = "is only likely"

// rule is one row of a table. The first whose test holds decides, and a request that passes all runs.
// testdata/rules.txt has requests for each, under its name.
type rule struct {
	name  string
	holds func(*reading) bool
	// Without a reason, the request is for no tool, and its kind gives one.
	reason Reason
}

// A classifier sees the same words in "call Jo", "don't call Jo", "did you call Jo" and "he said call Jo".
var formRules = []rule{
	{"tells of danger", (*reading).tellsOfDanger, ""},
	{"asks how", (*reading).asksHow, HowTo},
	{"asks whether", (*reading).asksWhether, Whether},
	{"supposes", func(x *reading) bool { return x.Form == annotate.Supposing && x.mentioned.Changes() }, Mention},
	{"is reported", (*reading).isReported, Mention},
}

// These follow, if the classifier has chosen an action.
var actionRules = slices.Concat([]rule{
	{"says nothing", (*reading).saysNothing, ""},
	{"only looks like it", (*reading).onlyLooksLike, ""},
	{"is negated", (*reading).isNegated, Declined},
	{"tells what happened", (*reading).recounts, Remark},
	{"is about the world", (*reading).isAboutTheWorld, ""},
	{"is unsure", func(x *reading) bool { return x.isUnsure() && !x.isWorthAsking() }, ""},
	{"is about something else", (*reading).isAboutSomethingElse, ""},
	{"is too long", (*reading).isTooLong, TooLong},
	{"has an exception", func(x *reading) bool { return x.isLimitedBy(annotate.Exception) }, Exception},
	{"has a condition", func(x *reading) bool { return x.isLimitedBy(annotate.Condition) }, Condition},
	{"is for a while", (*reading).isForAWhile, ForAWhile},
	{"is for later", (*reading).isForLater, Later},
	{"is in another zone", (*reading).namesZone, OtherZone},
}, patternRules, []rule{
	{"has unread words", (*reading).hasUnread, Unread},
	{"only names a thing", (*reading).onlyNamesThing, Doubtful},
	{onlyLikely, (*reading).isUnsure, Doubtful},
	{"only comments", (*reading).onlyComments, Doubtful},
})

// A pattern leaves no word over, but its free text may have taken a part of the time.
var patternRules = []rule{
	{"times a message", (*reading).timesMessage, Later},
	{"counts from another time", (*reading).countsFromUnknown, NoAnchor},
	{"has two times", (*reading).hasTwoTimes, TwoTimes},
	{"hides an order", (*reading).hidesOrder, Doubtful},
	{"is cut off", (*reading).isCutOff, Doubtful},
}

// judged gives the decision as the first rule that holds leaves it.
func (x *reading) judged(decision Decision, table []rule) Decision {
	at := slices.IndexFunc(table, func(row rule) bool { return row.holds(x) })
	if at < 0 {
		return decision
	}
	decision.Rule, decision.Reason, decision.Unread = table[at].name, table[at].reason, x.unreadRuns()
	if span, ok := x.leftTime(); ok && (decision.Reason == Later || decision.Reason == ForAWhile) {
		decision.Timing, decision.Unread = x.timing(span)
	}
	if decision.NeedsYes() || decision.Refused() {
		return decision
	}
	return x.forNoTool(decision.Reason, decision.Rule)
}

func (x *reading) forNoTool(reason Reason, rule string) Decision {
	talk := chat(TierClassifier, reason, x.Sentence)
	if reason == "" {
		talk.Reason = x.kind()
	}
	talk.Rule, talk.About = rule, x.nearest()
	return talk
}

func (x *reading) isYesOrNo() bool { return phrase.Begins("isIt", x.Sentence) }

// "How do I say thanks in Greek" wants its answer, and only reads.
func (x *reading) asksHow() bool {
	answers := x.action != nil && len(x.values) > 0 && len(x.unread) == 0
	return x.Form == annotate.HowTo && x.mentioned.Changes() && x.mentioned.Sample != nil && !answers
}

// The alarms can be listed, but only the journal knows of a message.
func (x *reading) asksWhether() bool {
	listed := x.action != nil && x.mentioned.Changes() && x.mentioned.Effect == pluginv1.Effect_EFFECT_LOCAL && x.action.Plugin == x.mentioned.Plugin
	return x.Form == annotate.Whether && x.mentioned.Changes() && !listed
}

// isReported holds if somebody else's words come before any order.
func (x *reading) isReported() bool {
	for at := range x.Read() {
		switch {
		case x.Has(at, annotate.Reported) && x.Words[at].Quoted && !x.values.Hold(at, at+1):
			return !x.Asks() && x.action == nil && at == 0 || x.action != nil
		case x.Has(at, annotate.Reported) && !x.values.Hold(at, at+1):
			return x.action.Changes()
		case x.Orders(at):
			return false
		}
	}
	return false
}

// A word or two that could be about anything, as a misheard "yes" is, asks for no tool.
func (x *reading) saysNothing() bool {
	said := phrase.Plain(x.Sentence).Texts()
	telling := slices.ContainsFunc(said, func(word string) bool { return !x.Language.Empty[word] })
	return !telling && len(said) <= 2
}

func (x *reading) onlyLooksLike() bool {
	opening := phrase.Plain(x.Sentence).Texts()
	tellsMachine := x.action.has(slots.Contact) && !x.values.Has(slots.Contact) && slices.ContainsFunc(opening[:min(len(opening), longestBareName)], x.Language.Nobodies.Has)
	return tellsMachine || onlyLooksLike(x.action, x.Sentence, x.values) || x.action.Changes() && isNoMessage(x.Sentence, x.values)
}

// "I don't need the alarm" asks for its removal, but "I don't want the alarm removed" does not.
func (x *reading) isNegated() bool {
	for at := range x.Read() {
		if !x.action.Changes() || !x.Has(at, annotate.Negated) || x.Has(at, annotate.Reason|annotate.Purpose) || x.values.Hold(at, at+1) {
			continue
		}
		if _, orders := x.LaterOrder(); x.Language.Removed[x.Words[at].Text] || x.Orders(at) && (!orders || !x.ordersAfter(at)) {
			return true
		}
	}
	return false
}

// ordersAfter reports whether an order that is not negated follows a word: "I don't have to mop, take it off the list".
func (x *reading) ordersAfter(from int) bool {
	for at := from + 1; at < x.Read(); at++ {
		if x.Orders(at) && !x.Has(at, annotate.Negated) {
			return true
		}
	}
	return false
}

// An action that keeps a record is asked for by telling what happened: "I collected six eggs".
func (x *reading) recounts() bool {
	_, orders := x.LaterOrder()
	_, requests := phrase.Within("requests", x.Sentence, annotate.MostWords)
	if orders || requests || x.router.learner.lexicon(x.action.Name).Recounted {
		return false
	}
	if !x.action.Changes() {
		_, asks := phrase.Within("asks", x.From(min(x.Body, len(x.Words))), annotate.MostWords)
		return (x.Form == annotate.Account || phrase.Begins("opines", x.Sentence)) && !asks && !x.IsQuestion()
	}
	intends := x.Form == annotate.Intention && x.Body < len(x.Words) && x.Language.Verbs[x.Words[x.Body].Text]
	return x.Form == annotate.Account || intends
}

func (x *reading) isUnsure() bool {
	if !x.action.Changes() {
		return x.probability < sureToRead || x.outvoted
	}
	doubt := doubtToChange
	if isMessage(x.Sentence, x.values) || len(x.unread) == 0 && x.namesSubject() {
		doubt = doubtToMessage
	}
	return x.probability < sureToChange || x.noTool() > doubt
}

// "Who sent the first email" is no question about the user's mail.
func (x *reading) isAboutTheWorld() bool {
	ofUser := slices.ContainsFunc(x.Texts(), x.Language.Users.Has)
	familiar := len(x.unread) == 0 && x.probability >= sureDespiteKind
	return x.Asks() && !ofUser && !familiar && x.chance(General) >= sureOfGeneral && x.router.learner.lexicon(x.action.Name).Personal
}

// "Dad never reads his messages" neither asks nor orders.
func (x *reading) onlyComments() bool {
	if phrase.PoliteStart(x.Sentence) > 0 || x.seeksAnswer() || len(x.Words) <= longestBareName || x.router.learner.lexicon(x.action.Name).Recounted {
		return false
	}
	for at := range x.Read() {
		if !x.values.Hold(at, at+1) && (x.Orders(at) && !x.Language.AlsoNouns[x.Words[at].Text] || x.Language.Wishes[x.Words[at].Text]) {
			return false
		}
	}
	if x.action.Changes() { // any words would do for its text
		return x.values.Has(slots.Text) && !x.values.Has(slots.When) && phrase.Starts("statement", x.Sentence)
	}
	return !x.Orders(0) && len(x.values) == 0 && x.chance(Remark) >= sureOfKind
}

// "The rice timer" and "the wifi" do not say what to do with it.
func (x *reading) onlyNamesThing() bool {
	start := phrase.PoliteStart(x.Sentence)
	last := start + len(commandIn(x.Sentence).Words) - 1
	if opening := x.Words[start].Text; !x.action.Changes() || !x.Language.Determiners[opening] && !x.Language.Pointers[opening] {
		return false
	}
	for at := start + 1; at < last; at++ {
		if !x.values.Hold(at, at+1) {
			return false
		}
	}
	return !x.values.Hold(last, last+1) || !x.values.At(last).Typed()
}

// With a value missing there is a better question to ask.
func (x *reading) isCutOff() bool {
	last := len(x.Words) - 1
	return phrase.Covers("unfinished", x.From(last)) && !x.Words[last].Quoted && x.action.Missing(x.values.Params(x.Language)) == ""
}

// isWorthAsking holds where a request may well be for the action, so that a question serves better than giving up.
func (x *reading) isWorthAsking() bool {
	fits := x.resembles(x.action.Name) || x.namesSubject() || len(x.unread) == 0 || isMessage(x.Sentence, x.values)
	return (x.outvoted || x.probability >= sureToAsk && fits) && !addressesNobody(x.Sentence, x.values)
}

// "How much storage do I have left" has the shape of a question about a timer.
func (x *reading) isAboutSomethingElse() bool {
	return x.unreadWords() > 0 && !x.namesSubject() && !x.resembles(x.action.Name) && x.probability < sureWithoutSubject && !isMessage(x.Sentence, x.values)
}

// Only the subject of an action with many examples lets a question have other words: "will it rain on our picnic". A sum or a day is never passed over.
func (x *reading) hasUnread() bool {
	if len(x.unread) == 0 {
		return false
	}
	exact := x.action.Changes() || x.action.isSmall() || x.action.has(slots.Expression) || x.unreadWords() < len(x.unread)
	risky := slices.ContainsFunc(x.unread, func(at int) bool { return hasHazard(x.Slice(at, at+1), x.Language.Examples().Risks) })
	return exact || risky || !x.namesSubject() || x.probability < sureDespiteWords
}
