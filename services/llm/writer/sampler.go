package writer

import (
	"cmp"
	"math"
	"math/rand/v2"

	"pipit/services/llm/llama"
)

// Tokens less likely than this share of the best are never drawn.
const leastShare = 0.05

// Sampler picks a token by its logit. The zero value always takes the likeliest.
type Sampler struct {
	temperature float64
	random      *rand.Rand
}

// NewSampler picks a seed at random if it is given 0.
func NewSampler(temperature float32, seed uint32) Sampler {
	return Sampler{float64(temperature), rand.New(rand.NewPCG(uint64(cmp.Or(seed, rand.Uint32())), 0))}
}

// draw gives an index into logits, or -1 if none is allowed. It asks only about those that would win.
func (s Sampler) draw(logits []float32, allows func(int) bool) int {
	best, top := -1, float32(math.Inf(-1))
	for i, logit := range logits {
		if logit > top && allows(i) {
			best, top = i, logit
		}
	}
	if s.temperature <= 0 {
		return best
	}
	floor, total := top+float32(s.temperature*math.Log(leastShare)), 0.0
	for i, logit := range logits {
		if logit >= floor && allows(i) {
			weight := math.Exp(float64(logit-top) / s.temperature)
			if total += weight; s.random.Float64()*total < weight {
				best = i
			}
		}
	}
	return best
}

func always(int) bool { return true }

func gather(logits []float32, tokens []llama.Token) []float32 {
	picked := make([]float32, len(tokens))
	for i, token := range tokens {
		picked[i] = logits[token]
	}
	return picked
}

// Shares gives each token's probability, if one of them must come next.
func Shares(logits []float32, tokens []llama.Token) []float64 {
	top := math.Inf(-1)
	for _, token := range tokens {
		top = max(top, float64(logits[token]))
	}
	shares, total := make([]float64, len(tokens)), 0.0
	for i, token := range tokens {
		shares[i] = math.Exp(float64(logits[token]) - top)
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}
