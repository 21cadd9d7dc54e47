package writer

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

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

// reach is how far below the best a logit may be and still be drawn.
func (s Sampler) reach() float32 { return float32(-max(s.temperature, 0) * math.Log(leastShare)) }

// draw gives an index into logits, which must not be empty.
func (s Sampler) draw(logits []float32) int {
	top := slices.Max(logits)
	best, total := max(slices.Index(logits, top), 0), 0.0
	for i, logit := range logits {
		if s.temperature > 0 && logit >= top-s.reach() {
			weight := math.Exp(float64(logit-top) / s.temperature)
			if total += weight; s.random.Float64()*total < weight {
				best = i
			}
		}
	}
	return best
}

// drawAny picks from the whole vocabulary, or gives -1 if no token is allowed. It asks
// whether a token is allowed, and for its logit, only if its ceiling gives it a chance.
func (s Sampler) drawAny(logits *llama.Logits, ceilings []float32, allows func(llama.Token) bool) llama.Token {
	// A first look finds a good token, so that the second can pass over nearly all.
	first, top, highest := llama.Token(-1), float32(math.Inf(-1)), float32(math.Inf(-1))
	for i, ceiling := range ceilings {
		if token := llama.Token(i); ceiling > highest && allows(token) {
			if logit := logits.Of(token); logit > top {
				first, top = token, logit
			}
			highest = ceiling
		}
	}
	tokens, found, reach := []llama.Token{first}, []float32{top}, s.reach()
	for i, ceiling := range ceilings {
		if token := llama.Token(i); ceiling >= top-reach && token != first && allows(token) {
			if logit := logits.Of(token); logit >= top-reach {
				tokens, found, top = append(tokens, token), append(found, logit), max(top, logit)
			}
		}
	}
	return tokens[s.draw(found)]
}

// Gather gives some tokens' logits.
func Gather(logits *llama.Logits, tokens []llama.Token) []float32 {
	picked := make([]float32, len(tokens))
	for i, token := range tokens {
		picked[i] = logits.Of(token)
	}
	return picked
}

// Shares gives each logit's probability, if one of them must be chosen.
func Shares(logits []float32) []float64 {
	top, shares, total := slices.Max(logits), make([]float64, len(logits)), 0.0
	for i, logit := range logits {
		shares[i] = math.Exp(float64(logit - top))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}
