package settings

import "strings"

// ClientOf gives the client that a conversation belongs to: "web" for "web:shop", "web#tab2" or "web-2".
func ClientOf(conversation string) string {
	if end := strings.IndexAny(conversation, ":-#"); end >= 0 {
		return conversation[:end]
	}
	return conversation
}
