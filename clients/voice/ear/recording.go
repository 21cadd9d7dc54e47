package ear

import (
	"context"
	"errors"
	"io"
	"iter"

	"pipit/clients/session"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

var errTooLong = errors.New("that recording is too long, so nothing was done: a request lasts at most a minute")

// Request takes a whole recording as one request of the command line.
func Request(ctx context.Context, s *session.Session, wav *audio.Reader) (string, error) {
	s.Conn(rpc.Agent).Connect() // so that it starts while the speech model loads
	free, err := openDecoder(ctx, s, wav.Rate, nil)
	if err != nil {
		return "", err
	}
	defer free.close()
	const sampleBytes = 2
	limit := longestRequest / second * wav.Rate * sampleBytes
	samples, err := io.ReadAll(io.LimitReader(wav, int64(limit+sampleBytes)))
	if err != nil {
		return "", err
	}
	if len(samples) > limit {
		return "", errTooLong
	}
	responses, err := feed(samples, true, free)
	if err != nil {
		return "", err
	}
	return readFile(ctx, s, wav.Rate, samples, responses[0].Hypotheses)
}

// readFile makes the command grammar only if there is something to recover.
func readFile(ctx context.Context, s *session.Session, rate int, samples []byte, free []*sttv1.Hypothesis) (string, error) {
	r := reader{session: s, conversation: "cli"}
	reading := r.read(ctx, free)
	if reading.settled() || audio.Peak(samples) == 0 {
		return r.recover(ctx, reading, free[0], nil).Text, nil
	}
	vocabulary := NewVocabulary(ctx, s)
	commands, err := openDecoder(ctx, s, rate, vocabulary.grammar(nil))
	if err != nil {
		return "", err
	}
	defer commands.close()
	responses, err := feed(samples, true, commands)
	if err != nil {
		return "", err
	}
	r.names = vocabulary.names
	return r.recover(ctx, reading, free[0], responses[0].Hypotheses).Text, nil
}

// Follow is Request for a recording that is still being made. It keeps up, so that little is left to do
// when the pieces end, and tells partial the words so far.
func Follow(ctx context.Context, s *session.Session, conversation string, rate int, pieces iter.Seq2[[]byte, error], partial func(string)) (string, error) {
	free, err := openDecoder(ctx, s, rate, nil)
	if err != nil {
		return "", err
	}
	defer free.close()
	vocabulary := Vocabulary{}.Refreshed(ctx, s)
	commands, err := openDecoder(ctx, s, rate, vocabulary.grammar(nil))
	if err != nil {
		return "", err
	}
	defer commands.close()
	var responses []*sttv1.DecodeResponse
	for piece, err := range pieces {
		if err == nil {
			responses, err = feed(piece, false, free, commands)
		}
		if err != nil {
			return "", err
		}
		partial(responses[0].Partial)
	}
	if responses, err = feed(nil, true, free, commands); err != nil {
		return "", err
	}
	r, heard := reader{s, conversation, vocabulary.names}, responses[0].Hypotheses
	return r.recover(ctx, r.read(ctx, heard), heard[0], responses[1].Hypotheses).Text, nil
}
