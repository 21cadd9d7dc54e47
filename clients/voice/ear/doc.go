// Package ear finds the wake word and the requests in a stream of audio.
//
// It keeps no clock: all its times are places in the audio, and it waits for the recognisers.
// So a file gives what the microphone would, at any speed.
//
// # The steps
//
//  1. The gate (tape.go). No recogniser runs until a sound stands out from the room's noise.
//  2. The wake word (wake.go). A grammar of the wake word and many decoys listens. It reports many false wakes,
//     so a candidate must also be loud enough or be confirmed by free recognition.
//  3. Commands (firstpass.go). Vosk hears the request twice at once: freely, and with a grammar drawn from the plugins'
//     patterns and names. A command is taken only if the grammar fits clearly better, or both heard it.
//  4. Free text (secondpass.go) goes to Whisper, which works during the closing pause. Where Whisper is unsure of a
//     word, Vosk's is tried too (merge.go).
//  5. Names (names.go). Where a name belongs, the user's names that sound alike are tried. Names inside a message
//     are left as they were heard.
//  6. Doubt. If two values fit about equally, such as fifteen and fifty, the reading is marked so that a change
//     is read back.
//
// The pause that ends a request depends on whether its words could go on (reading.go). Only free recognition
// can hear a yes: the grammar and Whisper would both make one out of a grunt.
package ear
