package tomltext

import (
	"errors"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestAValueOfTheWrongKindIsExplainedWithoutGosTypes(t *testing.T) {
	for text, want := range map[string]string{
		`name = 3`:        "line 1: name must be text in quotes",
		`on = "yes"`:      "line 1: on must be true or false",
		`size = "3"`:      "line 1: size must be a number",
		`command = "du"`:  "line 1: command must be a list",
		`command = [1]`:   "line 1: command must be text in quotes",
		`llm = 3`:         "line 1: llm must be a section",
		`plugins = false`: "line 1: plugins must be a section",
		`[name]`:          "line 1: name must be text in quotes",
	} {
		var file struct {
			Name    string
			On      *bool
			Size    int
			Command []string
			LLM     struct{ Threads int }
			Plugins map[string]any
		}
		err := toml.Unmarshal([]byte(text), &file)
		wrong, ok := errors.AsType[*toml.DecodeError](err)
		if !ok {
			t.Errorf("%s gives %v", text, err)
		} else if got := Mistake([]byte(text), wrong).Error(); !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %q for %q", text, got, err)
		}
	}
}
