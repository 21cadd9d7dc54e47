package llama

/*
#include <stdlib.h>
#include <string.h>
#include <llama.h>

struct head { int count; llama_token rows[]; };

// Weights that were repacked, or whose product goes through a further step, are left to the library.
static bool is_plain_head(const struct ggml_tensor *node) {
	return node->op == GGML_OP_MUL_MAT && !strcmp(node->name, "result_output") && !node->src[0]->extra &&
		ggml_get_type_traits(node->src[0]->type)->to_float;
}

// The library asks about each node before it computes the graph, and calls again after those that were claimed.
static bool compute_rows(struct ggml_tensor *node, bool ask, void *data) {
	const struct head *head = data;
	if (ask) {
		if (!head->count || !is_plain_head(node)) return false;
		node->flags &= ~GGML_TENSOR_FLAG_COMPUTE;
		return true;
	}
	node->flags |= GGML_TENSOR_FLAG_COMPUTE;
	const struct ggml_tensor *weights = node->src[0], *hidden = node->src[1];
	float row[weights->ne[0]];
	for (int r = 0; r < head->count && node->ne[1]; r++) {
		ggml_get_type_traits(weights->type)->to_float((char *)weights->data + head->rows[r] * weights->nb[1], row, weights->ne[0]);
		for (int output = 0; output < node->ne[1]; output++) {
			const float *state = (float *)((char *)hidden->data + output * hidden->nb[1]);
			float logit = 0;
			for (int i = 0; i < weights->ne[0]; i++) logit += row[i] * state[i];
			((float *)((char *)node->data + output * node->nb[1]))[head->rows[r]] = logit;
		}
	}
	return true;
}

static struct head *new_head(struct llama_context_params *params, int capacity) {
	params->cb_eval = compute_rows;
	return params->cb_eval_user_data = calloc(1, sizeof(struct head) + capacity * sizeof(llama_token));
}
static llama_token *rows(struct head *head) { return head->rows; }
*/
import "C"

import (
	"slices"
	"unsafe"
)

// MostOnly is how many wanted logits are worth computing singly.
const MostOnly = 1024

// head computes only the wanted rows of the output layer. The whole layer is
// two fifths of the default model, and a constrained step needs a few dozen rows.
type head struct{ c *C.struct_head }

func newHead(params *C.struct_llama_context_params) *head {
	return &head{C.new_head(params, MostOnly)}
}

func (h *head) close() { C.free(unsafe.Pointer(h.c)) }

func (h *head) narrow(runs []Run) {
	h.c.count = 0
	var wanted []Token
	for _, run := range runs {
		if run.Score && run.Only == nil {
			return
		}
		wanted = append(wanted, run.Only...)
	}
	slices.Sort(wanted)
	if wanted = slices.Compact(wanted); len(wanted) <= MostOnly {
		h.c.count = C.int(copy(unsafe.Slice((*Token)(C.rows(h.c)), MostOnly), wanted))
	}
}
