package tts

import (
	"strings"
	"testing"
	"time"
)

func TestAndroidsSilentFailureIsToldByItsLength(t *testing.T) {
	for _, c := range []struct {
		words, seconds int
		gaveUp         bool
	}{{4, 3, false}, {4, 11, true}, {28, 11, false}, {100, 11, true}, {100, 37, false}} {
		if gaveUp(time.Duration(c.seconds)*time.Second, speakingTime(strings.Repeat("words ", c.words), usualRate)) != c.gaveUp {
			t.Errorf("%+v", c)
		}
	}
}
