package cli

import _ "embed"

// SampleRecording is a WAV file that says "what time is it". Only the executables that use it hold it.
//
//go:embed testdata/what-time-is-it.wav
var SampleRecording string
