package agent

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	libraryv1 "pipit/proto/pipit/library/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/services/agent/router"
	"pipit/services/language/passage"
	"pipit/services/language/search"
	"pipit/services/platform/plaintext"
)

const (
	// A question may be about what was read this long ago.
	readingLasts = 5 * time.Minute
	// What was read is held for so many turns, of all conversations together.
	mostHeld = 16
	// The reader takes no more texts than this.
	mostDocuments = 256
)

// reading is the part of a dialogue that says what the last reply was read from. The words themselves are untrusted, and not stored.
type reading struct {
	// Turn is the key of what is held in memory.
	Turn string
	At   time.Time
	// Document and After are a place in the library. They are empty for what a tool fetched.
	Document string `json:",omitempty"`
	After    uint32 `json:",omitempty"`
	// Careful is set from a question about health onwards.
	Careful bool `json:",omitempty"`
}

// held is the words of a reading. They are lost when the agent exits.
type held struct {
	documents []*pluginv1.Document // that a tool fetched
	finding   finding              // that was last given
	person    string               // whom "he" or "she" would mean
}

// shelf keeps what was read in memory, for a short while.
type shelf struct {
	mu    sync.Mutex
	turns map[string]held
	order []string
}

func (s *shelf) put(turn string, what held) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.turns[turn]; !known {
		s.order = append(s.order, turn)
		time.AfterFunc(readingLasts, func() { s.drop(turn) })
	}
	if s.turns[turn] = what; len(s.order) > mostHeld {
		delete(s.turns, s.order[0])
		s.order = s.order[1:]
	}
}

func (s *shelf) drop(turn string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.turns, turn)
}

func (s *shelf) get(turn string) held {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turns[turn]
}

// keepDocuments cites what a tool quoted, and holds what it fetched for the next question.
func (t *turn) keepDocuments(decision router.Decision, outcome *pluginv1.Outcome) {
	documents := outcome.GetDocuments()
	if len(documents) == 0 && outcome.GetUntrusted() && !t.router.Action(decision.Action).Changes() {
		documents = []*pluginv1.Document{{Body: outcome.GetReply()}}
	}
	if len(documents) == 0 {
		return
	}
	kept := t.sources.shelf.get(t.answer.Id)
	for _, d := range documents {
		d.Title, d.Location = cmp.Or(plaintext.Line(d.Title), wording().LastRead), cmp.Or(d.Location, decision.Action)
		if d.Quoted != "" {
			t.answer.Answer = d.Answer
			t.answer.Citations = append(t.answer.Citations, &agentv1.Citation{
				Title: d.Title, Location: d.Location, Text: d.Quoted, Passage: plaintext.Opening(d.Body, search.LongestPassage),
			})
		}
		if len(kept.documents) < mostDocuments {
			kept.documents = append(kept.documents, d)
		}
	}
	t.sources.shelf.put(t.answer.Id, kept)
	t.after.Reading = &reading{Turn: t.answer.Id, At: t.began}
}

// readFetched puts a question to what a tool fetched. Without an answer it gives the nearest sentence.
func (s *sources) readFetched(ctx context.Context, question string, documents []*pluginv1.Document) (finding, error) {
	request := &readerv1.ReadRequest{Question: question, FollowUp: true}
	for _, d := range documents {
		request.Texts = append(request.Texts, &readerv1.Text{Title: d.Title, Body: d.Body})
	}
	found, err := s.reader.Read(ctx, request)
	if err != nil || found.Sentence == nil {
		return finding{}, err
	}
	d := documents[found.Text]
	cut := func(r *readerv1.Range) string { return plaintext.Line(d.Body[r.GetStart():r.GetEnd()]) }
	citation := &libraryv1.Citation{Title: d.Title, Location: d.Location, Text: cut(found.Sentence), Passage: cut(found.Passage), End: found.Sentence.End}
	return finding{answer: cut(found.Answer), citation: citation, relevant: found.Relevant, fetched: true}, nil
}

// readOn gives the sentence of a fetched text after the one that was last quoted, or after what the tool quoted.
func readOn(last held) finding {
	const quotedBytes = 320
	d, after := last.documents[0], 0
	for _, other := range last.documents {
		if cited := last.finding.citation; cited != nil && other.Title == cited.Title && int(cited.End) <= len(other.Body) {
			d, after = other, int(cited.End)
		}
	}
	if at := strings.Index(d.Body, d.Quoted); after == 0 && at >= 0 {
		after = at + len(d.Quoted)
	}
	citation := &libraryv1.Citation{Title: d.Title, Location: d.Location}
	for _, s := range passage.Sentences(d.Body[after:]) {
		if citation.Text != "" && s.End > quotedBytes {
			break
		}
		citation.Text, citation.End = plaintext.Line(d.Body[after:after+s.End]), uint32(after+s.End)
	}
	citation.Passage = citation.Text
	return finding{citation: citation, settles: citation.Text != "", fetched: true}
}
