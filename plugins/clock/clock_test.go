package clock

import (
	"strings"
	"testing"
	"time"

	"pipit/plugins/sdk/sdktest"
)

func TestEveryPlaceHasARealZone(t *testing.T) {
	for _, place := range places() {
		for _, zone := range place.zones {
			if _, err := time.LoadLocation(zone); err != nil && zone != severalZones && !strings.HasSuffix(zone, "/") {
				t.Error(err)
			}
		}
	}
}

func TestTimeElsewhere(t *testing.T) {
	t.Setenv("TZ", "Asia/Kolkata")
	host := sdktest.New(t, New())
	for place, zone := range map[string]string{
		"tokyo": "Asia/Tokyo", "São Paulo": "America/Sao_Paulo", "the UK": "Europe/London", "pacific standard time": "America/Los_Angeles",
		"Portland, Maine": "America/New_York", "perth australia": "Australia/Perth", "Europe/Oslo": "Europe/Oslo", "here": "Asia/Kolkata",
		"El Paso Texas": "America/Denver", "Knoxville, Tennessee": "America/New_York", "pensacola florida usa": "America/Chicago",
		"Austin, Texas, USA": "America/Chicago", "Detroit Michigan": "America/Detroit", "Perth Scotland": "Europe/London",
		"UTC+3": "UTC+03:00", "gmt-03:30": "UTC-03:30", "UTC plus five forty five": "UTC+05:45", "UTC+0530": "UTC+05:30",
	} {
		if answer := host.Call("get_time", `{"place": "`+place+`"}`); answer.Result["zone"] != zone {
			t.Errorf("%s gives %v: %v", place, answer.Result, answer)
		}
	}
	if reply := host.Call("get_time", `{"place": "japan"}`).Reply; !strings.HasSuffix(reply, ", 3 hours and 30 minutes ahead of here.") {
		t.Error(reply)
	}
	host.Expect("get_time", `{"place": "nepal", "of": "zone"}`, "The time zone in Nepal is Asia/Kathmandu, now at UTC+05:45.")
	host.Expect("get_time", `{"source": "nepal", "place": "japan", "of": "zone"}`, "Japan is 3 hours and 15 minutes ahead of Nepal.")
	host.Expect("get_time", `{"place": "canada"}`, "There are several time zones in Canada. Which city?")
	host.Expect("get_time", `{"place": "Paris, Texas"}`, "There are several time zones in Texas. Which city?")
	host.Expect("get_time", `{"place": "London, Canada"}`, "There are several time zones in Canada. Which city?")
	host.Expect("get_time", `{"place": "UTC+15"}`, "I do not know the time zone of UTC+15: try a big city near it, or its country")
	if reply := host.Call("get_time", `{"place": "Florida"}`).Reply; !strings.Contains(reply, " in most of Florida, ") {
		t.Error(reply)
	}
	host.Expect("get_time", `{"place": "../atlantis"}`, "I do not know the time zone of ../atlantis: try a big city near it, or its country")
	if reply := host.Call("get_time", `{"when": "july 20 1969"}`).Reply; !strings.HasPrefix(reply, "That was Sunday, July 20, 1969, ") {
		t.Error(reply)
	}
}

func TestANumberTooBigForItsField(t *testing.T) {
	sdktest.New(t, New()).Expect("set_timer", `{"seconds": 1e30}`, "1e+30 is out of range for seconds")
}

func TestCountdown(t *testing.T) {
	host := sdktest.New(t, New())
	if reply := host.Call("get_time", `{"of": "countdown", "when": "in 40 days"}`).Reply; !strings.HasPrefix(reply, "40 days, until ") {
		t.Error(reply)
	}
	host.Expect("get_time", `{"of": "date", "event": "Diwali"}`, "I do not know the date of Diwali. What is it?")
}

func TestAnotherTimeThanNow(t *testing.T) {
	t.Setenv("TZ", "UTC")
	host := sdktest.New(t, New())
	host.Expect("get_time", `{"of": "week", "when": "March 3 2020"}`, "That is week 10 of 2020.")
	if date := host.Call("get_time", `{"of": "date", "event": "Easter", "when": "2030"}`).Result["date"]; date != "2030-04-21" {
		t.Error(date)
	}
	if reply := host.Call("get_time", `{"when": "noon", "source": "Nepal", "place": "Tokyo"}`).Reply; !strings.HasPrefix(reply, "That will be 3:15 PM") {
		t.Error(reply)
	}
}
