package llama

import (
	"testing"

	"github.com/prometheus/procfs"

	"pipit/clients/testbed"
)

func residentBytes(t *testing.T) int {
	self, err := procfs.Self()
	if err != nil {
		t.Fatal(err)
	}
	stat, err := self.Stat()
	if err != nil {
		t.Fatal(err)
	}
	return stat.ResidentMemory()
}

func TestAnEmptyContextIsNotResident(t *testing.T) {
	model, err := LoadModel(testbed.Model(t, "smollm2-135m"), ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	const tokens = 8192
	before := residentBytes(t)
	context, err := model.NewContext(ContextOptions{Tokens: tokens, Batch: 32, Sequences: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer context.Close()
	perToken, _ := model.StateBytes()
	if grown := residentBytes(t) - before; grown > tokens*perToken/4 {
		t.Errorf("it holds %d of its %d bytes", grown, tokens*perToken)
	}
}
