package settings

// Page is the [page] section.
type Page struct {
	// Port is on 127.0.0.1; 0 takes any that is free.
	Port int `toml:"port" range:"0 65535"`
}

func defaultPage() Page { return Page{Port: 7474} }
