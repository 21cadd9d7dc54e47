package words

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"pipit/services/language"
)

var (
	//go:embed en.toml
	english []byte
	//go:embed en.examples.toml
	englishExamples []byte
)

// Set is words, written in the file as one string.
type Set map[string]bool

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Set) UnmarshalText(text []byte) error {
	*s = Set{}
	for word := range strings.FieldsSeq(string(text)) {
		(*s)[word] = true
	}
	return nil
}

// Language is the agent's own vocabulary; a tool's is in its manifest. en.toml explains each part.
type Language struct {
	// Language reads and words numbers, times and sums.
	*language.Language `toml:"-"`
	// Examples is read on first use, which a templated request never makes.
	Examples func() *Examples `toml:"-"`

	Patterns     map[string]string
	Contractions map[string][]string

	Common, Determiners, NotInNames, Titles, Leads, Negators, Harmless, Consequences, Prepositions, Fillers Set

	NotInPlaces, Ordinary, People, Pronouns, Things, Removed, Articles, Selves, States, TimeWords, Messages, Greetings, AfterNames, Predicates Set

	Links, Units, JoinedUnits, Pasts, Wishes, Thanks, Nobodies, Currencies, NotWhen Set
	Openings                                                                        []string
	Last, Topic, Pronoun                                                            string

	BeforeValues, AfterValues, Uncounted, TimeLinks, Arcs, Circular Set
	Operators                                                       []string

	Asking Asking
	Switch map[string]bool
	// Spoken holds, for a kind of slot, a pattern of the ways to say its values.
	Spoken map[string]string

	Replies struct {
		Cancelled, NothingPending, Declined, Welcome, UnclearChange, NotUnderstood, NoAnswer, NoTool, Quoted               string
		HowTo, NotDone, LastDone, RestNotDone, Lapsed, CannotUndo, CannotUndoAll, CannotCheck, Abilities                   string
		NoExceptions, OnlyNow, OnlyHere, TooMany, NotForAWhile, NoConditions, LeftOut, CannotAnswerFor, NotOneTime, Unread string
	}
	Journal struct {
		Confirmed, Nearest, NotKept, RestUnknown, Stopped string
		Present, Sending                                  map[string]string
		Asides, BeforeContent, WentOut                    Set
	}
	Prompts struct {
		Chat, ChatAction string
		// Exchanges alternate a request and its answer, to show the chat model how to reply.
		Exchanges, ChatSamples []string
	}
}

// IsPerson reports whether a word is one for a person or a group.
func (l *Language) IsPerson(word string) bool {
	return l.People[word] || l.People[strings.TrimSuffix(strings.TrimSuffix(word, "s"), "'")]
}

// IsPast reports whether a word is a verb in the past tense.
func (l *Language) IsPast(word string) bool {
	return l.Pasts[word] || len(word) > 4 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed")
}

// IsOrdinary reports whether a word, or its stem, is one of everyday talk and so unlikely to be a name.
func (l *Language) IsOrdinary(word string) bool {
	word, _, _ = strings.Cut(word, "'")
	if l.Ordinary[word] || l.NotInNames[word] || l.NotInNames[word+"'t"] || l.IsPerson(word) {
		return true
	}
	for _, ending := range [...]string{"s", "es", "ies", "ed", "ing", "ly"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 1 {
			undoubled := stem[:len(stem)-1]
			if l.Ordinary[stem] || len(stem) > 2 && (ending != "s" && l.Ordinary[stem+"e"] || ending == "ies" && l.Ordinary[stem+"y"] || strings.HasSuffix(undoubled, stem[len(undoubled):]) && l.Ordinary[undoubled]) {
				return true
			}
		}
	}
	return len(word) > 6 && strings.HasSuffix(word, "ing")
}

func read[T any](text []byte) *T {
	var value T
	if err := toml.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	return &value
}

// English is the one language so far.
var English = sync.OnceValue(func() *Language {
	l := read[Language](english)
	l.Language = language.English()
	l.Examples = sync.OnceValue(func() *Examples { return readExamples(englishExamples) })
	return l
})
