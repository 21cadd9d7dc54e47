package settings

import "strings"

// HomeAssistant is the [home_assistant] section. The token is no setting, since settings travel in a plugin's environment.
type HomeAssistant struct {
	// URL is where it is reached. Without one, there are no actions for the home.
	URL string `toml:"url"`
	// TokenFile holds an administrator's long-lived token, and must be closed to other users.
	TokenFile string `toml:"token_file"`
}

// Address takes a bare host, as people type it, to be on Home Assistant's usual port.
func (h HomeAssistant) Address() string {
	switch host := strings.TrimRight(h.URL, "/"); {
	case strings.Contains(h.URL, "://"):
		return h.URL
	case strings.Contains(host, ":"):
		return "http://" + host
	default:
		return "http://" + host + ":8123"
	}
}
