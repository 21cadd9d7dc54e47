package agent_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipit/clients/session"
	"pipit/clients/testbed"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
)

func ask(t *testing.T, p *testbed.Pipit, text string, alternatives ...string) *agentv1.Answer {
	t.Helper()
	request := &agentv1.AskRequest{Text: text, Alternatives: alternatives, Routing: agentv1.Routing_ROUTING_NO_LLM}
	answer, err := p.Session.Ask(t.Context(), request, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func onPhone(t *testing.T, config string) (*testbed.Pipit, *testbed.Phone) {
	p := testbed.New(t, config)
	phone := p.OnPhone()
	phone.Set("contacts", `[{"name":"Sam","number":"+15550100199"},{"name":"Robin Ash","number":"+15550100111"},{"name":"Robin Vale","number":"+15550100122"}]`)
	p.Must("up")
	return p, phone
}

func TestDialogues(t *testing.T) {
	content, err := os.ReadFile("testdata/dialogues.txt")
	if err != nil {
		t.Fatal(err)
	}
	p, phone := onPhone(t, "")
	for line := range strings.Lines(string(content)) {
		if line == "\n" {
			if _, err := p.Session.Agent().ClearHistory(t.Context(), &agentv1.ClearHistoryRequest{}); err != nil {
				t.Fatal(err)
			}
		}
		if text, want, ok := strings.Cut(strings.TrimSpace(line), " => "); ok && text[0] != '#' {
			status, reply, _ := strings.Cut(want, " ")
			if answer := ask(t, p, text); session.StatusName(answer.Status) != status || !strings.Contains(answer.Reply, reply) {
				t.Errorf("%s: got %v %q, want %s", text, answer.Status, answer.Reply, want)
			}
		}
	}
	if sent := phone.Get("sent"); sent != "+15550100199: on my way\n" {
		t.Errorf("the phone sent %q", sent)
	}
}

func TestALateYesSendsNothing(t *testing.T) {
	p, phone := onPhone(t, "[tools]\nconfirm_within = '1s'")
	if answer := ask(t, p, "text Sam that I am late"); answer.Status != agentv1.Status_STATUS_NEEDS_CONFIRMATION {
		t.Fatal(answer)
	}
	testbed.Eventually(t, "the read-back to lapse", func() bool {
		yes, err := p.Session.Agent().Route(t.Context(), &agentv1.RouteRequest{Text: "yes", Conversation: "cli", Routing: agentv1.Routing_ROUTING_TEMPLATE_ONLY})
		return err == nil && !yes.Whole
	})
	if answer := ask(t, p, "yes"); answer.Status != agentv1.Status_STATUS_FAILED || !strings.Contains(answer.Reply, "expired") || phone.Get("sent") != "" {
		t.Errorf("the answer is %v, and the phone sent %q", answer, phone.Get("sent"))
	}
}

func TestWhatTheVoiceLoopNeeds(t *testing.T) {
	p, phone := onPhone(t, "")
	for text, want := range map[string][3]bool{
		"what time is it": {true, false}, "set a timer": {false, false}, "set a timer for": {false, false}, "text Sam that I am late": {true, true},
		"what time is it in Tokyo": {true, true, true}, "convert five miles to kilometers": {true, true, true},
	} {
		got, err := p.Session.Agent().Route(t.Context(), &agentv1.RouteRequest{Text: text, Routing: agentv1.Routing_ROUTING_TEMPLATE_ONLY})
		if err != nil || got.Whole != want[0] || got.EndsInFreeText != want[1] || got.EndsInShortName != want[2] {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if answer := ask(t, p, "what dime is it", "what time is it"); answer.Heard != "what time is it" || answer.Steps[0].Action != "get_time" {
		t.Errorf("a near alternative gave %v", answer)
	}
	if answer := ask(t, p, "we should buy some bread", "turn the wifi off"); answer.Steps[0].Action != "chat" {
		t.Errorf("a far alternative gave %v", answer)
	}
	ask(t, p, "text Sam that I am late")
	if ask(t, p, "yet", "yes"); phone.Get("sent") != "" {
		t.Error("an alternative was taken as a yes")
	}
	vocabulary, err := p.Session.Agent().Vocabulary(t.Context(), &agentv1.VocabularyRequest{})
	if err != nil || !slices.Contains(vocabulary.Words, "timer") || !strings.Contains(strings.Join(vocabulary.Phrases, "\n"), "timer for") {
		t.Errorf("the vocabulary has %d phrases: %v", len(vocabulary.GetPhrases()), err)
	}
	t.Logf("%d words, %d phrases", len(vocabulary.GetWords()), len(vocabulary.GetPhrases()))
}

func TestHistory(t *testing.T) {
	p := testbed.New(t, "")
	p.Must("ask", "add quinces to my shopping list")
	p.Must("down")
	if shown := p.Must("history"); !strings.Contains(shown, "cli> add quinces to my shopping list") {
		t.Errorf("the history is %q", shown)
	}
	p.Must("history", "clear")
	files, _ := filepath.Glob(p.Home.Database("agent") + "*")
	for _, file := range files {
		if content, _ := os.ReadFile(file); bytes.Contains(content, []byte("quinces")) {
			t.Errorf("%s still holds what was erased", file)
		}
	}
	p.Must("ask", "what time is it")
	p.Must("down")
	p.Configure("[agent]\nhistory_days = 0")
	p.Must("ask", "what time is it")
	if shown := p.Must("history", "--json"); len(files) == 0 || shown != `{"turns":[]}`+"\n" {
		t.Errorf("with no retention the history is %q", shown)
	}
}

func TestLimits(t *testing.T) {
	p, phone := onPhone(t, "")
	longest := "remind me to " + strings.Repeat("x", rpc.LongestRequest-len("remind me to "))
	if answer := ask(t, p, longest, slices.Repeat([]string{longest}, 8)...); answer.Status != agentv1.Status_STATUS_NEEDS_INPUT {
		t.Errorf("the longest request gives %.200v", answer)
	}
	for limit, request := range map[string]*agentv1.AskRequest{
		"8192 bytes": {Text: longest + "x"}, "8 alternatives": {Text: "hi", Alternatives: make([]string, 9)}, "200 bytes": {Text: "hi", Conversation: strings.Repeat("x", 201)},
	} {
		stream, err := p.Session.Agent().Ask(t.Context(), request)
		if err == nil {
			_, err = stream.Recv()
		}
		if !strings.Contains(rpc.Message(err), limit) {
			t.Errorf("past %s: %v", limit, err)
		}
	}
	if answer := ask(t, p, strings.Repeat("torch on, ", 29)+"torch off"); len(answer.Steps) != 30 || phone.Get("torch") != "off\n" {
		t.Errorf("sixty words of commands give %v", answer)
	}
}
