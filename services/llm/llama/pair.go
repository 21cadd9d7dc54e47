package llama

// #include <llama.h>
import "C"

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"unsafe"

	"pipit/services/platform/vector"
)

// The metadata that pipit's converter adds.
const (
	// AnswerHeadKey holds, in base64, the weights for an answer's start, those for its end, and their two biases.
	AnswerHeadKey = "pipit.answer_head"
	// SecondTextKey holds what to add to a token of the passage, to mark it as not the question's.
	SecondTextKey = "pipit.second_text_offset"
)

// PairScorer runs a BERT on a question and a passage together. It is a reader or a reranker.
type PairScorer struct {
	*runner
	model  *Model
	batch  *batch
	head   []float32 // a reader's
	offset Token     // a reranker's
	rows   Head      // reads the input embedding, which is half of the weights
}

// NewPairScorer allocates for pairs of at most that many tokens, with the three that frame them.
func (m *Model) NewPairScorer(tokens int) (*PairScorer, error) {
	s := &PairScorer{model: m, head: m.answerHead()}
	offset, _ := strconv.Atoi(m.metadata(SecondTextKey))
	if s.offset = Token(offset); s.head == nil && (offset <= 0 || 2*offset != m.VocabularySize()) {
		return nil, errors.New("it is not a reader or a reranker that pipit has converted")
	}
	params := C.llama_context_default_params()
	params.n_ctx, params.n_batch, params.n_ubatch = C.uint32_t(tokens), C.uint32_t(tokens), C.uint32_t(tokens)
	params.embeddings, params.no_perf = true, true
	params.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_ENABLED // a quarter less CPU time at a paragraph's length
	s.rows = m.newHead(&params)
	var err error
	if s.runner, err = m.newRunner(params); err != nil {
		s.rows.close()
		return nil, err
	}
	s.batch = newBatch(tokens)
	return s, nil
}

// answerHead is nil if the model has none.
func (m *Model) answerHead() []float32 {
	head := make([]float32, 2*m.Width()+2)
	key, free := cString(AnswerHeadKey)
	defer free()
	text := make([]C.char, base64.StdEncoding.EncodedLen(4*len(head))+1)
	C.llama_model_meta_val_str(m.model, key, &text[0], C.size_t(len(text)))
	data, _ := base64.StdEncoding.DecodeString(C.GoString(&text[0])) // what is not base64 comes out short
	if _, err := binary.Decode(data, binary.LittleEndian, head); err != nil {
		return nil
	}
	return head
}

// Close frees the scorer.
func (s *PairScorer) Close() {
	s.batch.close()
	s.close()
	s.rows.close()
}

// Reads tells a reader, which has Spans, from a reranker, which has Relevance.
func (s *PairScorer) Reads() bool { return s.head != nil }

// Pieces gives a text's tokens, and takes no spelling as a control token.
func (s *PairScorer) Pieces(text string) []Token { return s.model.tokenize(text, false, false) }

func (s *PairScorer) encode(question, passage []Token) error {
	opening, _ := s.model.BOS()
	separator := Token(C.llama_vocab_sep(s.model.vocab))
	s.batch.clear()
	for position, token := range slices.Concat([]Token{opening}, question, []Token{separator}, passage, []Token{separator}) {
		if position > len(question)+1 {
			token += s.offset
		}
		s.batch.add(token, 0, position, true)
	}
	if err := s.evaluate(func() C.int32_t { return C.llama_encode(s.context, s.batch.c) }); err != nil {
		return err
	}
	return s.rows.Err()
}

// Relevance is the logit that the passage answers the question.
func (s *PairScorer) Relevance(question, passage []Token) (float32, error) {
	if err := s.encode(question, passage); err != nil {
		return 0, err
	}
	return float32(*C.llama_get_embeddings_seq(s.context, 0)), nil
}

// Spans gives, for each of the passage's tokens, the logits that the answer starts there and that it ends there.
func (s *PairScorer) Spans(question, passage []Token) (starts, ends []float32, err error) {
	if err := s.encode(question, passage); err != nil {
		return nil, nil, err
	}
	width := s.model.Width()
	for i := range passage {
		state := unsafe.Slice((*float32)(C.llama_get_embeddings_ith(s.context, C.int32_t(len(question)+2+i))), width)
		starts = append(starts, vector.Dot(state, s.head[:width])+s.head[2*width])
		ends = append(ends, vector.Dot(state, s.head[width:2*width])+s.head[2*width+1])
	}
	return starts, ends, nil
}
