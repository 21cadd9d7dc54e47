package ear

import (
	"context"
	"io"
	"strings"

	"pipit/clients/session"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

// The stt service takes two minutes as one utterance.
const longestFilePart = 100 // seconds

// Request takes a whole recording as one request.
func Request(ctx context.Context, s *session.Session, wav *audio.Reader) (string, error) {
	s.Conn(rpc.Agent).Connect() // so that it starts while the speech model loads
	free, err := openDecoder(ctx, s, wav.Rate, nil)
	if err != nil {
		return "", err
	}
	defer free.close()
	var parts []string
	for limit := longestFilePart * 2 * wav.Rate; ; {
		samples, err := io.ReadAll(io.LimitReader(wav, int64(limit)))
		if err != nil {
			return "", err
		}
		responses, err := feed(samples, true, free)
		if err != nil {
			return "", err
		}
		if len(samples) < limit && len(parts) == 0 {
			return readFile(ctx, s, wav.Rate, samples, responses[0].Hypotheses)
		}
		parts = append(parts, wordsOf(responses[0].Hypotheses[0])...)
		// Too long a request is for the caller to refuse, without hearing the rest of an hour.
		if text := strings.Join(parts, " "); len(samples) < limit || len(text) > rpc.LongestRequest {
			return text, nil
		}
	}
}

// readFile makes the command grammar only if there is something to recover.
func readFile(ctx context.Context, s *session.Session, rate int, samples []byte, free []*sttv1.Hypothesis) (string, error) {
	r := reader{session: s}
	reading := r.read(ctx, free)
	if reading.settled() || audio.Peak(samples) == 0 {
		return reading.Text, nil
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
