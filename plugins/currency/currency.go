// Package currency is the plugin that converts money at the European Central Bank's daily
// reference rates, which it gets from Frankfurter. It always fetches the whole table, so nothing of a request leaves the device.
package currency

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"

	"pipit/plugins/internal/webapi"
	"pipit/plugins/sdk"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
	//go:embed en.currencies.txt
	currencyNames string
)

const (
	usualURL = "https://api.frankfurter.dev"
	// The rates change once on each working day.
	freshFor = 3 * time.Hour
)

// New makes the plugin.
func New() *sdk.Plugin {
	var names []string
	for _, c := range currencies() {
		names = append(names, slices.Compact(c.names)...)
	}
	action := sdk.Action{Name: "convert_currency", Effect: sdk.Read, Network: true, Choices: map[string][]string{"from": names, "to": names}}
	return &sdk.Plugin{Name: "currency", Words: words, Requests: requests, Tools: []sdk.Tool{sdk.DefineResolved(action, resolve, convert)}}
}

// currency's names are its code, its singular, its plural and any others.
type currency struct{ names []string }

func (c currency) code() string { return c.names[0] }

func currencies() (all []currency) {
	for line := range strings.Lines(currencyNames) {
		if line[0] != '#' {
			all = append(all, currency{strings.Split(strings.TrimSpace(line), ", ")})
		}
	}
	return all
}

// named is for a name that the schema has passed.
func named(name string) currency {
	all := currencies()
	return all[slices.IndexFunc(all, func(c currency) bool { return slices.Contains(c.names, name) })]
}

// amount has two decimals, or three significant digits if it is small.
func (c currency) amount(value float64) string {
	decimals := 2
	if 0 < value && value < 1 {
		decimals = 2 - int(math.Floor(math.Log10(value)))
	}
	scale := math.Pow10(decimals)
	number := humanize.Commaf(math.Round(value*scale) / scale)
	if _, cents, _ := strings.Cut(number, "."); len(cents) == 1 {
		number += "0"
	}
	if number == "1" {
		return number + " " + c.names[1]
	}
	return number + " " + c.names[2]
}

// table is the price of a euro in each currency.
type table struct {
	Base  string             `json:"base"`
	Date  string             `json:"date"`
	Rates map[string]float64 `json:"rates"`

	Fetched time.Time `json:"fetched"`
}

func (t table) usable() bool {
	_, err := time.Parse(time.DateOnly, t.Date)
	return err == nil && t.Base == "EUR" && len(t.Rates) > 0
}

// latest gives the table that was kept if a new one cannot be had, and says so.
func latest(ctx context.Context, call *sdk.Call) (_ table, isOld bool, err error) {
	var settings struct{ URL string }
	if err := call.Settings(&settings); err != nil {
		return table{}, false, err
	}
	var kept, fetched table
	path := filepath.Join(call.DataFolder(), "rates.json")
	if content, _ := os.ReadFile(path); json.Unmarshal(content, &kept) == nil && kept.usable() && time.Since(kept.Fetched).Abs() < freshFor {
		return kept, false, nil
	}
	err = webapi.Service{Name: call.Say("service"), Base: cmp.Or(settings.URL, usualURL)}.Get(ctx, "/v1/latest", nil, &fetched)
	if err == nil && !fetched.usable() {
		err = call.Fail("unreadable")
	}
	if err != nil && kept.usable() {
		return kept, true, nil
	} else if err != nil {
		return table{}, false, err
	}
	fetched.Fetched, fetched.Rates["EUR"] = time.Now(), 1
	content, _ := json.Marshal(fetched)          // it came from JSON
	_ = renameio.WriteFile(path, content, 0o600) // without it, they are only fetched again
	return fetched, false, nil
}

type params struct {
	Amount *float64 `json:"amount,omitempty" range:"0 1e12"`
	From   string   `json:"from,omitempty"`
	To     string   `json:"to"`
	Price  string   `json:"price,omitempty" slot:"expression" jsonschema:"the amount with its sign, as in $20"`
}

// resolve parts a price into its amount and its currency.
func resolve(_ context.Context, call *sdk.Call, p params) (params, string, error) {
	if p.Price != "" {
		figures := strings.Trim(p.Price, "$£€ ")
		amount, ok := call.Language().ReadNumber(strings.Fields(strings.ToLower(figures)))
		if !ok || amount < 0 {
			return p, "", call.Fail("amount", p.Price)
		}
		p.Amount = &amount
		if at := strings.IndexAny(p.Price, "$£€"); at >= 0 && p.From == "" {
			p.From = string([]rune(p.Price[at:])[0])
		}
	}
	if p.From == "" {
		return p, "", &sdk.Question{Param: "from", Text: call.Say("which")}
	}
	return p, "", nil
}

func convert(ctx context.Context, call *sdk.Call, p params) (sdk.Outcome, error) {
	amount, from, to := *cmp.Or(p.Amount, new(1.0)), named(p.From), named(p.To)
	t, isOld, err := latest(ctx, call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	for _, c := range []currency{from, to} {
		if t.Rates[c.code()] <= 0 {
			return sdk.Outcome{}, call.Fail("no_rate", c.names[2])
		}
	}
	rate := t.Rates[to.code()] / t.Rates[from.code()]
	date, _ := time.Parse(time.DateOnly, t.Date) // usable has parsed it
	reply := call.Say("about", from.amount(amount), to.amount(amount*rate), date.Format(call.Say("date")))
	if isOld {
		reply += " " + call.Say("old")
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"value": amount * rate, "from": from.code(), "to": to.code(), "rate": rate, "date": t.Date}}, nil
}
