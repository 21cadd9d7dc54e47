package agent_test

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	agentv1 "pipit/proto/pipit/agent/v1"
)

const family = `[{"name":"Sam","number":"+15550100199"},{"name":"Mom","number":"+15550100133"},{"name":"Robin Ash","number":"+15550100111"},{"name":"Robin Vale","number":"+15550100122"}]`

func withFamily(t *testing.T, config string) (*testbed.Pipit, *testbed.Phone) {
	p := testbed.New(t, "offline = true\n"+config)
	phone := p.OnPhone()
	phone.Set("contacts", family)
	p.Must("up")
	return p, phone
}

// sends checks what the phone has sent since the last check.
func sends(t *testing.T, phone *testbed.Phone, want string) {
	t.Helper()
	if sent := strings.TrimSpace(phone.Get("sent")); sent != want {
		t.Errorf("the phone sent %q, want %q", sent, want)
	}
	phone.Set("sent", "")
}

func TestYesInAdvanceConfirmsOnlyItsOwnRequest(t *testing.T) {
	p, phone := withFamily(t, "")
	p.Run("ask", "text Mom")
	p.Must("ask", "--yes", "text Sam the server is down")
	sends(t, phone, "+15550100199: the server is down")

	for _, c := range [][2]string{
		{"text Mom that I am late", "yes"},
		{"text Mom that I am late", "no, I meant Sam"},
		{"text Robin that I am late", "Robin Ash"},
		{"text Mom", "the server is down"},
		{"text Nobody that I am late", "no, I meant Sam"},
	} {
		p.Run("ask", c[0])
		p.Run("ask", "--yes", c[1])
		p.Run("ask", "yes")
		sends(t, phone, "")
	}

	p.Must("ask", "--yes", "text Mom that I am late")
	p.Run("ask", "--yes", "do that again")
	sends(t, phone, "+15550100133: I am late")
}

func TestAYesReachesOnlyItsOwnReadBack(t *testing.T) {
	p, phone := withFamily(t, "")
	const grpcurl = `grpcurl -plaintext -d '{"text": "yes"}' unix://`
	for name, open := range map[string]func() *testbed.Shell{"terminals": p.Terminal, "scripts": p.Script} {
		t.Log(name)
		first, second, third := open(), open(), open()
		first.Run("pipit ask text Mom that one")
		second.Run("sh -c 'pipit ask text Sam that two; true'")
		third.Run("pipit ask yes")
		third.Run(grpcurl + p.Home.Socket("agent") + " pipit.agent.v1.AgentService/Ask")
		open().Run("pipit ask yes")
		p.Must("ask", "yes")
		first.Run("echo yes | pipit chat")
		first.Run("pipit ask --conversation other yes")
		sends(t, phone, "")

		first.Run(`said=$(timeout 600 pipit ask yes | cat)`)
		sends(t, phone, "+15550100133: one")
		second.Run("sh -c 'pipit ask yes; true'")
		sends(t, phone, "+15550100199: two")
	}
}

func TestWhoMayAnswerWithinOneScript(t *testing.T) {
	p, phone := withFamily(t, "")
	script := p.Script()
	script.Run("setsid -w pipit ask text Mom that one; setsid -w pipit ask yes")
	sends(t, phone, "+15550100133: one")

	call := func(text string) string {
		return `grpcurl -plaintext -d '{"text": "` + text + `"}' unix://` + p.Home.Socket("agent") + " pipit.agent.v1.AgentService/Ask"
	}
	script.Run(call("text Mom that two") + ";" + call("yes"))
	sends(t, phone, "+15550100133: two")

	// Either read-back could be meant, so neither is.
	script.Run("pipit ask text Mom that three; sh -c 'pipit ask text Sam that four; true'; pipit ask yes")
	sends(t, phone, "")

	// A terminal that is opened later is not the script's.
	p.Run("ask", "text Mom that five")
	p.Terminal().Run("pipit ask yes")
	sends(t, phone, "")
}

func TestChatAndNamedConversations(t *testing.T) {
	p, phone := withFamily(t, "[tools.disabled_for]\ncli = ['make_call']")
	p.Run("ask", "text Mom that one")
	p.Pipe("text Sam that two\nyes\nyes\n", "chat")
	sends(t, phone, "+15550100199: two")
	p.Must("ask", "yes")
	sends(t, phone, "+15550100133: one")

	p.Terminal().Run("pipit ask --conversation backup text Sam that three")
	p.Pipe("yes\n", "chat", "--conversation", "backup") // which has read nothing back
	sends(t, phone, "")
	p.Terminal().Run("pipit ask --conversation backup yes")
	sends(t, phone, "+15550100199: three")

	if shown := p.Must("history", "--conversation", "backup"); !strings.Contains(shown, "cli:backup> text Sam that three") || strings.Contains(shown, "Mom") {
		t.Errorf("its history is %q", shown)
	}
	if report := p.Ask("--conversation", "voice", "call Sam"); report.Status != "failed" {
		t.Errorf("a conversation's name got round tools.disabled_for.cli: %+v", report)
	}
}

func TestAReadBackThatWasLostIsWithdrawn(t *testing.T) {
	p, phone := withFamily(t, "")
	unseen := ask(t, p, "text Mom that I am late")
	if _, err := p.Agent().Recover(t.Context(), &agentv1.RecoverRequest{Id: unseen.Id}); status.Code(err) != codes.NotFound {
		t.Errorf("recovering gives %v", err)
	}
	ask(t, p, "yes")
	sends(t, phone, "")
}
