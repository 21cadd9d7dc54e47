package ear

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed en.toml
var english []byte

// wordList is written as one string.
type wordList []string

func (l *wordList) UnmarshalText(text []byte) error {
	*l = strings.Fields(string(text))
	return nil
}

func (l wordList) has(word string) bool { return slices.Contains(l, word) }

var language = sync.OnceValue(func() (l struct{ LeadOn, Extensible, Noises, Yes, No, Decoys wordList }) {
	if err := toml.Unmarshal(english, &l); err != nil {
		panic(err)
	}
	return l
})
