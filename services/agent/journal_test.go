package agent_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pipit/clients/testbed"
	"pipit/proto/rpc"
)

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		absent, negated := strings.CutPrefix(part, "!")
		if strings.Contains(text, absent) == negated {
			t.Errorf("%q does not fit %q", text, part)
		}
	}
}

func TestDidYouText(t *testing.T) {
	p, phone := withFamily(t, "")
	holds(t, p.Must("ask", "did you text Mom"), "no record")
	p.Must("ask", "--yes", "text Mom that dinner is at six")
	p.Must("tool", "call", "--yes", "send_sms", `{"to": "555 0142", "body": "the parcel came"}`)
	p.Must("ask", "--yes", "text Sam that Dad is ill")
	p.Run("ask", "text Mom that I quit")
	p.Must("ask", "no")
	for question, want := range map[string][]string{
		"did you text Mom":                       {"dinner is at six", "handed the message for Mom", "!quit", "!nearest"},
		"have you texted my mother yet":          {"handed the message for Mom", "!nearest"},
		"did you text Mom about dinner":          {"dinner is at six", "!nearest"},
		"did you text Mom that I quit":           {"nearest", "dinner is at six", "!quit"},
		"did you text 555 0142":                  {"the parcel came"},
		"did you send the message":               {"handed the message for Sam"},
		"did my text to Mom go through":          {"dinner is at six", "!nearest"},
		"was the last message sent":              {"handed the message for Sam", "!nearest"},
		"have you sent Mom a text today":         {"dinner is at six", "!nearest"},
		"did you tell Mom that dinner is at six": {"dinner is at six", "!nearest"},
		"did my call go through":                 {"no record"},
		"has my email to Sam been sent":          {"no record"},
		"did you text Dad":                       {"no record"},
		"did you send a message to Robin":        {"no record"},
		"did you call Mom":                       {"no record"},
	} {
		holds(t, p.Must("ask", question), want...)
	}

	phone.Fault("termux-sms-send", "permission")
	p.Run("ask", "--yes", "text Mom that it is seven now")
	holds(t, p.Must("ask", "did you text Mom"), "seven now", "It was not done", "dinner is at six", "handed")

	p.Must("history", "clear")
	holds(t, p.Must("ask", "did you text Mom"), "I cannot tell", "!dinner", "!no record")
}

// A send that waits, so that something can be killed while the message is going out.
const heldSend = `text=$(cat); echo $$ >"$PHONE/sender"; until [ -e "$PHONE/go" ]; do sleep 0.02; done; echo "$text" >>"$PHONE/sent"`

func TestAMessageThatIsGoingOut(t *testing.T) {
	const handed, unknown = "handed the message for Mom", "cannot tell whether it happened"
	for victim, want := range map[string]struct{ reply, record string }{
		"client":     {"", handed},
		rpc.Agent:    {handed, handed},
		rpc.Tools:    {unknown, unknown},
		rpc.Launcher: {unknown, unknown},
		"sender":     {unknown, unknown},
	} {
		t.Run(victim, func(t *testing.T) {
			p := testbed.New(t, "offline = true\n[tools]\ntimeout = '3m'")
			phone := p.OnPhone()
			phone.Set("contacts", family)
			p.StandIn("termux-sms-send", heldSend)
			p.Run("ask", "text Mom that I am late")
			var printed strings.Builder
			yes := p.Command("ask", "yes")
			yes.Stdout, yes.Stderr = &printed, &printed
			if err := yes.Start(); err != nil {
				t.Fatal(err)
			}
			testbed.Eventually(t, "it is going out", func() bool { return phone.Get("sender") != "" })
			switch victim {
			case "client":
				_ = yes.Process.Kill()
			case "sender":
				sender, _ := strconv.Atoi(strings.TrimSpace(phone.Get("sender")))
				_ = syscall.Kill(sender, syscall.SIGKILL)
			default:
				p.Kill(victim)
			}
			if want.record == handed {
				holds(t, p.Must("history", "--json"), `"status":"running"`, "still under way")
				phone.Set("go", "")
			}
			_ = yes.Wait()
			holds(t, printed.String(), want.reply)
			testbed.Eventually(t, "it has ended", func() bool { return !strings.Contains(p.Must("history"), "under way") })
			holds(t, p.Must("history"), "cli> yes", want.record, "!ontext")
			holds(t, p.Must("ask", "did you text Mom"), "I am late", want.record)
			if want.record == handed {
				sends(t, phone, "I am late")
			}
		})
	}
}

func TestErasedIsGoneFromEveryFile(t *testing.T) {
	secrets := []string{"aardvark", "bittern", "cassowary", "dunnock", "quetzal", "fulmar", "godwit"}
	use := func(p *testbed.Pipit) {
		p.Must("ask", "--yes", "text Mom that the aardvark is loose")
		p.Must("ask", "did you text Mom")
		p.Run("ask", "text Sam that the bittern is loose")
		p.Must("ask", "no")
		p.Run("tool", "call", "send_sms", `{"to": "Sam", "body": "cassowary"}`)
		p.Must("tool", "call", "--yes", "send_sms", `{"to": "Sam", "body": "dunnock"}`)
		p.Must("ask", "add quetzal to my shopping list")
		p.Must("ask", "--yes", "clear my shopping list")
		p.Must("ask", "remind me in two hours to feed the fulmar")
		p.Must("ask", "--yes", "cancel all my reminders")
		p.Must("ask", "what time is it")
	}
	gone := func(t *testing.T, p *testbed.Pipit) {
		t.Helper()
		for _, secret := range secrets {
			if files := p.FilesWith(secret); files != nil {
				t.Errorf("%q is still in %s", secret, files)
			}
		}
	}
	t.Run("history clear", func(t *testing.T) {
		p, _ := withFamily(t, "")
		use(p)
		p.Terminal().Run("pipit ask text Sam that the godwit is loose") // and never answered
		if p.FilesWith("aardvark") == nil || p.FilesWith("godwit") == nil {
			t.Fatal("nothing was kept, so nothing is shown by erasing")
		}
		p.Kill(rpc.Launcher) // which leaves each log as it is
		p.Must("history", "clear")
		gone(t, p)
	})
	t.Run("one conversation", func(t *testing.T) {
		p, _ := withFamily(t, "")
		p.Must("ask", "--conversation", "work", "--yes", "text Sam that the aardvark is loose")
		p.Must("ask", "did you text Sam")
		p.Must("ask", "--conversation", "workshop", "--yes", "text Mom that all is well")
		p.Must("history", "clear", "--conversation", "work")
		gone(t, p)
		holds(t, p.Must("ask", "did you text Mom"), "all is well")
	})
	t.Run("no history", func(t *testing.T) {
		p, _ := withFamily(t, "[agent]\nhistory_days = 0")
		use(p)
		p.Must("ask", "--yes", "text Sam that the godwit is loose")
		gone(t, p)
	})
	t.Run("the history is switched off", func(t *testing.T) {
		p, _ := withFamily(t, "")
		use(p)
		p.Must("ask", "--conversation", "work", "--yes", "text Sam that the godwit is loose")
		p.Must("config", "set", "agent.history_days", "0")
		p.Must("ask", "what time is it")
		p.Must("down")
		gone(t, p)
	})
	t.Run("deleting the journal", func(t *testing.T) {
		p, _ := withFamily(t, "")
		p.Must("tool", "call", "--yes", "send_sms", `{"to": "Sam", "body": "dunnock"}`)
		p.Kill(rpc.Launcher)
		if err := os.Remove(p.Home.Database(rpc.Tools)); err != nil {
			t.Fatal(err)
		}
		gone(t, p)
	})
}
