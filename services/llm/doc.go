// Package llm is the service that runs the chat model, in this process.
//
// It loads the model on the first call, and gives all its memory back by exiting. llm.proto is the reference for the calls.
//
// # Where time is saved
//
//   - A prefix that requests share is read once, and fixed ones are saved in the cache folder, up to 256 MB (package scheduler).
//     The default model cannot go back to an earlier token, so it shares only at marked places.
//   - Text that a schema forces is filled in without the model. Where few tokens are allowed, only their rows of the
//     output layer are computed (package writer).
//   - A tool call is one short line, from which code makes the JSON (package toolcall).
//
// # Schemas and limits
//
// A schema may use type, enum, const, anyOf, oneOf, properties, required, items, bounds on numbers, lengths and counts,
// and a $ref into $defs that does not refer to itself. Numbers have up to 15 digits, 6 of them decimals. Generate refuses
// pattern, allOf, not and the like. PickAction takes them, so that one plugin cannot stop all routing, and fails a call
// that breaks them. A quoted parameter can only be a run of the request's words, so make it optional if a request may lack it.
//
//	calls in progress                       64 spoken and 64 batch
//	a prompt                                1,000 messages, and shorter than the context
//	a schema, or all the actions of a call  1,000 values, with each $ref written out
//	each schema                             256 KB, nested 32 deep
//	labels, actions, stop strings           256, 512, 32
//
// With an endpoint, every probability is 1, and quoted parameters and priorities have no effect.
//
// # Quantisation
//
// The small SmolLM2s and the encoder are converted to Q8_0. Their width does not suit the K types, and at Q4_0 the 135M picks
// the right action for 44 of 120 requests, against 60. To try another type, run `pipit-llm convert FOLDER OUT.gguf Q4_0`
// and then `pipit models add OUT.gguf`.
package llm
