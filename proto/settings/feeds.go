package settings

import (
	"fmt"
	"time"
)

// Feeds is the [feeds] section.
type Feeds struct {
	// KeepDays is the age at which readings are deleted; 0 is never.
	KeepDays int `toml:"keep_days" range:"0 100000"`
	// Timeout bounds one poll of a URL or command.
	Timeout Duration `toml:"timeout"`
	// Cooldown is the least time between two alerts of a rule that sets none.
	Cooldown Duration `toml:"cooldown"`
	// Speak and Notify are the ways that an alert is told.
	Speak  bool `toml:"speak"`
	Notify bool `toml:"notify"`
	// DigestAt is when a digest of every feed is written each day, as "08:00"; empty is never.
	DigestAt     DigestTime `toml:"digest_at"`
	DigestFormat string     `toml:"digest_format" choices:"markdown html csv json"`
	// DigestFolder is where; empty is "digests" in the state folder.
	DigestFolder string `toml:"digest_folder"`
	// KrakenURL and CoinbaseURL are where the presets get their prices.
	KrakenURL   string `toml:"kraken_url"`
	CoinbaseURL string `toml:"coinbase_url"`
	// Sources are what `pipit feeds add NAME` can follow, beside the presets.
	Sources map[string]FeedSource `toml:"sources"`

	Offline bool `toml:"-"`
}

// FeedSource is one [feeds.sources.NAME] table. Source in feeds.proto describes the fields.
type FeedSource struct {
	URL       string            `toml:"url"`
	File      string            `toml:"file"`
	Command   string            `toml:"command"`
	Path      string            `toml:"path"`
	Selector  string            `toml:"selector"`
	Attribute string            `toml:"attribute"`
	Pattern   string            `toml:"pattern"`
	Table     string            `toml:"table"`
	Column    string            `toml:"column"`
	Time      string            `toml:"time"`
	Where     string            `toml:"where"`
	Decimal   string            `toml:"decimal"`
	Dates     string            `toml:"dates"`
	Credit    string            `toml:"credit"`
	Zone      string            `toml:"zone"`
	Every     *Duration         `toml:"every"`
	Unit      string            `toml:"unit"`
	Min       *float64          `toml:"min"`
	Max       *float64          `toml:"max"`
	Headers   map[string]string `toml:"headers"`
}

// DigestTime is a time of day written as "08:00", or empty.
type DigestTime struct{ Clock string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *DigestTime) UnmarshalText(text []byte) error {
	if _, err := time.Parse("15:04", string(text)); err != nil && len(text) > 0 {
		return fmt.Errorf(`%q is not a time of day: write it like "08:00"`, text)
	}
	d.Clock = string(text)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d DigestTime) MarshalText() ([]byte, error) { return []byte(d.Clock), nil }

func defaultFeeds() Feeds {
	return Feeds{
		Timeout: Duration{20 * time.Second}, Cooldown: Duration{10 * time.Minute}, Speak: true, Notify: true, DigestFormat: "markdown",
		KrakenURL: "https://api.kraken.com", CoinbaseURL: "https://api.coinbase.com",
	}
}
