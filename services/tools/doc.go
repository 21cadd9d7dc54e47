// Package tools is the service that hosts the plugins. It owns confirmation and the journal, so those rules
// bind every client.
//
// A confirmed call is written to the journal before it is made, and runs to its end even if the client or the agent
// is killed. The reply, the history and "did you text Sam?" all tell what the journal has:
//
//	done     the tool reported success
//	failed   the tool reported failure, or the call never began
//	unknown  a process was killed or timed out, or the plugin gave no outcome; the call is never tried again
//
// A user's plugin is pinned by the SHA-256 of its file, and is not run after a change until it is added again.
// The pin does not cover the programs that it runs.
package tools
