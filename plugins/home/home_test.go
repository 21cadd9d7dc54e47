package home_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

func TestTheRecordedReplies(t *testing.T) { liveIn(t, replay(t, recorded(t)).URL, func() {}) }

// liveIn goes from nothing to a day's requests.
func liveIn(t *testing.T, address string, hideTheFrontDoor func()) {
	p := testbed.New(t, "offline = true")
	if refused := p.Pipe("wrong", "setup", "home-assistant", address); !strings.Contains(refused.Stderr, "nothing is saved: the token was refused") {
		t.Errorf("a wrong token gives %+v", refused)
	}
	if strings.Contains(p.Must("tool", "list"), "switch_device") {
		t.Error("there are actions for a home that is not set up")
	}
	if done := p.Pipe(testToken+"\n", "setup", "home-assistant", address+"/lovelace/0"); !strings.HasPrefix(done.Stdout, "Home Assistant exposes 17 devices") {
		t.Fatalf("setup gives %+v", done)
	}
	says := func(request, status, reply string) {
		t.Helper()
		if got := p.Ask(request); got.Status != status || got.Reply != reply {
			t.Errorf("%s\n gives %s: %s\nwanted %s: %s", request, got.Status, got.Reply, status, reply)
		}
	}
	const done, failed, confirm, input = "done", "failed", "needs_confirmation", "needs_input"
	for _, turn := range [][3]string{
		{"set lamp two to 40 percent", done, "Bed Light is on, at 40%."},
		{"dim the back room lights", done, "Bed Light is on, at 20%. I did not turn down Ceiling Lights, since that is off."},
		{"turn off the lights upstairs", done, "Bed Light and Ceiling Lights are off."},
		{"switch the decorative lights off", done, "Decorative Lights are off."},
		{"undo that", done, "Decorative Lights are on."},
		{"which lights are on", done, "Bed Light, Ceiling Lights and Kitchen Lights are off. Decorative Lights are on."},
		{"turn on the lights", confirm, "Turn on Bed Light, Ceiling Lights, Kitchen Lights and Decorative Lights?"},
		{"make the kitchen lights blue", done, "I asked for Kitchen Lights in blue, and Home Assistant took that."},
		{"set the fan to 50 percent", done, "Living Room Fan is on, at 50%."},
		{"set the thermostat to 21 degrees", input, "Which one: HeatPump or Hvac?"},
		{"Hvac", done, "Hvac is off, set to 21 degrees, and measures 22."},
		{"set the living room thermostat to 90", failed, "Hvac goes from 7 to 35."},
		{"turn on the air conditioning", done, "Hvac is on cool, set to 21 degrees, and measures 22."},
		{"what's the temperature in the living room", done, "The temperature at Hvac is 22 degrees."},
		{"read the outside temperature", done, "Outside Temperature is 15.6 degrees Celsius."},
		{"turn on the tv", failed, `Home Assistant exposes no "tv" to me.`},
		{"activate movie time", done, "Home Assistant has started Movie Time."},
		{"activate leaving", confirm, "Turn on Leaving?"},
		{"set the hall window to 50 percent", confirm, "Set Hall Window to 50?"},
		{"open the garage", confirm, "Open Garage Door?"},
		{"yes", done, "Garage Door is open."},
		{"unlock the front door", confirm, "Unlock Front Door?"},
		{"no", done, "Cancelled."},
		{"is the front door locked", done, "Front Door is locked."},
		{"is the front door open", failed, `Home Assistant does not tell me whether "Front Door" is open.`},
		{"unlock the front door", confirm, "Unlock Front Door?"},
		{"yes", done, "Front Door is unlocked."},
		{"lock the poorly installed door", confirm, "Lock Poorly Installed Door?"},
		{"yes", failed, "Home Assistant took the request, but reports this: Poorly Installed Door is jammed."},
		{"disarm the alarm", confirm, "Disarm Security?"},
		{"yes", failed, "For Security, Home Assistant says: Validation error: invalid_code."},
	} {
		says(turn[0], turn[1], turn[2])
	}
	hideTheFrontDoor()
	says("lock the front door", failed, `Home Assistant exposes no "Front Door" to me.`)
	if names, _ := os.ReadFile(filepath.Join(p.Home.PluginData("home"), "device.names.txt")); !strings.Contains(string(names), "Lamp 2\n") {
		t.Errorf("the recogniser is offered %q", names)
	}
	if err := os.Chmod(filepath.Join(p.Root, "home-assistant-token"), 0o644); err != nil {
		t.Fatal(err)
	}
	p.Hears("list_devices", "{}", "!other users can read the token file…")
}

func TestACallThatIsCutOffMayHaveHappened(t *testing.T) {
	all := recorded(t)
	at := slices.IndexFunc(all, func(connection string) bool { return strings.Contains(connection, "call_service") })
	sent, _, _ := strings.Cut(all[at], `"type":"call_service"}`)
	server := replay(t, []string{all[1], all[at-1], sent + `"type":"call_service"}` + "\n" + hangUp})
	p := testbed.New(t, "offline = true")
	p.Pipe(testToken, "setup", "home-assistant", server.URL)
	p.Hears("set_device", `{"device": "Lamp 2", "level": 40}`, "!the connection to Home Assistant broke…cannot tell whether it happened…")
	server.Close()
	p.Hears("read_device", `{"device": "lights"}`, "!nothing answers at 127.0.0.1…")
}
