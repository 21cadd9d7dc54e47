package config

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Hidden stands for what is left out.
const Hidden = "HIDDEN"

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	secretName = lazily(`(?i)key|token|secret|pass|pwd|auth|sig|cred|cookie|session|bearer|jwt|app_?id|^(k|pw|pin|code|hash)$`)
	// An address's scheme, login, host, path, and query or fragment.
	address   = lazily(`([a-zA-Z][a-zA-Z0-9+.-]*://)([^\s/?#]*@)?([^\s/?#"']*)([^\s?#"']*)([?#][^\s"']*)?`)
	parameter = lazily(`[^?#&]+`)
)

// MayBeSecret reports whether a setting is, by its name, one that holds a key or a password. A command line often does.
func MayBeSecret(setting Setting) bool {
	name := strings.ToLower(setting.Key[len(setting.Key)-1])
	if _, isSwitch := setting.Value.(bool); isSwitch || setting.Value == "" || strings.HasSuffix(name, "_file") {
		return false
	}
	return name == "command" || slices.Contains(setting.Key, "headers") || secretName().MatchString(name)
}

// WithoutKeys hides the logins and keys in a value's addresses. With hideAll it hides the whole
// path and every value of a query, since a key can go by any name and look like a word.
func WithoutKeys(value any, hideAll bool) any {
	switch value := value.(type) {
	case string:
		return address().ReplaceAllStringFunc(value, func(found string) string { return hideInAddress(found, hideAll) })
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = WithoutKeys(item, hideAll)
		}
		return items
	case map[string]any: // a table within a list
		table := map[string]any{}
		for name, item := range value {
			table[name] = WithoutKeys(item, hideAll)
			if MayBeSecret(Setting{Key{name}, item}) {
				table[name] = Hidden
			}
		}
		return table
	}
	return value
}

func hideInAddress(found string, hideAll bool) string {
	parts := address().FindStringSubmatch(found)
	scheme, login, host, path, query := parts[1], parts[2], parts[3], parts[4], parts[5]
	if login != "" {
		login = Hidden + "@" // a token is often given as the user's name
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if looksRandom(segment) || i > 0 && segment != "" && namesNextSegment(segments[i-1]) {
			segments[i] = Hidden
		}
	}
	if hideAll && strings.Trim(path, "/") != "" {
		segments = []string{"", Hidden}
	}
	query = parameter().ReplaceAllStringFunc(query, func(pair string) string {
		name, value, named := strings.Cut(pair, "=")
		switch {
		case !named && (hideAll || looksRandom(pair)):
			return Hidden
		case value != "" && (hideAll || secretName().MatchString(name) || looksRandom(value)):
			return name + "=" + Hidden
		}
		return pair
	})
	return scheme + login + host + strings.Join(segments, "/") + query
}

func namesNextSegment(segment string) bool {
	return slices.Contains([]string{"key", "apikey", "api_key", "token", "secret", "webhook"}, strings.ToLower(segment))
}

// looksRandom holds for text with a long run of letters and digits that is no word, or for a long mix of the two.
func looksRandom(text string) bool {
	const shortestMixed, shortestKey = 10, 20
	isMixed := func(text string) bool {
		return strings.ContainsFunc(text, unicode.IsDigit) && strings.ContainsFunc(text, unicode.IsLetter)
	}
	runs := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return len(text) >= shortestKey && isMixed(text) ||
		slices.ContainsFunc(runs, func(run string) bool { return len(run) >= shortestKey || len(run) >= shortestMixed && isMixed(run) })
}
