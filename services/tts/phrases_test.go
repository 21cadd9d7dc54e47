package tts

import (
	"fmt"
	"testing"
)

func TestAPhraseThatRecursOutlastsThoseThatDoNot(t *testing.T) {
	var ready phrases
	audio := make([]byte, mostPhraseBytes/10)
	ready.keep("Done.", audio)
	for i := range 30 {
		ready.keep(fmt.Sprint(i), audio)
		if _, ok := ready.get("Done."); !ok || ready.bytes > mostPhraseBytes {
			t.Fatalf("after %d others: kept %v, in %d bytes", i, ok, ready.bytes)
		}
	}
	if ready.haveAll([]string{"Done.", "0"}) || !ready.haveAll([]string{"Done.", "29"}) {
		t.Error("the oldest did not go first")
	}
}
