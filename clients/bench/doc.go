// Package bench measures the built executables, beside a peer where there is one.
// Each suite runs in a home of its own, and leaves the user's alone.
//
// `bin/pipit bench --help` lists the suites, and docs/performance.md has their results. These are their methods.
//
// # Features
//
// The suites features, features-model, features-voice, connected and connected-voice use each feature as a user does, and fail unless it
// is really done. PIPIT_BENCH_FEATURES="timer mail" narrows a run to the features whose names hold those words.
//
// Cold is with nothing running, except that grpcurl has the launcher, and voice has the loop. Warm is the next use, with
// another text where a model reads it. A request that is read back includes its yes. The figures are medians of four
// rounds: two for the model, and one for voice. The first use in a new home is timed apart. What can grow is timed again
// at ten times the size. By voice only messages grow, and the maths is simpler, since Vosk mishears long formulas.
//
// Weather, web and mail talk to servers on loopback. The phone's actions run against the tests' stand-ins, so they show
// pipit's share of the time and not Android's.
//
// # Routing
//
// The suite route routes requests.jsonl, less the rows whose plugin is absent. A row's parameters are right only if the
// action and every labelled value are. The patterns and examples are model-labelled, and were tuned on the rows whose text
// has a SHA-256 with an even first byte. Of the other half only totals were used. Times are those of a client's call.
//
// # The chat model
//
// pipit and llama-server (`make peers`) take turns on the same library, file and threads, each over a Unix socket. The server
// has one slot and its prompt cache on. PIPIT_BENCH_LLM="calls smollm2-360m 200" picks rows, a model and a number of requests.
//
//   - speed: reading 600 words and writing 128 tokens. The server gets the better of flash attention on and off.
//   - calls: 36 actions and held-out requests. One server writes compact JSON under a grammar, after six examples.
//     Another gets pipit's own prompt and grammar.
//   - request: pipit's router with all its actions, beside the server writing JSON for those 36.
//   - cold: from no process, with the files in the page cache. The server gets pipit's prompt.
//   - passage: eight prompts over a new passage each round. The server gets the better of one slot and eight.
//   - memory: pipit's peak over tool calls and the eight prompts, and the server's over one call with its leanest flags.
//
// The model qwen-shape is random weights in the default model's shape. It costs what the real one does, and says nothing of accuracy.
//
// # Maths
//
// Each row of integrals.jsonl has an integrand, a variable and an antiderivative. It is integrated, and differentiated back,
// through the tools service, and marked by code that the plugin does not share. SymPy gets a seeded sample of 60, in one
// warm process, with 2 s for each, and the ratio is on that sample. PIPIT_PYTHON names a Python that has SymPy.
//
// # Feeds
//
// The peer is feeds_baseline.py: 17 Python processes that pass batches as JSON files, and look for them once a second.
//
//   - Arrival to alert: 20 feeds are polled each second. 300 crossings are timed from the server's answer until the
//     stored alert reaches a watcher, without the notification command.
//   - Memory: the median PSS meanwhile, of a copy of pipitd that shares no pages with another.
//   - Wake-ups: the voluntary context switches of all threads in 8 s with no poll due.
//   - Import: the whole command with a fresh service, the median of three.
//   - Kills: 200 at random moments of imports with bad, late and corrected rows. Each import's tally, report and
//     readings are compared with an undisturbed one's.
//   - Accuracy: NIST's Lew, NumAcc4 and Norris, against the values certified in their headers.
//
// # Voice
//
//   - voice-live feeds a private PulseAudio at real-time speed, to pipit and to Vosk with espeak-ng at once. CPU is taken
//     over 30 s of room noise. The wait runs from the end of the last word, as Vosk places it, to the first sound.
//   - voice-natural times the same wait with the natural voice. "One moment." does not count as the reply.
//   - voice-budget talks to pipit while six commands keep every service busy, with launcher.budget_mb = 1000.
//   - voice-orders gives recorded coffee orders to `ask --audio`. An order is right if every value is.
//   - voice-dictation counts word errors without case or punctuation. Both sides are timed as whole processes.
//   - voice-requests has piper-ljspeech and piper-john read held-out requests, 20 dB above a kitchen, and hears them
//     again with their recipients as contacts. Pull both voices first.
//   - voice-commands says each command after another speaker's wake word, and checks the action and its parameters.
//   - voice-wake counts wakes in recordings of the wake word and of other words, in quiet and over babble.
//   - voice-hour counts wakes while four of flite's voices read articles for an hour.
//
// Orders, dictation and requests also go to plain Vosk and to whisper-cli at its defaults, with the same models and router.
//
// # The launcher
//
// This suite needs 1.4 GB of free memory. Its messages go to a script, never to the phone.
package bench
