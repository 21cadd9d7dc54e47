package web

import (
	"context"

	"pipit/plugins/sdk"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/proto/rpc"
	"pipit/services/language/search"
	"pipit/services/platform/plaintext"
)

// No more of a search engine's results are read, nor more bytes of one.
const (
	mostResults = 8
	longestText = 20_000
)

// namesOnly reports whether a query asks for an account of a page's subject, which its opening gives.
func namesOnly(query, title string) bool {
	question := search.Parse(query)
	wantsOpening := question.Subject() != "" && search.Shared(question.Key, search.Terms(title)) == len(question.Key)
	return !question.IsQuestion() || question.WantsAccount() || wantsOpening
}

// settle has the reader answer a question from the texts of some findings, the best first.
// For a query that is no question, or without the reader, it quotes the first.
func settle(ctx context.Context, call *sdk.Call, query string, candidates []finding) (found finding, settled bool) {
	candidates = candidates[:min(len(candidates), mostResults)]
	request := &readerv1.ReadRequest{Question: query, Searched: true}
	for i, c := range candidates {
		candidates[i].text = plaintext.Opening(plaintext.Line(c.text), longestText)
		request.Texts = append(request.Texts, &readerv1.Text{Title: plaintext.Line(c.Title), Body: candidates[i].text})
	}
	found = candidates[0]
	found.Answer = passage(found.text, query, found.Title)
	if namesOnly(query, found.Title) {
		return found, true
	}
	read, err := readerv1.NewReaderServiceClient(call.Dial(rpc.Reader)).Read(ctx, request)
	if err != nil || read.Sentence == nil {
		return found, true
	}
	found = candidates[read.Text]
	found.Answer = found.text[read.Sentence.Start:read.Sentence.End]
	found.Span = found.text[read.Answer.GetStart():read.Answer.GetEnd()]
	givesVerdict := read.Relevant && search.Parse(query).WantsYesOrNo()
	found.Nearest = read.Answer == nil && !givesVerdict
	return found, !found.Nearest
}
