package llama

/*
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <llama.h>
#include <ggml-cpu.h>

struct mapping { uintptr_t start, end; int64_t offset; };

// A matrix in the model's file.
struct table { int64_t offset, rows, width, row_bytes; enum ggml_type type; };

struct tables {
	int file, error, mappings, vocabulary;
	bool few; // whether this evaluation is for a few logits only
	bool claimed; // whether it gave the state before the head in place of logits
	struct table head, embedding;
	const char *embedding_name;
	struct mapping mapped[];
};

// The result has no rows if the weights are a copy, as repacked ones are, or plain floats.
static struct table table_of(const struct tables *t, const struct ggml_tensor *weights) {
	uintptr_t at = (uintptr_t)weights->data;
	for (const struct mapping *m = t->mapped; m < t->mapped + t->mappings; m++) {
		if (m->start <= at && at < m->end && ggml_get_type_traits(weights->type)->to_float)
			return (struct table){at - m->start + m->offset, weights->ne[1], weights->ne[0], weights->nb[1], weights->type};
	}
	return (struct table){0};
}

static void read_row(struct tables *t, const struct table *table, int index, void *row) {
	ssize_t count = pread(t->file, row, table->row_bytes, table->offset + index * table->row_bytes);
	if (count == table->row_bytes) return;
	t->error = count < 0 ? errno : EIO;
	memset(row, 0, table->row_bytes);
}

static void read_floats(struct tables *t, const struct table *table, int index, float *values) {
	_Alignas(64) char row[table->row_bytes];
	read_row(t, table, index, row);
	ggml_get_type_traits(table->type)->to_float(row, values, table->width);
}

// These two do what the library's own product does.
static void pack_state(const struct table *head, const float *state, void *packed) {
	ggml_get_type_traits_cpu(ggml_get_type_traits_cpu(head->type)->vec_dot_type)->from_float(state, packed, head->width);
}
static float logit_of(struct tables *t, int token, const void *packed) {
	_Alignas(64) char row[t->head.row_bytes];
	float logit;
	read_row(t, &t->head, token, row);
	ggml_get_type_traits_cpu(t->head.type)->vec_dot(t->head.width, &logit, 0, row, 0, packed, 0, 1);
	return logit;
}

// The library asks about each node before it computes the graph, and calls again after those that were claimed.
// A head whose product goes through a further step is not the graph's output, and is left to the library.
static bool claim(struct ggml_tensor *node, bool ask, void *data) {
	struct tables *t = data;
	const struct ggml_tensor *weights = node->src[0];
	bool embeds = node->op == GGML_OP_GET_ROWS;
	bool scores = node->op == GGML_OP_MUL_MAT && node->flags & GGML_TENSOR_FLAG_OUTPUT && node->ne[0] >= weights->ne[0];
	if ((!embeds && !scores) || weights->op != GGML_OP_NONE || weights->ne[1] != t->vocabulary) return false;
	struct table table = table_of(t, weights);
	// A head that is a repacked copy of the embedding has the same rows in the file.
	if (!table.rows && t->embedding_name && !strcmp(weights->name, t->embedding_name)) table = t->embedding;
	node->flags |= GGML_TENSOR_FLAG_COMPUTE;
	if (!table.rows || (scores && !t->few)) return false;
	if (ask) {
		node->flags &= ~GGML_TENSOR_FLAG_COMPUTE;
		return true;
	}
	if (scores) {
		t->head = table;
		t->claimed = true;
	} else {
		t->embedding = table;
		t->embedding_name = weights->name;
	}
	const struct ggml_tensor *input = node->src[1];
	for (int i = 0; i < node->ne[1]; i++) {
		float *out = (float *)((char *)node->data + i * node->nb[1]);
		if (embeds) read_floats(t, &table, ((int32_t *)input->data)[i], out);
		else memcpy(out, (char *)input->data + i * input->nb[1], table.width * sizeof(float));
	}
	return true;
}

static struct tables *new_tables(struct llama_context_params *params, int file, int mappings) {
	struct tables *t = calloc(1, sizeof *t + mappings * sizeof *t->mapped);
	t->file = file;
	params->cb_eval = claim;
	return params->cb_eval_user_data = t;
}
static void add_mapping(struct tables *t, struct mapping m) { t->mapped[t->mappings++] = m; }
*/
import "C"

import (
	"fmt"
	"syscall"
	"unsafe"
)

// Head is the output layer, which has a row for each token and is two fifths of the default model.
// Where a grammar or a list of labels allows few tokens, only their rows are read from the file and multiplied.
// The input embedding's rows come from the file too, so it is not resident beside a repacked head.
type Head struct{ c *C.struct_tables }

func (m *Model) newHead(params *C.struct_llama_context_params) Head {
	h := Head{C.new_tables(params, C.int(m.file.Fd()), C.int(len(m.file.mappings)))}
	h.c.vocabulary = C.int(m.VocabularySize())
	for _, span := range m.file.mappings {
		C.add_mapping(h.c, C.struct_mapping{C.uintptr_t(span.StartAddr), C.uintptr_t(span.EndAddr), C.int64_t(span.Offset)})
	}
	return h
}

func (h Head) close() { C.free(unsafe.Pointer(h.c)) }

// prepare says whether the next evaluation is for a few logits only.
func (h Head) prepare(few bool) { h.c.few, h.c.claimed = C.bool(few), false }

// Err tells whether any row could not be read. What was computed since is then wrong.
func (h Head) Err() error {
	if h.c.error != 0 {
		return fmt.Errorf("the model's file can no longer be read: %w", syscall.Errno(h.c.error))
	}
	return nil
}

// Logits are the scores of the tokens that may follow a run.
type Logits struct {
	// All is set unless every run of the batch asked for few.
	All    []float32
	Head   Head
	packed []float32 // the state before the head
}

func (h Head) logits(output []float32) *Logits {
	if !h.c.claimed {
		return &Logits{All: output, Head: h}
	}
	l := &Logits{Head: h, packed: make([]float32, h.c.head.width)}
	C.pack_state(&h.c.head, (*C.float)(&output[0]), unsafe.Pointer(&l.packed[0]))
	return l
}

// Of gives one token's logit.
func (l *Logits) Of(token Token) float32 {
	if l.All != nil {
		return l.All[token]
	}
	return float32(C.logit_of(l.Head.c, C.int(token), unsafe.Pointer(&l.packed[0])))
}
