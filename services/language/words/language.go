package words

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"pipit/services/language"
)

//go:embed *.toml
var files embed.FS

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

// Has reports whether the set holds a word.
func (s Set) Has(word string) bool { return s[word] }

// Language is the agent's own vocabulary; a tool's is in its manifest. en.toml explains each part.
type Language struct {
	// Language reads and words numbers, times and sums.
	*language.Language `toml:"-"`
	// Examples is read on first use, which a templated request never makes.
	Examples func() *Examples `toml:"-"`

	Patterns     map[string]string
	Contractions map[string][]string

	Common, Determiners, NotInNames, Titles, Leads, Negators, Harmless, Consequences, Prepositions, Fillers Set

	NotInPlaces, Ordinary, People, Pronouns, Things, Removed, Articles, Selves, TimeWords, Messages, Greetings, AfterNames, Predicates Set

	Links, Units, JoinedUnits, Pasts, Wishes, Nobodies, Currencies Set
	Openings                                                       []string
	Last, Other, It, Has, Topic, Pronoun, Every                    string

	DateLayout, ClockLayout, Except, Until, Replying, Reading, Forwarding, Removing, Changing, WhenIs string
	TitleParams, Halves                                                                               []string

	BeforeFigures, TaskLists, Uncounted, TimeLinks, Arcs, Circular Set
	Operators, Texts                                               []string

	Empty, Modifiers, Verbs, Doers, Kin, Users, Pointers, AlsoNouns, Ones, InItems, Glue, Social, NoLabels Set
	Echoes, PointsAt, StartOf, Factors                                                                     map[string]string

	Asking Asking
	Switch map[string]bool
	// Spoken holds, for a kind of slot, a pattern of the ways to say its values.
	Spoken map[string]string

	// Reasons holds a reply for each reason of a decision that has a fixed one.
	Reasons map[string]string
	Replies struct {
		Cancelled, NothingPending, Lapsed, NothingSaid, NoAnswer, NoModel, HowTo, Nearest, NoneNear, Abilities string
		NotDone, LastDone, RestNotDone, Unread, Doubtful, ConfirmChange, ConfirmQuestion                       string
		OfferLookUp, OfferGuess, OrGuess, MayLookUp, LookUpChoice, GuessChoice, Guessed                        string
		Emergency, IfUrgent, WithPolice, UnknownNumber, CannotCall, EmergencyCall, StopRinging                 string
	}
	Journal struct {
		Confirmed, Nearest, NotKept, RestUnknown, Stopped string
		Present, Sending                                  map[string]string
		Asides, BeforeContent, WentOut                    Set
	}
	Prompts struct {
		Guess, Write, Converse, ChatAction string
		// Exchanges alternate a request and its answer, to show the chat model how to reply.
		Exchanges, ChatSamples []string
	}
}

// IsPerson reports whether a word is one for a person or a group.
func (l *Language) IsPerson(word string) bool {
	return l.People[word] || l.People[strings.TrimSuffix(strings.TrimSuffix(word, "s"), "'")]
}

// Expanded gives the two words that a contraction stands for, or "".
func (l *Language) Expanded(word string) string {
	for long, shorts := range l.Contractions {
		if slices.Contains(shorts, word) && !strings.HasSuffix(long, " has") {
			return long
		}
	}
	return ""
}

// IsPast reports whether a word is a verb in the past tense.
func (l *Language) IsPast(word string) bool {
	return l.Pasts[word] || len(word) > 4 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed")
}

// IsGerund reports whether a word is a verb in -ing.
func (l *Language) IsGerund(word string) bool {
	return len(word) > 5 && strings.HasSuffix(word, "ing") && !strings.HasSuffix(word, "thing")
}

// IsOrdinary reports whether a word, or its stem, is one of everyday talk and so unlikely to be a name.
func (l *Language) IsOrdinary(word string) bool {
	word, _, _ = strings.Cut(word, "'")
	return len(word) > 6 && l.IsGerund(word) || l.NotInNames[word] || l.NotInNames[word+"'t"] || l.IsPerson(word) || l.InAnyForm(l.Ordinary, word)
}

// InAnyForm reports whether a set of stems holds a word, with or without an ending: "baking", "berries", "stopped".
func (l *Language) InAnyForm(stems Set, word string) bool {
	word, _, _ = strings.Cut(word, "'")
	for _, ending := range [...]string{"s", "es", "ies", "ed", "ing", "ly"} {
		stem, ok := strings.CutSuffix(word, ending)
		if !ok || len(stem) < 2 {
			continue
		}
		if stems[stem] {
			return true
		}
		last := len(stem) - 1
		lostE, lostY, doubled := ending != "s" && stems[stem+"e"], ending == "ies" && stems[stem+"y"], stem[last] == stem[last-1] && stems[stem[:last]]
		if len(stem) > 2 && (lostE || lostY || doubled) {
			return true
		}
	}
	return stems[word]
}

// read fills one value from several files. They are part of the program, so a mistake in one is a bug.
func read[T any](names ...string) *T {
	var value T
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err == nil {
			err = toml.Unmarshal(text, &value)
		}
		if err != nil {
			panic(name + ": " + err.Error())
		}
	}
	return &value
}

// English is the one language so far.
var English = sync.OnceValue(func() *Language { return load("en", language.English()) })

func load(code string, values *language.Language) *Language {
	l := read[Language](code+".toml", code+".phrases.toml", code+".replies.toml")
	l.Language = values
	l.Examples = sync.OnceValue(func() *Examples { return readExamples(code+".examples.toml", code+".kinds.toml") })
	return l
}
