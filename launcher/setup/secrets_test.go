package setup

import (
	"strings"
	"testing"

	"pipit/clients/testbed"
)

func TestConfigGetHidesKeys(t *testing.T) {
	p := testbed.New(t, `offline = true
[llm]
endpoint = "http://me:aaa111@box.example:8080/v1"
[web]
searxng_url = "https://bbb222@search.example/?token=ccc333"
[mail]
password_command = "echo ddd444"
password_file = "/some/file"
[feeds.sources.rate]
url = "https://rates.example/v6/9f8eee555d7c6b5a4f3e/latest?pair=EURUSD&appid=fff666"
[feeds.sources.river]
url = "https://river.example/level.json?station=Leeds"
headers = { X-Station = "ggg777" }
[feeds.sources.boiler]
command = "curl -H 'Authorization: Bearer hhh888' https://home.example"
[plugins.hub]
topic = "https://push.example/plover"
api_token = "iii999"
hooks = ["https://hub.example/api/webhook/jjj000", { url = "https://hub.example/#key=kkk111", secret = "lll222" }]
`)
	secrets := strings.Fields("aaa111 bbb222 ccc333 ddd444 eee555 fff666 ggg777 hhh888 iii999 jjj000 kkk111 lll222 plover")
	printed := []string{p.Must("config", "get")}
	for key := range strings.FieldsSeq("llm feeds.sources plugins llm.endpoint web.searxng_url feeds.sources.rate.url plugins.hub.hooks") {
		printed = append(printed, p.Must("config", "get", key))
	}
	shown := strings.Join(printed, "")
	revealed := p.Must("config", "get", "--reveal")
	for _, secret := range secrets {
		if strings.Contains(shown, secret) || !strings.Contains(revealed, secret) {
			t.Errorf("%s is shown without --reveal, or not with it", secret)
		}
	}
	for _, want := range []string{"http://HIDDEN@box.example:8080/v1", "/some/file", "https://api.open-meteo.com", "/v6/HIDDEN/latest?pair=EURUSD&appid=HIDDEN"} {
		if !strings.Contains(shown, want) {
			t.Errorf("%s is not in\n%s", want, shown)
		}
	}
	for key, want := range map[string]string{"feeds.sources.river.url": "https://river.example/level.json?station=Leeds", "feeds.sources.river.headers.X-Station": "ggg777"} {
		if got := p.Must("config", "get", key); got != want+"\n" {
			t.Errorf("by name, %s is %q", key, got)
		}
	}
}
