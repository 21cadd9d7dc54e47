package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/agent/router"
	"pipit/services/agent/slots"
	"pipit/services/language/alike"
	"pipit/services/language/words"
	"pipit/services/platform/calljournal"
)

// This is as many as the journal lists.
const mostRecalled = 10_000

// recall answers "did you text Jo?" from the journal, or for an action that needs no yes, from the history.
func (t *turn) recall(ctx context.Context, name string) error {
	action := t.router.Action(name)
	if !action.Confirmed() {
		return t.recallFromHistory(ctx, name)
	}
	journal, err := t.tools.Journal(ctx, &toolsv1.JournalRequest{Action: name, Limit: mostRecalled})
	if err != nil {
		return err
	}
	t.credit(agentv1.Source_SOURCE_TOOL)
	asked := newInquiry(action, t.language.Split(t.answer.Heard))
	matches, exact := asked.search(journal.Entries)
	if matches == nil && !asked.namesSomeone {
		asked.who, asked.what = nil, append(asked.who, asked.what...) // "did you send the invitation"
		matches, exact = asked.search(journal.Entries)
	}
	if matches == nil {
		t.reply(agentv1.Status_STATUS_DONE, t.notOnRecord(journal.Entries))
		return nil
	}
	var sentences []string
	if !exact {
		sentences = append(sentences, t.language.Journal.Nearest)
	}
	sentences = append(sentences, t.recounted(matches[0]))
	// A later attempt that failed does not undo one that went out.
	if done := slices.IndexFunc(matches, func(e *toolsv1.JournalEntry) bool { return e.State == calljournal.Done }); done > 0 {
		sentences = append(sentences, t.recounted(matches[done]))
	}
	t.untrusted = true // so that the history holds no copy that would outlast the journal's
	t.reply(agentv1.Status_STATUS_DONE, strings.Join(sentences, " "))
	return nil
}

func (t *turn) recallFromHistory(ctx context.Context, action string) error {
	turns, err := t.memory.history(ctx, "", action, 1)
	if err != nil {
		return err
	}
	reply := t.language.Replies.NotDone
	if len(turns) > 0 && turns[0].Reply != "" {
		reply = fmt.Sprintf(t.language.Replies.LastDone, t.since(turns[0].Time.AsTime()), turns[0].Reply)
		t.untrusted = true
	}
	t.credit(agentv1.Source_SOURCE_TOOL)
	t.reply(agentv1.Status_STATUS_DONE, reply)
	return nil
}

func (t *turn) recounted(entry *toolsv1.JournalEntry) string {
	return fmt.Sprintf(t.language.Journal.Confirmed, t.since(entry.Time.AsTime()), entry.ReadBack, account(entry))
}

// notOnRecord owns up to calls that cannot be searched, since their text is gone.
func (t *turn) notOnRecord(entries []*toolsv1.JournalEntry) string {
	for i, entry := range entries {
		if entry.ReadBack == "" && entry.State != calljournal.Failed || i == mostRecalled-1 {
			return fmt.Sprintf(t.language.Journal.NotKept, t.since(entry.Time.AsTime()))
		}
	}
	return t.language.Replies.NotDone
}

func (t *turn) since(at time.Time) string {
	ago := max(time.Since(at), time.Second)
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		if ago >= unit {
			return t.language.Duration(ago.Round(unit))
		}
	}
	return ""
}

// inquiry is what a question says of the call that it asks about.
type inquiry struct {
	language *words.Language
	action   *router.Action
	// phrasing is the words in which the action itself is asked for.
	phrasing map[string]bool
	// who and what are the telling words before and after "that" or "about".
	who, what []string
	// namesSomeone is set if a word of who can only be a name, a number or a relation.
	namesSomeone bool
}

func newInquiry(action *router.Action, sentence words.Sentence) inquiry {
	q := inquiry{language: sentence.Language, action: action, phrasing: map[string]bool{}}
	for _, word := range alike.Words(strings.Join(action.Patterns, " ")) {
		q.phrasing[word] = true
	}
	ofContent := false
	for i, said := range sentence.Texts() {
		ofContent = ofContent || q.language.Journal.BeforeContent[said]
		for _, word := range alike.Words(strings.TrimSuffix(said, "'s")) {
			switch {
			case !q.tells(word) || !q.tells(said):
			case ofContent:
				q.what = append(q.what, word)
			default:
				q.who = append(q.who, word)
				q.namesSomeone = q.namesSomeone || sentence.Capitalised(i) || q.language.IsPerson(word) || !q.language.IsOrdinary(word)
			}
		}
	}
	return q
}

// tells reports whether a word could tell one call from another.
func (q inquiry) tells(word string) bool {
	l := q.language
	return l.IsPerson(word) && !l.Journal.Asides[word] || !q.phrasing[word] && !l.Common[word] && !l.NotInNames[word] && !l.Journal.Asides[word]
}

// search gives the entries that fit the question best, newest first, and whether they have all of its words.
func (q inquiry) search(entries []*toolsv1.JournalEntry) (best []*toolsv1.JournalEntry, exact bool) {
	var bestScore [2]int
	for _, entry := range entries {
		if entry.ReadBack == "" {
			continue
		}
		recipient, content := q.partsOf(entry)
		fit, inContent, missing := 0, 0, 0
		for _, word := range q.who {
			named := nameFit(word, recipient)
			fit += int(named)
			if slices.Contains(content, word) {
				inContent++
			} else if named == alike.Unlike {
				missing++
			}
		}
		for _, word := range q.what {
			if slices.Contains(content, word) {
				inContent++
			} else {
				missing++
			}
		}
		if q.who != nil && fit == 0 {
			continue
		}
		score := [2]int{fit, inContent}
		switch order := slices.Compare(score[:], bestScore[:]); {
		case order > 0 || best == nil:
			best, bestScore, exact = []*toolsv1.JournalEntry{entry}, score, missing == 0
		case order == 0:
			best = append(best, entry)
		}
	}
	return best, exact
}

// partsOf divides a call's words into those for its recipient, as said and as read back, and the rest.
// For an action that has no recipient, all of them are both.
func (q inquiry) partsOf(entry *toolsv1.JournalEntry) (recipient, content []string) {
	contact, readBack := q.action.ParamOf(slots.Contact), entry.ReadBack
	for name, value := range entry.Params.GetFields() {
		text := strings.TrimSpace(value.GetStringValue())
		if name == contact {
			recipient = append(recipient, alike.Words(text)...)
			continue
		}
		content = append(content, alike.Words(text)...)
		if contact != "" {
			readBack = strings.Replace(readBack, text, " ", 1)
		}
	}
	recipient = append(recipient, slices.DeleteFunc(alike.Words(readBack), func(word string) bool { return !q.tells(word) })...)
	if contact == "" {
		content = append(content, recipient...)
	}
	return recipient, content
}

// nameFit is how well a word fits one of a recipient's, as a contact would be looked up. Digits may be part of a number.
func nameFit(word string, recipient []string) alike.Fit {
	_, fit := alike.Best(word, recipient, alike.WithRelations)
	sameDigits := func(other string) bool {
		return isNumber(word) && isNumber(other) && (strings.Contains(other, word) || strings.HasSuffix(word, other))
	}
	if fit == alike.Unlike && slices.ContainsFunc(recipient, sameDigits) {
		return alike.Shortened
	}
	return fit
}

func isNumber(word string) bool {
	return len(word) >= 3 && strings.TrimFunc(word, unicode.IsDigit) == ""
}
