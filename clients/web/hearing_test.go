package web_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

func TestARecordingIsMendedAndHasALimit(t *testing.T) {
	testbed.Model(t, "vosk-en-us")
	p := testbed.New(t, "offline = true")
	p.OnPhone().Set("contacts", `[{"name": "Priya", "number": "5550101"}]`)
	p.Use("make_call", `{"to": "nobody"}`) // lists the contacts
	address := serve(t, p).address + "api/recordings"
	hear := func(rate, samples string) string {
		response, err := http.Post(address+"?rate="+rate, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		var line struct{ ID, Text, Error string }
		lines := json.NewDecoder(response.Body)
		_ = lines.Decode(&line)
		call(t, "POST", address+"/"+line.ID, samples, nil)
		call(t, "POST", address+"/"+line.ID, "", nil)
		for lines.Decode(&line) == nil {
		}
		return line.Error + line.Text
	}
	wav, _ := os.ReadFile(testbed.Speech(t, "call Priya"))
	if heard := hear("16000", string(wav[44:])); heard != "call priya" {
		t.Errorf("it heard %q", heard)
	}
	if heard := hear("8000", strings.Repeat("\x00\x00", 8000*120+1)); !strings.Contains(heard, "the limit is two minutes") {
		t.Errorf("past the limit: %q", heard)
	}
}
