package roles

import (
	"context"
	"io"
	"strings"
	"testing"

	"google.golang.org/grpc"

	llmv1 "pipit/proto/pipit/llm/v1"
	swarmv1 "pipit/proto/pipit/swarm/v1"
)

// scripted is a chat model that writes one answer, a word at a time, and counts the words that were taken.
type scripted struct {
	llmv1.LlmServiceClient
	grpc.ClientStream
	words []string
	taken int
}

func (s *scripted) Generate(context.Context, *llmv1.GenerateRequest, ...grpc.CallOption) (grpc.ServerStreamingClient[llmv1.GenerateResponse], error) {
	return s, nil
}

func (s *scripted) Recv() (*llmv1.GenerateResponse, error) {
	switch s.taken++; {
	case s.taken <= len(s.words):
		return &llmv1.GenerateResponse{Text: " " + s.words[s.taken-1]}, nil
	case s.taken == len(s.words)+1:
		return &llmv1.GenerateResponse{Usage: &llmv1.Usage{}}, nil
	}
	return nil, io.EOF
}

func TestOnlyTheEndOfALongSentenceIsCut(t *testing.T) {
	const fire = "Police said that the brother of the owner started the fire in the storeroom, after an argument about money that had been going on for several months and that the neighbours had often heard through the thin walls of the flat"
	for _, test := range []struct {
		original, written string
		kept              bool
		mostWordsTaken    int
	}{
		{fire + ".", "Police said that the brother of the owner started the fire in the storeroom.", true, 16},
		{fire + ".", "Police said that the owner started the fire in the storeroom.", false, 6},
		{fire + ".", "The brother of the owner started the fire.", false, 3},
		{fire + ".", "Police said that the brother of the owner started the riot.", false, 13},
		{fire + ", according to a rumour.", "Police said that the brother of the owner started the fire in the storeroom.", false, 0},
		{fire + ".", "Police said that the brother of the owner started.", false, 11},
		{fire + ".", fire + ".", false, 18},
		{fire + ".", "", false, 2},
	} {
		model, want := &scripted{words: strings.Fields(test.written)}, test.original
		if test.kept {
			want = test.written
		}
		w := NewWork(nil, Models{LLM: model}, &swarmv1.SubmitRequest{Text: test.original})
		if got, err := w.shorten(t.Context(), test.original); got != want || err != nil || model.taken > test.mostWordsTaken {
			t.Errorf("%q: got %q, %v, after %d words", test.written, got, err, model.taken)
		}
	}
}
