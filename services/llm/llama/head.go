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
	int file, error, mappings;
	struct table head; // with no rows until it has been claimed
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
// A head whose product goes through a further step has another name, and is left to the library.
static bool claim(struct ggml_tensor *node, bool ask, void *data) {
	struct tables *t = data;
	bool embeds = node->op == GGML_OP_GET_ROWS && !strcmp(node->src[0]->name, "token_embd.weight");
	bool scores = node->op == GGML_OP_MUL_MAT && !strcmp(node->name, "result_output") && node->ne[0] >= node->src[0]->ne[0];
	if (!embeds && !scores) return false;
	struct table table = table_of(t, node->src[0]);
	if (!table.rows) return false;
	if (ask) {
		node->flags &= ~GGML_TENSOR_FLAG_COMPUTE;
		return true;
	}
	node->flags |= GGML_TENSOR_FLAG_COMPUTE;
	if (scores) t->head = table;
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

// Head is the output layer, which has a row for each token and is two fifths of the default
// model. Its rows, and those of the input embedding, are read from the file as they are needed,
// so neither is resident. The library then gives the state before the layer in place of logits.
type Head struct{ c *C.struct_tables }

func (m *Model) newHead(params *C.struct_llama_context_params) Head {
	h := Head{C.new_tables(params, C.int(m.file.Fd()), C.int(len(m.mappings)))}
	for _, span := range m.mappings {
		C.add_mapping(h.c, C.struct_mapping{C.uintptr_t(span.StartAddr), C.uintptr_t(span.EndAddr), C.int64_t(span.Offset)})
	}
	return h
}

func (h Head) close() { C.free(unsafe.Pointer(h.c)) }

// Size gives the number of rows, and their length.
func (h Head) Size() (rows, width int) { return int(h.c.head.rows), int(h.c.head.width) }

// Row reads a token's weights. It may be called from several goroutines.
func (h Head) Row(token int, weights []float32) {
	C.read_floats(h.c, &h.c.head, C.int(token), (*C.float)(&weights[:h.c.head.width][0]))
}

// Err tells whether any row could not be read. What was computed since is then wrong.
func (h Head) Err() error {
	if h.c.error != 0 {
		return fmt.Errorf("the model's file can no longer be read: %w", syscall.Errno(h.c.error))
	}
	return nil
}

// Logits are the scores of the tokens that may follow a run.
type Logits struct {
	// All is set if the library computed them itself. Otherwise each is the product of State and a row of Head.
	All, State []float32
	Head       Head
	packed     []float32
}

func (h Head) logits(output []float32) *Logits {
	if rows, width := h.Size(); rows > 0 {
		l := &Logits{State: output[:width], Head: h, packed: make([]float32, width)}
		C.pack_state(&h.c.head, (*C.float)(&l.State[0]), unsafe.Pointer(&l.packed[0]))
		return l
	}
	return &Logits{All: output, Head: h}
}

// Of gives one token's logit.
func (l *Logits) Of(token Token) float32 {
	if l.All != nil {
		return l.All[token]
	}
	return float32(C.logit_of(l.Head.c, C.int(token), unsafe.Pointer(&l.packed[0])))
}
