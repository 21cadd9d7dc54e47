package ear

import (
	"context"
	"slices"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
)

// Vocabulary is what the command grammar is made from.
type Vocabulary struct {
	phrases []string
	names   []string
}

// FetchVocabulary gives as much as can be had: without it, there is still free recognition.
func FetchVocabulary(ctx context.Context, s *session.Session) Vocabulary {
	response, _ := s.Agent().Vocabulary(ctx, &agentv1.VocabularyRequest{})
	return Vocabulary{phrases: response.GetPhrases()}
}

func (v Vocabulary) equal(other Vocabulary) bool {
	return slices.Equal(v.phrases, other.phrases) && slices.Equal(v.names, other.names)
}

func (v Vocabulary) grammar() []string {
	return slices.Concat(v.phrases, []string{unknownWord})
}
