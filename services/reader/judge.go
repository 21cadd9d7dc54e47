package reader

import (
	"cmp"
	"math"
	"slices"

	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/services/language/passage"
	"pipit/services/language/search"
)

// The weights of a logistic regression on whether a span is right. docs/performance.md says what they were fitted to.
const (
	bias            = -2.55
	logitWeight     = 0.112
	leadWeight      = 0.274
	passageWeight   = 0.104
	sentenceWeight  = 0.083
	shortfallWeight = -0.301
)

// leastConfidence is lowest where the user has said that this text is the one to read.
func leastConfidence(request *readerv1.ReadRequest) float64 {
	switch {
	case request.Searched:
		return 0.65
	case request.FollowUp:
		return 0.4
	}
	return 0.06
}

const (
	// No span of a passage with a lower logit could be sure enough for any caller.
	hopeless = -10
	// A sentence is about the question from this logit on, unless its passage falls this far short.
	leastRelevance, greatestShortfall = 1, 2.5
	mostSentencesRanked               = 3
)

// judge reads the ranked passages, and gives the best span if it is sure enough, or else the nearest sentence.
func (r *reader) judge(question search.Question, ranked []*candidate, least float64) (*readerv1.ReadResponse, error) {
	wantsSpan := !question.WantsYesOrNo() && !question.WantsAccount()
	for _, c := range ranked {
		if wantsSpan && c.relevance > hopeless && !lacksThing(question, c) {
			if err := r.weigh(question, c); err != nil {
				return nil, err
			}
		}
	}
	best := slices.MaxFunc(ranked, func(a, b *candidate) int { return cmp.Compare(a.confidence, b.confidence) })
	if best.confidence >= least {
		response := respond(best, best.around(best.span.start, best.span.end))
		response.Answer, response.Confidence, response.Relevant = rangeOf(best.span.start, best.span.end), float32(best.confidence), true
		return response, nil
	}
	nearest, err := r.nearest(question, ranked[0])
	if err != nil {
		return nil, err
	}
	response := respond(ranked[0], nearest)
	response.Confidence = float32(best.confidence)
	if nearest.relevance >= leastRelevance && !lacksThing(question, ranked[0]) {
		shortfall, err := r.shortfall(question, ranked[0])
		response.Relevant = shortfall < greatestShortfall
		return response, err
	}
	return response, nil
}

func lacksThing(question search.Question, c *candidate) bool {
	things := question.Things()
	return search.Shared(things, c.terms) < len(things)
}

// weigh finds a passage's span and the chance that it is right.
func (r *reader) weigh(question search.Question, c *candidate) error {
	if err := r.mark(question, c); err != nil || !question.Fits(c.body[c.span.start:c.span.end]) {
		return err
	}
	sentence, err := r.relevance(question.Text, c.around(c.span.start, c.span.end))
	if err != nil {
		return err
	}
	shortfall, err := r.shortfall(question, c)
	odds := bias + logitWeight*c.span.logit + leadWeight*c.span.lead + passageWeight*c.relevance + sentenceWeight*sentence + shortfallWeight*shortfall
	c.confidence = 1 / (1 + math.Exp(-odds))
	return err
}

// shortfall is how much better a passage would suit the question without the words that it lacks. That is
// little where it has others for them ("tall" and "height"), and much where it is about something else.
func (r *reader) shortfall(question search.Question, c *candidate) (float64, error) {
	lacking := slices.DeleteFunc(slices.Clone(question.Key), func(term string) bool { return slices.Contains(c.terms, term) })
	if len(lacking) == 0 {
		return 0, nil
	}
	without, err := r.relevance(question.Without(lacking), c)
	return max(without-c.relevance, 0), err
}

// nearest ranks the few sentences of a passage that have most of the question's terms.
func (r *reader) nearest(question search.Question, c *candidate) (best *candidate, err error) {
	shared := func(s passage.Sentence) int { return search.Shared(question.Terms, search.Terms(s.Text)) }
	sentences := slices.SortedStableFunc(slices.Values(c.sentences), func(a, b passage.Sentence) int { return shared(b) - shared(a) })
	for _, s := range sentences[:min(len(sentences), mostSentencesRanked)] {
		one := c.around(s.Start, s.End)
		if one.relevance, err = r.relevance(question.Text, one); err != nil {
			return nil, err
		}
		if best == nil || one.relevance > best.relevance {
			best = one
		}
	}
	return best, nil
}

// around gives the sentences of a passage that hold some of its bytes.
func (c *candidate) around(start, end int) *candidate {
	within := slices.DeleteFunc(slices.Clone(c.sentences), func(s passage.Sentence) bool { return s.End <= start || s.Start >= end })
	// A span that was widened may reach past a sentence that was cut for its length.
	within[0].Start = min(within[0].Start, start)
	within[len(within)-1].End = max(within[len(within)-1].End, end)
	return &candidate{text: c.text, title: c.title, body: c.body, sentences: within}
}

func (c *candidate) bounds() (start, end int) {
	return c.sentences[0].Start, c.sentences[len(c.sentences)-1].End
}

func respond(whole, sentence *candidate) *readerv1.ReadResponse {
	return &readerv1.ReadResponse{Text: uint32(whole.text), Sentence: rangeOf(sentence.bounds()), Passage: rangeOf(whole.bounds())}
}

func rangeOf(start, end int) *readerv1.Range {
	return &readerv1.Range{Start: uint32(start), End: uint32(end)}
}
