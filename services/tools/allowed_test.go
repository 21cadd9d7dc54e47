package tools

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/settings"
)

func TestTheSettingsDecideWhatMayBePrepared(t *testing.T) {
	offline := func(s *settings.Tools) { s.Offline = true }
	mutedVoice := func(s *settings.Tools) { s.DisabledFor.Voice = []string{"send"} }
	noCourier := func(s *settings.Tools) { s.Disabled = []string{"courier"} }
	misspelt := func(s *settings.Tools) { s.Disabled = []string{"snd"} }
	for name, c := range map[string]struct {
		change         func(*settings.Tools)
		action, client string
		want           codes.Code
	}{
		"offline refuses the network":            {offline, "fetch", "cli", codes.FailedPrecondition},
		"offline still sends":                    {offline, "send", "cli", codes.OK},
		"off for one client":                     {mutedVoice, "send", "voice", codes.PermissionDenied},
		"and on for the others":                  {mutedVoice, "send", "web", codes.OK},
		"a plugin's name covers its actions":     {noCourier, "look", "web", codes.PermissionDenied},
		"a misspelt name holds what needs a yes": {misspelt, "send", "cli", codes.FailedPrecondition},
		"and lets the rest run":                  {misspelt, "note", "cli", codes.OK},
		"an unknown action":                      {offline, "juggle", "cli", codes.NotFound},
	} {
		h := newHost(t)
		c.change(&h.settings)
		h.start(h.settings)
		_, err := h.Prepare(t.Context(), &toolsv1.PrepareRequest{Action: c.action, Client: c.client})
		if status.Code(err) != c.want || (err != nil) != (h.resolved.Load() == 0) {
			t.Errorf("%s: %v, after resolving %d calls", name, err, h.resolved.Load())
		}
	}
}

func TestParametersAreCheckedBeforeThePluginSeesThem(t *testing.T) {
	h := newHost(t)
	for level, want := range map[any]string{150: "the level must be from 0 to 100", -1: "from 0 to 100", "low": "dim cannot take that"} {
		params, _ := structpb.NewStruct(map[string]any{"level": level})
		_, err := h.Prepare(t.Context(), &toolsv1.PrepareRequest{Action: "dim", Params: params})
		if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", level, err)
		}
	}
	if asked := h.prepare("dim", "cli"); asked.Question.GetParam() != "level" || asked.Id != "" || h.resolved.Load() != 0 {
		t.Errorf("a missing parameter gives %v, after resolving %d calls", asked, h.resolved.Load())
	}
}

func TestAQuestionLeavesNothingToConfirm(t *testing.T) {
	h := newHost(t)
	h.question = &pluginv1.Question{Param: "to", Text: "Which Sam?"}
	if asked := h.prepare("send", "cli"); asked.Question.GetText() != "Which Sam?" || asked.ReadBack != "" || h.commit(asked.Id) != codes.NotFound {
		t.Errorf("got %v", asked)
	}
}

func TestAPluginCanHaveOthersReadButNotAct(t *testing.T) {
	h := newHost(t)
	h.settings.Offline = true
	h.start(h.settings)
	for _, action := range []string{"send", "note", "fetch", "look"} {
		h.further = append(h.further, &pluginv1.Reading{Action: action})
	}
	committed, err := h.Commit(t.Context(), &toolsv1.CommitRequest{Id: h.prepare("note", "cli").Id})
	if err != nil || committed.Outcome.Reply != "Done. Done." || h.calls.Load() != 2 {
		t.Errorf("got %v, %v after %d calls, of which only the first and look should run", committed, err, h.calls.Load())
	}
}
