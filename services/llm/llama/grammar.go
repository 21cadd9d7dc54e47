package llama

/*
#include <math.h>
#include <stdlib.h>
#include <llama.h>

static void mask(struct llama_sampler *grammar, llama_token first, float *logits, int count) {
	llama_token_data *candidates = malloc(count * sizeof *candidates);
	for (int i = 0; i < count; i++) candidates[i] = (llama_token_data){first + i, logits[i], 0};
	llama_token_data_array array = {candidates, count, -1, false};
	llama_sampler_apply(grammar, &array);
	for (int i = 0; i < count; i++) logits[i] = candidates[i].logit;
	free(candidates);
}
*/
import "C"

// Grammar follows one text through a GBNF grammar.
type Grammar struct{ sampler *C.struct_llama_sampler }

// NewGrammar starts at the rule named root.
func (m *Model) NewGrammar(gbnf string) (*Grammar, error) {
	cGrammar, freeGrammar := cString(gbnf)
	defer freeGrammar()
	cRoot, freeRoot := cString("root")
	defer freeRoot()
	sampler := C.llama_sampler_init_grammar(m.vocab, cGrammar, cRoot)
	if sampler == nil {
		return nil, loggedError()
	}
	return &Grammar{sampler}, nil
}

// Close frees the grammar.
func (g *Grammar) Close() { C.llama_sampler_free(g.sampler) }

// Allows reports whether a token may come next.
func (g *Grammar) Allows(token Token) bool {
	var logit C.float
	C.mask(g.sampler, C.llama_token(token), &logit, 1)
	return logit == 0
}

// Mask sets the logit of every token that may not come next to minus infinity.
func (g *Grammar) Mask(logits []float32) {
	C.mask(g.sampler, 0, (*C.float)(&logits[0]), C.int(len(logits)))
}

// Accept moves past a token, which must be allowed.
func (g *Grammar) Accept(token Token) { C.llama_sampler_accept(g.sampler, C.llama_token(token)) }
