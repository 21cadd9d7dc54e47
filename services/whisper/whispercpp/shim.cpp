// whisper.cpp is compiled here, as a part of this file, since whisper.h has no way to choose the
// encoder's frames, to get the logits of a whole batch or to give ggml a pool of threads.

#include "shim.h"

#include <ggml-cpu.h>

// The logarithms of the frames' weights, for the model that this thread is running.
static thread_local ggml_tensor *frame_weights;

// Attention over the audio is the only kind that has no mask. Adding a weight's logarithm to a
// frame's score is the same as having that many copies of the frame.
static ggml_tensor *weighted_soft_max(ggml_context *graph, ggml_tensor *scores, ggml_tensor *mask, float scale, float max_bias) {
	if (!mask && frame_weights) {
		ggml_tensor *bias = ggml_scale(graph, ggml_view_1d(graph, frame_weights, scores->ne[0], 0), 1 / scale);
		scores = ggml_add(graph, scores, bias);
	}
	return ggml_soft_max_ext(graph, scores, mask, scale, max_bias);
}

#define ggml_soft_max_ext weighted_soft_max
#define WHISPER_VERSION "1.8.5"
#include "_whisper-1.8.5/whisper.cpp"

struct shim {
	whisper_context *context;
	std::vector<float> positions; // the encoder's embeddings of them, in their own order
	ggml_context_ptr tensors;
	ggml_backend_buffer_ptr buffer;
	ggml_tensor *weights;
	std::map<int, ggml_threadpool *> pools;
	std::atomic<bool> abort{false};
};

shim *shim_load(const char *path) {
	whisper_log_set([](ggml_log_level, const char *, void *) {}, nullptr);
	whisper_context_params params = whisper_context_default_params();
	params.use_gpu = false;
	params.flash_attn = false; // it also attends to what an earlier, longer clip left in its padding
	frame_weights = nullptr;
	whisper_context *context = nullptr;
	try {
		context = whisper_init_from_file_with_params(path, params);
	} catch (const std::exception &) {
	}
	if (context && context->model.n_loaded == 0) { // it takes a file that ends before its weights for a test's
		whisper_free(context);
		context = nullptr;
	}
	if (!context) return nullptr;

	shim *s = new shim{context};
	ggml_tensor *positions = context->model.e_pe;
	s->positions.resize(ggml_nelements(positions));
	ggml_backend_tensor_get(positions, s->positions.data(), 0, ggml_nbytes(positions));

	ggml_backend_t cpu = context->state->backends.back();
	s->tensors.reset(ggml_init({ggml_tensor_overhead(), nullptr, true}));
	s->weights = ggml_new_tensor_1d(s->tensors.get(), GGML_TYPE_F32, whisper_n_audio_ctx(context));
	s->buffer.reset(ggml_backend_alloc_ctx_tensors(s->tensors.get(), cpu));
	ggml_backend_cpu_set_abort_callback(cpu, [](void *data) { return static_cast<shim *>(data)->abort.load(); }, s);
	return s;
}

void shim_free(shim *s) {
	whisper_free(s->context);
	for (auto &pool : s->pools) ggml_threadpool_free(pool.second);
	delete s;
}

whisper_context *shim_context(shim *s) { return s->context; }

void shim_set_abort(shim *s, bool abort) { s->abort = abort; }

static void begin_work(shim *s, int threads) {
	if (!s->pools[threads]) {
		// Without a pool, threads are made for each step; with the default poll, they spin after a request.
		ggml_threadpool_params params = ggml_threadpool_params_default(threads);
		params.poll = 0;
		s->pools[threads] = ggml_threadpool_new(&params);
	}
	ggml_backend_cpu_set_threadpool(s->context->state->backends.back(), s->pools[threads]);
	frame_weights = s->weights;
}

bool shim_encode(shim *s, const float *samples, int sample_count, const int *places, const float *weights, int frames, int threads) {
	begin_work(s, threads);
	ggml_tensor *positions = s->context->model.e_pe;
	for (int frame = 0; frame < frames; frame++) {
		float weight = logf(weights[frame]);
		ggml_backend_tensor_set(s->weights, &weight, frame * sizeof weight, sizeof weight);
		ggml_backend_tensor_set(positions, &s->positions[places[frame] * positions->ne[0]], frame * positions->nb[1], positions->nb[1]);
	}
	s->context->state->exp_n_audio_ctx = frames;
	return whisper_pcm_to_mel(s->context, samples, sample_count, threads) == 0 && whisper_encode(s->context, 0, threads) == 0;
}

const float *shim_decode(shim *s, const whisper_token *tokens, int count, int past, int threads) {
	begin_work(s, threads);
	whisper_state &state = *s->context->state;
	whisper_batch_prep_legacy(state.batch, tokens, count, past, 0);
	std::fill_n(state.batch.logits, count, 1);
	whisper_kv_cache_seq_rm(state.kv_self, 0, past, -1);
	return whisper_decode_internal(*s->context, state, state.batch, threads, false, nullptr, nullptr) ? state.logits.data() : nullptr;
}

void shim_multiply(int size, int times) {
	ggml_cpu_init();
	ggml_context_ptr context(ggml_init({size_t(16) * size * size + (1 << 20), nullptr, false}));
	ggml_tensor *matrix = ggml_new_tensor_2d(context.get(), GGML_TYPE_Q8_0, size, size);
	ggml_tensor *vectors = ggml_set_f32(ggml_new_tensor_2d(context.get(), GGML_TYPE_F32, size, size), 1);
	ggml_quantize_chunk(GGML_TYPE_Q8_0, static_cast<float *>(vectors->data), matrix->data, 0, size, size, nullptr);
	ggml_cgraph *graph = ggml_new_graph(context.get());
	ggml_build_forward_expand(graph, ggml_mul_mat(context.get(), matrix, vectors));
	for (int i = 0; i < times; i++) ggml_graph_compute_helper(graph, 1, nullptr, nullptr);
}
