package engine

import "pipit/services/llm/llama"

const (
	megabyte = 1_000_000
	// With no limit given, the service may hold this much beside the weights.
	usualAllowance = 270 * megabyte
	// What the process holds whatever the model, and for each token of its vocabulary.
	processBytes    = 45 * megabyte
	vocabularyBytes = 260
	// What a batch works in, for each of its tokens. Attention takes a float more for each head and each token of the context.
	batchBytes, floatBytes = 100_000, 4

	// Eight jobs, and the prefix that they share.
	mostSequences = 9
	// Where each holds a state of its own, more than four jobs gain too little for their memory.
	mostStatefulSequences = 5
	// A job, and the prefix that it came from.
	leastSequences = 2
	// The K types are read a quarter faster in batches of 256 than of 64, and nearly as fast in batches of 128.
	usualBatch, leanBatch, leastBatch = 256, 128, 32
	leastContext                      = 512
)

// comfortable is how much of a limit may go on speed. The rest is held back, since the launcher stops a service that passes it.
func comfortable(limit int) int { return limit - limit/50 }

// footprint is what a model needs, in bytes.
type footprint struct {
	weights, vocabulary   int // the latter in tokens
	perToken, perSequence int
	heads                 int
}

func (f footprint) total(c llama.ContextOptions) int {
	logits := 2 * floatBytes * f.vocabulary // computed, then copied out
	return processBytes + f.weights + f.vocabulary*vocabularyBytes +
		c.Tokens*f.perToken + c.Sequences*(f.perSequence+logits) + c.Batch*(batchBytes+c.Tokens*(f.heads+1)*floatBytes)
}

// fit gives up speed to stay comfortable, and context only to stay under the limit. If even the least does not fit, it gives the least.
func (f footprint) fit(limit, contextTokens int) llama.ContextOptions {
	c := llama.ContextOptions{Tokens: contextTokens, Batch: usualBatch, Sequences: mostSequences}
	if f.perSequence > 0 { // others are too cheap to give up
		c.Sequences = mostStatefulSequences
		if f.total(c) > comfortable(limit) {
			c.Batch = leanBatch
		}
		for f.total(c) > comfortable(limit) && c.Sequences > leastSequences {
			c.Sequences--
		}
	}
	for f.total(c) > comfortable(limit) && c.Batch > leastBatch {
		c.Batch /= 2
	}
	for f.total(c) > limit && c.Tokens > leastContext {
		c.Tokens = max(c.Tokens-256, leastContext)
	}
	return c
}
