package agent

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	agentv1 "pipit/proto/pipit/agent/v1"
	libraryv1 "pipit/proto/pipit/library/v1"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	"pipit/services/language/search"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
)

// What a document says reaches only the reply. It is never routed, stored, or shown to the chat model.

//go:embed sources.toml
var sourcesText []byte

type sourceWords struct {
	Answer, Quote, Nearest, Unavailable, Persons string

	AnswerSpoken string `toml:"answer_spoken"`
	NotSaid      string `toml:"not_said"`
	NoMore       string `toml:"no_more"`
	LastRead     string `toml:"last_read"`
	AroundMore   string `toml:"around_more"`
	More         []string
}

var wording = sync.OnceValue(func() (w sourceWords) {
	if err := toml.Unmarshal(sourcesText, &w); err != nil {
		panic(err)
	}
	return w
})

// sources is where a fact may come from, other than a tool.
type sources struct {
	library libraryv1.LibraryServiceClient
	reader  readerv1.ReaderServiceClient
	index   string // the library's file
	shelf   shelf
}

func newSources(home homedir.Home) *sources {
	return &sources{
		library: libraryv1.NewLibraryServiceClient(home.Dial(rpc.Library)), reader: readerv1.NewReaderServiceClient(home.Dial(rpc.Reader)),
		index: home.Database(rpc.Library), shelf: shelf{turns: map[string]held{}},
	}
}

// finding is what came of reading.
type finding struct {
	answer   string
	citation *libraryv1.Citation
	// relevant is set if the citation is about what was asked, and settles if it is the reply by itself.
	relevant, settles bool
	fetched           bool // by a tool, and so not in the library
}

// hasLibrary saves starting the service for a user who has never had one.
func (s *sources) hasLibrary() bool {
	_, err := os.Stat(s.index)
	return err == nil
}

func (s *sources) ask(ctx context.Context, request *libraryv1.AskRequest) (finding, error) {
	if !s.hasLibrary() {
		return finding{}, nil
	}
	found, err := s.library.Ask(ctx, request)
	return finding{answer: found.GetAnswer(), citation: found.GetCitation(), relevant: found.GetCitation() != nil, settles: found.GetOpening()}, err
}

// consultation is a request that a document may answer.
type consultation struct {
	*turn
	decision router.Decision
	question search.Question
	last     reading // zero if the last reply was not read from anything
	held     held
	careful  bool
	trouble  error
}

// answerFromSources replies from what was just read, or from the library, if it can.
func (t *turn) answerFromSources(ctx context.Context, decisions []router.Decision) (answered bool) {
	q := &consultation{turn: t, decision: decisions[0], question: search.Parse(t.answer.Heard)}
	if last := t.before.Reading; last != nil && time.Since(last.At) < readingLasts {
		q.last, q.held = *last, t.sources.shelf.get(last.Turn)
	}
	isHealth := func(d router.Decision) bool { return d.Reason == router.Health }
	q.careful = slices.ContainsFunc(decisions, isHealth)
	switch {
	case q.hasReading() && asksForMore(t.answer.Heard):
		answered = q.readOn(ctx)
	case q.decision.Reason == router.SayAgain && q.held.finding.citation != nil:
		q.careful = q.last.Careful
		answered = q.tell(q.held.finding)
	case !slices.ContainsFunc(decisions, q.isForTools):
		answered = q.seek(ctx)
	}
	if !answered && q.trouble != nil && q.decision.Action == router.Chat {
		t.replies = append(t.replies, t.language.Sentence(fmt.Sprintf(wording().Unavailable, explain.Error(q.trouble))))
	}
	return answered
}

func (q *consultation) hasReading() bool { return q.last.Document != "" || len(q.held.documents) > 0 }

// isForTools leaves to documents the questions that no tool takes, and those that a tool would only have asked about.
func (q *consultation) isForTools(d router.Decision) bool {
	switch d.Reason {
	case router.General, router.Personal, router.Health:
		return false
	case router.Live, router.Remark, router.NoTool, router.Mention:
		return !q.question.IsQuestion()
	}
	action := q.router.Action(d.Action)
	if action == nil || !q.question.IsQuestion() || action.Changes() && (q.question.WantsYesOrNo() || d.Understood()) {
		return true
	}
	if !d.Understood() || d.Reason == router.Pattern {
		return d.Understood()
	}
	leansOnReading := q.hasReading() && q.question.Pronoun() != "" && (d.Reason == router.FollowUp || len(q.question.Key) == 0)
	return !leansOnReading && !q.strays(d)
}

// strays reports whether a document may know a word that the action is never asked with, as "code" in "what is my alarm code".
func (q *consultation) strays(d router.Decision) bool {
	return d.PassedOver && (q.hasReading() || q.sources.hasLibrary())
}

func asksForMore(request string) bool {
	said, around := search.Words(request), strings.Fields(wording().AroundMore)
	isPadding := func(words []string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(around, word) })
	}
	return slices.ContainsFunc(wording().More, func(phrase string) bool {
		before, after, found := strings.Cut(" "+strings.Join(said, " ")+" ", " "+phrase+" ")
		return found && isPadding(strings.Fields(before+" "+after))
	})
}

// seek tries what was just read, if the question may be about that, and then the library.
func (q *consultation) seek(ctx context.Context) bool {
	pronoun := q.question.Pronoun()
	refersBack := q.hasReading() && (pronoun != "" || q.question.LacksSubject())
	asked := q.question.Text
	if q.held.person != "" && slices.Contains(strings.Fields(wording().Persons), pronoun) {
		asked = withName(asked, pronoun, q.held.person)
	}
	var nearby finding
	if refersBack || len(q.held.documents) > 0 {
		q.careful = q.careful || refersBack && q.last.Careful
		if nearby = q.readAgain(ctx, asked); q.suffices(nearby) {
			return q.tell(nearby)
		}
	}
	// "How long does it take to boil an egg" has a pronoun too, but says enough by itself.
	staysThere := refersBack && pronoun != "" && len(q.question.Key) <= 1 && q.trouble == nil
	ownOnly := q.decision.Reason == router.Personal || q.decision.Reason == router.Live
	if !staysThere || asked != q.question.Text {
		found, err := q.sources.ask(ctx, &libraryv1.AskRequest{Question: asked, OwnOnly: ownOnly})
		if q.trouble = cmp.Or(q.trouble, err); q.suffices(found) {
			return q.tell(found)
		}
		if found.relevant && q.decision.Reason == router.Personal && !nearby.relevant {
			q.admit(found)
			return true
		}
	}
	isAboutFetched := nearby.fetched && q.decision.Action == router.Chat && !q.careful && (nearby.relevant || q.decision.Reason == router.Personal)
	// A tool's own reply is too short a text for its silence on a question to mean anything.
	isMereReply := nearby.fetched && nearby.citation.GetTitle() == wording().LastRead && !nearby.relevant
	if (staysThere && q.decision.Action == router.Chat || isAboutFetched) && !isMereReply {
		q.admit(nearby)
		return true
	}
	return false
}

// withName gives "when was Ada born" for "when was she born".
func withName(question, pronoun, name string) string {
	words := strings.Fields(question)
	at := slices.IndexFunc(words, func(word string) bool { return slices.Equal(search.Words(word), []string{pronoun}) })
	if at < 0 {
		return question
	}
	if words[at] = name; pronoun == "his" || pronoun == "her" && at < len(words)-1 {
		words[at] += "'s"
	}
	return strings.Join(words, " ")
}

func (q *consultation) readAgain(ctx context.Context, question string) (found finding) {
	if q.last.Document != "" {
		found, q.trouble = q.sources.ask(ctx, &libraryv1.AskRequest{Question: question, Document: q.last.Document})
	} else {
		found, q.trouble = q.sources.readFetched(ctx, question, q.held.documents)
	}
	return found
}

// suffices also holds for a sentence with no span in it, where a span is not what was asked for.
func (q *consultation) suffices(found finding) bool {
	wantsSentence := q.question.WantsYesOrNo() || q.question.WantsAccount()
	return found.answer != "" || found.settles || found.relevant && wantsSentence
}

func (q *consultation) readOn(ctx context.Context) bool {
	q.careful, q.decision = q.last.Careful, router.Decision{Action: router.Chat, Tier: router.TierTemplate, Reason: router.FollowUp}
	title := q.title()
	if q.last.Document == "" {
		found := readOn(q.held)
		if title = found.citation.Title; found.settles {
			return q.tell(found)
		}
	} else {
		more, err := q.sources.library.More(ctx, &libraryv1.MoreRequest{Document: q.last.Document, After: q.last.After})
		if err != nil {
			q.step(q.decision)
			q.failIf(err)
			return true
		}
		if more.Citation != nil {
			return q.tell(finding{citation: more.Citation, settles: true})
		}
	}
	q.stay(fmt.Sprintf(wording().NoMore, title))
	return true
}

func (q *consultation) title() string {
	return cmp.Or(q.held.finding.citation.GetTitle(), filepath.Base(q.last.Document))
}

// admit says that what was read has no answer.
func (q *consultation) admit(nearest finding) {
	if nearest.citation == nil {
		q.stay(fmt.Sprintf(wording().NotSaid, q.title()))
		return
	}
	q.cite(nearest, fmt.Sprintf(wording().Nearest, nearest.citation.Title, nearest.citation.Text))
}

// stay replies with no quotation, and leaves the reading where it was.
func (q *consultation) stay(reply string) {
	q.begin()
	q.after.Reading = &q.last
	q.reply(agentv1.Status_STATUS_DONE, reply)
}

// begin lists the turn as one that runs no tool. "Look it up" may still follow.
func (q *consultation) begin() *agentv1.Step {
	if q.decision.Action != router.Chat {
		q.decision = router.Decision{Action: router.Chat, Tier: q.decision.Tier, Reason: router.General, Question: q.answer.Heard}
	}
	q.focusOn(q.decision)
	q.untrusted, q.after.Chat, q.after.ChatsUntil = true, q.before.Chat, q.before.ChatsUntil
	return q.step(q.decision)
}

// tell gives an answer with its sentence. About health it gives the sentence alone, since a figure without its conditions can do harm.
// The words are left as they are written: a capital would spoil a password.
func (q *consultation) tell(found finding) bool {
	const longestSpoken = 160
	cited := found.citation
	reply := fmt.Sprintf(wording().Quote, cited.Title, cited.Text)
	if q.careful && q.question.GetsAdvice(found.answer) {
		found.answer = ""
	}
	leads := !q.careful && found.answer != "" && found.answer != strings.TrimRight(cited.Text, ".")
	if leads {
		reply = fmt.Sprintf(wording().Answer, strings.TrimRight(found.answer, ".,;:"), cited.Title, cited.Text)
	}
	step := q.cite(found, reply)
	if leads && len(cited.Text) > longestSpoken {
		step.Result, _ = rpc.ToStruct(map[string]string{"spoken": fmt.Sprintf(wording().AnswerSpoken, found.answer, cited.Title)}) // text always fits
	}
	return true
}

func (q *consultation) cite(found finding, reply string) *agentv1.Step {
	cited, step := found.citation, q.begin()
	q.credit(agentv1.Source_SOURCE_DOCUMENT)
	q.answer.Answer = found.answer
	q.answer.Citations = append(q.answer.Citations, &agentv1.Citation{Title: cited.Title, Location: cited.Location, Text: cited.Text, Passage: cited.Passage})
	q.reply(agentv1.Status_STATUS_DONE, reply)

	next := held{finding: found}
	q.after.Reading = &reading{Turn: q.answer.Id, At: q.began, Careful: q.careful}
	if found.fetched {
		next.documents = q.held.documents
	} else {
		q.after.Reading.Document, q.after.Reading.After = cited.Location, cited.End
	}
	if q.question.AsksWho() && isName(found.answer) {
		next.person = found.answer
	} else if q.question.Pronoun() != "" || q.decision.Reason == router.FollowUp {
		next.person = q.held.person
	}
	q.sources.shelf.put(q.answer.Id, next)
	return step
}

func isName(text string) bool {
	const mostWords = 4
	words := strings.Fields(text)
	isCapitalised := func(word string) bool { return unicode.IsUpper([]rune(word)[0]) }
	return len(words) > 0 && len(words) <= mostWords && isCapitalised(words[0]) && isCapitalised(words[len(words)-1])
}
