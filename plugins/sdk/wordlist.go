package sdk

import (
	"slices"
	"strings"
)

// IsOneOf reports whether text, in any case, is among the lower-case alternatives that a reply's key lists as "one|other".
func (c *Call) IsOneOf(text, key string) bool {
	return slices.Contains(strings.Split(c.Say(key), "|"), strings.ToLower(text))
}
