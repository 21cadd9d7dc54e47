// Package rpc is how pipit's processes call each other: the services' names, Dial for
// clients, Server for services, and the limits and handshakes that both ends agree on.
package rpc

import "path/filepath"

// The names of the services, which are also those of their sockets.
const (
	Launcher = "launcher"
	Agent    = "agent"
	LLM      = "llm"
	Embed    = "embed"
	STT      = "stt"
	Whisper  = "whisper"
	TTS      = "tts"
	Piper    = "piper"
	Tools    = "tools"
	Schedule = "schedule"
	Swarm    = "swarm"
	Feeds    = "feeds"
	Reader   = "reader"
	Library  = "library"
)

// Voice names the voice loop, which the launcher keeps running but which has no socket.
const Voice = "voice"

// Services lists what the launcher runs, in the order that status shows.
var Services = []string{Agent, LLM, Embed, STT, Whisper, TTS, Piper, Tools, Schedule, Swarm, Feeds, Reader, Library}

// Ready is what a launcher writes to its starter once every socket can be dialled.
const Ready = "ready"

// Socket is the path of a service's socket in the folder of sockets.
func Socket(folder, service string) string { return filepath.Join(folder, service+".sock") }
