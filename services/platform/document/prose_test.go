package document

import (
	"errors"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestOnlyTheProseIsRead(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/prose.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range cases.Files {
		want, content, _ := strings.Cut(strings.TrimPrefix(string(file.Data), "= "), "\n")
		for _, lineEnd := range []string{"\n", "\r\n"} {
			got, err := Read(strings.NewReader(strings.ReplaceAll(content, "\n", lineEnd)), FormatOf(file.Name))
			if got = strings.ReplaceAll(got, "\n\n", " | "); got != want || err != nil {
				t.Errorf("%s:\n got %q, %v\nwant %q", file.Name, got, err, want)
			}
		}
	}
}

func TestADocumentWithoutProseSaysSo(t *testing.T) {
	if _, err := Read(strings.NewReader("| a | b |\n|---|---|\n| 1 | 2 |\n"), Markdown); !errors.Is(err, errNoProse) {
		t.Errorf("got %v", err)
	}
}
