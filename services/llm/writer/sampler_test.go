package writer

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"pipit/services/llm/llama"
)

func TestTheDrawnTokenIsAllowedAndNearTheBest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		exact := rapid.SliceOfN(rapid.Float32Range(-20, 20), 1, 50).Draw(t, "logits")
		best := float32(math.Inf(-1))
		allowed := rapid.SliceOfN(rapid.Bool(), len(exact), len(exact)).Draw(t, "allowed")
		for i := range exact {
			if allowed[i] {
				best = max(best, exact[i])
			}
		}
		sampler := NewSampler(rapid.SampledFrom([]float32{0, 0.7}).Draw(t, "temperature"), 1)
		token := sampler.drawAny(exact, func(token llama.Token) bool { return allowed[token] })
		if token < 0 != !slices.Contains(allowed, true) || token >= 0 && (!allowed[token] || exact[token] < best-sampler.reach()) {
			t.Fatalf("it drew %d", token)
		}
	})
}

func TestTokensAreDrawnByTheirLogits(t *testing.T) {
	sampler, logits := NewSampler(1, 1), []float32{0, float32(math.Log(3)), -9}
	var drawn [3]int
	for range 4000 {
		drawn[sampler.drawAny(logits, func(llama.Token) bool { return true })]++
	}
	if drawn[0] < 900 || drawn[0] > 1100 || drawn[2] > 0 {
		t.Errorf("the draws were %v, want about 1000, 3000 and 0", drawn)
	}
}
