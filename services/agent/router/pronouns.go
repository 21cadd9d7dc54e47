package router

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const longestFragment = 5 // words

// The ways in which a word such as "it" or "her" stands for something of the focus.

// pronoun puts a thing of the focus in the place of "it", of "both", or of the "one" in "the pasta one".
func (x *reference) pronoun() (Decision, bool) {
	said := commandIn(x.said)
	if len(said.Words) > longestElliptical || phrase.Starts("silences", said) {
		return Decision{}, false
	}
	plain, templated := x.Template(said)
	if whole := phrase.Plain(x.said); !templated && len(whole.Words) > len(said.Words) { // the "again" of "start it again" is no trailer
		if decision, ok := x.withNoun(whole, plain, false, false); ok && !decision.EndsOpen() {
			return decision, true
		}
	}
	// What tries to correct and could not must fit a pattern, or it might be taken for a new command.
	if decision, ok := x.withNoun(said, plain, templated, false); ok || templated || phrase.Begins("changes", said) {
		return decision, ok
	}
	return x.withNoun(said, plain, templated, true)
}

// withNoun tries each such word in turn. plain is what a pattern makes of the request as it stands, if it is templated.
func (x *reference) withNoun(said words.Sentence, plain Decision, templated, mayClassify bool) (Decision, bool) {
	for at := range slices.Backward(said.Words) {
		mention, ok := x.mentionAt(said, at)
		isNumber := mention.picks && plain.values.At(at).Typed() // "seven plus one"
		if !ok || isNumber || templated && !mention.picks && (plain.EndsOpen() || plain.values.Hold(at, at+1)) {
			continue
		}
		for _, command := range mention.candidates {
			isOtherSum := command.Value != "" && (!command.At.Equal(x.last.At) || !mention.same)
			if x.Action(command.Action) == nil || isOtherSum || templated && command.Action != x.Focus[len(x.Focus)-1].Action {
				continue
			}
			around := func(noun string) []string {
				return []string{said.Slice(0, mention.from).Verbatim() + " " + mention.naming(noun) + " " + said.From(mention.to).Verbatim()}
			}
			isLatest := x.Action(command.Action).Plugin == x.action.plugin() && (command.At.Equal(x.last.At) || x.last.Undo == nil)
			if decision, ok := x.concerning(command, said, around, mayClassify && isLatest); ok {
				action := x.Action(decision.Action)
				removesOther := mention.picks && x.action != nil && x.removes(action) && !action.sharesThing(x.action)
				if removesOther || !mention.picks && action.Changes() && x.Focus[len(x.Focus)-1].Ran && !x.isOfLastRequest(command) {
					decision.Reason = Doubtful // something else has been spoken of since
				}
				return x.withNamesOf(command, decision, mention.same), true
			}
		}
		if mention.same && (mayClassify || templated) {
			return x.withLastNames()
		}
	}
	return Decision{}, false
}

func (x *reference) isOfLastRequest(command Spoken) bool {
	last := x.Focus[len(x.Focus)-1]
	return command.At.Equal(last.At) || x.Action(command.Action).Plugin == x.Action(last.Action).Plugin
}

// mention is words that stand for a thing of the focus.
type mention struct {
	from, to int
	// candidates are the commands that may have been about it, the likeliest first.
	candidates []Spoken
	// naming gives the words to put in their place, from the noun for the thing.
	naming func(noun string) string
	// same is set if the very thing of the command is meant, and picks if other words say which.
	same, picks bool
}

func (x *reference) mentionAt(said words.Sentence, at int) (mention, bool) {
	language, word := x.language, said.Words[at].Text
	m := mention{from: at, to: at + 1, candidates: slices.Clone(x.Focus), naming: func(noun string) string { return language.Topic + " " + noun }}
	slices.Reverse(m.candidates)
	all, endsInAll := phrase.Within("allOfThem", said, at+1)
	switch {
	case endsInAll && all > 0 && phrase.Covers("allOfThem", said.From(all)):
		m.from, m.to, m.naming = all, len(said.Words), language.AllOf
	case phrase.Starts("sameDay", said.From(at)):
		return m, false
	case language.Things[word]:
		m.same = true
	case at+1 < len(said.Words) && phrase.Covers("itHas", said.Slice(at, at+2)):
		m.same, m.naming = true, func(noun string) string { return language.Topic + " " + noun + " " + language.Has }
	case phrase.Starts("thatThing", said.From(at)):
		length, _ := phrase.Opening("thatThing", said.From(at))
		m.to, m.same = at+length, true
	case at > 0 && phrase.Starts("onThere", said.From(at-1)):
		m.same = true
	case !x.isOne(said, at):
		return m, false
	case at == 1:
		m.naming, m.picks = language.OneOf, true // "set one for eight"
	default:
		m.naming, m.picks = func(noun string) string { return noun }, true
	}
	return m, true
}

// isOne is true of the "one" of "the pasta one", and not of the hour in "at one".
func (x *reference) isOne(said words.Sentence, at int) bool {
	return at > 0 && x.language.Ones[said.Words[at].Text] && !x.language.Prepositions[said.Words[at-1].Text]
}

// withLastNames is for a request whose "it" needs no noun, and only says which: "tell me if it goes above two".
func (x *reference) withLastNames() (Decision, bool) {
	own := x.single(x.said)
	if x.action == nil || !own.Understood() || x.Action(own.Action).Plugin != x.action.Plugin {
		return Decision{}, false
	}
	named := x.withNamesOf(x.last, own, true)
	return named, len(named.Params) > len(own.Params)
}

// fragment is for what leaves its thing out: "resume", "ok off", "down a bit".
func (x *reference) fragment() (Decision, bool) {
	said := commandIn(x.said)
	if length, _ := phrase.Opening("objection", said); length < len(said.Words) {
		said = said.From(length)
	}
	_, joins := phrase.Within("joiner", said, len(said.Words))
	goesOnLater := x.last.Timing != "" && phrase.Starts("followUp", x.said) && len(said.Words) <= longestElliptical // "and back on at seven"
	if x.action == nil || len(said.Words) > longestFragment && !goesOnLater || phrase.Starts("silences", said) || joins || x.last.Value != "" {
		return Decision{}, false
	}
	plain, templated := x.Template(said)
	if templated && (len(said.Words) > 1 || plain.Action == Chat || x.Action(plain.Action).Plugin == x.action.Plugin) {
		return Decision{}, false
	}
	isTelling := slices.ContainsFunc(said.Texts(), func(word string) bool { return !x.language.Empty[word] && !x.language.Counts(word) })
	mayClassify := isTelling && !templated && len(said.Words) < longestFragment && x.contactIn(said.Bare()) == ""
	if mayClassify {
		own := x.classify(x.said)
		mayClassify = own.Action == Chat || !own.Understood() && (x.Action(own.Action).Changes() || x.Action(own.Action).sharesThing(x.action))
	}
	decision, ok := x.concerning(x.last, said, beside(said), mayClassify)
	// Any words would do for free text, or for a name before the noun, as in "clear the lot list".
	namesThing := slices.ContainsFunc(decision.values, func(v slots.Value) bool { return v.Is(slots.Name) && v.To == len(said.Words) })
	isAllText := slices.ContainsFunc(decision.values, func(v slots.Value) bool {
		return (v.Is(slots.Text) || v.Is(slots.Contact) && x.contactIn(said.Bare()) == "") && v.To-v.From >= len(said.Words)
	})
	namesOrder := x.language.Verbs[said.Words[0].Text] && slices.ContainsFunc(decision.values, func(v slots.Value) bool {
		return v.Is(slots.Name) && strings.EqualFold(fmt.Sprint(v.Value), said.Words[0].Text) // "time mute for ten minutes"
	})
	hasOpenValue := slices.ContainsFunc(decision.values, slots.Value.IsOpen)
	if !ok || namesThing || isAllText || namesOrder || hasOpenValue && x.classify(x.said).Understood() {
		return Decision{}, false
	}
	return x.withNamesOf(x.last, decision, !hasOpenValue), true
}

// beside puts a noun at either end of some words.
func beside(said words.Sentence) func(noun string) []string {
	return func(noun string) []string {
		topic := said.Language.Topic + " " + noun
		texts := []string{said.Bare() + " " + topic, noun + " " + said.Bare(), said.Bare() + " " + noun}
		if phrase.Covers("shifted", said.From(max(len(said.Words)-1, 0))) { // "half an hour earlier"
			texts = append(texts, said.Language.Changing+" "+topic+" "+said.Bare())
		}
		return texts
	}
}

// concerning routes sentences that are put together around a noun for a command's thing. Only its plugin may take them.
// The classifier is asked last, and only about the first.
func (x *reference) concerning(command Spoken, said words.Sentence, around func(noun string) []string, mayClassify bool) (Decision, bool) {
	plugin := x.Action(command.Action).Plugin
	nouns := []string{x.thingOf(command)}
	if one, isPlural := strings.CutSuffix(nouns[0], "s"); isPlural {
		nouns = append(nouns, one)
	}
	if kind := strings.TrimSuffix(plugin, "s"); kind != nouns[0] && (!x.language.Verbs[kind] || x.language.AlsoNouns[kind]) {
		nouns = append(nouns, kind)
	}
	for _, noun := range nouns {
		for _, text := range around(noun) {
			if decision, ok := x.withinPlugin(plugin, text, false); ok && !x.holdsNoun(decision, noun) {
				return decision.because(FollowUp), true
			}
			if decision, ok := x.timed(x.language.Split(text), func(a *Action) bool { return a.Plugin == plugin }); ok && !x.holdsNoun(decision, noun) {
				return decision, true
			}
		}
	}
	if !mayClassify {
		return Decision{}, false
	}
	decision := x.classify(x.language.Split(around(nouns[0])[0]))
	action := x.Action(decision.Action)
	if action == nil || action.Plugin != plugin || x.holdsNoun(decision, nouns[0]) || !x.saysWhatToDo(action, said) {
		return Decision{}, false
	}
	isOtherThing := x.hasSeveralThings(plugin) && !action.sharesThing(x.Action(command.Action))
	if len(decision.Unread) > 0 || decision.PassedOver && decision.Timing == "" || isOtherThing {
		return Decision{}, false
	}
	if decision.Timing != "" {
		return decision, true
	}
	return decision.because(FollowUp), decision.Understood()
}

// hasSeveralThings is true of a plugin that makes more than one kind of thing, such as timers and alarms.
func (r *Router) hasSeveralThings(plugin string) bool {
	makers := slices.DeleteFunc(slices.Clone(r.actions), func(a *Action) bool { return a.Plugin != plugin || a.Undo == nil })
	return slices.ContainsFunc(makers, func(a *Action) bool { return !a.sharesThing(makers[0]) })
}

// holdsNoun reports that a noun which was put in has been taken for a name or free text.
func (x *reference) holdsNoun(decision Decision, noun string) bool {
	return slices.ContainsFunc(decision.values, func(value slots.Value) bool {
		said, _ := value.Value.(string)
		return value.IsOpen() && (strings.Contains(said, noun) || strings.HasSuffix(" "+said, " "+x.language.Topic))
	})
}

// saysWhatToDo reports whether the user's own words ask for an action of that kind. A noun that was put in makes the classifier sure of almost anything.
func (x *reference) saysWhatToDo(action *Action, said words.Sentence) bool {
	asks := phrase.Begins("asks", said) || phrase.Begins("asksToHear", said)
	if !action.Changes() {
		return asks
	}
	verb := phrase.Plain(said).Words[0].Text
	return !asks && (phrase.Begins("directs", said) || x.language.Verbs[verb] && x.learner.lexicon(action.Name).Words[orderKey+verb])
}

func (q *request) withinPlugin(plugin, text string, mayClassify bool) (Decision, bool) {
	sentence := q.language.Split(text)
	if action, values := q.bestPattern(sentence, func(a *Action) bool { return a.Plugin == plugin }); action != nil {
		return action.decision(TierTemplate, sentence, values), true
	}
	if !mayClassify {
		return Decision{}, false
	}
	decision := q.classify(sentence)
	return decision, decision.Understood() && len(decision.Unread) == 0 && q.Action(decision.Action).Plugin == plugin
}

// thingOf gives the noun for what a command is about: "timer" for set_timer. For a sum it is the result.
func (r *Router) thingOf(command Spoken) string {
	action := r.Action(command.Action)
	if command.Value != "" {
		return "(" + command.Value + ")"
	}
	return action.thing()
}

// withNamesOf has a decision pick out the very thing that an earlier command did: the pasta timer, if it was that.
func (r *Router) withNamesOf(earlier Spoken, decision Decision, same bool) Decision {
	action, sources := r.Action(decision.Action), []map[string]any{earlier.Params}
	if !action.sharesThing(r.Action(earlier.Action)) && r.hasSeveralThings(action.Plugin) {
		return decision // an alarm's name is no timer's
	}
	if earlier.Undo != nil && action.Name != earlier.Action {
		sources = append(sources, earlier.Undo.Params)
	}
	given := decision.Params
	for _, source := range slices.Backward(sources) {
		for name, value := range source {
			slot := action.Slot(name)
			// A question that lacks something is the same question, but for what was said.
			missing := action.Missing(given)
			lacking := (missing == name || missing != "" && !action.Changes()) && action.Name == earlier.Action && len(given) > 0
			lacking = lacking || missing == name && earlier.Undo == nil && action.itemParam() == name // "is rice on the list", "add it"
			undoes := earlier.Undo != nil && earlier.Undo.Action == action.Name && earlier.Undo.Params[name] != nil && len(given) == 0
			// What was not needed to find the thing again is no name of it, as the "lunch with" of an event is not.
			isName := slot != nil && slot.Kind == slots.Name && (earlier.Undo == nil || earlier.Undo.Params[name] != nil)
			if same && slot != nil && decision.Params[name] == nil && (isName || lacking || undoes) {
				decision = decision.With(slots.Value{Param: name, Value: value})
			}
		}
	}
	return decision
}
