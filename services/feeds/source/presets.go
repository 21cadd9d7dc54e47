package source

import (
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/settings"
	"pipit/services/feeds/clean"
)

func presets(config settings.Feeds) map[string][]*feedsv1.Source {
	coin := func(kraken, coinbase string) []*feedsv1.Source {
		return []*feedsv1.Source{
			// Kraken renames the pair in its answer, XBTUSD to XXBTZUSD for one.
			{Url: strings.TrimRight(config.KrakenURL, "/") + "/0/public/Ticker?pair=" + kraken + "USD", Path: "result.*.c.0", Unit: "dollars", Decimal: clean.Point},
			{Url: strings.TrimRight(config.CoinbaseURL, "/") + "/v2/prices/" + coinbase + "-USD/spot", Path: "data.amount", Unit: "dollars", Decimal: clean.Point},
		}
	}
	battery := func(field, unit string) []*feedsv1.Source {
		return []*feedsv1.Source{{Command: "termux-battery-status", Path: field, Unit: unit, Every: durationpb.New(5 * time.Minute)}}
	}
	return map[string][]*feedsv1.Source{
		"bitcoin": coin("XBT", "BTC"), "ethereum": coin("ETH", "ETH"), "solana": coin("SOL", "SOL"),
		"battery": battery("percentage", "percent"), "battery-temperature": battery("temperature", "°C"),
	}
}

// Presets lists their names.
func Presets() []string { return slices.Sorted(maps.Keys(presets(settings.Feeds{}))) }

// Named gives the source of this name in config.toml or else the preset's, in the order to try them.
func Named(name string, config settings.Feeds) []*feedsv1.Source {
	for key, s := range config.Sources {
		if strings.EqualFold(key, name) {
			source := &feedsv1.Source{
				Url: s.URL, File: s.File, Command: s.Command, Path: s.Path, Selector: s.Selector, Attribute: s.Attribute, Pattern: s.Pattern,
				Table: s.Table, Column: s.Column, Time: s.Time, Where: s.Where, Decimal: s.Decimal, Dates: s.Dates, Credit: s.Credit, Zone: s.Zone,
				Unit: s.Unit, Min: s.Min, Max: s.Max, Headers: s.Headers,
			}
			if s.Every != nil {
				source.Every = durationpb.New(s.Every.Duration)
			}
			return []*feedsv1.Source{source}
		}
	}
	return presets(config)[strings.ToLower(name)]
}
