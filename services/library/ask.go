package library

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	libraryv1 "pipit/proto/pipit/library/v1"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/proto/rpc"
	"pipit/services/language/passage"
	"pipit/services/language/search"
	"pipit/services/platform/document"
	"pipit/services/platform/explain"
	"pipit/services/platform/plaintext"
)

const (
	// An answer from the user's files that is less sure than this is compared with the ZIM files'.
	sureEnough = 0.85
	// An opening, or a reading on, is about twenty seconds of speech.
	quotedBytes = 320
	// The reader takes 256 texts, and up to five documents are read at once.
	mostSections = 50
	// A place in a document is counted in its sections' bodies, with this between them.
	sectionGap = "\n\n"
)

// excerpt is a part of a document that may be given to the reader.
type excerpt struct {
	document, location string
	storedPassage
}

// excerptsOf gives one for each section, and one for all those past the limit.
func excerptsOf(location string, outline document.Outline, name string) (excerpts []excerpt) {
	offset := 0
	for i, section := range outline.Sections {
		if i == mostSections-1 {
			var bodies []string
			for _, later := range outline.Sections[i:] {
				bodies = append(bodies, later.Body)
			}
			rest := storedPassage{start: offset, title: outline.Title, body: strings.Join(bodies, sectionGap)}
			return append(excerpts, excerpt{outline.Title, location, rest})
		}
		own := storedPassage{start: offset, title: titleOf(outline, section, name), body: section.Body}
		excerpts, offset = append(excerpts, excerpt{outline.Title, location, own}), offset+len(section.Body)+len(sectionGap)
	}
	return excerpts
}

func (e excerpt) cite(start, end int, around string) *libraryv1.Citation {
	return &libraryv1.Citation{
		Title: e.document, Location: strings.ToValidUTF8(e.location, "\ufffd"), End: uint32(e.start + end),
		Text: strings.TrimPrefix(plaintext.Line(e.body[start:end]), document.Bullet), Passage: plaintext.Line(around),
	}
}

// quote cites the first few sentences that end after a place in the document. It is nil if there are none.
func (e excerpt) quote(after int) *libraryv1.Citation {
	for _, sentences := range search.Cut(e.body) {
		first := slices.IndexFunc(sentences, func(s passage.Sentence) bool { return e.start+s.End > after })
		if first < 0 {
			continue
		}
		last := first
		for last+1 < len(sentences) && sentences[last+1].End-sentences[first].Start <= quotedBytes {
			last++
		}
		return e.cite(sentences[first].Start, sentences[last].End, e.body[sentences[0].Start:sentences[len(sentences)-1].End])
	}
	return nil
}

func (s *server) Ask(ctx context.Context, request *libraryv1.AskRequest) (*libraryv1.AskResponse, error) {
	if err := rpc.CheckRequest(request.Question); err != nil {
		return nil, err
	}
	question := search.Parse(request.Question)
	sources, err := s.store.sources(ctx)
	if err != nil {
		return nil, err
	}
	if request.Document != "" {
		excerpts, err := s.open(ctx, sources, request.Document)
		if err != nil {
			return nil, err
		}
		return s.read(ctx, question, excerpts, false)
	}
	if len(question.Terms) == 0 || len(sources) == 0 {
		return &libraryv1.AskResponse{}, nil
	}
	settle := s.follower.catchUp(ctx, sources)
	best, err := s.askFiles(ctx, question, sources)
	if err == nil && !isAnswered(best) && settle() {
		best, err = s.askFiles(ctx, question, sources)
	}
	if err != nil || request.OwnOnly || best.Confidence >= sureEnough {
		return best, err
	}
	for _, of := range sources {
		if of.kind != kindZIM {
			continue
		}
		other, failure := s.askZIM(ctx, question, of.path)
		if failure != nil {
			err = failure
		} else if isBetter(other, best) {
			best = other
		}
	}
	if best.Citation != nil {
		return best, nil
	}
	return best, err
}

func isAnswered(r *libraryv1.AskResponse) bool { return r.Answer != "" || r.Opening }

func isBetter(a, b *libraryv1.AskResponse) bool {
	if isAnswered(a) != isAnswered(b) {
		return isAnswered(a)
	}
	return a.Citation != nil && (b.Citation == nil || a.Opening && !b.Opening || a.Confidence > b.Confidence)
}

func (s *server) askFiles(ctx context.Context, question search.Question, sources []source) (*libraryv1.AskResponse, error) {
	opening, err := s.current(ctx, sources, func() ([]hit, error) { return s.store.opening(ctx, question.Subject()) })
	if err != nil {
		return nil, err
	}
	if len(opening) > 0 && question.WantsAccount() {
		return openingOf(opening[0]), nil
	}
	found, err := s.current(ctx, sources, func() ([]hit, error) { return s.store.find(ctx, question) })
	if err != nil {
		return nil, err
	}
	response, err := s.read(ctx, question, found, true)
	if err == nil && response.Answer == "" && len(opening) > 0 {
		return openingOf(opening[0]), nil
	}
	return response, err
}

func openingOf(first excerpt) *libraryv1.AskResponse {
	citation := first.quote(0)
	return &libraryv1.AskResponse{Citation: citation, Opening: citation != nil}
}

// current gives only passages whose files are still as they were indexed, and searches again once if any was not.
func (s *server) current(ctx context.Context, sources []source, find func() ([]hit, error)) (excerpts []excerpt, err error) {
	for range 2 {
		hits, err := find()
		if err != nil {
			return nil, err
		}
		var stale []string
		excerpts = nil
		for _, h := range hits {
			if stampOf(h.path()) == h.stamp {
				excerpts = append(excerpts, excerpt{h.documentName, h.path(), h.storedPassage})
			} else {
				stale = append(stale, h.path())
			}
		}
		if len(stale) == 0 {
			break
		}
		s.follower.want()
		s.follower.updateQuickly(ctx, sources, stale)
	}
	return excerpts, nil
}

func (s *server) read(ctx context.Context, question search.Question, excerpts []excerpt, searched bool) (*libraryv1.AskResponse, error) {
	response := &libraryv1.AskResponse{}
	request := &readerv1.ReadRequest{Question: question.Text, Searched: searched, FollowUp: !searched}
	size := 0
	for _, e := range excerpts {
		if size += len(e.body); size > document.LongestText+document.LongestText/2 { // a call holds 4 MB
			break
		}
		request.Texts = append(request.Texts, &readerv1.Text{Title: e.title, Body: e.body})
	}
	if len(request.Texts) == 0 {
		return response, nil
	}
	found, err := s.reader.Read(ctx, request)
	if err != nil || found.Sentence == nil {
		return response, err
	}
	e := excerpts[found.Text]
	// The models doubt a terse note. For a question about the user, one that has all its words is still worth hearing.
	terms := search.Terms(e.title + " " + e.body[found.Sentence.Start:found.Sentence.End])
	hasAllWords := question.IsAboutUser() && len(question.Key) > 0 && search.Shared(question.Key, terms) == len(question.Key)
	if !found.Relevant && (!hasAllWords || e.terms == "") { // only the user's files are indexed
		return response, nil
	}
	response.Citation = e.cite(int(found.Sentence.Start), int(found.Sentence.End), e.body[found.Passage.Start:found.Passage.End])
	response.Answer, response.Confidence = plaintext.Line(e.body[found.Answer.GetStart():found.Answer.GetEnd()]), found.Confidence
	return response, nil
}

// open reads a cited document afresh. It reads nothing outside the library.
func (s *server) open(ctx context.Context, sources []source, location string) ([]excerpt, error) {
	for _, of := range sources {
		if article, ok := strings.CutPrefix(location, of.path+"#"); ok && of.kind == kindZIM {
			return s.article(ctx, of.path, article)
		}
	}
	path, err := cleanPath(location)
	if _, owned := ownerOf(sources, path); err != nil || !owned || !isDocument(path) || stampOf(path) == 0 {
		return nil, status.Error(codes.NotFound, "that document is no longer in the library")
	}
	outline, err := readFile(ctx, path)
	if err != nil {
		return nil, explain.Statusf(codes.NotFound, "%s can no longer be read: %v", path, err)
	}
	return excerptsOf(path, outline, nameOf(path)), nil
}

func (s *server) More(ctx context.Context, request *libraryv1.MoreRequest) (*libraryv1.MoreResponse, error) {
	sources, err := s.store.sources(ctx)
	if err != nil {
		return nil, err
	}
	excerpts, err := s.open(ctx, sources, request.Document)
	for _, e := range excerpts {
		if citation := e.quote(int(request.After)); citation != nil {
			return &libraryv1.MoreResponse{Citation: citation}, nil
		}
	}
	return &libraryv1.MoreResponse{}, err
}
