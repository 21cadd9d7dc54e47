package engine

import "pipit/services/llm/llama"

const (
	megabyte = 1_000_000
	// With no limit given, the service may hold this much beside the weights.
	usualAllowance = 270 * megabyte
	// What the process holds whatever the model, and for each token of its vocabulary.
	processBytes    = 30 * megabyte
	vocabularyBytes = 260
	// What a batch works in, for each of its tokens, and for each of them and each token of the context.
	batchBytes, attentionBytes = 100_000, 64

	// Eight jobs, and the prefix that they share.
	mostSequences = 9
	// A job, and the prefix that it came from.
	leastSequences = 2
	// Small batches keep the working memory small, and let a spoken request in soon.
	usualBatch, leastBatch = 64, 32
	leastContext           = 512
)

// budget is what to plan for under a limit in bytes, or under none. An eighth is held
// back, since the launcher stops a service that passes its limit.
func budget(limit, weights int) int {
	if limit == 0 {
		limit = weights + usualAllowance
	}
	return limit - limit/8
}

// repacks reports whether there is room for a second copy of the weights, in the CPU's fastest layout.
func repacks(budget, weights int) bool { return 2*weights+usualAllowance <= budget }

// footprint is what a model needs, in bytes.
type footprint struct {
	weights, vocabulary   int // the latter in tokens
	perToken, perSequence int
}

func (f footprint) total(c llama.ContextOptions) int {
	logits := 2 * 4 * f.vocabulary // computed, then copied out
	return processBytes + f.weights + f.vocabulary*vocabularyBytes +
		c.Tokens*f.perToken + c.Sequences*(f.perSequence+logits) + c.Batch*(batchBytes+c.Tokens*attentionBytes)
}

// fit gives up sequences first, then batch size, then context. If even the least does not fit, it gives the least.
func (f footprint) fit(budget, contextTokens int) llama.ContextOptions {
	c := llama.ContextOptions{Tokens: contextTokens, Batch: usualBatch, Sequences: mostSequences}
	for f.total(c) > budget {
		switch {
		// Where sequences hold no state of their own, they are too cheap to give up.
		case c.Sequences > leastSequences && f.perSequence > 0:
			c.Sequences--
		case c.Batch > leastBatch:
			c.Batch = leastBatch
		case c.Tokens > leastContext:
			c.Tokens = max(c.Tokens-256, leastContext)
		default:
			return c
		}
	}
	return c
}
