// Package reader is the service that finds the words of a text that answer a question.
//
// Three sieves come before an answer, each dearer and finer than the last. The question's terms pick a few
// passages, the reranker orders those, and the reader's model marks a span in the best one or two.
package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/services/language/passage"
	"pipit/services/language/search"
	"pipit/services/llm/llama"
)

const (
	mostRanked = 6
	mostRead   = 2
	// A passage is read only if the reranker's logit for it is this near the best one's.
	readMargin = 3
	// After a passage with this logit, no more are ranked.
	plainlyRelevant = 5
)

// reader holds the two models. It may be shared between goroutines.
type reader struct {
	spans, ranks *model
	turn         chan struct{}
}

// candidate is a passage, and what has been found out about it.
type candidate struct {
	text        int
	title, body string
	sentences   []passage.Sentence
	terms       []string

	match, relevance float64
	span             span
	confidence       float64
}

func (c *candidate) passage() string {
	start, end := c.bounds()
	return c.body[start:end]
}

func load(readerPath, rerankerPath string) (*reader, error) {
	spans, err := loadModel(readerPath)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", readerPath, err)
	}
	ranks, err := loadModel(rerankerPath)
	if err != nil {
		spans.close()
		return nil, fmt.Errorf("%s: %w", rerankerPath, err)
	}
	r := &reader{spans, ranks, make(chan struct{}, 1)}
	if !spans.Reads() || ranks.Reads() {
		r.close()
		return nil, errors.New("they are not a reader and a reranker")
	}
	return r, nil
}

func (r *reader) close() {
	r.spans.close()
	r.ranks.close()
}

func (r *reader) read(ctx context.Context, request *readerv1.ReadRequest) (*readerv1.ReadResponse, error) {
	question := search.Parse(request.Question)
	candidates := shortlist(question, request.Texts)
	if len(candidates) == 0 {
		return &readerv1.ReadResponse{}, nil
	}
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	threads := min(llama.UsableCPUs(), mostThreads)
	r.spans.SetThreads(threads)
	r.ranks.SetThreads(threads)
	candidates, err := r.rank(ctx, question, candidates)
	if err != nil {
		return nil, err
	}
	return r.judge(question, candidates, leastConfidence(request))
}

// shortlist cuts the texts into passages, and keeps those with most of the question's terms.
func shortlist(question search.Question, texts []*readerv1.Text) (candidates []*candidate) {
	having, stemmer := map[string]float64{}, search.Stemmer{}
	for i, text := range texts {
		for _, sentences := range search.Cut(text.Body) {
			c := &candidate{text: i, title: text.Title, body: text.Body, sentences: sentences}
			c.terms = stemmer.Terms(c.title + " " + c.passage())
			for _, term := range question.Terms {
				if slices.Contains(c.terms, term) {
					having[term]++
				}
			}
			candidates = append(candidates, c)
		}
	}
	rarity := map[string]float64{}
	for term, count := range having {
		rarity[term] = search.Rarity(count, float64(len(candidates)))
	}
	for _, c := range candidates {
		c.match = search.Score(rarity, c.terms)
	}
	if len(candidates) <= mostRanked {
		return candidates
	}
	// An opening says who and what, often in other words than the question's.
	opening := candidates[0]
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.match, a.match) })
	if candidates = candidates[:mostRanked]; !slices.Contains(candidates, opening) {
		candidates[mostRanked-1] = opening
	}
	return candidates
}

// rank gives the candidates that are worth reading, by the reranker's logit.
func (r *reader) rank(ctx context.Context, question search.Question, candidates []*candidate) (ranked []*candidate, err error) {
	for _, c := range candidates {
		if c.relevance, err = r.relevance(question.Text, c); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		if ranked = append(ranked, c); c.relevance >= plainlyRelevant {
			break
		}
	}
	slices.SortStableFunc(ranked, func(a, b *candidate) int { return cmp.Compare(b.relevance, a.relevance) })
	least := ranked[0].relevance - readMargin
	return slices.DeleteFunc(ranked[:min(len(ranked), mostRead)], func(c *candidate) bool { return c.relevance < least }), nil
}

func (r *reader) relevance(question string, c *candidate) (float64, error) {
	tokens, _ := r.ranks.encode(c)
	logit, err := r.ranks.Relevance(r.ranks.tokenize(question, questionTokens), tokens)
	return float64(logit), err
}

// mark finds a passage's likeliest span.
func (r *reader) mark(question search.Question, c *candidate) error {
	asked := r.spans.tokenize(asWritten(question.Text, c.title+"\n"+c.passage()), questionTokens)
	tokens, places := r.spans.encode(c)
	starts, ends, err := r.spans.Spans(asked, tokens)
	if err != nil {
		return err
	}
	if best, ok := bestSpan(question, c.body, places, starts, ends); ok {
		c.span = best
	}
	return nil
}
