// Package config reads config.toml. Every error names the file and the line.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pipit/proto/settings"
	"pipit/services/platform/tomltext"
)

// Load reads the file at path. Where there is none, it gives the defaults.
func Load(path string) (settings.File, error) {
	content, err := Read(path)
	if err != nil {
		return settings.File{}, err
	}
	file, err := Parse(content)
	if err != nil {
		return file, fmt.Errorf("%s, %w", path, err)
	}
	for _, model := range []*string{&file.LLM.Model, &file.Embed.Model, &file.STT.Model, &file.Piper.Model} {
		*model = anchor(*model, filepath.Dir(path))
	}
	return file, nil
}

// Parse lays content over the defaults and checks the result.
func Parse(content []byte) (settings.File, error) {
	file := settings.Default()
	content, err := tomltext.Clean(content)
	if err != nil {
		return file, err
	}
	if err := checkShape(content); err != nil {
		return file, err
	}
	if err := toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&file); err != nil {
		return file, locate(content, err)
	}
	for key, field := range fields(reflect.ValueOf(&file).Elem(), "") {
		if err := field.check(); err != nil {
			return file, fmt.Errorf("line %d: %s %w", lineOf(content, key), key, err)
		}
	}
	file.TTS.VoiceIsSet = setsVoice(content)
	return file, checkHandover(file)
}

// setsVoice tells tts.voice = "en-us" from the same by default.
func setsVoice(content []byte) bool {
	var given struct{ TTS struct{ Voice *string } }
	return toml.Unmarshal(content, &given) == nil && given.TTS.Voice != nil
}

func locate(content []byte, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("line %d: there is no setting %q%s", line, strings.Join(first.Key(), "."), neighbours(first.Key()))
	}
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		key := strings.Join(wrong.Key(), ".")
		for name, field := range fields(reflect.ValueOf(settings.Default()), "") {
			if name == key && strings.Contains(wrong.Error(), "cannot decode") {
				return fmt.Errorf("line %d: %s must be %s", line, key, field.expected())
			}
		}
		return tomltext.Mistake(content, wrong)
	}
	// The library gives no place for a bare value that a type refuses, so the shortest failing beginning does.
	lines, _ := outline(content)
	at := sort.Search(len(lines), func(i int) bool {
		return toml.Unmarshal(content[:endOfLine(content, lines[i].end)], new(settings.File)) != nil
	})
	if at < len(lines) {
		return fmt.Errorf("line %d: %w", lines[at].number(content), err)
	}
	return err
}

// neighbours lists what the writer of an unknown key may have meant.
func neighbours(key toml.Key) string {
	section := strings.Join(key[:len(key)-1], ".")
	var names []string
	for name := range fields(reflect.ValueOf(settings.Default()), "") {
		if section != "" {
			var inside bool
			if name, inside = strings.CutPrefix(name, section+"."); !inside {
				continue
			}
		}
		name, _, _ = strings.Cut(name, ".")
		names = append(names, name)
	}
	if len(names) == 0 {
		return ""
	}
	return "; here you can set " + strings.Join(slices.Compact(names), ", ")
}

// lineOf finds a dotted key, or the inline table that holds it.
func lineOf(content []byte, key string) int {
	lines, _ := outline(content) // it has been parsed
	for _, l := range lines {
		if !l.header && Key(strings.Split(key, ".")).under(l.key) {
			return l.number(content)
		}
	}
	return 0
}

// anchor makes a path absolute, since services do not share the user's working folder. A bare name is left alone.
func anchor(path, folder string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if strings.Contains(path, "/") && !filepath.IsAbs(path) {
		return filepath.Join(folder, path)
	}
	return path
}
