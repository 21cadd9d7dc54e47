package ear

import (
	"context"
	"errors"
	"io"
	"iter"

	"golang.org/x/sync/errgroup"

	"pipit/clients/session"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/services/platform/audio"
)

var errTooLong = errors.New("that recording is too long, so nothing was done: a request lasts at most a minute")

// Request takes a whole recording as one request in a conversation.
func Request(ctx context.Context, s *session.Session, conversation string, wav *audio.Reader) (Reading, error) {
	const sampleBytes = 2
	limit := longestRequest / second * wav.Rate * sampleBytes
	samples, err := io.ReadAll(io.LimitReader(wav, int64(limit+sampleBytes)))
	if err != nil {
		return Reading{}, err
	}
	if len(samples) > limit {
		return Reading{}, errTooLong
	}
	r := reader{services: remote{s}, conversation: conversation}
	decode := func(phrases []string) ([]*sttv1.Hypothesis, error) {
		d, err := r.services.openDecoder(ctx, wav.Rate, phrases)
		if err != nil {
			return nil, err
		}
		defer d.close()
		responses, err := feed(samples, true, d)
		if err != nil {
			return nil, err
		}
		return responses[0].Hypotheses, nil
	}
	var free, commands []*sttv1.Hypothesis
	var both errgroup.Group
	both.Go(func() (err error) {
		free, err = decode(nil)
		return err
	})
	both.Go(func() (err error) {
		r.Vocabulary = NewVocabulary(ctx, s)
		commands, err = decode(r.grammar(nil))
		return err
	})
	if err := both.Wait(); err != nil || audio.Peak(samples) == 0 {
		return Reading{}, err
	}
	return r.secondPass(ctx, r.firstPass(ctx, free, commands), utterance{samples: samples, rate: wav.Rate}), nil
}

// Follow is Request for a recording that is still being made. It keeps up, so that little is left to do
// when the pieces end, and tells partial the words so far.
func Follow(ctx context.Context, s *session.Session, conversation string, rate int, pieces iter.Seq2[[]byte, error], partial func(string)) (Reading, error) {
	r := reader{services: remote{s}, conversation: conversation, Vocabulary: Vocabulary{}.Refreshed(ctx, s)}
	free, err := r.services.openDecoder(ctx, rate, nil)
	if err != nil {
		return Reading{}, err
	}
	defer free.close()
	commands, err := r.services.openDecoder(ctx, rate, r.grammar(nil))
	if err != nil {
		return Reading{}, err
	}
	defer commands.close()
	var responses []*sttv1.DecodeResponse
	var warm warmer
	said := utterance{rate: rate}
	for piece, err := range pieces {
		if err == nil {
			responses, err = feed(piece, false, free, commands)
		}
		if err != nil {
			return Reading{}, err
		}
		said.samples = append(said.samples, piece...)
		partial(responses[0].Partial)
		warm.consider(ctx, r, responses[0].Partial)
	}
	if responses, err = feed(nil, true, free, commands); err != nil {
		return Reading{}, err
	}
	return r.secondPass(ctx, r.firstPass(ctx, responses[0].Hypotheses, responses[1].Hypotheses), said), nil
}
