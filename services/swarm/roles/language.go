package roles

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed en.toml
var languageText []byte

// languageData is the roles' prompts, word lists and examples.
type languageData struct {
	Common      string // words that say little
	Spanish     string // words that give Spanish away
	Leaning     string // words that, at a sentence's start, refer to another
	Attributing string // words that say whose claim a statement is
	Topics      [][2]string

	Passage   Prompt
	Summarize Prompt
	Shorten   Prompt
	Related   Prompt
	Translate map[string]Prompt
	Sentiment struct {
		Prompt
		Positive, Negative, Neutral []string
	}

	common, spanish, leaning, attributing map[string]bool
}

var language = sync.OnceValue(func() *languageData {
	var data languageData
	if err := toml.Unmarshal(languageText, &data); err != nil {
		panic(err)
	}
	set := func(list string) map[string]bool {
		words := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			words[word] = true
		}
		return words
	}
	data.common, data.spanish, data.leaning = set(data.Common), set(data.Spanish), set(data.Leaning)
	data.attributing = set(data.Attributing)
	return &data
})
