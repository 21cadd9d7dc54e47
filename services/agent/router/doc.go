// Package router decides which action a request asks for. It knows the tools only by their manifests
// and the language only by its data, and stops at the first tier that is sure.
//
// # The tiers
//
//   - Patterns. One must cover the whole request, apart from politeness around it.
//   - The classifier. Two linear models learn the examples, one from n-grams and one from the sentence encoder.
//     The n-grams decide alone if they are very sure, or if the encoder is away. A tagger then finds the values.
//     An action with few examples is also reached by a request that is close to them in meaning.
//   - The chat model only finds required text that an action's examples do not mark. A value that was not
//     said is dropped, and asked for.
//
// An action's hints are tried last, if nothing else has understood the request (hints.go).
//
// With --llm the chat model picks among all actions, and its pick is read back unless the other tiers agree.
// It never gets an emergency, a question of health or a negation.
//
// # Words that are left over
//
// A pattern accounts for every word by its nature. The classifier's choice has to pass the table in rules.go,
// where the first row that holds gives the reason. Each word must be part of a value, be polite or empty, give a
// reason ("because I fly at nine"), or occur in the action's patterns and examples. If another word remains, a
// change, a sum or a time is read back. A request that no tool takes gets its reason from the table in kinds.go.
//
// # Learning
//
// The classifier learns in `pipit setup` or on the first request that needs it, and again when the plugins, the
// encoder or pipit change. It keeps router-*.gob in the cache folder. While the examples are being encoded, `pipit ask`
// waits a few seconds and then answers from the n-grams alone; `pipit route` waits for the end.
package router
