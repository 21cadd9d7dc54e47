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

// lexicon is en.toml.
type lexicon struct {
	LeadOn, Extensible, SeldomExtended, Noises, Yes, SoftYes, No, Negations, Decoys wordList
	BeforeMessages, BeforeValues                                                    wordList
	BeforeNumbers, BeforeTimes, WithinTimes, AfterHours                             wordList
	Numbers, NotNumbers, Digits                                                     map[string]string
	Repeats                                                                         map[string]int
	Context, Point                                                                  string
}

var language = sync.OnceValue(func() (l lexicon) {
	if err := toml.Unmarshal(english, &l); err != nil {
		panic(err)
	}
	return l
})
