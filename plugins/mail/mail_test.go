package mail_test

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-message/mail"

	"pipit/clients/bench/mailhost"
	"pipit/clients/testbed"
)

const day = 24 * time.Hour

func (p *provider) fill() {
	p.deliver("INBOX", 40*day, "From: \"Lee, Ann\" <ann@example.org>\nSubject: Budget\nMessage-ID: <budget@example.org>\n\nThe figures are in.\n", imap.FlagSeen)
	p.deliver("INBOX", 5*day, "From: Samsonite <shop@example.com>\nSubject: Sale\nReply-To: other@example.net\n\nBags for every budget.\n")
	p.deliver("INBOX", time.Minute, "From: Sam Ortiz <sam@example.org>\nSubject: Lunch?\nMessage-ID: <lunch@example.org>\nIn-Reply-To: <plans@example.org>\n\n"+
		"Noon suits me: https://maps.example/a?b=c\n\nOn Monday you wrote:\n> When?\n-- \nSam\n")
}

func TestReading(t *testing.T) {
	t.Parallel()
	server := newProvider(t, "tls")
	p := server.pipit()
	p.Hears("read_mail", `{}`, "You have no unread emails.")
	server.fill()
	for _, c := range [][2]string{
		{`{}`, "You have 2 unread emails.\nFrom Sam Ortiz, …: Lunch?\nFrom Samsonite, …: Sale."},
		{`{"which": "second"}`, "From Samsonite, …: Sale.\nBags for every budget."},
		{`{"which": "next"}`, "There are no more emails in that list."},
		{`{"how": "aloud"}`, "From Sam Ortiz, …: Lunch?\nNoon suits me: maps.example\nFor more…"},
		{`{"which": "next"}`, "From Samsonite…"},
		{`{"from": "sam"}`, "You have 1 email from sam.\nFrom Sam Ortiz, …: Lunch?"},
		{`{"from": "Samson"}`, "You have 1 email from Samson.\nFrom Samsonite…"},
		{`{"from": "Sho"}`, "You have no emails from Sho."},
		{`{"about": "` + strings.Repeat("é", 200) + `"}`, "You have no emails about…"},
		{`{"about": "` + strings.Repeat("é", 201) + `"}`, "!…the limit is 200 characters"},
		{`{"from": "Ann Lee", "which": "latest"}`, "From Lee, Ann, …: Budget.\nThe figures are in."},
		{`{"from": "ann at example dot org", "only": "unread"}`, "You have no unread emails from…"},
		{`{"about": "the budget"}`, "You have 2 emails about \"the budget\".\nFrom Samsonite…From Lee, Ann…"},
		{`{"about": "x\") ALL\r\nA1 STORE 1:* +FLAGS (\\Seen)"}`, "You have no emails about…"},
		{`{"when": "in the last two hours"}`, "You have 1 email …Lunch?"},
		{`{"when": "in the past week"}`, "You have 2 emails …"},
		{`{"when": "tomorrow"}`, "!I cannot tell which day…"},
		{`{"how": "summary"}`, "You have 2 unread emails.\n…Lunch? Noon suits me: maps.example.\n…Sale. Bags for every budget."},
	} {
		if used := p.Hears("read_mail", c[0], c[1]); strings.Contains(used.Reply, "From ") && !used.Untrusted {
			t.Errorf("%s is not marked untrusted", c[0])
		}
	}
	if _, unread := server.count("INBOX"); unread != 2 {
		t.Errorf("%d are left unread", unread)
	}
	for i := range 300 {
		server.deliver("INBOX", 0, fmt.Sprintf("From: news@example.com\nSubject: Bulletin %d\n\nNews.\n", i))
	}
	p.Hears("read_mail", `{}`, "You have 302 unread emails.\nThe newest 5:\n…Bulletin 299.\n…Bulletin 295.")
	p.Hears("read_mail", `{"from": "news"}`, "You have at least 200 emails from news.…")
}

func TestMessagesAsTheyAreSent(t *testing.T) {
	t.Parallel()
	server := newProvider(t, "starttls")
	p := server.pipit()
	for _, c := range [][2]string{
		{"Subject: =?iso-8859-1?Q?Caf=E9?=\nContent-Type: text/plain; CHARSET=ISO-8859-1\nContent-Transfer-Encoding: QUOTED-PRINTABLE\n\nIt=92s d=E9j=E0 =\nvu", "…: Café.\nIt’s déjà vu"},
		{"Subject: =?koi8-r?B?8NLJ18XU?=\nContent-Type: text/plain; charset=shift_jis\nContent-Transfer-Encoding: base64\n\nk/qWew==", "…: Привет.\n日本"},
		{"Subject: =?utf-8?Q?a=1B[2J=0D=0Ab?=\nContent-Type: text/plain; charset=no-such\n\nStill \x1b]0;x\atext", "…: a[2J b.\nStill ]0;xtext"},
		{"Content-Type: text/html\n\n<html><head><style>p{}</style></head><div style='display: none'>Hidden</div><p>Fish&nbsp;&amp; <b>ch</b>ips</p>" +
			"<script>alert(1)</script><table><tr><td>one<td>two</table><blockquote><p>old</p></blockquote>", "…: no subject.\nFish & chips one two"},
		{"Content-Type: multipart/mixed; boundary=a\n\n--a\nContent-Type: multipart/alternative; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>rich</p>\n--b\nContent-Type: text/plain\n\nplain\n--b--\n" +
			"--a\nContent-Type: text/plain\nContent-Disposition: attachment; filename=\"notes.txt\"\n\nattached\n--a--\n", "….\nplain\nIt has 1 attachment: notes.txt."},
		{"Content-Type: multipart/alternative; boundary=b\n\n--b\nContent-Type: text/plain\n\n \n--b\nContent-Type: text/html\n\n<p>rich</p>\n--b--\n", "….\nrich"},
		{"Content-Type: multipart/mixed; boundary=a\n\n--a\n\nThe view:\n--a\nContent-Type: image/png\n\nxx\n--a\n\nCome at six.\n--a--\n", "….\nThe view: Come at six.\nIt has 1 attachment…"},
		{"Subject: RE: Keys\n\nYes.\n\n________________________________\nFrom: Me\nSent: Monday\n\nHave you got them?", "…: RE: Keys.\nYes."},
		{"Subject: Re: Keys\n\nYes.\n-----Original Message-----\nFrom: Me\n\nHave you got them?", "…: Re: Keys.\nYes."},
		{"Subject: FW: Keys\n\nSee this.\n-----Original Message-----\nFrom: Kim\n\nThey are here.", "…See this.…They are here."},
		{"Subject: Re: Keys\n\nYes.\n\nOn Monday, 8 March 2021 at 10:15, Zoë Me <me@example.org>\nwrote:\n\n> Have you got them?", "…: Re: Keys.\nYes."},
		{"Content-Type: image/png\n\nxx", "….\nIt has no text.\nIt has 1 attachment: image/png."},
		{"\n" + strings.Repeat("On and on it goes.\n", 50_000), "…it goes.\nIt goes on beyond that."},
	} {
		server.deliver("INBOX", 0, "From: =?utf-8?Q?Ren=C3=A9e?= <r@example.org>\n"+c[0])
		used := p.Hears("read_mail", `{"which": "latest"}`, "From Renée, "+c[1])
		if text, _ := used.Result["messages"].([]any)[0].(map[string]any)["text"].(string); len(text) > 16<<10 || len(used.Reply) > 1300 {
			t.Errorf("the result has %d bytes of text, and the reply %d", len(text), len(used.Reply))
		}
	}
}

func TestSendingAndReplying(t *testing.T) {
	for _, security := range []mailhost.Security{mailhost.TLS, mailhost.StartTLS} {
		t.Run(string(security), func(t *testing.T) {
			t.Parallel()
			server := newProvider(t, security)
			server.settings["contacts"] = `{ Boss = "boss@example.com" }`
			server.fill()
			server.deliver("Sent", day, "To: Kim <kim@example.org>, Jo A <a@example.org>, Jo B <b@example.org>\n\nHello\n")
			server.deliver("INBOX", 0, "From: Kim <impostor@example.net>\nSubject: RE: Hi\n\nWrite to me here.\n")
			p, count := server.pipit(), 0
			sends := func(params, to, readBack, subject, body string) mail.Header {
				t.Helper()
				used := p.Hears("send_mail", params, "The mail server accepted your email to "+to+".")
				sent, _ := server.outbox()
				if count++; len(sent) != count {
					t.Fatalf("%d were sent, not %d", len(sent), count)
				}
				recipients, text, _ := strings.Cut(sent[count-1], "\n")
				reader := must(mail.CreateReader(strings.NewReader(text)))
				gotBody := strings.ReplaceAll(string(must(io.ReadAll(must(reader.NextPart()).Body))), "\r\n", "\n")
				if got := must(reader.Header.Subject()); recipients != to || got != subject || gotBody != body+"\n" || reader.Header.Has("Bcc") || !strings.HasPrefix(used.ReadBack, readBack) {
					t.Errorf("%s was read back as %s and sent as %q", params, used.ReadBack, sent[count-1])
				}
				return reader.Header
			}
			sends(`{"to": "my boss", "body": "Ça va\n.\nbien"}`, "boss@example.com", "Email \"Ça va\n.\nbien\" to boss@example.com?", "Ça va . bien", "Ça va\n.\nbien")
			sends(`{"to": "pat dot lee at example dot org", "body": "x", "subject": "a\r\nBcc: e@example.net"}`, "pat.lee@example.org", "Email", "a Bcc: e@example.net", "x")
			sends(`{"to": "Kim", "body": "x"}`, "kim@example.org", "Email", "x", "x")
			sends(`{"to": "ann lee", "body": "x"}`, "ann@example.org", "Email", "x", "x")
			subject, body := strings.Repeat("é", 500), strings.Repeat("x", 64<<10)
			sends(fmt.Sprintf(`{"to": "boss", "subject": %q, "body": %q}`, subject, body), "boss@example.com", "Email", subject, body)
			p.Hears("send_mail", fmt.Sprintf(`{"to": "boss", "subject": "%sx", "body": "x"}`, subject), "!…500 characters…")
			p.Hears("send_mail", fmt.Sprintf(`{"to": "boss", "body": "%sx"}`, body), "!…64 KB…")
			p.Hears("send_mail", `{"to": "that", "body": "x", "as": "reply"}`, "?Whose email should I reply to?")
			header := sends(`{"to": "Sam's", "body": "Yes", "as": "reply"}`, "sam@example.org", `Reply "Yes" to sam@example.org, who wrote`, "Re: Lunch?", "Yes")
			if header.Get("In-Reply-To") != "<lunch@example.org>" || header.Get("References") != "<plans@example.org> <lunch@example.org>" {
				t.Errorf("the reply's header is %v", header.Map())
			}
			p.Use("read_mail", `{"about": "bags", "how": "aloud"}`)
			sends(`{"to": "that", "body": "No", "as": "reply"}`, "other@example.net", `Reply "No" to other@example.net? That is not the sender: shop@example.com`, "Re: Sale", "No")
			sends(`{"to": "latest", "body": "No", "as": "reply"}`, "impostor@example.net", "Reply", "RE: Hi", "No")
			if filed, _ := server.count("Sent"); filed != count+1 {
				t.Errorf("the Sent folder has %d", filed)
			}
			for to, want := range map[string]string{
				"Jo": "?Which one: a@example.org or b@example.org?", "Zed": "?I have no address for Zed…", "a@example.org, b@example.org": "?…is not one email address…",
				"a@example.org>\r\nRCPT TO:<b@example.org": "?…is not one email address…", "nobody@example.org": "!the mail server failed: …no such user…",
			} {
				if used := p.Hears("send_mail", fmt.Sprintf(`{"to": %q, "body": "x"}`, to), want); strings.Contains(used.Failure, password) {
					t.Error("the password was repeated")
				}
			}
			p.Hears("send_mail", `{"to": "cut@example.org", "body": "x"}`, "!the mail server went silent after it was given the message. …")
			if sent, _ := server.outbox(); len(sent) != count+1 {
				t.Errorf("%d were sent, not %d", len(sent), count+1)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	silent, closed := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = silent.Close() })
	servers := func(l net.Listener) map[string]string {
		return map[string]string{"imap": fmt.Sprintf("%q", l.Addr()), "smtp": fmt.Sprintf("%q", l.Addr())}
	}
	go func() { // it holds its port, so that no other program's server can be met there
		for conn, err := closed.Accept(); err == nil; conn, err = closed.Accept() {
			_ = conn.Close()
		}
	}()
	t.Cleanup(func() { _ = closed.Close() })
	for _, c := range []struct {
		name     string
		security mailhost.Security
		settings map[string]string
		want     string
	}{
		{"no address", "tls", map[string]string{"address": `""`}, "mail is not set up…"},
		{"open file", "tls", map[string]string{"password_file": write(t, password, 0o644)}, "other users can read the password file…"},
		{"failing command", "tls", map[string]string{"password_file": `""`, "password_command": `"echo secret >&2; exit 3"`}, "the command in mail.password_command failed: exit status 3"},
		{"wrong password", "tls", map[string]string{"password_file": write(t, "wrong", 0o600)}, "the mail server refused the user name or password…"},
		{"unknown certificate", "tls", map[string]string{"ca_file": `""`}, "the mail server's certificate cannot be trusted…"},
		{"unknown certificate after STARTTLS", "starttls", map[string]string{"ca_file": `""`}, "…certificate…"},
		{"no STARTTLS", "none", nil, "the mail server failed…STARTTLS…"},
		{"no TLS", "none", map[string]string{"imap_security": `"auto"`, "smtp_security": `"auto"`}, "the mail server does not speak TLS…"},
		{"silent", "tls", servers(silent), "the mail server did not answer in time: you may be offline"},
		{"silent before STARTTLS", "starttls", servers(silent), "the mail server did not answer in time: you may be offline"},
		{"hanging up", "tls", servers(closed), "the mail server failed…"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			server := newProvider(t, c.security)
			maps.Copy(server.settings, c.settings)
			p := server.pipit()
			p.Hears("read_mail", `{}`, "!"+c.want)
			p.Hears("send_mail", `{"to": "a@example.org", "body": "x"}`, "!"+c.want)
			if sent, logins := server.outbox(); len(sent) > 0 || logins > 0 && c.name != "wrong password" {
				t.Errorf("%d were sent, after %d logins", len(sent), logins)
			}
		})
	}
}

func TestThePasswordIsLeftNowhere(t *testing.T) {
	t.Parallel()
	server := newProvider(t, "tls")
	server.settings["password_command"] = "'cat " + server.settings["password_file"] + " | tee /dev/stderr'"
	delete(server.settings, "password_file")
	p := server.pipit()
	p.Hears("read_mail", `{}`, "You have no unread emails.")
	p.Hears("send_mail", `{"to": "a@example.org", "body": "x"}`, "The mail server accepted…")
	p.Hears("send_mail", `{"to": "nobody@example.org", "body": "x"}`, "!…")
	tools := p.Service("tools").Pid
	files := []string{fmt.Sprintf("/proc/%d/environ", tools)}
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", tools))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for pid := range strings.FieldsSeq(string(children)) {
			files = append(files, "/proc/"+pid+"/environ", "/proc/"+pid+"/cmdline")
		}
	}
	_ = filepath.WalkDir(p.Root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return nil
	})
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), password) {
			t.Errorf("%s holds the password", file)
		}
	}
}

func TestSummaries(t *testing.T) {
	t.Parallel()
	const text = "The boiler in the basement will be replaced on Thursday, so the building will have no hot water from morning until evening. " +
		"The engineers need to enter every flat to check the radiators. Please leave your keys with the caretaker if you will be out. We are sorry for the trouble."
	for _, withModel := range []bool{false, true} {
		server := newProvider(t, "tls")
		server.deliver("INBOX", 0, "From: office@example.org\nSubject: Works\n\n"+text)
		p := server.pipit()
		p.Configure("[llm]\nunload = 'task'\n" + server.config())
		if withModel {
			testbed.Model(t, "smollm2-135m")
			t.Log(p.Hears("read_mail", `{"how": "summary"}`, "You have 1 unread email.\n…: Works. …").Reply)
			testbed.Eventually(t, "the model has come and gone", func() bool { return p.Saw("MODEL LOAD", "MODEL UNLOAD") })
		} else {
			p.Env = append(p.Env, "PIPIT_MODELS="+t.TempDir())
			p.Hears("read_mail", `{"how": "summary"}`, "…: Works. The boiler in the basement…check the radiators.")
		}
	}
}
