package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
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

// speak has one of flite's voices say a text into a file, and gives the samples.
func speak(ctx context.Context, speaker, text, path string) ([]byte, error) {
	if _, _, err := timed(exec.CommandContext(ctx, "flite", "-voice", speaker, "-t", text, "-o", path)); err != nil {
		return nil, err
	}
	return readSamples(ctx, path)
}

// listenTo runs `pipit listen` on a stream of samples. Its outcome is the same at any speed, so this does not pace it.
func (s *sandbox) listenTo(ctx context.Context, samples io.Reader) (events []voice.Event, err error) {
	var header bytes.Buffer
	_, _ = audio.NewWriter(&header, voiceRate)
	cmd := s.command(ctx, "listen", "--json", "--input", "-")
	cmd.Stdin = io.MultiReader(&header, samples)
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

// spoken gives the recordings of the wake word and of the commands.
func (r *run) spoken(ctx context.Context) (wakes, commands []recording, err error) {
	if wakes, err = r.recordings(ctx, "wake-computer"); err == nil {
		commands, err = r.recordings(ctx, "speech")
	}
	return wakes, commands, err
}

// commandSuite says each command after another speaker's wake word.
func commandSuite(ctx context.Context, r *run) error {
	wakes, commands, err := r.spoken(ctx)
	if err != nil {
		return err
	}
	box, err := r.runningSandbox(ctx, "offline = true")
	if err != nil {
		return err
	}
	tools, err := toolsv1.NewToolsServiceClient(box.Conn(rpc.Tools)).List(ctx, &toolsv1.ListRequest{})
	if err != nil {
		return err
	}
	changesState := func(step session.Step) bool {
		return slices.ContainsFunc(tools.Manifests, func(manifest *pluginv1.Manifest) bool {
			return slices.ContainsFunc(manifest.Actions, func(action *pluginv1.Action) bool {
				return action.Name == step.Action && action.Effect != pluginv1.Effect_EFFECT_READ
			})
		})
	}
	covered, wrong, changed := 0, 0, 0
	for i, command := range commands {
		want, err := box.expected(ctx, command.name)
		if err != nil {
			return err
		}
		events, err := box.listenTo(ctx, bytes.NewReader(slices.Concat(wakes[i%len(wakes)].samples, command.samples, roomNoise(2))))
		if err == nil {
			err = box.do(ctx, "history", "clear") // so that no question is left open for the next
		}
		if err != nil {
			return err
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
			covered, fault = covered+1, &wrong
			if len(steps) == 1 && steps[0].Action == want.Action && reflect.DeepEqual(steps[0].Params, want.Params) {
				continue
			}
		} else if !slices.ContainsFunc(steps, changesState) {
			continue
		}
		*fault++
		cli.Note("%q was heard as %q, and gave %+v", command.name, heard, steps)
	}
	r.report(measure{Name: fmt.Sprintf("wrong action or parameters, of %d commands with a tool", covered), Value: float64(wrong)}.atMost(0))
	r.report(measure{Name: fmt.Sprintf("reached an action that changes state, of %d with none", len(commands)-covered), Value: float64(changed)}.atMost(0))
	return nil
}
