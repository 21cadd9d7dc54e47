package settings

// Weather is the [weather] section.
type Weather struct {
	// Home is a place's name, or "latitude, longitude". It serves when the phone gives no location.
	Home string `toml:"home"`
	// Units of "auto" follow the time zone, then the locale, then the place asked about.
	Units        string `toml:"units" choices:"auto metric imperial uk"`
	ForecastURL  string `toml:"forecast_url"`
	GeocodingURL string `toml:"geocoding_url"`
}

func defaultWeather() Weather {
	return Weather{Units: "auto", ForecastURL: "https://api.open-meteo.com", GeocodingURL: "https://geocoding-api.open-meteo.com"}
}

// Web is the [web] section.
type Web struct {
	WikipediaURL string `toml:"wikipedia_url"`
	// SearXNGURL, if set, is asked in place of Wikipedia.
	SearXNGURL string `toml:"searxng_url"`
	// Contact, an address or a URL, goes in the User-Agent. Wikipedia allows more requests with one.
	Contact string `toml:"contact"`
}

func defaultWeb() Web { return Web{WikipediaURL: "https://en.wikipedia.org"} }

// Mail is the [mail] section. The password is no setting, since settings travel in a plugin's environment.
type Mail struct {
	Address string `toml:"address"`
	// Name is the sender's name in mail that is sent.
	Name string `toml:"name"`
	// Username is the address unless it is set.
	Username string `toml:"username"`
	// PasswordFile must be closed to other users.
	PasswordFile string `toml:"password_file"`
	// PasswordCommand is run by the shell, and prints the password on its first line.
	PasswordCommand string `toml:"password_command"`
	// IMAP and SMTP are "host" or "host:port". Without a port, 993 or 465 is tried, and then 143 or 587.
	IMAP string `toml:"imap"`
	SMTP string `toml:"smtp"`
	// A security of "auto" is STARTTLS on ports 25, 143 and 587, and TLS on any other.
	IMAPSecurity string `toml:"imap_security" choices:"auto tls starttls"`
	SMTPSecurity string `toml:"smtp_security" choices:"auto tls starttls"`
	// CAFile holds the PEM certificates to trust in place of the system's.
	CAFile  string `toml:"ca_file"`
	Mailbox string `toml:"mailbox"`
	// Contacts gives addresses by the names that are said for them.
	Contacts map[string]string `toml:"contacts"`
}

func defaultMail() Mail { return Mail{IMAPSecurity: "auto", SMTPSecurity: "auto", Mailbox: "INBOX"} }
