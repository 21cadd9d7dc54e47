package testbed

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// FilesWith lists the files of the home that hold the text.
func (p *Pipit) FilesWith(text string) (found []string) {
	root := filepath.Dir(p.Home.ConfigFile)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
				found = append(found, strings.TrimPrefix(path, root+"/"))
			}
		}
		return nil
	})
	return found
}
