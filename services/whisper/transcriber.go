package whisper

import (
	"bytes"
	"context"
	"math"
	"slices"

	"pipit/services/whisper/whispercpp"
)

const (
	// The decoder has room for twice this, and was trained on no more.
	mostTokens = 224
	// The context and the opening each have at most this many, to leave that room.
	mostContextTokens = 64
	// Nobody speaks faster than this, so a longer text has run away.
	tokensASecond, spareTokens = 9, 8
	// So many tokens are rated at once: each has 200 KB of logits.
	ratedAtOnce = 32
)

// clip is as whisper.proto describes it.
type clip struct {
	audio            []byte
	context, opening string
}

// transcriber turns clips into text, one at a time.
type transcriber struct {
	model *whispercpp.Model

	// What the encoder holds.
	audio   []byte
	seconds float64 // of sound in it; zero for silence

	// What the decoder holds for that audio, before anything else.
	context       string
	contextTokens int
}

// listen encodes a clip and reads its context, unless the model holds them already.
func (t *transcriber) listen(ctx context.Context, c clip) error {
	if err := t.encode(ctx, c.audio); err != nil || t.seconds == 0 || c.context == t.context {
		return err
	}
	t.context, t.contextTokens = "", 0
	if c.context == "" {
		return nil
	}
	tokens := append([]whispercpp.Token{t.model.Earlier}, t.model.Tokens(" "+c.context)...)
	tokens = tokens[:min(len(tokens), mostContextTokens)]
	if _, err := t.model.Decode(ctx, 0, tokens...); err != nil {
		return err
	}
	t.context, t.contextTokens = c.context, len(tokens)
	return nil
}

func (t *transcriber) encode(ctx context.Context, audio []byte) error {
	if t.audio != nil && bytes.Equal(audio, t.audio) {
		return nil
	}
	t.context, t.contextTokens = "", 0
	samples := speechIn(audio)
	t.audio, t.seconds = nil, float64(len(samples))/sampleRate
	if len(samples) > 0 {
		places, weights := window(len(samples) / frameSamples)
		if err := t.model.Encode(ctx, samples, places, weights); err != nil {
			return err
		}
	}
	t.audio = audio
	return nil
}

// prompt is what the decoder is given before it chooses anything.
func (t *transcriber) prompt(opening string) []whispercpp.Token {
	prompt := []whispercpp.Token{t.model.Start, t.model.Untimed}
	if opening != "" {
		prompt = append(prompt, t.model.Tokens(" "+opening)...)
	}
	return prompt[:min(len(prompt), mostContextTokens)]
}

// transcribe takes the likeliest token at each step.
func (t *transcriber) transcribe(ctx context.Context, c clip) ([]word, error) {
	if err := t.listen(ctx, c); err != nil || t.seconds == 0 {
		return nil, err
	}
	prompt := t.prompt(c.opening)
	logits, err := t.model.Decode(ctx, t.contextTokens, prompt...)
	if err != nil {
		return nil, err
	}
	silence := math.Exp(logProbability(logits[0], t.model.NoSpeech))
	var tokens []whispercpp.Token
	var pieces []word
	for limit := min(mostTokens, int(t.seconds*tokensASecond)+spareTokens); len(tokens) < limit; {
		choices := logits[len(logits)-1][:t.model.End+1]
		token := whispercpp.Token(slices.Index(choices, slices.Max(choices)))
		if token == t.model.End || token < 0 {
			break
		}
		pieces = append(pieces, word{t.model.Piece(token), math.Exp(logProbability(choices, token))})
		tokens = append(tokens, token)
		if logits, err = t.model.Decode(ctx, t.contextTokens+len(prompt)+len(tokens)-1, token); err != nil {
			return nil, err
		}
	}
	// A phrase that was really repeated looks like a loop until other words follow it, so only the end is judged.
	pieces = pieces[:len(pieces)-loopedTokens(tokens)]
	if isInvented(pieces, silence) {
		return nil, nil
	}
	return wordsOf(pieces), nil
}

// rate gives the log likelihood of each text. What a text shares with the one before it is evaluated once.
func (t *transcriber) rate(ctx context.Context, c clip, texts [][]whispercpp.Token) ([]float64, error) {
	scores := make([]float64, len(texts))
	if err := t.listen(ctx, c); err != nil || t.seconds == 0 {
		return scores, err
	}
	prompt := t.prompt(c.opening)
	var before []whispercpp.Token
	var following []float64 // for each token so far, the log probability of the next
	for i, text := range texts {
		tokens := slices.Concat(prompt, text, []whispercpp.Token{t.model.End})
		shared := 0
		for shared < len(following) && shared+1 < len(tokens) && tokens[shared+1] == before[shared+1] {
			shared++
		}
		following, before = following[:shared], tokens
		for batch := range slices.Chunk(tokens[shared:len(tokens)-1], ratedAtOnce) {
			logits, err := t.model.Decode(ctx, t.contextTokens+len(following), batch...)
			if err != nil {
				return nil, err
			}
			for _, row := range logits {
				following = append(following, logProbability(row, tokens[len(following)+1]))
			}
		}
		for _, score := range following[len(prompt)-1:] {
			scores[i] += score
		}
	}
	return scores, nil
}

func logProbability(logits []float32, token whispercpp.Token) float64 {
	const negligible = 16 // under the highest logit
	highest, sum := float32(math.Inf(-1)), 0.0
	for _, logit := range logits {
		if logit > highest {
			highest = logit
		}
	}
	for _, logit := range logits {
		if logit > highest-negligible {
			sum += math.Exp(float64(logit - highest))
		}
	}
	return float64(logits[token]-highest) - math.Log(sum)
}
