package battery

import (
	"encoding/json"
	"testing"
	"testing/fstest"
)

func TestAPhonesBattery(t *testing.T) {
	for answer, want := range map[string]string{
		`{"percentage": 80, "temperature": 30.1, "status": "DISCHARGING", "plugged": "UNPLUGGED"}`:   "",
		`{"percentage": 12, "temperature": 30.1, "status": "DISCHARGING", "plugged": "UNPLUGGED"}`:   "the battery is at 12%",
		`{"percentage": 12, "temperature": 30.1, "status": "NOT_CHARGING", "plugged": "PLUGGED_AC"}`: "",
		`{"percentage": 90, "temperature": 44.8, "status": "CHARGING", "plugged": "PLUGGED_AC"}`:     "the battery is at 45 °C",
		`{"present": false}`: "",
	} {
		var state State
		if err := json.Unmarshal([]byte(answer), &state); err != nil || state.Objection(20, 43) != want {
			t.Errorf("%s gives %q, %v", answer, state.Objection(20, 43), err)
		}
	}
}

func TestALaptopsBattery(t *testing.T) {
	supplies := fstest.MapFS{}
	set := func(pairs ...string) string {
		for ; len(pairs) > 0; pairs = pairs[2:] {
			supplies[pairs[0]] = &fstest.MapFile{Data: []byte(pairs[1] + "\n")}
		}
		return fromSysfs(supplies).Objection(20, 43)
	}
	if got := set("mouse/type", "Battery", "mouse/scope", "Device", "mouse/capacity", "3"); got != "" {
		t.Errorf("a mouse gives %q", got)
	}
	if got := set("BAT0/type", "Battery", "BAT0/capacity", "9", "BAT0/status", "Discharging", "AC/type", "Mains", "AC/online", "0"); got != "the battery is at 9%" {
		t.Errorf("unplugged gives %q", got)
	}
	if got := set("AC/online", "1"); got != "" {
		t.Errorf("plugged in gives %q", got)
	}
}
