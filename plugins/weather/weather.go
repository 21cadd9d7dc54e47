// Package weather is the plugin that gives Open-Meteo's forecast.
package weather

import (
	"context"
	_ "embed"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/proto/settings"
)

// Open-Meteo's data is under CC BY 4.0, which asks for this credit.
const source, sourceURL = "Open-Meteo.com", "https://open-meteo.com/"

//go:embed en.toml
var words []byte

//go:embed en.requests.toml
var requests []byte

// New makes the plugin.
func New() *sdk.Plugin {
	return &sdk.Plugin{Name: "weather", Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(sdk.Action{Name: "get_weather", Effect: sdk.Read, Network: true}, resolve, getWeather),
	}}
}

type weatherParams struct {
	Place string `json:"place,omitempty" slot:"place"`
	When  string `json:"when,omitempty" slot:"when"`
	About string `json:"about,omitempty" choices:"rain snow temperature wind humidity sunrise sunset"`
	Units string `json:"units,omitempty" choices:"celsius fahrenheit"`
}

type request struct {
	weatherParams
	At   place `json:"at"`
	Link link  `json:"link"`
}

// report is the result: the figures behind the reply, in Units.
type report struct {
	place
	Units      units    `json:"units"`
	Now        *moment  `json:"now,omitempty"`
	Hours      []moment `json:"hours,omitempty"`
	Days       []day    `json:"days,omitempty"`
	Cached     bool     `json:"cached"`
	AgeSeconds int      `json:"age_seconds"`
	Source     string   `json:"source"`
	URL        string   `json:"url"`
}

func resolve(ctx context.Context, call *sdk.Call, params weatherParams) (request, string, error) {
	var config settings.Weather
	if err := call.Settings(&config); err != nil {
		return request{}, "", err
	}
	var way link
	at, err := way.locate(ctx, call, config, params.Place)
	return request{params, at, way}, "", err
}

func getWeather(ctx context.Context, call *sdk.Call, asked request) (sdk.Outcome, error) {
	var config settings.Weather
	if err := call.Settings(&config); err != nil {
		return sdk.Outcome{}, err
	}
	result := report{place: asked.At, Units: unitsFor(asked.Units, config.Units, asked.At.CountryCode), Source: source, URL: sourceURL}
	known, err := asked.Link.fetchForecast(ctx, call, config, asked.At, result.Units)
	if err != nil {
		return sdk.Outcome{}, err
	}
	result.Cached, result.AgeSeconds = known.cached, int(known.age.Seconds())
	if call.IsOneOf(asked.When, "words_for_today") {
		asked.When = ""
	}
	wanted, ok := spanOf(asked.When, known.now())
	if !ok {
		return sdk.Outcome{}, call.Fail("which_day", asked.When)
	}
	if known.fill(&result, wanted); result.Now == nil && len(result.Hours)+len(result.Days) == 0 {
		if known.failure != nil {
			return sdk.Outcome{}, known.failure
		}
		return sdk.Outcome{}, call.Fail("no_forecast")
	}
	sentences := wording{call, result, known.now()}.answer(asked.About, wanted)
	if known.failure != nil {
		sentences = append([]string{call.Language().Sentence(known.failure.Error())}, sentences...)
	}
	if known.cached {
		sentences = append(sentences, call.Say("age", ageInWords(call, known.age)))
	}
	// The place's name is the geocoder's text.
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: result, Untrusted: asked.At.Name != ""}, nil
}

func ageInWords(call *sdk.Call, age time.Duration) string {
	switch {
	case age < time.Minute:
		return call.Say("under_a_minute")
	case age < 2*time.Hour:
		return call.Language().Duration(age.Truncate(time.Minute))
	}
	return call.Language().Duration(age.Round(time.Hour))
}
