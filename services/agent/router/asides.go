package router

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/terms"
	"pipit/services/language/words"
	"pipit/services/platform/when"
)

// People wrap a request in remarks: "ugh, make it two, it's a long film". Those are set aside, and the rest is read by itself.

// parted is a request without its asides.
type parted struct {
	core words.Sentence
	// before and after are the statements that were left out. Interjections are in neither.
	before, after []words.Sentence
}

// clauses cuts a sentence at its pauses, and where a new subject shows that one was left out: "skip friday i'm away".
func clauses(said words.Sentence) (all []words.Sentence) {
	from := 0
	for at := 1; at <= len(said.Words); at++ {
		before := said.Words[at-1]
		pauses := before.Pause && !before.Quoted && !said.Language.Titles[before.Text]
		if at == len(said.Words) || pauses || startsAnew(said.Slice(from, at), said.From(at)) {
			all, from = append(all, said.Slice(from, at)), at
		}
	}
	return all
}

// startsAnew reports a new subject after some words, or an order after a statement.
func startsAnew(head, rest words.Sentence) bool {
	last := head.From(len(head.Words) - 1)
	if len(head.Words) < 2 || last.Words[0].Quoted || LeadsOn(head) || phrase.Covers("subordinates", last) {
		return false
	}
	return phrase.Starts("newSubject", rest) && phrase.PoliteStart(head) < len(head.Words)-1 || phrase.Starts("newOrder", rest) && isStatement(head)
}

// isStatement reports a clause that only tells something, and neither asks, wishes, corrects nor limits.
func isStatement(clause words.Sentence) bool {
	if length, _ := phrase.Opening("objection", clause); length < len(clause.Words) {
		clause = clause.From(length)
	}
	plain := phrase.Plain(clause)
	request := annotate.Of(plain)
	if request.Asks() || clause.IsQuestion() || phrase.Starts("noAside", plain) || request.Orders(0) {
		return false
	}
	for at := range request.Read() {
		if request.Has(at, annotate.Condition|annotate.Exception) || at > 1 && request.Orders(at) && plain.Language.Consequences[plain.Words[at-1].Text] {
			return false
		}
	}
	if phrase.Starts("restates", plain) && slices.ContainsFunc(plain.Texts(), plain.Language.Counts) {
		return false // "it's the one at seven"
	}
	isDoing := plain.Language.IsGerund(plain.Words[0].Text) && len(plain.Words) > 2                                     // "taking the dog out"
	if phrase.Starts("aside", plain) || isDoing || plain.Language.IsPast(plain.Words[0].Text) && len(plain.Words) > 2 { // "chopped tomatoes" tells nothing
		return true
	}
	for at := 1; at < min(len(plain.Words), longestFragment+1); at++ { // "my wife has paid", "the oven's fierce"
		if phrase.Starts("finiteVerb", plain.From(at)) || strings.HasSuffix(plain.Words[at-1].Text, "'s") && (!plain.Language.Counts(plain.Words[at].Text) || at > 1 && namesDay(plain.From(at))) {
			return true
		}
	}
	return false
}

// partAsides reports false for a request that has none, or nothing else.
func partAsides(said words.Sentence) (p parted, ok bool) {
	if len(said.Words) > annotate.MostWords {
		return p, false
	}
	length, _ := phrase.Opening("interjection", said)
	if length == len(said.Words) {
		return p, false
	}
	var kept []string
	for _, clause := range clauses(said.From(length)) {
		_, reports := phrase.Within("reported", clause, len(clause.Words))
		hasCore := len(kept) > 0 && !phrase.Covers("objection", said.Language.Split(strings.Join(kept, " ")))
		switch {
		case phrase.Covers("interjection", clause):
		case phrase.Begins("symptom", clause) || hasHazard(clause, said.Language.Examples().Hazards) && isStatement(clause):
			return p, false // it may be a call for help
		case phrase.Is("mereNeed", clause):
		case hasCore && phrase.Begins("laterNeed", clause):
			p.after = append(p.after, clause)
		case !isStatement(clause) || reports && !hasCore:
			kept = append(kept, clause.Verbatim())
		case hasCore:
			p.after = append(p.after, clause)
		default:
			if length, objects := phrase.Opening("objection", clause); objects && kept == nil {
				kept = append(kept, clause.Slice(0, length).Verbatim())
			}
			p.before = append(p.before, clause)
		}
	}
	if kept == nil && length > 0 {
		return parted{core: said.From(length)}, true
	}
	p.core = said.Language.Split(strings.TrimRight(strings.Join(kept, " "), ",;"))
	return p, len(p.core.Words) > 0 && len(p.core.Words) < len(said.Words)
}

// withoutAsides gives nil unless the request says all that it needs to without them.
func (q *request) withoutAsides(said words.Sentence) []Decision {
	p, ok := partAsides(said)
	if !ok || phrase.Covers("objection", p.core) {
		return nil
	}
	if whole, templated := q.Template(said); templated && whole.Reason != Declined && !phrase.Begins("changes", said) {
		// "We are out of paint, so take painting off the list" is not one long item.
		order, _ := q.Template(p.core)
		hidesOrder := p.before != nil && whole.endsIn(slots.Text) && !whole.values.Has(slots.Contact) && order.Understood()
		hidesTime := p.after != nil && order.endsIn(slots.When) && !whole.values.Has(slots.When)                               // "remind me to stretch at six, I keep forgetting"
		onlyAddresses := p.before == nil && p.after == nil && order.Action == whole.Action && !whole.values.Has(slots.Contact) // "…in celsius, love"
		if !hidesTime && !onlyAddresses && (!hidesOrder || slices.ContainsFunc(p.core.Texts(), q.language.Things.Has)) {
			return nil
		}
	}
	if p.before != nil && slices.ContainsFunc(p.core.Texts(), q.language.Things.Has) {
		// In "I fed the cat, make a record of that", the statement is what "that" stands for.
		if found := q.hintsFor(said, false); found != nil && !mentionsOnly(p.core) && found[0].values.At(0).IsOpen() && q.Action(found[0].Action).Undo != nil && !q.removes(q.Action(found[0].Action)) {
			return found[:1]
		}
		if own, _ := q.Template(p.core); !own.values.Has(slots.Contact) && !own.values.Has(slots.When) {
			return q.aboutAside(said, p)
		}
	}
	decisions := q.after(p.before).asSaid(p.core)
	if last := len(p.before) - 1; last >= 0 {
		decisions[0] = q.toldOf(p.before[last], decisions[0])
	}
	if !q.standWithout(p, decisions) {
		return nil
	}
	return decisions
}

// after has a time in the last of some statements stand in the focus: "the rent is due on the 20th, remind me a week before".
func (q *request) after(statements []words.Sentence) *request {
	if statements == nil {
		return q
	}
	told := statements[len(statements)-1]
	moment, ok := momentIn(told, anyTime)
	if !ok {
		return q
	}
	again := *q
	again.told = Spoken{At: time.Now(), Moment: moment, Subject: told.Bare()}
	return &again
}

// toldOf makes a statement what a reminder is about, if the reminder does not say: "the bins go out tonight, remind me at seven".
func (q *request) toldOf(statement words.Sentence, decision Decision) Decision {
	action := q.Action(decision.Action)
	if !action.Changes() || !action.has(slots.When) || action.has(slots.Contact) {
		return decision
	}
	decision.Because = statement.Bare()
	if text := action.unfilledText(decision.Params); text != "" && action.mainTime(decision.Params) != "" {
		decision = decision.With(slots.Value{Param: text, Value: statement.Bare()})
	}
	return decision
}

// computed is for a sum that goes on from the one number of a statement: "the bill is 96, split it four ways".
func (q *request) computed(said words.Sentence) (Decision, bool) {
	for at := 2; at < min(len(said.Words)-1, longestElliptical); at++ {
		if !phrase.Starts("goesOnWithSum", said.From(at)) {
			continue
		}
		statement := said.Slice(0, at)
		number, isOne := words.OnlyNumber(statement)
		_, states := phrase.Within("comesTo", statement, at)
		which := slices.IndexFunc(q.actions, func(a *Action) bool { return a.has(slots.Expression) && !a.has(slots.Unit) })
		if isOne && which >= 0 && (states || strings.Contains(statement.Plain(), "'s ")) && !phrase.Begins("asks", said) && !annotate.Of(statement).Orders(0) {
			sum, ok := q.actions[which].continued(number, said.From(at))
			return sum.because(Pattern), ok
		}
	}
	return Decision{}, false
}

// aboutAside is for a request whose "it" may mean something in the words before it: "the quiz is off, cancel it".
func (q *request) aboutAside(said words.Sentence, p parted) []Decision {
	for _, clause := range p.before {
		if converted, ok := q.converted(clause.Bare(), p.core); ok {
			return []Decision{converted}
		}
	}
	about := p.before[len(p.before)-1]
	command, isNamed := q.spokenOf(about, false)
	leaning := q
	if isNamed {
		leaning = q.refocused(command)
	}
	decisions := leaning.inFocus(p.core)
	if !isNamed {
		decisions = q.referring(said).weighed(decisions)
	}
	if own, _ := q.Template(p.core); decisions == nil && isNamed && own.Understood() && own.Action == command.Undo.Action {
		decisions = []Decision{*command.Undo} // "I have packed the torch, cross it off"
	}
	if decisions == nil || !q.standWithout(p, decisions) {
		return nil
	}
	action := q.Action(decisions[0].Action)
	if param := action.ParamOf(slots.Text); isNamed && command.madeSeveral() && q.removes(action) && param != "" {
		// "We have butter, take it off" is for just that one of the items.
		items := terms.Of(fmt.Sprint(command.Undo.Params[param]))
		named := slices.DeleteFunc(about.Texts(), func(word string) bool { return len(terms.Of(word)) == 0 || !items.Cover(terms.Of(word)) })
		decisions[0] = decisions[0].With(slots.Value{Param: param, Value: strings.Join(named, " ")})
		isNamed = len(named) > 0
	} else if isNamed && command.madeSeveral() {
		isNamed = false
	}
	if action.Changes() && q.removes(action) && !isNamed && len(telling(about)) > 0 {
		decisions[0].Reason = Doubtful
	}
	return decisions
}

// standWithout reports whether the asides could have been no part of some decisions. One that may have given the day is read back.
func (q *request) standWithout(p parted, decisions []Decision) bool {
	hasStatements := p.before != nil || p.after != nil
	for i, decision := range decisions {
		action := q.Action(decision.Action)
		if action == nil {
			if decision.Tier != TierTemplate || decision.Reason == UnclearChange {
				return false
			}
			continue
		}
		takesText := decision.endsIn(slots.Text) || action.unfilledText(decision.Params) != "" && action.has(slots.Contact)
		takesText = takesText || decision.Tier == TierClassifier && decision.Reason == Examples && decision.values.Has(slots.Text)
		if p.after != nil && i == len(decisions)-1 && takesText && action.Changes() && !q.removes(action) {
			return false
		}
		// What comes before a question is often its subject: "I left the fridge open, what is the temperature".
		if p.before != nil && !action.Changes() && decision.Tier == TierClassifier && !q.mayBeAbout(action, p.before) {
			return false
		}
		if hasStatements && (decision.NeedsYes() && decision.Tier == TierClassifier || action.Missing(decision.Params) != "") {
			return false
		}
		for _, clause := range slices.Concat(p.before, p.after) {
			if namesDay(clause) && action.Changes() && lacksDay(action, decision) {
				decisions[i] = action.onDayOf(clause, decision)
			}
		}
	}
	return true
}

// onDayOf gives a decision the day that other words name. It is read back, since they may have meant something else by it.
func (a *Action) onDayOf(clause words.Sentence, decision Decision) Decision {
	param := a.mainTime(decision.Params)
	dated := fmt.Sprint(decision.Params[param], " ", dayIn(clause))
	if moment, joins := a.language.ReadTime(dated); joins && moment.HasDay() {
		return decision.With(slots.Value{Param: param, Value: dated}).because(Doubtful)
	}
	decision.Reason, decision.Unread = Unread, []string{clause.Bare()}
	return decision
}

// mayBeAbout reports whether statements have no telling word that an action is never asked with.
func (q *request) mayBeAbout(action *Action, statements []words.Sentence) bool {
	own := q.learner.lexicon(action.Name)
	for _, clause := range statements {
		for at, word := range clause.Words {
			isKnown := slices.ContainsFunc(keysAt(clause, nil, at), func(key string) bool { return own.Words[key] })
			if !isKnown && !q.language.Empty[word.Text] && !q.language.NotInNames[word.Text] {
				return false
			}
		}
	}
	return true
}

// namesDay leaves out today and tomorrow, since a time without a day is on one of those anyway.
func namesDay(said words.Sentence) bool {
	return slices.ContainsFunc(said.Texts(), func(word string) bool {
		return said.Language.Examples().Days[said.Language.Class(word)] && !said.Language.NotInNames[word]
	})
}

func lacksDay(action *Action, decision Decision) bool {
	for name, value := range decision.Params {
		if said, isText := value.(string); isText && action.takesTime(name) {
			moment, _ := action.language.ReadTime(said)
			return !moment.HasDay() && !moment.IsExact() && (moment.Repeat.Unit == 0 || moment.Repeat.Unit == when.Week)
		}
	}
	return false
}
