package calendar_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipit/clients/testbed"
	"pipit/plugins/calendar"
	"pipit/plugins/sdk/sdktest"
	"pipit/proto/settings"
)

const friday = "Friday, March 4, 2044"

func event(uid, lines string) string {
	return strings.ReplaceAll("BEGIN:VCALENDAR|VERSION:2.0|PRODID:test|BEGIN:VEVENT|DTSTAMP:20270101T000000Z|UID:"+uid+"|"+lines+"|END:VEVENT|END:VCALENDAR|", "|", "\r\n")
}

var standup = event("standup", "SUMMARY:Standup|DTSTART:20440229T140000Z|DTEND:20440229T143000Z|RRULE:FREQ=DAILY;COUNT=5")

func newHost(t *testing.T, source settings.CalendarSource) *sdktest.Host {
	t.Setenv("TZ", "Europe/London")
	h := sdktest.New(t, calendar.New())
	configure(h, settings.Calendar{Sources: map[string]settings.CalendarSource{"home": source}})
	return h
}

func configure(h *sdktest.Host, config settings.Calendar) {
	encoded, _ := json.Marshal(config)
	h.Configure(string(encoded))
}

func hears(t *testing.T, got sdktest.Answer, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got.String(), part) {
			t.Errorf("%q\n lacks %q", got, part)
		}
	}
}

// workThrough starts from a calendar that holds standup, and that change replaces.
func workThrough(t *testing.T, h *sdktest.Host, name string, change func(content string)) {
	const afternoon, day = `{"when": "March 4 2044 in the afternoon"}`, `{"when": "March 4 2044"}`
	if got := h.Expect("check_free", afternoon, "You have 1 event from 12:00 PM to 6:00 PM on "+friday+": Standup from 2:00 PM to 2:30 PM. "+
		"You are free from 12:00 PM to 2:00 PM and from 2:30 PM to 6:00 PM."); !got.Untrusted {
		t.Error("an event's title is trusted")
	}
	h.Expect("check_free", `{"when": "March 4 2044 at 4"}`, "You are free from 4:00 PM to 5:00 PM on "+friday+".")

	h.Expect("add_event", `{"title": "lunch with Ana", "when": "March 4 2044"}`, "At what time, or all day?")
	h.Expect("add_event", `{"title": "lunch; with Ana,\nEND:VEVENT", "when": "March 4 2044 from 1 to 2:15"}`,
		`I added "Lunch; with Ana, END:VEVENT" to the calendar "`+name+`", from 1:00 PM to 2:15 PM on `+friday+". You already have something then.")
	added := h.Call("add_event", `{"title": "yoga", "when": "every Friday at 7 pm starting March 4 2044"}`)
	hears(t, h.Call("list_events", `{"when": "July 1 2044"}`), "Yoga from 7:00 PM to 8:00 PM")
	hears(t, h.Call("cancel_event", fmt.Sprintf(`{"uids": %q}`, added.Result["uids"].([]any)[0])), "I cancelled Yoga.")

	h.Call("move_event", `{"about": "standup meeting", "from": "March 4 2044", "when": "nine"}`)
	h.Expect("list_events", day, "You have 2 events on "+friday+": Standup from 9:00 AM to 9:30 AM and Lunch; with Ana, END:VEVENT from 1:00 PM to 2:15 PM.")
	hears(t, h.Call("cancel_event", day), "Which one: Standup")
	hears(t, h.Call("cancel_event", `{"about": "standup", "when": "March 2 2044"}`), "March 2, 2044, this once.")
	h.Expect("list_events", `{"when": "March 2 2044"}`, "I found nothing in your calendar on Wednesday, March 2, 2044.")
	hears(t, h.Call("list_events", `{"when": "March 3 2044"}`), "Standup from 2:00 PM")

	waiting := h.Prepare("cancel_event", `{"about": "standup", "when": "March 3 2044", "series": true}`)
	hears(t, waiting, "Cancel Standup, every time that it repeats?")
	change(strings.Replace(standup, "Standup", "Daily sync", 1))
	hears(t, h.Commit(waiting), "has just been changed elsewhere")
	hears(t, h.Call("list_events", day), "Daily sync from 2:00 PM")
	h.Call("cancel_event", `{"about": "daily sync", "when": "March 3 2044", "series": true}`)
	hears(t, h.Call("list_events", day), "You have 1 event")
}

func write(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFolder(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "standup.ics"), standup)
	workThrough(t, newHost(t, settings.CalendarSource{Address: filepath.Dir(path)}), "home", func(content string) { write(t, path, content) })
}

// startRadicale gives the address of a server whose user ana has the calendar Work, and a way to put standup.ics there.
func startRadicale(t *testing.T) (address string, put func(content string)) {
	folder := t.TempDir()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host := listener.Addr().String()
	_ = listener.Close()
	server := exec.Command(testbed.Program(t, "radicale"), "--config", write(t, filepath.Join(folder, "config"), fmt.Sprintf(
		"[server]\nhosts = %s\n[auth]\ntype = htpasswd\nhtpasswd_filename = %s\nhtpasswd_encryption = plain\ndelay = 0\n[storage]\nfilesystem_folder = %s\n",
		host, write(t, filepath.Join(folder, "users"), "ana:fern\n"), filepath.Join(folder, "data"))))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	send := func(method, path, body string) bool {
		request, _ := http.NewRequest(method, "http://ana:fern@"+host+path, strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusMultipleChoices
	}
	testbed.Eventually(t, "Radicale", func() bool {
		return send("MKCALENDAR", "/ana/work/", `<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav"><set xmlns="DAV:"><prop><displayname>Work</displayname></prop></set></mkcalendar>`)
	})
	put = func(content string) {
		if !send(http.MethodPut, "/ana/work/standup.ics", content) {
			t.Fatal("Radicale refused the event")
		}
	}
	put(standup)
	return "http://" + host, put
}

func TestRadicale(t *testing.T) {
	address, put := startRadicale(t)
	password := write(t, filepath.Join(t.TempDir(), "password"), "fern\n")
	account := func(address string) settings.CalendarSource {
		return settings.CalendarSource{Address: address, Username: "ana", PasswordFile: password}
	}
	const connected = `I read the calendar "Work" with 1 event. New events go to the calendar "Work".`
	for _, path := range []string{"", "/ana/", "/ana/work", "/.well-known/caldav"} {
		newHost(t, account(address+path)).Expect("list_calendars", `{}`, connected)
	}

	t.Run("behind a server that keeps no sync tokens", func(t *testing.T) {
		target, _ := url.Parse(address)
		plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(strings.NewReader(string(body))); strings.Contains(string(body), "sync-collection") {
				w.WriteHeader(http.StatusNotImplemented)
				return
			}
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
		}))
		defer plain.Close()
		newHost(t, account(plain.URL)).Expect("list_calendars", `{}`, connected)
	})

	wrong := newHost(t, settings.CalendarSource{Address: address, Username: "ana", PasswordFile: write(t, password+"2", "moss")})
	hears(t, wrong.Call("check_free", `{}`), "refused the user name or password")
	hears(t, wrong.Call("add_event", `{"title": "lunch", "when": "tomorrow at one"}`), "refused the user name or password")

	workThrough(t, newHost(t, account(address)), "Work", put)
}

func invitation(guest, answer string) string {
	return event("standup", "SUMMARY:Standup|DTSTART:20440304T140000Z|DTEND:20440304T143000Z|ATTENDEE;PARTSTAT="+answer+":"+guest)
}

func TestADeclinedInvitationTakesNoTime(t *testing.T) {
	expect := func(h *sdktest.Host, free bool) {
		t.Helper()
		if got := h.Call("check_free", `{"when": "March 4 2044 at 2 pm"}`); got.Result["free"] != free {
			t.Errorf("got %q", got)
		}
	}
	exported := func(content string) *sdktest.Host {
		content = strings.Replace(content, "VERSION:2.0", "VERSION:2.0\r\nX-WR-CALNAME:ana@example.org", 1)
		return newHost(t, settings.CalendarSource{Address: write(t, filepath.Join(t.TempDir(), "basic.ics"), content)})
	}
	expect(exported(invitation("MAILTO:Ana@example.org", "DECLINED")), true)
	expect(exported(invitation("mailto:ana@example.org", "ACCEPTED")), false)
	expect(exported(invitation("mailto:bo@example.org", "DECLINED")), false)

	address, put := startRadicale(t)
	h := newHost(t, settings.CalendarSource{Address: address, Username: "ana", PasswordFile: write(t, filepath.Join(t.TempDir(), "password"), "fern")})
	put(invitation("/ana/", "DECLINED")) // Radicale's only address for a user
	expect(h, true)
	put(invitation("/bo/", "DECLINED"))
	expect(h, false)
}

func TestALinkIsAnsweredFromItsCopyWhenItFails(t *testing.T) {
	var asked atomic.Int32
	var broken atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1); broken.Load() {
			_, _ = io.WriteString(w, "<html>Sign in</html>")
			return
		}
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(standup))
	}))
	defer server.Close()
	source := settings.CalendarSource{Address: server.URL + "/private-key/basic.ics"}
	h := newHost(t, source)
	for range 2 {
		h.Expect("check_free", `{"when": "March 5 2044"}`, "You are free on Saturday, March 5, 2044.")
	}
	h.Expect("cancel_event", `{"when": "March 4 2044"}`, `that event is in the calendar "home", which I can only read`)
	hears(t, h.Call("add_event", `{"title": "Mum's birthday", "when": "June 5 2044"}`), "to pipit's own calendar, on Sunday, June 5, 2044.")

	broken.Store(true)
	if got := h.Call("check_free", `{"when": "March 5 2044"}`); got.Result["free"] != false || !strings.Contains(got.Reply, `I have the calendar "home" only as it was at`) {
		t.Errorf("got %q, %v", got, got.Result)
	}
	server.Close()
	if got := h.Call("list_events", `{"when": "March 4 2044"}`).String(); !strings.Contains(got, "Standup") || strings.Contains(got, "private-key") {
		t.Errorf("got %q", got)
	}
	configure(h, settings.Calendar{Sources: map[string]settings.CalendarSource{"home": source}, Offline: true})
	hears(t, h.Call("list_events", `{"when": "March 4 2044"}`), "Standup", "pipit is set to be offline")
}

func TestAPasswordStaysWithItsServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	first := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusMovedPermanently))
	defer first.Close()
	hears(t, newHost(t, settings.CalendarSource{Address: first.URL, Username: "ana"}).Call("list_events", `{}`), "it has moved to "+other.URL)
}

func TestWithNoCalendarNobodyIsCalledFree(t *testing.T) {
	hears(t, sdktest.New(t, calendar.New()).Call("check_free", `{"when": "tomorrow"}`), "I found nothing that takes your time", "I have only pipit's own calendar")
}

func TestTimesAreReadAsADiaryWouldHaveThem(t *testing.T) {
	h := newHost(t, settings.CalendarSource{Address: t.TempDir()})
	hears(t, h.Call("add_event", `{"title": "review", "when": "March 4 2044 10 to 11"}`), "from 10:00 AM to 11:00 AM")
	hears(t, h.Call("add_event", `{"title": "review", "when": "March 5 2044 at 10 to 9"}`), "from 8:50 AM")
	hears(t, h.Call("add_event", `{"title": "dinner with Ana", "when": "March 6 2044 at 7"}`), "from 7:00 PM")
	hears(t, h.Call("add_event", `{"title": "swim", "when": "March 7 2044 at 7"}`), "from 7:00 AM")
}

func TestATitleAndItsTimeAreToldApart(t *testing.T) {
	for params, want := range map[string]string{
		`"title": "parents", "when": "evening March 4 2044 at 5:40"`:                            `"Parents evening" from 5:40 PM`,
		`"title": "I've got the dentist", "when": "March 4 2044 at 4"`:                          `"Dentist" from 4:00 PM`,
		`"title": "my exam is", "when": "March 4 2044 9:30am", "link": "in", "more": "the gym"`: `"Exam in the gym" from 9:30 AM`,
		`"title": "Ava's party March 4 2044 2 to 4 at the leisure centre"`:                      `"Ava's party at the leisure centre" from 2:00 PM to 4:00 PM`,
		`"title": "work 9 to", "when": "5 on March 4 2044"`:                                     `"Work" from 9:00 AM to 5:00 PM`,
		`"title": "9 to 12 on March 4 2044", "more": "essay writing"`:                           `"Essay writing" from 9:00 AM to 12:00 PM`,
		`"title": "lab", "when": "March 4 2044 2-5"`:                                            `"Lab" from 2:00 PM to 5:00 PM`,
		`"title": "football 7 till 8", "when": "March 4 2044"`:                                  `"Football" from 7:00 PM to 8:00 PM`,
		`"title": "lab March 4 2044 2-5", "when": "every Tuesday 10 to 12"`:                     `"Lab" from 2:00 PM to 5:00 PM on Friday`,
		`"title": "a one to one with Anna", "when": "March 4 2044 at 2"`:                        `"One to one with Anna" from 2:00 PM`,
		`"title": "Christmas party", "when": "March 4 2044 at 8"`:                               `"Christmas party" from 8:00 PM`,
		`"title": "the 14th to the 18th of March 2044 off"`:                                     `"Off" from Monday, March 14 to Friday, March 18`,
		`"title": "I'm off work from the 15th to", "when": "the 19th of February 2044"`:         `"Off work" from Monday, February 15 to Friday, February 19`,
		`"title": "book club", "when": "March 4 2044 at 7", "hinted": true`:                     `"Book club" from 7:00 PM`,
		`"title": "book me a taxi", "when": "March 4 2044 at 7", "hinted": true`:                "I have no tool for that",
		`"title": "I can't do", "when": "March 4 2044 at 7", "hinted": true`:                    "I have no tool for that",
	} {
		got := sdktest.New(t, calendar.New()).Call("add_event", "{"+params+"}").String()
		if !strings.Contains(strings.Replace(got, " to pipit's own calendar,", "", 1), want) {
			t.Errorf("%s gives %q, not %q", params, got, want)
		}
	}
}

func TestAnEventIsFoundMovedAndRenamedByItsTitle(t *testing.T) {
	h := newHost(t, settings.CalendarSource{Address: t.TempDir()})
	h.Call("add_event", `{"title": "piano lesson", "when": "in 20 days at 6:30 pm"}`)
	hears(t, h.Call("list_events", `{"question": "her next piano lesson finish"}`), "Piano lesson from 6:30 PM to 7:30 PM")
	hears(t, h.Call("list_events", `{"question": "the piano tuner coming"}`), "no such event")
	hears(t, h.Call("move_event", `{"kind": "piano", "seconds": 1800}`), ", to 7:00 PM")
	hears(t, h.Call("move_event", `{"kind": "piano", "seconds": 3600, "shift": "earlier"}`), ", to 6:00 PM")
	hears(t, h.Call("move_event", `{"kind": "piano", "when": "eight"}`), ", to 8:00 PM")
	hears(t, h.Call("move_event", `{"kind": "piano", "seconds": 2700, "shift": "lasts"}`), "until 8:45 PM")
	h.Expect("move_event", `{"kind": "piano", "new_title": "organ lesson"}`, `I renamed Piano lesson to "Organ lesson".`)
	hears(t, h.Call("list_events", `{"about": "organ"}`), "Organ lesson from 8:00 PM to 8:45 PM")
}
