package settings

// Feeds is the [feeds] section.
type Feeds struct {
	Offline bool `toml:"-"`
}

func defaultFeeds() Feeds { return Feeds{} }
