package engine

import (
	"testing"

	"pgregory.net/rapid"

	"pipit/services/llm/llama"
)

var defaultShape = footprint{weights: 533 * megabyte, vocabulary: 248320, perToken: 12288, perSequence: 20_201_472, heads: 8}

func TestTheDefaultModelKeepsItsContextUnderTheDefaultLimit(t *testing.T) {
	limit := 800 * megabyte
	if c := defaultShape.fit(limit, 2048); c.Tokens != 2048 || c.Batch < leanBatch || c.Sequences < 4 || defaultShape.total(c) > 785*megabyte {
		t.Errorf("it gets %+v, in %d bytes", c, defaultShape.total(c))
	}
	if limit := 2000 * megabyte; defaultShape.fit(limit, 2048).Sequences != mostStatefulSequences {
		t.Error("a generous limit goes unused")
	}
}

func TestSizesFitTheLimitOrAreTheLeast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit, wanted := rapid.IntRange(400, 1500).Draw(t, "megabytes")*megabyte, rapid.IntRange(leastContext, 32768).Draw(t, "context")
		c := defaultShape.fit(limit, wanted)
		least := llama.ContextOptions{Tokens: leastContext, Batch: leastBatch, Sequences: leastSequences}
		if c.Tokens > wanted || defaultShape.total(c) > limit && c != least {
			t.Fatalf("it gets %+v, in %d bytes", c, defaultShape.total(c))
		}
	})
}
