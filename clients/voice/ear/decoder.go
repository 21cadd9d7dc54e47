package ear

import (
	"strings"

	sttv1 "pipit/proto/pipit/stt/v1"
)

const unknownWord = "[unk]"

// exchange has the decoders work on one request side by side.
func exchange(request *sttv1.DecodeRequest, decoders ...decoder) (responses []*sttv1.DecodeResponse, err error) {
	for _, d := range decoders {
		if err := d.send(request); err != nil {
			return nil, err
		}
	}
	for _, d := range decoders {
		response, err := d.receive()
		if err != nil {
			return nil, err
		}
		responses = append(responses, response)
	}
	return responses, nil
}

// A message may have 4 MB.
const mostBytesAtOnce = 1 << 20

// feed gives the decoders more of an utterance, or the last of it.
func feed(audio []byte, finish bool, decoders ...decoder) ([]*sttv1.DecodeResponse, error) {
	for ; len(audio) > mostBytesAtOnce; audio = audio[mostBytesAtOnce:] {
		if _, err := exchange(&sttv1.DecodeRequest{Audio: audio[:mostBytesAtOnce]}, decoders...); err != nil {
			return nil, err
		}
	}
	return exchange(&sttv1.DecodeRequest{Audio: audio, Finish: finish}, decoders...)
}

func wordsOf(hypothesis *sttv1.Hypothesis) []string {
	words := make([]string, len(hypothesis.Words))
	for i, word := range hypothesis.Words {
		words[i] = word.Text
	}
	return words
}

func textOf(hypothesis *sttv1.Hypothesis) string { return strings.Join(wordsOf(hypothesis), " ") }
