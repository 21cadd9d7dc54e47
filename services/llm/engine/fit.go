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
	// Where each holds a state of its own, a batch of more than four gains too little for its memory.
	mostStatefulSequences = 5
	// A job, and the prefix that it came from.
	leastSequences = 2
	// Small batches keep the working memory small, and let a spoken request in soon.
	usualBatch, leastBatch = 64, 32
	leastContext           = 512
)

// comfortable is how much of a limit may go on speed. The rest is held back, since the launcher stops a service that passes it.
func comfortable(limit int) int { return limit - limit/8 }

// repacks reports whether there is room for a second copy of the weights, in the CPU's fastest layout.
func repacks(limit, weights int) bool { return 2*weights+usualAllowance <= comfortable(limit) }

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

// fit gives up speed to stay comfortable, and context only to stay under the limit. If even the least does not fit, it gives the least.
func (f footprint) fit(limit, contextTokens int) llama.ContextOptions {
	c := llama.ContextOptions{Tokens: contextTokens, Batch: usualBatch, Sequences: mostSequences}
	if f.perSequence > 0 { // others are too cheap to give up
		for c.Sequences = mostStatefulSequences; f.total(c) > comfortable(limit) && c.Sequences > leastSequences; {
			c.Sequences--
		}
	}
	if f.total(c) > comfortable(limit) {
		c.Batch = leastBatch
	}
	for f.total(c) > limit && c.Tokens > leastContext {
		c.Tokens = max(c.Tokens-256, leastContext)
	}
	return c
}
