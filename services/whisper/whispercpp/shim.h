// What pipit needs of whisper.cpp beyond whisper.h.
#pragma once

#include "_whisper-1.8.5/whisper.h"

#ifdef __cplusplus
extern "C" {
#endif

struct shim;

// shim_load gives NULL if the file is no Whisper model.
struct shim *shim_load(const char *path);
void shim_free(struct shim *);
struct whisper_context *shim_context(struct shim *);

// While this is set, shim_encode and shim_decode give up. Any thread may set it.
void shim_set_abort(struct shim *, bool);

// shim_encode runs the encoder on so many frames. Each has a place in the 30-second window, and
// a weight: the number of frames that it stands for.
bool shim_encode(struct shim *, const float *samples, int sample_count, const int *places, const float *weights, int frames, int threads);

// shim_decode continues after the first `past` tokens, and gives the logits that follow each new one, or NULL.
const float *shim_decode(struct shim *, const whisper_token *tokens, int count, int past, int threads);

// shim_multiply does so many products of a square Q8_0 matrix with as many vectors, on this thread.
void shim_multiply(int size, int times);

#ifdef __cplusplus
}
#endif
