package child

import (
	"os"
	"slices"
	"strings"
)

// CleanEnvironment keeps what programs need to run, on Android too, and none of the user's tokens.
func CleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		family, _, _ := strings.Cut(name, "_")
		return !slices.Contains([]string{"PATH", "HOME", "USER", "LANG", "TZ", "TMPDIR", "PREFIX", "LD_PRELOAD", "PYTHONPATH", "XDG_RUNTIME_DIR", "ANDROID_ROOT", "ANDROID_DATA"}, name) &&
			family != "LC" && family != "TERMUX" && !strings.HasSuffix(name, "CLASSPATH") && (family != "ANDROID" || !strings.HasSuffix(name, "_ROOT"))
	})
}
