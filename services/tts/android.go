package tts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pipit/services/platform/termux"
)

const (
	androidCommand = "termux-tts-speak"
	usualRate      = 165 // words a minute, which is Android's 1.0
	// Termux:API waits this long for Android's engine to start, and then ends as if it had spoken.
	androidPatience = 10 * time.Second
)

// sayOnAndroid takes a sentence a line, as the command speaks them.
func sayOnAndroid(ctx context.Context, words string, rate int) error {
	began := time.Now()
	err := termux.Do(ctx, words, androidCommand, "-r", fmt.Sprintf("%.2f", float64(rate)/usualRate))
	if err == nil && gaveUp(time.Since(began), speakingTime(words, rate)) {
		return errors.New("the phone's voice did not start: check text-to-speech in Android's settings")
	}
	return err
}

// gaveUp tells from how long the command took. Speech that is about as long as the wait cannot be told from it.
func gaveUp(took, speech time.Duration) bool {
	return took >= androidPatience && took < androidPatience*3/2 && (speech < took/2 || speech > 2*took)
}

// speakingTime is rough: a word and its space are six bytes.
func speakingTime(words string, rate int) time.Duration {
	return time.Duration(len(words)) * time.Minute / time.Duration(6*rate)
}
