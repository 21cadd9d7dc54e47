package stt

import (
	"runtime"
	"testing"
	"weak"

	"pipit/clients/testbed"
)

func TestASpareThatIsPushedOutIsNotKeptInMemory(t *testing.T) {
	model, err := loadModel(testbed.Model(t, "vosk-en-us"))
	if err != nil {
		t.Fatal(err)
	}
	var s spares
	var released []weak.Pointer[recognizer]
	for range mostSpares + 1 {
		r, err := newRecognizer(model, modelRate, `["yes"]`)
		if err != nil {
			t.Fatal(err)
		}
		s.release(r)
		released = append(released, weak.Make(r))
	}
	testbed.Eventually(t, "the first is collected", func() bool {
		runtime.GC()
		return released[0].Value() == nil
	})
	if s.take(modelRate, `["yes"]`) == nil {
		t.Error("no spare was kept")
	}
}
