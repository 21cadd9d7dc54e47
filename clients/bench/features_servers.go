package bench

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"

	"pipit/clients/bench/mailhost"
)

// loopback serves weather, Wikipedia and mail, so that the times are pipit's own and not a network's.
type loopback struct {
	config string // the part of config.toml that leads here
	size   atomic.Int64
	mail   *mailhost.Host
}

func (r *run) loopbackServices() (*loopback, error) {
	mail, err := mailhost.Start(mailhost.TLS, func(*smtp.Conn) smtp.Session { return mailhost.Discard{} })
	if err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, mail.Close)
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, func() { _ = listener.Close() })
	l := &loopback{mail: mail, config: fmt.Sprintf(`weather = { forecast_url = %q, geocoding_url = %[1]q }
web.wikipedia_url = %[1]q
plugins.currency.url = %[1]q
mail = { address = %q, password_command = "echo %s", imap = %q, smtp = %q, ca_file = %q }
`, "http://"+listener.Addr().String(), mailhost.Address, mailhost.Password, mail.IMAP, mail.SMTP, mail.CAFile)}
	go func() { _ = http.Serve(listener, l) }()
	return l, nil
}

// grow gives the page 20 sentences, and the inbox 100 unread messages, for each unit of size.
func (l *loopback) grow(size int) error {
	for i := 100 * int(l.size.Swap(int64(size))); i < 100*size; i++ {
		message := fmt.Sprintf("From: sender%d@example.org\nSubject: Crate %[1]d\n\n%s", i, strings.Repeat("It has come.\n", 100))
		if err := l.mail.Deliver("INBOX", time.Now(), message); err != nil {
			return err
		}
	}
	return nil
}

// ServeHTTP gives a forecast, or else one object that is a place, exchange rates, a search's hits and a page at once.
func (l *loopback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now := time.Now().UTC()
	columns := func(count int, step time.Duration, layout, names string) map[string][]any {
		all := map[string][]any{}
		for i := range count {
			all["time"] = append(all["time"], now.Truncate(24*time.Hour).Add(time.Duration(i)*step).Format(layout))
			for name := range strings.SplitSeq(names, ",") {
				if name != "" && !strings.HasPrefix(name, "sun") {
					all[name] = append(all[name], i%4)
				}
			}
		}
		return all
	}
	const minutes = "2006-01-02T15:04"
	answer := map[string]any{
		"results": []any{map[string]any{"name": "Leeds", "latitude": 53.8, "longitude": -1.55, "country_code": "GB"}},
		"base":    "EUR", "date": now.Format(time.DateOnly), "rates": map[string]float64{"USD": 1.25},
		"pages": []any{map[string]any{"key": "Meadow_pipit"}},
		"type":  "standard", "extract": strings.Repeat("The meadow pipit is a small brown bird that nests on the ground in open country. ", 20*int(l.size.Load())),
	}
	if query := r.URL.Query(); query.Has("hourly") {
		answer = map[string]any{
			"current": map[string]any{"time": now.Format(minutes), "temperature_2m": 11.6, "weather_code": 1},
			"hourly":  columns(16*24, time.Hour, minutes, query.Get("hourly")), "daily": columns(16, 24*time.Hour, time.DateOnly, query.Get("daily")),
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}
