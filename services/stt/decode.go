package stt

import (
	"encoding/json"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	sttv1 "pipit/proto/pipit/stt/v1"
)

const (
	mostHypotheses   = 5
	longestUtterance = 120 // seconds
)

func (s *server) Decode(stream grpc.BidiStreamingServer[sttv1.DecodeRequest, sttv1.DecodeResponse]) error {
	request, err := stream.Recv()
	if err != nil {
		return unlessEOF(err)
	}
	r, err := s.recognizer(request.SampleRate, request.Phrases, &s.spares)
	if err != nil {
		return err
	}
	defer s.spares.release(r)
	began := r.seconds() // Vosk's times run on from one utterance to the next
	for ; err == nil; request, err = stream.Recv() {
		if r.seconds()-began+float64(len(request.Audio)/2)/float64(r.rate) > longestUtterance {
			return status.Errorf(codes.InvalidArgument, "an utterance may last %d seconds: finish it sooner, or use Recognize", longestUtterance)
		}
		if _, err := r.accept(request.Audio); err != nil {
			return err
		}
		if !request.Finish {
			if err := stream.Send(&sttv1.DecodeResponse{Partial: textOf(r.vosk.PartialResult())}); err != nil {
				return err
			}
			continue
		}
		if err := stream.Send(&sttv1.DecodeResponse{Hypotheses: r.finish(began)}); err != nil {
			return err
		}
		if r.seconds() > dialogueLife {
			if err := r.renew(); err != nil {
				return err
			}
		}
		began = r.seconds()
	}
	return unlessEOF(err)
}

// finish ends the utterance that began at that second. It gives at least one hypothesis.
func (r *recognizer) finish(began float64) (all []*sttv1.Hypothesis) {
	r.vosk.SetMaxAlternatives(mostHypotheses)
	r.vosk.SetWords(1)
	var result struct {
		Alternatives []struct {
			Confidence float64
			Result     []struct {
				Word       string
				Start, End float64
			}
		}
	}
	_ = json.Unmarshal([]byte(r.final()), &result) // anything else holds no words
	for _, alternative := range result.Alternatives {
		hypothesis := &sttv1.Hypothesis{Score: alternative.Confidence}
		for _, word := range alternative.Result {
			hypothesis.Words = append(hypothesis.Words, &sttv1.Word{Text: word.Word, Start: max(0, word.Start-began), End: word.End - began})
		}
		all = append(all, hypothesis)
	}
	if len(all) == 0 {
		return []*sttv1.Hypothesis{{}}
	}
	return all
}
