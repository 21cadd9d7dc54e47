// Pipitd is the launcher and, by subcommand, every pure-Go service, built-in plugin
// and heavy command: separate processes that share one copy of the code.
//
// # Executables
//
//	pipit          the thin command line, which hands heavy commands to pipitd
//	pipitd         this one
//	pipit-llm      llama.cpp: the llm, embed and reader services, and the converter
//	pipit-stt      Vosk
//	pipit-whisper  whisper.cpp, on llama.cpp's ggml
//	pipit-piper    ONNX Runtime, for the natural voice; none of Piper's own code, which is GPL
//
// Only the last four use cgo, so a broken native library costs just its own services. Ready-made builds of
// llama.cpp leave out the CPU's vector instructions, and their ABI moves, so each machine compiles one pinned version.
//
// # Who owns what
//
// Calls only go down the diagram in docs/contributing.md, and depguard enforces that. Each service has its own
// SQLite file, whose schema is a list of migrations that only grows.
//
//	config.toml, events, waking at a time   the launcher
//	the speaker                             tts
//	the microphone                          the voice loop
//	each conversation's state               agent
//	confirmations and the journal           tools
//
// Package supervisor starts, checks and restarts one service. Package guard holds the services to their memory
// limits, and its Policy says what is shed first. Package daemon has each service's default limit, and decides
// whether a model fits before it is loaded. Package cpu chooses the chat model's cores.
//
// When a service or plugin dies, its children are killed. A program that should outlive its plugin must call setsid.
//
// # What Android does differently
//
//   - Go's local time is UTC there. pipit reads TZ, or else persist.sys.timezone, and has the zone rules built in.
//     `make lint` finds code that reads a time in Go's own zone.
//   - There is no /etc/resolv.conf, and an old phone's CA roots are stale. Package fetch uses Termux's.
//   - All apps together may have 32 child processes, so services start on demand and leave when idle.
//   - Timers stand still while the phone sleeps. Services are woken by a wall-clock timerfd, and the
//     schedule service holds the wake lock before a ring.
//   - Termux may have another llama.cpp, so pipit's own lib folder comes first on the services' library path.
//
// # What has been run where
//
// Nothing has run on a phone.
//
//   - On x86-64 Linux, with real processes and models: supervision, limits, shedding, pinning, random kills,
//     a full disk, setup, doctor, installing and the Debian package.
//   - As linux/arm64 under qemu, on a Cortex-A76 and a Cortex-A53: speech to speech, Whisper, Piper, the encoder,
//     a chat, a tool call and the default model's architecture, each compared with x86.
//   - Only against stand-ins: Termux:API, Termux:Boot, the scheduled job, am, getprop, the battery, Termux's DNS and
//     CA files, its package layout, big and little cores, a shrinking cpuset, memory pressure and systemctl.
//   - Only compiled: GOOS=android.
package main
