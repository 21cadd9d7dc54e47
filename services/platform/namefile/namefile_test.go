package namefile_test

import (
	"os"
	"path/filepath"
	"testing"

	"pipit/services/platform/namefile"
)

func TestTheFileIsReplacedOnlyWhenItDiffers(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "garden")
	path := filepath.Join(folder, "bed.names.txt")
	keep := func(want string, names ...string) os.FileInfo {
		t.Helper()
		namefile.Keep(folder, "bed", names)
		text, _ := os.ReadFile(path)
		info, err := os.Stat(path)
		if err != nil || string(text) != want {
			t.Fatalf("%q is kept as %q (%v)", names, text, err)
		}
		return info
	}
	first := keep("roses\nherb bed\n", "roses", " ", "herb\nbed")
	if err := os.WriteFile(path+".new", []byte("left by a kill"), 0o600); err != nil {
		t.Fatal(err)
	}
	if !os.SameFile(first, keep("roses\nherb bed\n", "roses", "herb bed")) {
		t.Error("the same names were written again")
	}
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
	keep("")
}
