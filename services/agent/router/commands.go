package router

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const (
	// A part that no pattern covers must be this sure, since splitting a single command would garble it.
	surePart = 0.9
	// How many words two commands may share at their end: "for 5 and 10 minutes".
	mostShared = 3
)

// commands reads a sentence as one command or several.
// Free text runs to the end of the request, so "remind me to eat and call Jo" is one.
func (q *request) commands(sentence words.Sentence) []Decision {
	if corrected, ok := q.retracted(sentence); ok {
		return []Decision{corrected}
	}
	if both := q.forwarded(sentence); both != nil {
		return both
	}
	if each, ok := oneByOne(sentence); ok {
		if several := q.commands(each); len(several) > 1 {
			return several
		}
	}
	whole, templated := q.Template(sentence)
	if len(sentence.Words) <= annotate.MostWords && whole.Reason != Emergency {
		// The classifier is costly, so the patterns have the first try.
		for _, mayClassify := range []bool{false, true} {
			s := splitter{request: q, sentence: sentence, whole: whole.values, templated: templated, mayClassify: mayClassify && !templated, rests: map[int][]Decision{}}
			if several := s.from(0); several != nil {
				return several
			}
			if templated {
				break
			}
		}
	}
	if templated {
		return []Decision{q.withKnownRecipient(sentence, whole)}
	}
	return []Decision{q.single(sentence)}
}

// forwarded is for "text the shopping list to Jo": the list is read, and the reply is the message.
func (q *request) forwarded(sentence words.Sentence) []Decision {
	from, ok := phrase.After("forwards", sentence)
	ok = ok && from < len(sentence.Words) && (q.language.Determiners[sentence.Words[from].Text] || q.language.Pointers[sentence.Words[from].Text])
	if send, _ := q.Template(sentence); !ok && send.Understood() && send.values.Has(slots.Contact) && send.endsIn(slots.Text) {
		return q.readAndSent(sentence.From(send.last.From), send.With(slots.Value{Param: send.last.Param, Value: q.language.It}))
	}
	for to := from + 1; ok && to < min(len(sentence.Words)-1, from+longestFragment); to++ {
		if !phrase.Starts("towards", sentence.From(to)) || !words.IsPerson(sentence, to+1) {
			continue
		}
		thing := sentence.Slice(from, to)
		send, _ := q.Template(q.language.Split(q.language.Forwarding + " " + clauses(sentence.From(to))[0].Bare()))
		if send.Understood() && slices.Contains(q.language.Texts, thing.Plain()) {
			return []Decision{send} // "send the same to Jo"
		}
		return q.readAndSent(thing, send)
	}
	return nil
}

// readAndSent gives nil unless the words name something that a tool can read out.
func (q *request) readAndSent(thing words.Sentence, send Decision) []Decision {
	if !send.Understood() || len(thing.Words) > longestTime+1 || thing.IsQuestion() {
		return nil
	}
	named := thing.Bare()
	if q.language.Pointers[thing.Words[0].Text] {
		named = q.language.Topic + " " + thing.From(1).Bare()
	}
	read, _ := q.Template(q.language.Split(q.language.Reading + " " + named))
	if !read.Understood() || q.Action(read.Action).Changes() || q.Action(read.Action).has(slots.Contact) {
		return nil
	}
	return []Decision{read, send}
}

// oneByOne rewords "set two timers, one for five minutes and one for eight" to begin "set a timer for five minutes".
func oneByOne(sentence words.Sentence) (words.Sentence, bool) {
	at, ok := phrase.Within("several", sentence, longestPoliteEnd)
	if !ok {
		return sentence, false
	}
	count, _ := phrase.Opening("several", sentence.From(at))
	noun := at + count
	if noun+1 >= len(sentence.Words) {
		return sentence, false
	}
	length, ok := phrase.Opening("firstOfSeveral", sentence.From(noun+1))
	parts := []string{sentence.Slice(0, at).Verbatim(), sentence.Language.OneOf(sentence.Words[noun].Text), sentence.From(noun + 1 + length).Verbatim()}
	return sentence.Language.Split(strings.Join(parts, " ")), ok
}

type splitter struct {
	*request
	sentence words.Sentence
	// templated is set if one pattern covers the whole sentence, and whole has the values that it found.
	whole                  slots.Values
	templated, mayClassify bool
	rests                  map[int][]Decision // what from gave
}

// join is a place where a sentence might be parted: head ends at a joining word or a pause, and tail begins after it.
type join struct {
	head, tail words.Sentence
	next       int
	hasWord    bool
}

// from gives two or more commands that cover the words from start on, or nil.
func (s *splitter) from(start int) []Decision {
	found, tried := s.rests[start]
	if tried {
		return found
	}
	all := s.sentence.Words
	var joins []join
	for end := start + 1; end < len(all); end++ {
		length, hasWord := phrase.Opening("joiner", s.sentence.From(end))
		if next := end + length; next < len(all) && (hasWord || all[end-1].Pause) && !all[end].Quoted && !s.isWithinValue(end) {
			joins = append(joins, join{s.sentence.Slice(start, end), s.sentence.From(next), next, hasWord})
		}
	}
	for _, way := range []func(join) []Decision{s.apart, s.sharingWords, s.leaning} {
		for _, at := range joins {
			if found == nil {
				found = way(at)
			}
		}
	}
	s.rests[start] = found
	return found
}

// isWithinValue is for the "and" of "two thousand and eight" or "between 9 and 5".
func (s *splitter) isWithinValue(at int) bool {
	_, isNumber := s.language.ReadNumber(s.sentence.Slice(max(at-2, 0), min(at+2, len(s.sentence.Words))).Texts())
	_, isLength := s.language.ReadDuration(s.sentence.Slice(max(at-2, 0), min(at+3, len(s.sentence.Words))).Texts())
	return isNumber || isLength && s.language.Articles[s.sentence.Words[at+1].Text] || s.whole.At(at).Is(slots.When) && s.whole.Has(slots.Text)
}

// part reads words that must be a command by themselves. A pause alone parts only commands that patterns cover.
func (s *splitter) part(said words.Sentence, mayClassify bool) (Decision, bool) {
	if decision, ok := s.Template(said); ok || !s.mayClassify || !mayClassify {
		return decision, ok
	}
	decision := s.classify(said)
	return decision, decision.Understood() && decision.Confidence >= surePart
}

// closed reports whether more words could not belong to a command, as they could to its free text.
func (s *splitter) closed(first Decision, at join) bool {
	action := s.Action(first.Action)
	if action == nil {
		return false
	}
	// No note or item goes on "and remind me", though a message or a reminder might.
	plainlyEnds := at.head.Words[len(at.head.Words)-1].Quoted
	if phrase.Starts("remindMe", at.tail) && action.itemParam() != "" {
		reminder, _ := s.Template(at.tail)
		plainlyEnds = plainlyEnds || reminder.values.Has(slots.Text)
	}
	if first.endsIn(slots.Text) && !plainlyEnds {
		return false
	}
	end := at.next
	if at.hasWord {
		end--
	}
	return action.unfilledText(first.Params) == "" || messageStart(s.sentence, end) <= at.next // "text Jo and say that…"
}

// apart is for commands that could each stand alone: "set a timer for ten minutes and turn the torch on".
func (s *splitter) apart(at join) []Decision {
	second, whole := s.Template(at.tail)
	if !whole && !s.language.Verbs[phrase.Plain(at.tail).Words[0].Text] && s.from(at.next) == nil {
		return nil
	}
	first, ok := s.part(at.head, at.hasWord)
	sharesObject := len(at.head.Words) == 1 && at.hasWord && !whole // "stop and delete the timer"
	// In "I need to ring Jo, put it on my list", the first part is what "it" stands for.
	isObject := !at.hasWord && slices.ContainsFunc(second.values, func(v slots.Value) bool { return v.Is(slots.Text) && s.language.Things[fmt.Sprint(v.Value)] })
	if !ok || sharesObject || isObject || !s.closed(first, at) {
		return nil
	}
	rest := s.from(at.next)
	if rest == nil && !whole {
		second, whole = s.part(at.tail, at.hasWord)
	}
	if rest == nil && whole {
		rest = []Decision{second}
	}
	if rest == nil || rest[0].Action == Chat && s.Action(first.Action).unfilledText(first.Params) != "" { // "text Jo, see you soon"
		return nil
	}
	// "Check my list and read it to me" and "text Jo and tell her that…" say one thing twice.
	sure, same := first.Tier == TierTemplate && rest[0].Tier == TierTemplate, first.Action == rest[0].Action
	if s.Action(first.Action).Missing(first.Params) != "" && (!sure || same) || same && (!sure || len(rest[0].Params) == 0) {
		return nil
	}
	return append([]Decision{first}, rest...)
}

// sharingWords is for two commands that say their common words once: "turn on the torch and the wifi", "turn off the kitchen and hall lights".
func (s *splitter) sharingWords(at join) []Decision {
	for ending := 0; at.hasWord && ending <= min(mostShared, len(at.tail.Words)-1); ending++ {
		first, ok := s.complete(at.head, at.tail.From(len(at.tail.Words)-ending))
		longest := len(at.head.Words) - 1
		if text := first.values.Index(slots.Text); text >= 0 {
			longest = min(longest, first.values[text].From) // free text is never shared
		}
		for opening := longest; ok && opening > 0; opening-- {
			if second, ok := s.complete(at.head.Slice(0, opening), at.tail); ok && s.areTwo(first, second, at) {
				return []Decision{first, second}
			}
		}
	}
	return nil
}

// complete gives the command that a pattern makes of two runs of words, if it lacks nothing.
func (s *splitter) complete(start, end words.Sentence) (Decision, bool) {
	decision, _ := s.Template(s.language.Split(start.Bare() + " " + end.Verbatim()))
	return decision, decision.Understood() && s.Action(decision.Action).Missing(decision.Params) == ""
}

// areTwo keeps the "and" of free text or of a name from parting it. Any words would do for those, so they prove nothing by themselves.
func (s *splitter) areTwo(first, second Decision, at join) bool {
	differing := 0
	for name, value := range second.Params {
		isFreeText := s.Action(second.Action).Slot(name) != nil && s.Action(second.Action).Slot(name).Kind == slots.Text
		if !reflect.DeepEqual(first.Params[name], value) && (!isFreeText || s.Action(second.Action).Said(name)) {
			differing++
		}
	}
	alike := first.Action == second.Action && slices.Equal(slices.Sorted(maps.Keys(first.Params)), slices.Sorted(maps.Keys(second.Params)))
	switch {
	case first.values.Has(slots.Contact), first.values.Has(slots.Expression):
		return false
	case first.values.Has(slots.Text), second.values.Has(slots.Text):
		return alike && differing >= 2 // "milk to the shopping list and nails to the hardware list"
	case s.templated:
		return false
	case second.endsIn(slots.Place):
		return alike && (at.tail.Capitalised(0) || s.language.Class(at.tail.Words[len(at.tail.Words)-1].Text) == "#place")
	case second.EndsOpen() || first.EndsOpen():
		return false
	}
	return first.Action != second.Action || alike && differing > 0
}

// leaning is for a last part that no pattern covers: "and another for ten", "then tell me a joke", "and order a pizza".
func (s *splitter) leaning(at join) []Decision {
	afterOthers := at.head.Words[0] != s.sentence.Words[0]
	first, ok := s.complete(at.head, at.tail.Slice(0, 0))
	if !ok || s.templated || !s.closed(first, at) || !at.hasWord && !afterOthers && !phrase.Starts("another", at.tail) {
		return nil
	}
	if second, ok := s.Action(first.Action).another(first, at.tail, at.hasWord); ok {
		return []Decision{first, second}
	}
	if second, ok := s.following(first, at.tail); ok && at.hasWord && !first.EndsOpen() && !phrase.Starts("needless", at.tail) {
		return []Decision{first, second}
	}
	if next, ok := s.Action(first.Action).renamed(first, at.tail); ok {
		return []Decision{next}
	}
	if !s.mayClassify || phrase.Covers("after", at.tail) || phrase.Starts("needless", at.tail) || first.EndsOpen() {
		return nil
	}
	// After a single command, the rest may belong to it: "set a timer for an hour and call it bread".
	second := s.classify(at.tail)
	if !afterOthers && (s.classify(s.sentence).Understood() || second.Reason == Remark || second.Action != Chat) {
		return nil
	}
	if second.Reason == Remark {
		first.Reason, first.Unread = Unread, []string{at.tail.Bare()}
		return []Decision{first}
	}
	return []Decision{first, second}
}

// endsInCommand finds a whole command after words that are not understood: "somebody is at the door pause the video". It is read back.
func (q *request) endsInCommand(sentence words.Sentence, plain Decision) (Decision, bool) {
	if !slices.Contains([]Reason{Remark, NoTool, Live, Unread}, plain.Reason) || plain.Tier != TierClassifier {
		return Decision{}, false
	}
	request := annotate.Of(sentence)
	for at := 2; at < request.Read()-1; at++ {
		mayBegin := request.Orders(at) || plain.Reason == Unread && phrase.Begins("aside", sentence)
		if request.Has(at, annotate.Negated|annotate.Reported|annotate.Condition) || !mayBegin || q.language.Leads[sentence.Words[at-1].Text] {
			continue
		}
		command, _ := q.Template(sentence.From(at))
		if command.Understood() && !command.EndsOpen() && (plain.Reason != Unread || command.Action == plain.Action && len(command.Params) >= len(plain.Params)) {
			command.Tier, command.Reason, command.Unread = TierClassifier, Unread, []string{sentence.Slice(0, at).Bare()}
			return command, true
		}
	}
	return Decision{}, false
}

// retracted reads a command that corrects itself: "set a timer for ten minutes, no wait, fifteen".
func (r *Router) retracted(sentence words.Sentence) (Decision, bool) {
	for at := 2; at < min(len(sentence.Words)-1, annotate.MostWords); at++ {
		length, ok := phrase.Opening("retraction", sentence.From(at))
		if !ok {
			continue
		}
		first, _ := r.Template(sentence.Slice(0, at))
		if action := r.Action(first.Action); action != nil && action.Missing(first.Params) == "" && !first.endsIn(slots.Text) {
			return action.changed(first, sentence.From(at+length), names)
		}
	}
	return Decision{}, false
}
