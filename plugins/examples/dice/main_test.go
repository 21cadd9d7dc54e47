package main

import (
	"testing"

	"pipit/plugins/sdk/sdktest"
)

func TestRoll(t *testing.T) {
	host := sdktest.New(t, plugin)
	if answer := host.Call("roll_dice", `{"sides": 2}`); answer.Reply != "You rolled 1." && answer.Reply != "You rolled 2." {
		t.Errorf("a die of two sides gives %q", answer)
	}
	if host.Call("roll_dice", `{"sides": 1}`).Err == nil {
		t.Error("a die of one side is rolled")
	}
}
