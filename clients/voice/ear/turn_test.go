package ear

import (
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

// listenTo plays a script to an ear that is listening. It gives the request, the seconds of
// quiet that ended it, and how many of those had passed when Whisper was first asked.
func listenTo(t *testing.T, s *standIn, script string, own func(frame int) bool) (request *Reading, pause, asked float64) {
	speech := s.record("1 " + script)
	synctest.Test(t, func(t *testing.T) {
		e, err := newEar(t.Context(), s, Conversation, standInRate, "", 1, standInVocabulary("Sam"))
		if err != nil {
			t.Fatal(err)
		}
		for i, frame := range slices.Concat(speech, s.record("3")) {
			if i == second*3/4 {
				e.Listen(false)
			}
			before := s.timesAsked()
			outcome, err := e.Hear(t.Context(), Sound{Audio: frame, Own: own != nil && own(i)})
			if err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
			pause = float64(i+1-len(speech)) / second
			if asked <= 0 && s.timesAsked() > before {
				asked = pause
			}
			if request = outcome.Request; request != nil {
				return
			}
		}
		t.Fatalf("%q gave no request", script)
	})
	return request, pause, asked
}

func TestThePauseThatEndsARequest(t *testing.T) {
	for _, c := range []struct {
		script, want string
		pause        float64
	}{
		{"what time is it", "what time is it", 0.2},
		{"call sam", "call sam", 0.5},
		{"make me a latte", "make me a latte", 0.7},
		{"make me a latte 0.5 with milk", "make me a latte with milk", 0.2},
		{"how tall is everest", "how tall is everest", 0.7},
		{"text sam good night 0.9 sleep well", "text sam good night sleep well", 1.1},
		{"set a timer for 1.6 two minutes", "set a timer for two minutes", 0.24},
	} {
		request, pause, _ := listenTo(t, &standIn{whisper: "away"}, c.script, nil)
		if request.Text != c.want || math.Abs(pause-c.pause) > 0.03 {
			t.Errorf("%q gave %q after %.2f s", c.script, request.Text, pause)
		}
	}
}

func TestWhisperWorksDuringThePause(t *testing.T) {
	s := &standIn{whisper: "Text Sam good night, sleep well."}
	request, pause, asked := listenTo(t, s, "text sam good night 0.8 sleep well", nil)
	if request.Text != s.whisper || asked > 0.4 || pause < 1 {
		t.Errorf("%q: Whisper was asked after %.2f s of %.2f", request.Text, asked, pause)
	}
	decoder := standInDecoder{lexicon: s.lexicon, audio: s.clips[len(s.clips)-1].Audio}
	if heard, _ := decoder.receive(); heard.Partial != "text sam good night sleep well" {
		t.Errorf("the last clip holds %q", heard.Partial)
	}
}

func TestAMessageThatOnlyWhisperFindsGetsAMessagesPause(t *testing.T) {
	if _, pause, _ := listenTo(t, &standIn{whisper: "Text Sam good night."}, "taxi good night", nil); pause < 1 {
		t.Errorf("it ended after %.2f s", pause)
	}
}

func TestARequestThatPipitSpokeOverIsMarked(t *testing.T) {
	overTheEnd := func(frame int) bool { return frame >= second+4*wordFrames && frame < second+6*wordFrames }
	request, _, _ := listenTo(t, &standIn{whisper: "away"}, "make me a latte with milk", overTheEnd)
	if !request.Interrupted {
		t.Errorf("%q would be run", request.Text)
	}
}

// waking plays a script to an ear that waits for "computer", and gives for each frame whether other speech should wait.
func waking(t *testing.T, script string, own func(frame int) bool) (held []bool, request *Reading) {
	s := &standIn{whisper: "away"}
	frames := s.record(script)
	e, err := newEar(t.Context(), s, Conversation, standInRate, "computer", 1, standInVocabulary())
	if err != nil {
		t.Fatal(err)
	}
	for i, frame := range frames {
		outcome, err := e.Hear(t.Context(), Sound{Audio: frame, Own: own(i)})
		if err != nil {
			t.Fatal(err)
		}
		if outcome.Request != nil {
			return held, outcome.Request
		}
		held = append(held, e.MayWake() || e.Attending())
	}
	return held, nil
}

func TestSpeechWaitsFromTheFirstSoundOfTheWakeWord(t *testing.T) {
	never := func(int) bool { return false }
	held, request := waking(t, "2 computer what time is it 2", never)
	if first := slices.Index(held, true); request == nil || first < 2*second || first > 2*second+batch || slices.Contains(held[first:], false) {
		t.Errorf("%v after %v", request, held)
	}
	held, _ = waking(t, "2 "+strings.Repeat("talk that goes 0.1 on ", 8), never)
	if slices.Contains(held[2*second+batch+wakeTime:], true) {
		t.Error("other talk keeps a ring waiting")
	}
	if held, _ = waking(t, "2 your timer is up 1", func(frame int) bool { return frame > second }); slices.Contains(held, true) {
		t.Error("pipit waits for its own voice")
	}
}

func TestAFragmentThatBeganUnderARingIsReadBack(t *testing.T) {
	ringing := func(frame int) bool { return frame < 2*second+3*wordFrames }
	for script, doubtful := range map[string]bool{"for seven thirty on friday": true, "what time is it": false} {
		if _, request := waking(t, "2 computer "+script+" 3", ringing); request == nil || request.Doubtful != doubtful {
			t.Errorf("%q gave %+v", script, request)
		}
	}
}
