package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"pipit/services/platform/homedir"
	"pipit/services/platform/tomltext"
)

// line is a table's header, or a key with its value.
type line struct {
	key        Key // in full
	table      Key // that it opens, or lies in
	header     bool
	start, end int // of the key and value, without a comment after them
}

func (l line) number(content []byte) int { return 1 + bytes.Count(content[:l.start], []byte("\n")) }

func outline(content []byte) ([]line, error) {
	if err := checkShape(content); err != nil {
		return nil, err
	}
	var parser unstable.Parser
	parser.Reset(content)
	var lines []line
	var table Key
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			start := int(expression.Raw.Offset)
			lines = append(lines, line{slices.Concat(table, keyOf(expression)), table, false, start, start + int(expression.Raw.Length)})
			continue
		}
		table = keyOf(expression)
		first := expression.Key()
		first.Next()
		lines = append(lines, line{table, table, true, int(first.Node().Raw.Offset), int(first.Node().Raw.Offset)})
	}
	if parser.Error() != nil {
		return nil, fmt.Errorf("config.toml is not valid TOML (%w): mend it with `pipit config edit`", parser.Error())
	}
	return lines, nil
}

// endOfLine gives the offset after the line that holds the given one.
func endOfLine(content []byte, offset int) int {
	if at := bytes.IndexByte(content[offset:], '\n'); at >= 0 {
		return offset + at + 1
	}
	return len(content)
}

func inlineError(key, table Key) error {
	return fmt.Errorf("%s is inside the value of %s: change it with `pipit config edit`", key, table)
}

// Set gives a key the value that the text spells, and leaves the rest of the file, comments too, as it is.
func Set(content []byte, key Key, text string) ([]byte, error) {
	kind, err := key.kind()
	if err != nil {
		return nil, err
	}
	if isSection(kind) {
		return nil, fmt.Errorf("%s is a section%s", key, neighbours(toml.Key(append(slices.Clone(key), ""))))
	}
	if kind.Kind() == reflect.String && !utf8.ValidString(text) {
		return nil, fmt.Errorf("the value for %s is not UTF-8 text", key)
	}
	lines, err := outline(content)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		newline = "\r\n"
	}
	assignment := func(table Key) string { return key[len(table):].String() + " = " + Literal(interpret(kind, text)) }

	// A new key goes after the last line of its own table, however that was opened.
	section := key[:len(key)-1]
	var last *line
	for _, l := range lines {
		switch {
		case !l.header && key.under(l.key) && len(key) == len(l.key):
			return slices.Concat(content[:l.start], []byte(assignment(l.table)), content[l.end:]), nil
		case !l.header && key.under(l.key):
			return nil, inlineError(key, l.key)
		case section.under(l.table) && l.key.under(section):
			last = &l
		}
	}
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = append(slices.Clone(content), newline...)
	}
	switch {
	case last != nil:
		at := endOfLine(content, last.end)
		return slices.Concat(content[:at], []byte(assignment(last.table)+newline), content[at:]), nil
	case len(section) == 0:
		return slices.Concat([]byte(assignment(nil)+newline), content), nil
	case len(content) > 0:
		content = append(slices.Clone(content), newline...)
	}
	return slices.Concat(content, []byte("["+section.String()+"]"+newline+assignment(section)+newline)), nil
}

// Unset removes a key, or a table with all that is in it.
func Unset(content []byte, key Key) ([]byte, error) {
	lines, err := outline(content)
	if err != nil {
		return nil, err
	}
	for _, l := range slices.Backward(lines) {
		if l.key.under(key) {
			content = slices.Concat(content[:bytes.LastIndexByte(content[:l.start], '\n')+1], content[endOfLine(content, l.end):])
		} else if !l.header && key.under(l.key) {
			return nil, inlineError(key, l.key)
		}
	}
	return content, nil
}

// Read gives the file's text as UTF-8; none if there is no file.
func Read(path string) ([]byte, error) {
	content, err := tomltext.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// ErrInvalid marks a change that was refused.
var ErrInvalid = errors.New("nothing was changed")

// Change replaces a home's file with what change makes of it, if that is valid.
// Changes take turns, and one that is cut short leaves the file as it was.
func Change(home homedir.Home, change func([]byte) ([]byte, error)) error {
	if err := errors.Join(home.Create(), os.MkdirAll(filepath.Dir(home.ConfigFile), 0o700)); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(home.State, "config.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	content, err := Read(home.ConfigFile)
	if err != nil {
		return err
	}
	if content, err = change(content); err == nil {
		_, err = Parse(content)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	path := home.ConfigFile
	if target, err := filepath.EvalSymlinks(path); err == nil { // people keep it among their dotfiles
		path = target
	}
	return renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
