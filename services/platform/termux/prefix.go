package termux

import (
	"os"
	"runtime"
	"strings"
)

const defaultPrefix = "/data/data/com.termux/files/usr"

// Prefix is Termux's $PREFIX, or "" outside Termux.
func Prefix() string {
	if prefix := os.Getenv("PREFIX"); strings.HasSuffix(prefix, "com.termux/files/usr") {
		return prefix
	}
	if runtime.GOOS == "android" {
		return defaultPrefix
	}
	return ""
}
