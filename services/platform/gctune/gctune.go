// Package gctune holds all of pipit's tuning of Go's garbage collector.
//
// A dozen processes share a phone's memory, and by default each would let its heap grow to twice
// what is live, and to at least 4 MB. So most of them collect more often, and give memory back when work pauses.
package gctune

import (
	"runtime"
	"runtime/debug"

	"pipit/proto/rpc"
)

// How far the heap may grow past what is live, as for GOGC.
const (
	defaultPercent   = 100
	smallHeapPercent = 25
)

// ForService tunes a service's process as it starts. The launcher kills it past limitBytes of resident memory, unless that is 0.
func ForService(name string, limitBytes int64) {
	switch name {
	case rpc.TTS, rpc.Piper, rpc.Tools, rpc.Schedule, rpc.STT, rpc.Whisper, rpc.Swarm, rpc.Embed, rpc.Reader:
		MinimizeFootprint()
	case rpc.LLM:
		PreferSmallHeap() // the heap has few pointers, so collecting it often is cheap
	}
	if limitBytes > 0 {
		debug.SetMemoryLimit(limitBytes * 3 / 4) // garbage alone must not get it killed
	}
}

// MinimizeFootprint is for a process whose Go code only passes messages on. It keeps
// the heap small, and runs Go on one core, since the runtime keeps caches for each.
func MinimizeFootprint() {
	PreferSmallHeap()
	runtime.GOMAXPROCS(1)
}

// PreferSmallHeap spends more time on collection, for less garbage in memory.
func PreferSmallHeap() { debug.SetGCPercent(smallHeapPercent) }

// PreferThroughput undoes PreferSmallHeap, for work that makes much garbage.
func PreferThroughput() { debug.SetGCPercent(defaultPercent) }

// ReleaseGarbage collects now and returns the free memory to the system, which Go would do only slowly.
func ReleaseGarbage() { debug.FreeOSMemory() }
