// Package tomltext takes TOML as people save and type it.
package tomltext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Largest is the most bytes in a file.
const Largest = 256 << 10

// ReadFile is Clean of a file.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, Largest+1))
	if err != nil {
		return nil, err
	}
	if content, err = Clean(content); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}

// Clean gives UTF-8 with no byte order mark, and line ends that TOML knows.
func Clean(content []byte) ([]byte, error) {
	if len(content) > Largest {
		return nil, fmt.Errorf("the file is larger than %d KB", Largest>>10)
	}
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if !bytes.Contains(content, []byte("\n")) {
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	return content, err
}

// Mistake gives the decoder's complaint with its line, and names a character
// that a phone's keyboard or a web page puts in place of TOML's own.
func Mistake(content []byte, wrong *toml.DecodeError) error {
	line, _ := wrong.Position()
	complaint := strings.TrimPrefix(wrong.Error(), "toml: ")
	if strings.HasPrefix(complaint, "cannot decode TOML ") || strings.HasPrefix(complaint, "cannot store ") {
		complaint = cmp.Or(strings.Join(wrong.Key(), "."), "the value") + " must be " + expectedBy(complaint)
	}
	words := fmt.Sprintf("line %d: %s", line, complaint)
	lines := bytes.Split(content, []byte("\n"))
	switch text := lines[min(max(line, 1), len(lines))-1]; {
	case bytes.ContainsAny(text, "“”„‘’"):
		words += `; it has curly quotes, where TOML needs straight ones (")`
	case bytes.ContainsAny(text, "\u00a0\u202f"):
		words += "; it has a no-break space, as text copied from a web page may: type its spaces again"
	}
	return errors.New(words)
}

// expectedBy words the Go type with which the decoder ends its complaint about a value of the wrong kind.
func expectedBy(complaint string) string {
	complaint = strings.TrimSuffix(complaint, " {}") // of interface {}
	switch kind := strings.TrimPrefix(complaint[strings.LastIndexByte(complaint, ' ')+1:], "*"); {
	case kind == "string":
		return "text in quotes"
	case kind == "bool":
		return "true or false, without quotes"
	case strings.HasPrefix(kind, "int"), strings.HasPrefix(kind, "uint"), strings.HasPrefix(kind, "float"):
		return "a number, without quotes"
	case strings.HasPrefix(kind, "[]"), kind == "slice":
		return "a list in square brackets"
	}
	return "a section: put its name in square brackets, and its settings on the lines below"
}
