//go:build homeassistant

package home_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	"pipit/clients/testbed"
)

const realAddress = "http://127.0.0.1:8123"

// TestTheRealOne is run by `make test-home-assistant`, in a network of its own.
func TestTheRealOne(t *testing.T) {
	folder := os.Getenv("PIPIT_HOME_ASSISTANT")
	if folder == "" {
		t.Fatal("run `make test-home-assistant`")
	}
	token := longLivedToken(t, filepath.Join(folder, "token"))
	admin := logIn(t, token)
	admin.furnish()
	recorder := record(t, realAddress, token)
	liveIn(t, recorder.URL, func() { admin.expose(false, "lock.front_door") })
	if os.Getenv("RECORD") != "" && !t.Failed() {
		recorder.save(t)
	}
}

// longLivedToken makes the first user, and then a token as the manual tells a user to.
func longLivedToken(t *testing.T, kept string) string {
	if token, err := os.ReadFile(kept); err == nil {
		return string(token)
	}
	post := func(path, contentType, body string) gjson.Result {
		response, err := http.Post(realAddress+path, contentType, strings.NewReader(body))
		if err != nil {
			return gjson.Result{}
		}
		defer response.Body.Close()
		var answer bytes.Buffer
		_, _ = answer.ReadFrom(response.Body)
		return gjson.Parse(answer.String())
	}
	var code string
	for deadline := time.Now().Add(10 * time.Minute); code == "" && time.Now().Before(deadline); time.Sleep(time.Second) {
		user := `{"name": "Test", "username": "test", "password": "only for a test", "language": "en", "client_id": "` + realAddress + `/"}`
		code = post("/api/onboarding/users", "application/json", user).Get("auth_code").String()
	}
	form := url.Values{"grant_type": {"authorization_code"}, "code": {code}, "client_id": {realAddress + "/"}}
	brief := post("/auth/token", "application/x-www-form-urlencoded", form.Encode()).Get("access_token").String()
	token := logIn(t, brief).ask(`"type": "auth/long_lived_access_token", "client_name": "pipit", "lifespan": 1`).String()
	if err := os.WriteFile(kept, []byte(token), 0o600); err != nil {
		t.Fatal(err)
	}
	return token
}

// administrator does what a user does in Home Assistant's own pages.
type administrator struct {
	t      *testing.T
	socket *websocket.Conn
	lastID int
}

func logIn(t *testing.T, token string) *administrator {
	socket, _, err := websocket.Dial(t.Context(), realAddress+"/api/websocket", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	a := &administrator{t: t, socket: socket}
	a.read()
	if err := wsjson.Write(t.Context(), socket, map[string]string{"type": "auth", "access_token": token}); err != nil || a.read().Get("type").String() != "auth_ok" {
		t.Fatalf("no login: %v", err)
	}
	return a
}

func (a *administrator) read() gjson.Result {
	_, message, err := a.socket.Read(a.t.Context())
	if err != nil {
		a.t.Fatal(err)
	}
	return gjson.ParseBytes(message)
}

// ask sends the fields of a command. Making what is there already fails, and does no harm.
func (a *administrator) ask(fields string) gjson.Result {
	a.lastID++
	if err := a.socket.Write(a.t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"id": %d, %s}`, a.lastID, fields)); err != nil {
		a.t.Fatal(err)
	}
	answer := a.read()
	if !answer.Get("success").Bool() {
		a.t.Logf("%s: %s", fields, answer.Get("error"))
	}
	return answer.Get("result")
}

func (a *administrator) expose(exposed bool, ids ...string) {
	listed, _ := json.Marshal(ids)
	a.ask(fmt.Sprintf(`"type": "homeassistant/expose_entity", "assistants": ["conversation"], "entity_ids": %s, "should_expose": %t`, listed, exposed))
}

// furnish makes a small house of the demo devices.
func (a *administrator) furnish() {
	testbed.Eventually(a.t, "Home Assistant has started", func() bool {
		time.Sleep(time.Second)
		return a.ask(`"type": "get_config"`).Get("state").String() == "RUNNING"
	})
	var all []string
	for id := range a.ask(`"type": "homeassistant/expose_entity/list"`).Get("exposed_entities").Map() {
		all = append(all, id)
	}
	a.expose(false, all...)
	a.expose(true, strings.Fields(`light.bed_light light.ceiling_lights light.kitchen_lights switch.decorative_lights fan.living_room_fan climate.heatpump
		climate.hvac lock.front_door lock.kitchen_door lock.poorly_installed_door cover.garage_door cover.hall_window alarm_control_panel.security
		sensor.outside_temperature binary_sensor.basement_floor_wet scene.movie_time scene.leaving`)...)
	a.ask(`"type": "config/floor_registry/create", "name": "Upstairs"`)
	a.ask(`"type": "config/area_registry/update", "area_id": "bedroom", "floor_id": "upstairs", "aliases": ["back room"]`)
	a.ask(`"type": "config/entity_registry/update", "entity_id": "light.bed_light", "aliases": [null, "Lamp 2"]`)
	for id, area := range map[string]string{"light.bed_light": "bedroom", "light.ceiling_lights": "bedroom", "climate.hvac": "living_room"} {
		hardware := a.ask(fmt.Sprintf(`"type": "config/entity_registry/get", "entity_id": %q`, id)).Get("device_id")
		a.ask(fmt.Sprintf(`"type": "config/device_registry/update", "area_id": %q, "device_id": %q`, area, hardware))
	}
	for _, call := range [][3]string{
		{"light", "turn_off", `{"entity_id": "all"}`}, {"fan", "turn_off", `{"entity_id": "fan.living_room_fan"}`},
		{"switch", "turn_on", `{"entity_id": "switch.decorative_lights"}`}, {"lock", "lock", `{"entity_id": "lock.front_door"}`},
		{"cover", "close_cover", `{"entity_id": "cover.garage_door"}`}, {"climate", "set_hvac_mode", `{"entity_id": "climate.hvac", "hvac_mode": "off"}`},
	} {
		a.ask(fmt.Sprintf(`"type": "call_service", "domain": %q, "service": %q, "service_data": %s`, call[0], call[1], call[2]))
	}
}
