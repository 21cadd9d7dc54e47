package clock

import (
	"strings"
	"testing"
	"time"

	"pipit/plugins/sdk/sdktest"
)

func TestEveryPlaceHasARealZone(t *testing.T) {
	for _, place := range places() {
		if _, err := time.LoadLocation(place.zone); err != nil && place.zone != severalZones {
			t.Error(err)
		}
	}
}

func TestTimeElsewhere(t *testing.T) {
	t.Setenv("TZ", "Asia/Kolkata")
	host := sdktest.New(t, New())
	for place, zone := range map[string]string{
		"tokyo": "Asia/Tokyo", "São Paulo": "America/Sao_Paulo", "the UK": "Europe/London", "pacific standard time": "America/Los_Angeles",
		"Portland, Maine": "America/New_York", "perth australia": "Australia/Perth", "Europe/Oslo": "Europe/Oslo", "here": "Asia/Kolkata",
	} {
		if answer := host.Call("get_time", `{"place": "`+place+`"}`); answer.Result["zone"] != zone {
			t.Errorf("%s gives %v: %v", place, answer.Result, answer)
		}
	}
	if reply := host.Call("get_time", `{"place": "japan"}`).Reply; !strings.HasSuffix(reply, ", 3 hours and 30 minutes ahead of here.") {
		t.Error(reply)
	}
	host.Expect("get_time", `{"place": "nepal", "of": "zone"}`, "The time zone in Nepal is Asia/Kathmandu, now at UTC+05:45.")
	host.Expect("get_time", `{"place": "canada"}`, "There are several time zones in Canada. Which city?")
	host.Expect("get_time", `{"place": "../atlantis"}`, "I do not know the time zone of ../atlantis: try a big city near it, or its country")
	if reply := host.Call("get_time", `{"when": "july 20 1969"}`).Reply; !strings.HasPrefix(reply, "That was Sunday, July 20, 1969, ") {
		t.Error(reply)
	}
}

func TestOccasions(t *testing.T) {
	for _, c := range [][3]string{
		{"easter", "2024-01-01", "2024-03-31"}, {"Easter Sunday", "2024-04-01", "2025-04-20"}, {"easter", "2038-01-01", "2038-04-25"}, {"easter", "1981-01-01", "1981-04-19"},
		{"good friday", "2027-01-01", "2027-03-26"}, {"Thanksgiving Day", "2024-11-28", "2024-11-28"}, {"st patrick's day", "2024-03-18", "2025-03-17"}, {"birthday", "2024-01-01", ""},
	} {
		now, _ := time.Parse(time.DateOnly, c[1])
		if date, _ := findOccasion(c[0], now); date != c[2] {
			t.Errorf("%s after %s is %s, not %s", c[0], c[1], c[2], date)
		}
	}
}

func TestCountdown(t *testing.T) {
	host := sdktest.New(t, New())
	if reply := host.Call("get_time", `{"of": "countdown", "when": "in 40 days"}`).Reply; !strings.HasPrefix(reply, "40 days, until ") {
		t.Error(reply)
	}
	host.Expect("get_time", `{"of": "date", "event": "Diwali"}`, "I do not know the date of Diwali. What is it?")
}
