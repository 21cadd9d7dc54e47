package everyday

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"pipit/plugins/sdk"
)

// stopwatch is kept in a file and goes by the wall clock, so it runs on while pipit is dead or the phone sleeps.
type stopwatch struct {
	// Since is when it was last started, or zero while it stands. Before is what it had counted by then.
	Since  time.Time     `json:"since"`
	Before time.Duration `json:"before"`
	Laps   int           `json:"laps"`
	LapAt  time.Duration `json:"lap_at"`
}

var stopwatchFile sync.Mutex

func stopwatchPath(call *sdk.Call) string { return filepath.Join(call.DataFolder(), "stopwatch.json") }

func loadStopwatch(call *sdk.Call) (s stopwatch, err error) {
	content, err := os.ReadFile(stopwatchPath(call))
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil || json.Unmarshal(content, &s) != nil {
		return stopwatch{}, errors.New(call.Say("damaged"))
	}
	return s, nil
}

func (s stopwatch) running() bool { return !s.Since.IsZero() }

func (s stopwatch) at(now time.Time) time.Duration {
	if !s.running() {
		return s.Before
	}
	return s.Before + max(now.Sub(s.Since), 0)
}

func (s stopwatch) result(now time.Time) map[string]any {
	return map[string]any{"seconds": s.at(now).Round(time.Millisecond).Seconds(), "running": s.running(), "laps": s.Laps}
}

// elapsed has tenths under a minute.
func elapsed(call *sdk.Call, d time.Duration) string {
	if d = d.Round(100 * time.Millisecond); d < time.Minute {
		return call.Say("seconds", d.Seconds())
	}
	return call.Language().Duration(d)
}

type stopwatchParams struct {
	Command string `json:"command" choices:"start stop resume restart reset lap"`
}

func controlStopwatch(_ context.Context, call *sdk.Call, params stopwatchParams) (sdk.Outcome, error) {
	stopwatchFile.Lock()
	defer stopwatchFile.Unlock()
	now, command := time.Now(), params.Command
	s, err := loadStopwatch(call)
	if err != nil && command != "reset" {
		return sdk.Outcome{}, err
	}
	reading, unused := s.at(now), s == stopwatch{}
	said := elapsed(call, reading)
	var reply string
	switch {
	case s.running() && (command == "start" || command == "resume"):
		reply = call.Say("already_running", said)
	case command == "reset":
		s, reply = stopwatch{}, call.Say("reset")
	case unused && (command == "start" || command == "restart" || command == "resume"):
		s, reply = stopwatch{Since: now}, call.Say("started")
	case command == "start" || command == "restart":
		s, reply = stopwatch{Since: now}, call.Say("restarted", said)
	case command == "resume":
		s.Since, reply = now, call.Say("resumed", said)
	case unused:
		return sdk.Outcome{}, call.Fail("unused")
	case !s.running():
		return sdk.Outcome{}, call.Fail("already_stopped", said)
	case command == "stop":
		s.Since, s.Before, reply = time.Time{}, reading, call.Say("stopped", said)
	default:
		reply = call.Say("lap", s.Laps+1, elapsed(call, reading-s.LapAt), said)
		s.Laps, s.LapAt = s.Laps+1, reading
	}
	content, _ := json.Marshal(s) // only a time and numbers
	if err := renameio.WriteFile(stopwatchPath(call), content, 0o600); err != nil {
		return sdk.Outcome{}, fmt.Errorf("the stopwatch cannot be saved: %w", err)
	}
	return sdk.Outcome{Reply: reply, Result: s.result(now)}, nil
}

func readStopwatch(_ context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	now := time.Now()
	s, err := loadStopwatch(call)
	reply := call.Say("unused")
	if s.running() {
		reply = call.Say("running", elapsed(call, s.at(now)))
	} else if s != (stopwatch{}) {
		reply = call.Say("stopped", elapsed(call, s.at(now)))
	}
	return sdk.Outcome{Reply: reply, Result: s.result(now)}, err
}
