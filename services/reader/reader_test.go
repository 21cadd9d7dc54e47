package reader

import (
	"math"
	"strings"
	"testing"

	"pipit/clients/testbed"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/services/language/passage"
	"pipit/services/language/search"
)

func open(t *testing.T) *reader {
	r, err := load(testbed.Model(t, "distilbert-squad"), testbed.Model(t, "msmarco-minilm-l6"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.close)
	return r
}

// The figures are from the publishers' weights in 32 bits, with their own tokenizers. A reader that
// lost its capitals, or a reranker that lost its second type of token, would still give likely answers.
func TestTheConvertedModelsAgreeWithTheReference(t *testing.T) {
	const text = "Zoë Brandt-Okafor opened the café at Tarn's End in 1998. It seats 1,200 (in summer) and closes at 5:30."
	r := open(t)
	for question, want := range map[string]struct {
		span             string
		logit, relevance float64
	}{
		"Who opened the café?": {"Zoë Brandt-Okafor", 21.88, 7.65},
		"When does it close?":  {"5:30", 21.86, -1.39},
	} {
		c := &candidate{body: text, sentences: passage.Sentences(text)}
		relevance, err := r.relevance(question, c)
		if err != nil || r.mark(search.Parse(question), c) != nil {
			t.Fatal(err)
		}
		span := text[c.span.start:c.span.end]
		logit := c.span.logit + wordCost*float64(len(strings.Fields(span)))
		if span != want.span || math.Abs(logit-want.logit) > 0.4 || math.Abs(relevance-want.relevance) > 0.3 {
			t.Errorf("%s: %q at %.2f, with a relevance of %.2f; want %v", question, span, logit, relevance, want)
		}
	}
}

func TestAnAnswerIsFoundFarIntoALongText(t *testing.T) {
	filler := strings.Repeat("The tide came in and went out again, as it does twice in every day of the year. ", 5000)
	text := filler + "The harbour master's dog is called Pickle. " + filler
	found, err := open(t).read(t.Context(), &readerv1.ReadRequest{Question: "what is the harbour master's dog called", Texts: []*readerv1.Text{{}, {Body: text}}})
	if err != nil || found.Text != 1 || text[found.Answer.GetStart():found.Answer.GetEnd()] != "Pickle" {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestOddTextsGiveRangesWithinThem(t *testing.T) {
	r := open(t)
	for _, text := range []string{"?", "\u200b\u0301", "[SEP] [CLS] x", strings.Repeat("1.", 300), "code: " + strings.Repeat("é", 700)} {
		for _, question := range []string{"?", "what is the code"} {
			found, err := r.read(t.Context(), &readerv1.ReadRequest{Question: question, Texts: []*readerv1.Text{{Body: text}}})
			if err != nil || found.Sentence == nil || int(found.Sentence.End) > len(text) || found.Answer.GetEnd() > found.Sentence.End {
				t.Errorf("%.20q, %q: %v, %v", text, question, found, err)
			}
		}
	}
}

func TestASpanNeverCutsAFigureOrACode(t *testing.T) {
	for _, want := range []string{"£1,200.50", "5:30", "4-17-29", "jo.bell@example.org", "25%", "-3", "1/2"} {
		text := "It is " + want + ", or so."
		for _, word := range splitWords(text, passage.Sentence{Start: len("It is "), End: len("It is ") + len(want)}) {
			part := text[word.start:word.end]
			if start, end := whole(text, word.start, word.end); len(search.Words(part)) > 0 && text[start:end] != want {
				t.Errorf("%q of %q became %q", part, want, text[start:end])
			}
		}
	}
}
