package words

import (
	_ "embed"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed en.toml
var english []byte

// Language is the agent's own vocabulary; a tool's is in its manifest.
type Language struct {
	Before, After, Yes, No, Negation string // patterns

	Common, NotInNames []string
	Switch             map[string]bool
	Ordinals           []string

	Replies struct{ Cancelled, NothingPending, Declined, NotUnderstood, NoAnswer string }
	Prompts struct{ Chat, Route, ChatAction string }
	// ChatSamples are requests that no tool covers, to show the chat model.
	ChatSamples []string
}

// English is the one language so far.
var English = sync.OnceValue(func() *Language {
	var language Language
	if err := toml.Unmarshal(english, &language); err != nil {
		panic(err)
	}
	return &language
})
