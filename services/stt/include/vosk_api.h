/* The functions of libvosk that github.com/alphacep/vosk-api/go calls.
 * Neither that module nor the library's packages have a header. */
#pragma once

typedef struct VoskModel VoskModel;
typedef struct VoskSpkModel VoskSpkModel;
typedef struct VoskRecognizer VoskRecognizer;

void vosk_set_log_level(int);
void vosk_gpu_init(void);
void vosk_gpu_thread_init(void);

VoskModel *vosk_model_new(const char *);
int vosk_model_find_word(VoskModel *, const char *);
void vosk_model_free(VoskModel *);
VoskSpkModel *vosk_spk_model_new(const char *);
void vosk_spk_model_free(VoskSpkModel *);

VoskRecognizer *vosk_recognizer_new(VoskModel *, float);
VoskRecognizer *vosk_recognizer_new_spk(VoskModel *, float, VoskSpkModel *);
VoskRecognizer *vosk_recognizer_new_grm(VoskModel *, float, const char *);
void vosk_recognizer_set_spk_model(VoskRecognizer *, VoskSpkModel *);
void vosk_recognizer_set_grm(VoskRecognizer *, const char *);
void vosk_recognizer_set_max_alternatives(VoskRecognizer *, int);
void vosk_recognizer_set_words(VoskRecognizer *, int);
void vosk_recognizer_set_partial_words(VoskRecognizer *, int);
int vosk_recognizer_accept_waveform(VoskRecognizer *, const char *, int);
const char *vosk_recognizer_result(VoskRecognizer *);
const char *vosk_recognizer_partial_result(VoskRecognizer *);
const char *vosk_recognizer_final_result(VoskRecognizer *);
void vosk_recognizer_reset(VoskRecognizer *);
void vosk_recognizer_free(VoskRecognizer *);
