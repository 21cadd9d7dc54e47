package guard

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pipit/proto/settings"
)

func TestWhatGivesWayToAStart(t *testing.T) {
	all := append(everything(), whisper, piper)
	noModel := slices.DeleteFunc(slices.Clone(all), func(p Process) bool { return p.Rank == Model })
	loading := Process{Service: "piper", Rank: Voice, Resident: 10 * MB, Promised: 240 * MB}
	idleListener := Process{Service: "stt", Rank: Listener, Spare: true, Age: time.Minute, Resident: 170 * MB}
	for name, test := range map[string]struct {
		Reading
		Request
		want string
	}{
		"it fits":                         {Reading{Room: 600 * MB, Processes: noModel}, Request{Rank: Model, Need: 550 * MB}, ""},
		"the voice goes first":            {Reading{Room: 500 * MB, Processes: noModel}, Request{Rank: Model, Need: 550 * MB}, "kill piper"},
		"then dictation":                  {Reading{Room: 300 * MB, Processes: noModel}, Request{Rank: Model, Need: 550 * MB}, "kill piper, kill whisper"},
		"then what is idle":               {Reading{Room: 250 * MB, Processes: noModel}, Request{Rank: Model, Need: 550 * MB}, "kill piper, kill whisper, dismiss tools, dismiss agent, dismiss swarm"},
		"nothing in vain":                 {Reading{Room: 100 * MB, Processes: noModel}, Request{Rank: Model, Need: 550 * MB}, ""},
		"small services make no headroom": {Reading{Room: 280 * MB, Processes: noModel}, Request{Rank: Model, Need: 550 * MB, Headroom: 50 * MB}, ""},
		"a large idle one does":           {Reading{Room: 500 * MB, Processes: []Process{idleListener}}, Request{Rank: Model, Need: 550 * MB, Headroom: 50 * MB}, "dismiss stt"},
		"a voice that is still loading":   {Reading{Room: 600 * MB, Promised: 240 * MB, Processes: []Process{loading}}, Request{Rank: Model, Need: 550 * MB}, "kill piper"},
		"the voice goes for dictation":    {Reading{Room: 100 * MB, Processes: append(everything(), piper)}, Request{Rank: Dictation, Need: 160 * MB}, "kill piper"},
		"nothing goes for the voice":      {Reading{Room: 200 * MB, Processes: append(everything(), whisper)}, Request{Rank: Voice, Need: 250 * MB}, ""},
		"the voice goes for the reader":   {Reading{Room: 100 * MB, Processes: all}, Request{Rank: Ordinary, Need: 170 * MB}, "kill piper"},
		"the model outlasts them":         {Reading{Processes: all}, Request{Rank: Listener, Need: 170 * MB}, "kill piper, kill whisper"},
		"but goes for the listener":       {Reading{Processes: everything()[4:5]}, Request{Rank: Listener, Need: 170 * MB}, "kill llm"},
	} {
		if got := words(test.makeRoom(test.Request)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTheSameRoomIsNotGrantedTwice(t *testing.T) {
	var file settings.File
	file.Launcher.BudgetMB = 400
	g := New(func() *settings.File { return &file }, "", nil, nil)
	var starts sync.WaitGroup
	var admitted atomic.Int32
	for _, service := range []string{"a", "b", "c", "d"} {
		starts.Go(func() {
			if _, fits := g.Admit(Request{Service: service, Rank: Batch, Need: 250 * MB}); fits {
				admitted.Add(1)
			}
		})
	}
	if starts.Wait(); admitted.Load() != 1 {
		t.Errorf("%d were admitted", admitted.Load())
	}
}
