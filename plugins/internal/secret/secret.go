// Package secret reads a password or a token from a file that only its owner may read.
package secret

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const mostBytes = 4096

// Read gives the file's first line. The path may begin with ~/, and what names the secret in an error.
func Read(path, what string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("the %s file cannot be read: %w", what, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users can read the %s file: run `chmod 600 %s`", what, path)
	}
	text, err := io.ReadAll(io.LimitReader(file, mostBytes))
	if err != nil {
		return "", fmt.Errorf("the %s file cannot be read: %w", what, err)
	}
	return FirstLine(text, what)
}

// FirstLine is for a secret that a command has printed.
func FirstLine(text []byte, what string) (string, error) {
	line, _, _ := strings.Cut(strings.TrimPrefix(string(text), "\ufeff"), "\n")
	if line = strings.TrimSuffix(line, "\r"); line == "" {
		return "", fmt.Errorf("the %s is empty: it must be on the first line", what)
	}
	return line, nil
}
