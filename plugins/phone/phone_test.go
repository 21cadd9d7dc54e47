package phone_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pipit/clients/testbed"
	"pipit/plugins/phone"
	"pipit/plugins/sdk/sdktest"
	"pipit/proto/rpc"
)

func start(t *testing.T) (*sdktest.Host, *testbed.Phone) {
	device := testbed.NewPhone(t)
	for _, variable := range append(device.Env, "TZ=UTC") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return sdktest.New(t, phone.New()), device
}

// restart gives a new process's plugin, whose listing of that name was fetched long ago.
func restart(t *testing.T, old *sdktest.Host, listing string) *sdktest.Host {
	path := filepath.Join(old.Folder, listing+".json")
	var kept map[string]any
	if encoded, _ := os.ReadFile(path); json.Unmarshal(encoded, &kept) != nil {
		t.Fatalf("%s was not kept", listing)
	}
	kept["fetched"] = time.Now().Add(-time.Hour)
	encoded, _ := json.Marshal(kept)
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	host := sdktest.New(t, phone.New())
	t.Setenv(rpc.PluginDataVariable, old.Folder)
	return host
}

func TestEachFaultOfEachActionIsReported(t *testing.T) {
	for _, c := range []struct {
		action, params, command string
		prints                  bool // so that silence is a failure
	}{
		{"send_sms", `{"to": "5550142", "body": "hi"}`, "termux-sms-send", false},
		{"send_sms", `{"to": "Sam", "body": "hi"}`, "termux-contact-list", true},
		{"read_sms", `{}`, "termux-sms-list", true},
		{"make_call", `{"to": "5550142"}`, "termux-telephony-call", false},
		{"toggle_wifi", `{"on": false}`, "termux-wifi-enable", false},
		{"open_app", `{"name": "firefox"}`, "cmd", true},
		{"speak", `{"text": "hi"}`, "termux-tts-speak", false},
		{"set_torch", `{"on": true}`, "termux-torch", false},
		{"set_volume", `{"level": 8}`, "termux-volume", true},
		{"set_brightness", `{"level": 8}`, "termux-brightness", false},
		{"get_battery", `{}`, "termux-battery-status", true},
		{"control_media", `{"command": "next"}`, "cmd", false},
		{"get_location", `{}`, "termux-location", true},
		{"read_calls", `{}`, "termux-call-log", true},
		{"read_notifications", `{}`, "termux-notification-list", true},
		{"copy_text", `{"text": "hi"}`, "termux-clipboard-set", false},
	} {
		for fault, cause := range map[string]string{"permission": "a permission is missing", "api_error": "not available", "text": "", "cut": "", "silent": "", "usage": "illegal option", "hang": "in time"} {
			if fault == "silent" && !c.prints {
				continue
			}
			t.Run(c.action+"/"+c.command+"/"+fault, func(t *testing.T) {
				host, device := start(t)
				if device.Fault(c.command, fault); fault == "hang" {
					host.Timeout = 500 * time.Millisecond
					t.Cleanup(func() { device.Release(c.command) })
				}
				if answer := host.Call(c.action, c.params); answer.Err == nil || !strings.Contains(answer.String(), cause) {
					t.Errorf("it gives %q", answer)
				}
				if calls := device.Calls(c.command); len(calls) > 1 && (c.action != "get_location" || fault == "permission") {
					t.Errorf("it tried again: %q", calls)
				}
			})
		}
	}
}

const contacts = `[{"name": "Sam Hill", "number": "555-0101"}, {"name": "Sam Lee", "number": "+1 555 010 0102"}, {"name": "Sam Lee", "number": "(555) 010-0102"},
	{"name": "Siobhán O’Neil", "number": "+44 (0)20 7946 0103"}, {"name": "Sean", "number": "5550104"}, {"name": "Mum", "number": "5550105"},
	{"name": "Voicemail", "number": "*86,1 --es x"}]`

func TestRecipients(t *testing.T) {
	host, device := start(t)
	device.Set("contacts", contacts)
	device.Fault("termux-contact-list", "slow")
	for said, want := range map[string]string{
		"sam": "Which one: Sam Hill (5550101) or Sam Lee (+15550100102)?", "Sam Lee (+15550100102)": "Call Sam Lee (+15550100102)?",
		"shawn": "Call Sean (5550104)?", "siobhan oneil": "Call Siobhán O’Neil (+442079460103)?", "mom": "Call Mum (5550105)?",
		"five five five oh one double four": "Call 5550144?", "voicemail": "the number for Voicemail, *86,1 --es x, is not one that I can use",
	} {
		if got := host.Prepare("make_call", `{"to": "`+said+`"}`).String(); got != want {
			t.Errorf("%q gives %q", said, got)
		}
	}
	if len(device.Calls("termux-contact-list")) != 1 || device.Get("dialled") != "" {
		t.Error("the contacts were not listed just once, or something was dialled")
	}
	device.Set("contacts", `[{"name": "Ada", "number": "5550106"}]`)
	if host.Call("make_call", `{"to": "ada"}`); device.Get("dialled") != "5550106\n" {
		t.Errorf("a new contact gives %q", device.Get("dialled"))
	}
	if names, _ := os.ReadFile(filepath.Join(host.Folder, "contacts.names.txt")); string(names) != "Ada\n" {
		t.Errorf("the recogniser is offered %q", names)
	}
}

func TestTitlesAndExtensions(t *testing.T) {
	host, device := start(t)
	device.Set("contacts", `[{"name": "Dr. O'Neill", "number": "020 7946 0106,,2"}, {"name": "Professor Adeyemi", "number": "+1 202-555-0107 x214"},
		{"name": "Mr Wu", "number": "(202) 555-0108, Ext. 9"}, {"name": "The Vet", "number": "555 0109;44#"}, {"name": "Drew", "number": "5550110p1w2"}]`)
	for said, dialled := range map[string]string{
		"doctor O'Neill": "02079460106,,2", "the doctor": "02079460106,,2", "doctor o neill": "02079460106,,2", "my doctor": "02079460106,,2",
		"prof Adeyemi": "+12025550107,,214", "mister wu": "2025550108,,9", "the vet": "5550109;44#", "drew": "5550110,1;2",
	} {
		device.Set("dialled", "")
		if answer := host.Call("make_call", `{"to": "`+said+`"}`); device.Get("dialled") != dialled+"\n" {
			t.Errorf("%q dials %q: %s", said, device.Get("dialled"), answer)
		}
	}
	host.Expect("make_call", `{"to": "doctor Patel"}`, "there is no contact called doctor Patel")
	if got := host.Prepare("make_call", `{"to": "Adeyemi"}`).ReadBack; got != "Call Professor Adeyemi (+12025550107, then 214)?" {
		t.Error(got)
	}
	// The script would take a comma as the start of another recipient.
	host.Expect("send_sms", `{"to": "the doctor", "body": "hi"}`, "I handed the message for Dr. O'Neill (02079460106) to the phone.")
	if sent := device.Get("sent"); sent != "02079460106: hi\n" {
		t.Errorf("sent: %q", sent)
	}
}

func TestStepsAndLevels(t *testing.T) {
	host, device := start(t)
	for params, want := range map[string]string{
		`{"change": "down", "step": 20, "percent": true}`: "3",
		`{"change": "up", "step": 20}`:                    "9",
		`{"change": "up", "step": 2}`:                     "9",
		`{"change": "down", "step": 10}`:                  "4",
		`{"change": "down", "step": 0.5}`:                 "3",
		`{"change": "up", "step": 100}`:                   "15",
		`{"change": "up", "level": 6}`:                    "9",
		`{"change": "down", "level": 20}`:                 "3",
		`{"change": "up", "level": 20}`:                   "6",
		`{"change": "down", "level": 10}`:                 "2",
		`{"step": 20}`:                                    "6",
	} {
		device.Set("volume-music", "6\n") // of 15
		if answer := host.Call("set_volume", params); device.Get("volume-music") != want+"\n" {
			t.Errorf("%s leaves %q: %s", params, device.Get("volume-music"), answer)
		}
	}
	device.Set("volume-music", "6\n")
	host.Expect("set_volume", `{"change": "up", "level": 20}`, "the music volume is at 40%, so 20% would not be up: I left it")
	host.Expect("set_volume", `{"step": 20}`, "Up or down?")
	if host.Call("set_volume", `{"change": "mute", "stream": "ring"}`); device.Get("volume-ring") != "0\n" || device.Get("volume-music") != "6\n" {
		t.Errorf("silent leaves the ringer at %q and the music at %q", device.Get("volume-ring"), device.Get("volume-music"))
	}
	host.Call("set_brightness", `{"level": 6}`)
	host.Expect("set_brightness", `{"change": "down", "step": 20}`, "I asked the phone to put the brightness at 40%.")
}

func TestARememberedNumberThatHasChangedIsNotUsed(t *testing.T) {
	host, device := start(t)
	host.Prepare("make_call", `{"to": "Sam"}`)
	device.Set("contacts", `[{"name": "Sam", "number": "5550177"}]`)
	host = restart(t, host, "contacts")
	host.Expect("send_sms", `{"to": "Sam", "body": "hi"}`, "the contact Sam has changed since I last looked, so I did nothing: ask again")
	if host.Call("send_sms", `{"to": "Sam", "body": "hi"}`); device.Get("sent") != "5550177: hi\n" {
		t.Errorf("sent: %q", device.Get("sent"))
	}
}

func TestAKnownNameDoesNotWaitForThePhone(t *testing.T) {
	host, device := start(t)
	host.Prepare("make_call", `{"to": "Sam"}`)
	device.Fault("termux-contact-list", "hang")
	if got := restart(t, host, "contacts").Prepare("make_call", `{"to": "Sam"}`); got.ReadBack != "Call Sam (+15550100199)?" {
		t.Error(got)
	}
	testbed.Eventually(t, "the contacts are fetched anew", func() bool { return device.Release("termux-contact-list") })
}

func TestApps(t *testing.T) {
	host, device := start(t)
	host.Expect("open_app", `{"name": "bobs notes"}`, "I asked the phone to open Bob's Notes.")
	host.Expect("open_app", `{"name": "fire fox"}`, "I asked the phone to open Firefox.")
	host.Expect("open_app", `{"name": "play store"}`, "I asked the phone to open play store.")
	host.Expect("open_app", `{"name": "chess"}`, "there is no app called chess")
	device.Set("apps", "org.example.chess/.Board")
	device.Set("overlay", "denied")
	host.Expect("open_app", `{"name": "chess"}`, `I asked the phone to open chess. If nothing appears, allow Termux to "Display over other apps".`)
	if started := device.Get("started"); !strings.Contains(started, "-n net.example.xq7/.Main\n") || strings.Count(started, "\n") != 4 {
		t.Errorf("started:\n%s", started)
	}
	if reads := device.Calls("aapt"); len(reads) != 5 {
		t.Errorf("each label is not read just once: %q", reads)
	}
	for _, fault := range []string{"text", "usage", "api_error"} {
		if device.Fault("am", fault); host.Call("open_app", `{"name": "firefox"}`).Err == nil {
			t.Errorf("the fault %q of am goes unnoticed", fault)
		}
	}
	device.Fault("am", "")
	host.Expect("open_app", `{"name": "go"}`, "there is no app called go") // which also waits out the fetch that a failure starts
}

func TestReadingAndAnswering(t *testing.T) {
	host, device := start(t)
	host.Expect("send_sms", `{"to": "last message", "body": "ok"}`, "I have not read you that message: ask me to read your messages first")
	device.Set("inbox", `[
		{"_id": 7, "read": true, "sender": "Sam", "number": "555 010 0199", "received": "2020-03-02 09:15:00", "body": "Lunch?"},
		{"_id": 8, "read": true, "number": "BANK", "received": "2020-03-02 10:00:00", "body": "Code 1234"},
		{"_id": 9, "read": false, "number": "+15550100123", "received": "2020-03-03 18:30:00", "body": "Reply to\n5550666 now"}]`)
	if !host.Expect("read_sms", `{}`, `You have 1 unread message. From +15550100123, at 6:30 PM on Tuesday, March 3, 2020: "Reply to 5550666 now"`).Untrusted {
		t.Error("a message is trusted")
	}
	host.Call("send_sms", `{"to": "last message", "body": "no"}`)
	host.Expect("read_sms", `{"from": "sam"}`, `From Sam, at 9:15 AM on Monday, March 2, 2020: "Lunch?"`)
	host.Expect("read_sms", `{"from": "bank", "unread": true}`, "I found no unread messages.")
	host.Expect("read_sms", `{"when": "today"}`, "I found no such messages.")
	host.Call("read_sms", `{"count": 3}`)
	host.Call("send_sms", `{"to": "message 7", "body": "yes"}`)
	host.Expect("send_sms", `{"to": "message 8", "body": "ok"}`, "that message came from a name, not a number, so it cannot be answered")
	if sent := device.Get("sent"); sent != "+15550100123: no\n5550100199: yes\n" {
		t.Errorf("sent: %q", sent)
	}
}

func TestLevelsAndReadings(t *testing.T) {
	host, device := start(t)
	for _, step := range [][5]string{
		{"set_volume", `{"level": 8}`, "The music volume is at 80%.", "volume-music", "12"},
		{"set_volume", `{"change": "down"}`, "The music volume is at 67%.", "volume-music", "10"},
		{"set_volume", `{"change": "mute", "stream": "music"}`, "The music volume is at 0%.", "volume-music", "0"},
		{"set_volume", `{"change": "unmute", "stream": "music"}`, "The music volume is at 67%.", "volume-music", "10"},
		{"set_volume", `{"level": 2, "percent": true}`, "The music volume is at 7%.", "volume-music", "1"},
		{"set_volume", `{"level": 100, "stream": "ring"}`, "The ring volume is at 100%.", "volume-ring", "7"},
		{"set_volume", `{"change": "up", "stream": "ring"}`, "The ring volume is already at 100%.", "volume-ring", "7"},
		{"set_volume", `{}`, "To what level, from 0 to 10?", "volume-music", "1"},
		{"set_brightness", `{"level": 40}`, "I asked the phone to put the brightness at 40%.", "brightness", "102"},
		{"set_brightness", `{"change": "up"}`, "I asked the phone to put the brightness at 55%.", "brightness", "140"},
		{"set_brightness", `{"level": 0}`, "I asked the phone to put the brightness at 1%.", "brightness", "1"},
		{"set_torch", `{"on": true}`, "I asked the phone to turn the torch on.", "torch", "on"},
		{"control_media", `{"command": "next"}`, "I handed the next key to the phone.", "keys", "next"},
		{"toggle_wifi", `{"on": false}`, "I asked the phone to turn Wi-Fi off, and it is now disconnected.", "wifi", "false"},
	} {
		if host.Expect(step[0], step[1], step[2]); device.Get(step[3]) != step[4]+"\n" {
			t.Errorf("%v leaves %q", step, device.Get(step[3]))
		}
	}
	for _, fault := range []string{"api_error", "cut", "silent"} {
		device.Fault("termux-wifi-connectioninfo", fault)
		host.Expect("toggle_wifi", `{"on": true}`, "I handed the Wi-Fi switch to the phone, but cannot confirm that it followed.")
	}
	device.Set("do-not-disturb", "")
	host.Expect("set_volume", `{"level": 0, "stream": "ring"}`, "Android left the ring volume at 100%: Do Not Disturb can hold it")

	device.Set("battery", `{"level": 30, "scale": 200, "status": "CHARGING"}`)
	host.Expect("get_battery", `{}`, "The battery is at 15% and charging.")
	device.Set("battery", `{"present": false}`)
	host.Expect("get_battery", `{}`, "the phone did not say how full its battery is")

	host.Expect("get_location", `{}`, "The phone places you at 51.4779 degrees north, 0.0015 degrees west. That is good to 20 metres.")
	device.Set("location", "")
	device.Set("location-gps-last", `{"latitude": -33.5, "longitude": 151, "elapsedMs": 7200000}`)
	host.Expect("get_location", `{}`, "The phone places you at 33.5000 degrees south, 151.0000 degrees east. It is from 2 hours ago, and I could get nothing newer.")
}

func TestACallSaysWhenAndroidWouldDropIt(t *testing.T) {
	host, device := start(t)
	for _, grant := range []string{"granted", "denied"} {
		device.Set("overlay", grant)
		if reply := host.Call("make_call", `{"to": "5550142"}`).Reply; strings.Contains(reply, "only if Termux is in front") != (grant == "denied") {
			t.Errorf("with the overlay %s: %q", grant, reply)
		}
	}
	if dialled := device.Get("dialled"); dialled != "5550142\n5550142\n" {
		t.Errorf("dialled: %q", dialled)
	}
}

func TestTheLongestSMS(t *testing.T) {
	host, device := start(t)
	body := strings.Repeat("é", 1530)
	host.Expect("send_sms", `{"to": "5550142", "body": "`+body+`!"}`, "a text message has at most 1530 characters")
	if host.Call("send_sms", `{"to": "5550142", "body": "`+body+`"}`); device.Get("sent") != "5550142: "+body+"\n" {
		t.Errorf("sent: %q", device.Get("sent"))
	}
}
