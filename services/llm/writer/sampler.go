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

// drawAny picks from the whole vocabulary, or gives -1 if no token is allowed. It asks about a token only if that could be drawn.
func (s Sampler) drawAny(logits []float32, allows func(llama.Token) bool) llama.Token {
	best, top := llama.Token(-1), float32(math.Inf(-1))
	for i, logit := range logits {
		if logit > top && allows(llama.Token(i)) {
			best, top = llama.Token(i), logit
		}
	}
	if best < 0 || s.temperature <= 0 {
		return best
	}
	var tokens []llama.Token
	var found []float32
	least := top - s.reach()
	for i, logit := range logits {
		if logit >= least && allows(llama.Token(i)) {
			tokens, found = append(tokens, llama.Token(i)), append(found, logit)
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
