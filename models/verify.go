package models

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pipit/services/platform/child"
	"pipit/services/platform/installed"
)

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// hashTree hashes a file, or each file under a folder.
func hashTree(root string) (map[string]string, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	sums := map[string]string{}
	return sums, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			name, _ := filepath.Rel(root, path)
			sums[name], err = hashFile(path)
		}
		return err
	})
}

// Verify compares a model with the checksums of its installation, then runs it. It returns what it saw.
func (m Model) Verify(ctx context.Context) (string, error) {
	if err := m.present(); err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(m.SHA256)) {
		path := filepath.Join(m.Path, name)
		if sum, err := hashFile(path); err != nil {
			return "", err
		} else if sum != m.SHA256[name] {
			return "", fmt.Errorf("%s has changed since it was installed: run `pipit models rm %s`, then pull or add it again", path, m.Name)
		}
	}
	return m.selfCheck(ctx)
}

// selfCheck has the executable that links the model's library load it and produce something.
func (m Model) selfCheck(ctx context.Context) (string, error) {
	program, check := "pipit-llm", "check"
	switch m.Kind {
	case Speech:
		program = "pipit-stt"
	case Dictation:
		program = "pipit-whisper"
	case Voice:
		program = "pipit-piper"
	case Reader, Reranker:
		check = "check-reader"
	}
	report, err := native(ctx, program, check, m.Path)
	if err != nil {
		return "", fmt.Errorf("%s does not work as a %s model: %w", m.Path, m.Kind, err)
	}
	return report, nil
}

func native(ctx context.Context, program string, args ...string) (string, error) {
	var output bytes.Buffer
	cmd := child.Command(ctx, installed.Path(program), args...)
	cmd.Stdout, cmd.Env = &output, append(cmd.Environ(), installed.LibraryEnv())
	err := child.Run(cmd)
	return strings.TrimSpace(output.String()), err
}
