package currency_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"pipit/plugins/currency"
	"pipit/plugins/sdk/sdktest"
)

func TestRatesComeWithTheirDate(t *testing.T) {
	var asked []string
	answer := `{"base": "EUR"}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.String())
		fmt.Fprint(w, answer)
	}))
	defer server.Close()
	host := sdktest.New(t, currency.New())
	host.Configure(`{"url": "` + server.URL + `"}`)
	host.Expect("convert_currency", `{"from": "euro", "to": "yen"}`, "the service for exchange rates gave an answer that I cannot read")

	answer = `{"amount": 1.0, "base": "EUR", "date": "2026-03-17", "rates": {"GBP": 0.8, "JPY": 160, "USD": 1.25}}`
	const rate = ", at the European Central Bank's rate of March 17, 2026."
	host.Expect("convert_currency", `{"amount": 50, "from": "euros", "to": "dollars"}`, "50 euros is about 62.50 US dollars"+rate)
	host.Expect("convert_currency", `{"amount": 1234.5, "from": "quid", "to": "JPY"}`, "1,234.50 British pounds is about 246,900 Japanese yen"+rate)
	host.Expect("convert_currency", `{"price": "£1,000.50", "to": "euros"}`, "1,000.50 British pounds is about 1,250.63 euros"+rate)
	host.Expect("convert_currency", `{"price": "20", "to": "euros"}`, "From which currency?")
	host.Expect("convert_currency", `{"from": "yen", "to": "euro"}`, "1 Japanese yen is about 0.00625 euros"+rate)
	host.Expect("convert_currency", `{"from": "euro", "to": "dirhams"}`, "the European Central Bank gives no rate for UAE dirhams")
	if fmt.Sprint(asked) != "[/v1/latest /v1/latest]" {
		t.Errorf("the server was asked %q", asked)
	}

	server.Close()
	old := `{"base": "EUR", "date": "2026-03-17", "rates": {"EUR": 1, "USD": 2}, "fetched": "2026-03-18T00:00:00Z"}`
	if err := os.WriteFile(filepath.Join(host.Folder, "rates.json"), []byte(old), 0o600); err != nil {
		t.Fatal(err)
	}
	host.Expect("convert_currency", `{"from": "euro", "to": "USD"}`, "1 euro is about 2 US dollars"+rate+" I could get nothing newer.")
}
