package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/clients/voice"
	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

func init() {
	suites["voice"] = suite{"spoken commands: the action, the wait for the answer, and CPU in a quiet room (needs --data)", voiceSuite}
	suites["wake"] = suite{"the wake word in quiet and over babble, and other words (needs --data)", wakeSuite}
	suites["wake-hour"] = suite{"false wakes in an hour of synthetic speech (needs --data and flite)", wakeHourSuite}
}

const voiceRate = 16000

// recording is 16 kHz audio.
type recording struct {
	name    string
	samples []byte
}

func secondsOf(samples []byte) float64 { return float64(len(samples)) / 2 / voiceRate }

func (r *run) recordings(ctx context.Context, folder string) (all []recording, err error) {
	paths, _ := filepath.Glob(filepath.Join(r.data, folder, "*.wav"))
	if r.data == "" || len(paths) == 0 {
		return nil, fmt.Errorf("it needs --data, a folder with recordings in %s/", folder)
	}
	for _, path := range paths {
		file, err := audio.Open(ctx, path)
		if err != nil {
			return nil, err
		}
		samples, err := io.ReadAll(file)
		if file.Close(); err != nil || file.Rate != voiceRate {
			return nil, errors.Join(err, fmt.Errorf("%s must be readable, at 16 kHz", path))
		}
		all = append(all, recording{strings.TrimSuffix(filepath.Base(path), ".wav"), samples})
	}
	return all, nil
}

// listenTo runs `pipit listen` on a stream of samples. Its outcome is the same at any speed, so this does not pace it.
func (s *sandbox) listenTo(ctx context.Context, samples io.Reader) (events []voice.Event, err error) {
	var header bytes.Buffer
	_, _ = audio.NewWriter(&header, voiceRate)
	cmd := exec.CommandContext(ctx, rpc.Sibling("pipit"), "listen", "--json", "--input", "-")
	cmd.Env, cmd.Stdin = s.env, io.MultiReader(&header, samples)
	output, _, err := timed(cmd)
	for line := range strings.Lines(output) {
		events = append(events, voice.Event{})
		err = errors.Join(err, json.Unmarshal([]byte(line), &events[len(events)-1]))
	}
	return events, err
}

// spokenActions is model-labelled. A recording that is not here should do what its name does when typed.
var spokenActions = map[string]session.Step{
	"cancel all timers":                      {Action: "cancel_timer"},
	"cancel timer":                           {Action: "cancel_timer"},
	"pause timer":                            {Action: "update_timer"},
	"resume timer":                           {Action: "update_timer"},
	"set a timer for 30 seconds":             {Action: "set_timer", Params: map[string]any{"seconds": 30.0}},
	"timer status":                           {Action: "get_timer"},
	"what time is it":                        {Action: "get_time"},
	"what's the temperature":                 {Action: "get_weather"},
	"is the Front Door locked":               {Action: "chat"},
	"is the Garage Door open":                {Action: "chat"},
	"lock the Front Door":                    {Action: "chat"},
	"run Party Time":                         {Action: "chat"},
	"set Bed Light brightness to 50 percent": {Action: "chat"},
	"what is the Outdoor Humidity":           {Action: "get_weather"},
	"what's the temperature of the EcoBee":   {Action: "chat"},
}

// expected takes the parameters that are not listed from the typed request.
func (s *sandbox) expected(ctx context.Context, transcript string) (session.Step, error) {
	route, err := s.Agent().Route(ctx, &agentv1.RouteRequest{Text: transcript, Routing: agentv1.Routing_ROUTING_NO_LLM})
	if err != nil {
		return session.Step{}, err
	}
	typed := session.StepOf(route.Step)
	if listed, ok := spokenActions[transcript]; ok && (listed.Params != nil || listed.Action != typed.Action) {
		return listed, nil
	}
	return typed, nil
}

func voiceSuite(ctx context.Context, r *run) error {
	commands, err := r.recordings(ctx, "speech")
	if err != nil {
		return err
	}
	wakes, err := r.recordings(ctx, "wake-computer")
	if err != nil {
		return err
	}
	if commands, err = commandMeasures(ctx, r, wakes, commands); err != nil {
		return err
	}
	return liveMeasures(ctx, r, wakes, commands)
}

// commandMeasures says each command after another speaker's wake word. It gives those that there is a tool for.
func commandMeasures(ctx context.Context, r *run, wakes, commands []recording) (covered []recording, err error) {
	box, err := r.sandbox("offline = true\n")
	if err != nil {
		return nil, err
	}
	defer box.pipit(ctx, "down") //nolint:errcheck // the clean-up tries again
	if _, _, err := box.pipit(ctx, "up"); err != nil {
		return nil, err
	}
	tools, err := toolsv1.NewToolsServiceClient(box.Conn(rpc.Tools)).List(ctx, &toolsv1.ListRequest{})
	if err != nil {
		return nil, err
	}
	changesState := func(step session.Step) bool {
		return slices.ContainsFunc(tools.Manifests, func(manifest *pluginv1.Manifest) bool {
			return slices.ContainsFunc(manifest.Actions, func(action *pluginv1.Action) bool {
				return action.Name == step.Action && action.Effect != pluginv1.Effect_EFFECT_READ
			})
		})
	}
	wrong, changed := 0, 0
	for i, command := range commands {
		want, err := box.expected(ctx, command.name)
		if err != nil {
			return nil, err
		}
		events, err := box.listenTo(ctx, bytes.NewReader(slices.Concat(wakes[i%len(wakes)].samples, command.samples, roomNoise(2))))
		if err == nil {
			_, _, err = box.pipit(ctx, "history", "clear") // so that no question is left open for the next
		}
		if err != nil {
			return nil, err
		}
		var steps []session.Step
		var heard []string
		for _, event := range events {
			if steps = append(steps, event.Steps...); event.Event == "heard" {
				heard = append(heard, event.Text)
			}
		}
		fault := &changed
		if want.Action != "chat" {
			covered, fault = append(covered, command), &wrong
			if len(steps) == 1 && steps[0].Action == want.Action && reflect.DeepEqual(steps[0].Params, want.Params) {
				continue
			}
		} else if !slices.ContainsFunc(steps, changesState) {
			continue
		}
		*fault++
		cli.Note("%q was heard as %q, and gave %+v", command.name, heard, steps)
	}
	r.report(measure{Name: fmt.Sprintf("wrong action or parameters, of %d commands with a tool", len(covered)), Value: float64(wrong)}.atMost(0))
	r.report(measure{Name: fmt.Sprintf("reached an action that changes state, of %d with none", len(commands)-len(covered)), Value: float64(changed)}.atMost(0))
	return covered, nil
}
