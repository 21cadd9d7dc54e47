package weather_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pipit/clients/testbed"
)

// meteo answers as Open-Meteo does, on Wednesday 10 March 2021 at 10:15.
type meteo struct {
	*httptest.Server
	mu       sync.Mutex
	fault    string // a status, "slow", "hang up", or a body
	requests int
	last     url.Values
}

var places = map[string]string{
	"lisbon":   `[{"name": "Lisbon", "latitude": 38.7, "longitude": -9.1, "country": "Portugal", "country_code": "PT"}]`,
	"portland": `[{"name": "Portland", "latitude": 45.5, "longitude": -122.7, "admin1": "Oregon", "country_code": "US"}, {"name": "Portland", "latitude": 43.7, "longitude": -70.3, "admin1": "Maine", "country_code": "US"}]`,
	"bath":     `[{"name": "Bathurst", "latitude": -33.4, "longitude": 149.6}, {"name": "Bath", "latitude": 51.4, "longitude": -2.4, "country": "United Kingdom", "country_code": "GB"}]`,
}

func forecast() map[string]any {
	daily, hourly := map[string][]any{}, map[string][]any{}
	for i := range 16 {
		date := time.Date(2021, 3, 10+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		for name, value := range map[string]any{
			"time": date, "weather_code": []int{2, 63, 0, 73, 3}[i%5], "temperature_2m_max": 15.4 + float64(i), "temperature_2m_min": -0.3 + float64(i),
			"precipitation_probability_max": []int{10, 85, 0, 70, 20}[i%5], "precipitation_sum": []float64{0, 6.24, 0, 3, 0}[i%5], "snowfall_sum": []float64{0, 0, 0, 2.1, 0}[i%5],
			"wind_speed_10m_max": 30, "sunrise": date + "T06:55", "sunset": date + "T18:38",
		} {
			daily[name] = append(daily[name], value)
		}
		for hour := range 24 {
			for name, value := range map[string]any{"time": fmt.Sprintf("%sT%02d:00", date, hour), "temperature_2m": hour, "relative_humidity_2m": 60 + i + hour, "weather_code": 3, "precipitation_probability": 0} {
				hourly[name] = append(hourly[name], value)
			}
		}
	}
	return map[string]any{"utc_offset_seconds": 19800, "daily": daily, "hourly": hourly, "current": map[string]any{
		"time": "2021-03-10T10:15", "temperature_2m": 11.6, "apparent_temperature": 8.2, "relative_humidity_2m": 64, "weather_code": 1, "wind_speed_10m": 12.4,
	}}
}

func (m *meteo) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	m.requests++
	m.last = r.URL.Query()
	fault := m.fault
	m.mu.Unlock()
	switch found := places[strings.ToLower(r.URL.Query().Get("name"))]; {
	case fault == "slow":
		<-r.Context().Done()
	case fault == "hang up":
		panic(http.ErrAbortHandler)
	case fault == "429":
		http.Error(w, `{"error": true, "reason": "limit exceeded"}`, http.StatusTooManyRequests)
	case fault != "":
		fmt.Fprint(w, fault)
	case r.URL.Path == "/v1/forecast":
		_ = json.NewEncoder(w).Encode(forecast())
	case found == "":
		fmt.Fprint(w, `{"generationtime_ms": 0.4}`)
	default:
		fmt.Fprintf(w, `{"results": %s}`, found)
	}
}

func (m *meteo) fail(fault string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = fault
}

func (m *meteo) seen() (int, url.Values) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests, m.last
}

func start(t *testing.T, before, section string, env ...string) (*testbed.Pipit, *meteo) {
	t.Parallel()
	m := &meteo{}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	p := testbed.New(t, fmt.Sprintf("%s\n[weather]\nforecast_url = %q\ngeocoding_url = %[2]q\n%s", before, m.URL+"/", section))
	p.Env = append(append(p.Env, "TZ=Europe/Lisbon"), env...)
	return p, m
}

func TestNowAndAhead(t *testing.T) {
	p, m := start(t, "", "")
	used := p.Hears("get_weather", `{"place": "Lisbon"}`, "In Lisbon, Portugal, now: 12°C, mostly clear, feels like 8°C. Today: partly cloudy, high 15°C, low 0°C, 10% chance of rain.")
	if !used.Untrusted || used.Result["source"] != "Open-Meteo.com" {
		t.Errorf("the outcome is %+v", used)
	}
	for _, c := range [][3]string{
		{"tomorrow", "", "tomorrow: rain, high 16°C, low 1°C, 85% chance of rain."},
		{"on Friday", "temperature", "Friday: clear, high 17°C, low 2°C."},
		{"this weekend", "", "Saturday: snow, high 18°C, low 3°C, 70% chance of snow. Sunday: overcast, high 19°C, low 4°C, 20% chance of rain."},
		{"next week", "", "from Monday to Sunday, March 21: high 26°C, low 5°C. Tuesday: rain…Thursday, March 18: snow, 70% chance of snow, about 2.1 cm."},
		{"this month", "", "from today to …The forecast goes no further."},
		{"tonight", "", "today from 6 PM to 11 PM: overcast, high 23°C, low 18°C."},
		{"tomorrow morning", "", "tomorrow from 6 AM to 11 AM: overcast, high 11°C, low 6°C."},
		{"at 4 pm", "", "today at 4 PM: overcast, 16°C."},
		{"right now", "wind", "now: wind of 12 km/h. Today: wind up to 30 km/h."},
		{"", "humidity", "now: 64% humidity. Today: humidity up to 83%."},
		{"tomorrow", "humidity", "tomorrow: humidity up to 84%."},
		{"today", "rain", "today: no rain expected, partly cloudy, 10% chance of rain."},
		{"tomorrow", "rain", "tomorrow: rain, 85% chance of rain, about 6.2 mm."},
		{"this weekend", "rain", "no rain is expected from Saturday to Sunday."},
		{"tomorrow", "sunset", "tomorrow: sunset at 6:38 PM."},
	} {
		params := fmt.Sprintf(`{"place": "lisbon", "when": %q, "about": %q}`, c[0], c[1])
		p.Hears("get_weather", strings.Replace(params, `, "about": ""`, "", 1), "In Lisbon, Portugal, "+c[2]+" This forecast is … old.")
	}
	p.Hears("get_weather", `{"place": "Lisbon", "when": "yesterday"}`, "!I have no forecast for that time…")
	p.Hears("get_weather", `{"place": "Lisbon", "when": "at Whitsun"}`, `!I cannot tell which day "at Whitsun" is`)
	if requests, _ := m.seen(); requests != 2 {
		t.Errorf("%d requests were made for one place", requests)
	}
}

func TestPlaces(t *testing.T) {
	p, m := start(t, "", "")
	for name, want := range map[string]string{
		"Portland": "In Portland, Oregon…", "portland maine": "In Portland, Maine…", "Portland, ME": "In Portland, Maine…", "bath": "In Bath, United Kingdom…",
		"Portland, Peru": "!I found no place…", "38.7, -9.1": "Now: 12°C…", "91, 0": "!I found no place…", "": "?For which place?", "here": "?For which place?",
		strings.Repeat("é", 200): "!I found no place…", strings.Repeat("é", 201): "!…the limit is 200 characters",
	} {
		p.Hears("get_weather", fmt.Sprintf(`{"place": %q}`, name), want)
	}
	if at := p.Use("get_weather", `{"place": "38.7, 9.1° W"}`).Result; at["latitude"] != 38.7 || at["longitude"] != -9.1 {
		t.Errorf("the place is %v, %v", at["latitude"], at["longitude"])
	}
	p.Hears("get_weather", `{"place": "a&count=1#b"}`, "!I found no place…")
	if _, query := m.seen(); query.Get("name") != "a&count=1#b" {
		t.Errorf("the query was %v", query)
	}
}

func TestThePhoneThenTheHome(t *testing.T) {
	p, m := start(t, "", `home = "Lisbon"`)
	fix := filepath.Join(t.TempDir(), "fix")
	p.StandIn("termux-location", "cat '"+fix+"'")
	_ = os.WriteFile(fix, []byte(`{"latitude": 52.37403, "longitude": 4.88969, "elapsedMs": 900}`), 0o600)
	p.Hears("get_weather", `{}`, "Now: 12°C…")
	if _, query := m.seen(); query.Get("latitude") != "52.37" || query.Get("longitude") != "4.89" {
		t.Errorf("the query was %v", query)
	}
	p.Hears("get_weather", `{"place": "home"}`, "In Lisbon…")
	for _, useless := range []string{"", "{}", `{"API_ERROR": "no fix"}`, `{"error": "android.permission.ACCESS_FINE_LOCATION"}`, `{"latitude": 1, "longitude": 1, "elapsedMs": 86400000}`} {
		_ = os.WriteFile(fix, []byte(useless), 0o600)
		p.Hears("get_weather", `{}`, "In Lisbon…")
	}
}

func TestADeadLinkIsFoundWhileThePhoneLooksForItself(t *testing.T) {
	phone := testbed.NewPhone(t)
	phone.Fault("termux-location", "hang")
	p, m := start(t, "", `home = "Lisbon"`, phone.Env...)
	m.fail("slow")
	p.Hears("get_weather", `{}`, "!…you may be offline")
	if requests, query := m.seen(); requests != 1 || len(query) > 0 {
		t.Errorf("it waited for %d requests, the last with %v", requests, query)
	}
}

func TestUnits(t *testing.T) {
	for _, c := range []struct{ env, section, params, want string }{
		{"TZ=America/Chicago", "", `"place": "Lisbon"`, "fahrenheit mph"},
		{"TZ=America/Chicago", "", `"place": "Lisbon", "units": "celsius"`, "celsius mph"},
		{"TZ=America/Chicago", `units = "metric"`, `"place": "Portland"`, "celsius kmh"},
		{"TZ=Asia/Kolkata LC_ALL=en_US.UTF-8", "", `"place": "Portland"`, "celsius kmh"},
		{"TZ=UTC LC_ALL=en_GB.UTF-8", "", `"place": "Portland"`, "celsius mph"},
		{"TZ=UTC LC_ALL=C", "", `"place": "Portland"`, "fahrenheit mph"},
	} {
		t.Run(c.want, func(t *testing.T) {
			p, m := start(t, "", c.section, strings.Fields(c.env)...)
			p.Hears("get_weather", "{"+c.params+"}", "…now: 12°"+strings.ToUpper(c.want[:1])+"…")
			if _, query := m.seen(); query.Get("temperature_unit")+" "+query.Get("wind_speed_unit") != c.want {
				t.Errorf("with %+v the query was %v", c, query)
			}
		})
	}
}

func TestBadAnswers(t *testing.T) {
	p, m := start(t, "", "")
	for i, c := range [][2]string{
		{"429", "!the weather service has had too many requests…"},
		{"slow", "!the weather service did not answer in time: you may be offline"},
		{" ", "!the weather service gave an answer that I cannot read"},
		{"<html>Sign in</html>", "!the weather service gave an answer that I cannot read"},
		{"{}" + strings.Repeat(" ", 4<<20-2), "!the weather service has no data for that place"},
		{"{}" + strings.Repeat(" ", 4<<20-1), "!the weather service gave an answer of more than 4 MB"},
		{"null", "!the weather service has no data for that place"},
		{`{"current": {"temperature_2m": null}, "daily": {"time": ["2021-03-10"], "temperature_2m_max": [null]}}`, "!the weather service has no data for that place"},
		{`{"current": {"time": "2021-03-10T10:15", "temperature_2m": null, "weather_code": 45}, "daily": {"time": ["2021-03-10"], "weather_code": [], "temperature_2m_max": [null], "temperature_2m_min": [-4]}}`, "Now: fog. Today: low -4°C."},
	} {
		m.fail(c[0])
		p.Hears("get_weather", fmt.Sprintf(`{"place": "%d, 0", "about": "rain"}`, i), c[1])
	}
}

func TestAnOldForecastStatesItsAge(t *testing.T) {
	p, m := start(t, "", "")
	p.Use("get_weather", `{"place": "Lisbon"}`)
	m.fail("hang up")
	files, _ := filepath.Glob(filepath.Join(p.Home.State, "plugins/weather/*"))
	age := func(by time.Duration) {
		for _, file := range files {
			_ = os.Chtimes(file, time.Time{}, time.Now().Add(-by))
		}
	}
	age(25 * time.Hour)
	p.Hears("get_weather", `{"place": "Lisbon"}`, "The weather service cannot be reached: you seem to be offline. "+
		"In Lisbon, Portugal, today: rain, high 16°C, low 1°C, 85% chance of rain. This forecast is 1 day and 1 hour old.")
	p.Hears("get_weather", `{"place": "Bath"}`, "!the weather service cannot be reached: you seem to be offline")
	age(20 * 24 * time.Hour)
	p.Hears("get_weather", `{"place": "Lisbon"}`, "!the weather service cannot be reached: you seem to be offline")
}

func TestTheOfflineSetting(t *testing.T) {
	p, m := start(t, "offline = true", "")
	p.Hears("get_weather", `{"place": "Lisbon"}`, "!…set to be offline…")
	if requests, _ := m.seen(); requests != 0 {
		t.Errorf("%d requests were made", requests)
	}
}

// New York's clocks went forward on Sunday, March 14. The service still writes that day in winter time.
func TestTimesAfterAChangeOfTheClocks(t *testing.T) {
	p, m := start(t, "", "")
	answer := forecast()
	answer["timezone"], answer["utc_offset_seconds"] = "America/New_York", -5*3600
	encoded, _ := json.Marshal(answer)
	m.fail(string(encoded))
	for range 2 { // the second time, from the cache
		p.Hears("get_weather", `{"place": "40.7, -74.0", "when": "on Saturday", "about": "sunset"}`, "…sunset at 6:38 PM.…")
		p.Hears("get_weather", `{"place": "40.7, -74.0", "when": "on Sunday", "about": "sunset"}`, "…sunset at 7:38 PM.…")
		p.Hears("get_weather", `{"place": "40.7, -74.0", "when": "on Sunday at 4 pm"}`, "…at 4 PM: overcast, 15°C.…")
		p.Hears("get_weather", `{"place": "40.7, -74.0", "when": "on Sunday morning"}`, "…from 6 AM to 11 AM: overcast, high 10°C, low 5°C.…")
	}
}
