// Package installed finds pipit's own executables and libraries, which lie in one folder.
package installed

import (
	"os"
	"path/filepath"
	"strings"
)

// Path gives the path of a file beside the running executable.
func Path(name string) string {
	self, err := os.Executable()
	if err != nil {
		return name
	}
	return filepath.Join(filepath.Dir(self), name)
}

// LibraryEnv is the environment variable that puts pipit's copy of the native libraries
// before any other, such as a packaged llama.cpp whose structs differ.
func LibraryEnv() string {
	return "LD_LIBRARY_PATH=" + strings.TrimSuffix(Path("lib")+":"+os.Getenv("LD_LIBRARY_PATH"), ":")
}
