package ear

import (
	"context"
	"slices"
	"strings"

	"pipit/clients/session"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

// The stt service takes two minutes as one utterance.
const longestFilePart = 100 // seconds

// Request takes a whole recording as one request.
func Request(ctx context.Context, s *session.Session, wav *audio.Reader) (string, error) {
	fetched := make(chan Vocabulary, 1)
	go func() { fetched <- FetchVocabulary(ctx, s) }() // while the speech model loads
	free, err := openDecoder(ctx, s, wav.Rate, nil)
	if err != nil {
		return "", err
	}
	defer free.close()
	vocabulary := <-fetched
	commands, err := openDecoder(ctx, s, wav.Rate, vocabulary.grammar())
	if err != nil {
		return "", err
	}
	defer commands.close()

	var parts []string
	seconds := 0
	take := func(samples []byte, finish bool) error {
		responses, err := feed(samples, finish, free, commands)
		if err != nil || !finish {
			return err
		}
		text := textOf(responses[0].Hypotheses[0])
		if seconds < longestFilePart {
			text = reader{s, "", vocabulary.names}.read(ctx, responses[0].Hypotheses, responses[1].Hypotheses).Text
		}
		if parts = append(parts, text); seconds < longestFilePart {
			return nil
		}
		return rpc.CheckRequest("a " + strings.Join(parts, " ")) // an hour is refused without hearing it all
	}
	err = wav.Chunks(1, func(samples []byte) error {
		seconds++
		return take(slices.Clone(samples), seconds%longestFilePart == 0)
	})
	if err == nil {
		err = take(nil, true)
	}
	return strings.TrimSpace(strings.Join(parts, " ")), err
}
