package ear

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"google.golang.org/protobuf/types/known/structpb"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/language/alike"
	"pipit/services/platform/audio"
)

// Past this many, names would crowd the commands out of the grammar.
const mostNames = 2000

// The kinds of slot that take any words.
const (
	textSlot    = "text"
	contactSlot = "contact"
	appSlot     = "app"
	placeSlot   = "place"
	nameSlot    = "name"
)

func isOpen(kind string) bool {
	return slices.Contains([]string{textSlot, contactSlot, appSlot, placeSlot, nameSlot}, kind)
}

// slotOfNoun is the kind of slot that takes the names of a list. Any other list's go in a name slot.
var slotOfNoun = map[string]string{"contacts": contactSlot, "apps": appSlot}

// spelling is a name as the user wrote it, and how it sounds.
type spelling struct{ written, sound string }

// Vocabulary is what the command grammar is made from.
type Vocabulary struct {
	version string
	phrases []string
	actions map[string]*agentv1.SpokenAction
	// names are in lower case, whole and by their first word. spellings has them by the kind of slot that takes them.
	names     []string
	spellings map[string]map[string]spelling

	phoneListed bool // some of the names are the phone's
}

// NewVocabulary is the vocabulary to start with. A phone lists its contacts and apps only when
// an action needs them, so in a new home two are prepared, with a name that nothing has.
func NewVocabulary(ctx context.Context, s *session.Session) Vocabulary {
	v := Vocabulary{}.Refreshed(ctx, s)
	if v.phoneListed || !audio.OnPhone() {
		return v
	}
	listing, cancel := context.WithTimeout(ctx, 5*time.Second) // the listing goes on, for a later refresh
	defer cancel()
	var prepared sync.WaitGroup
	for action, param := range map[string]string{"make_call": "to", "open_app": "name"} {
		params := &structpb.Struct{Fields: map[string]*structpb.Value{param: structpb.NewStringValue("qwx")}}
		prepared.Go(func() {
			_, _ = toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools)).Prepare(listing, &toolsv1.PrepareRequest{Action: action, Params: params, Client: Conversation})
		})
	}
	prepared.Wait()
	return v.Refreshed(ctx, s)
}

// Refreshed is the vocabulary as it now is, as far as that can be had: without it, there is still free recognition.
func (v Vocabulary) Refreshed(ctx context.Context, s *session.Session) Vocabulary {
	next := v
	if known, err := toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools)).Names(ctx, &toolsv1.NamesRequest{}); err == nil {
		next = v.withNames(known)
		next.phoneListed = slices.ContainsFunc(known.Lists, func(list *toolsv1.NameList) bool { return list.Plugin == "phone" && len(list.Names) > 0 })
	}
	request := &agentv1.VocabularyRequest{Names: next.names}
	if slices.Equal(next.names, v.names) {
		request.KnownVersion = v.version
	}
	commands, err := s.Agent().Vocabulary(ctx, request)
	if err != nil {
		return v
	}
	if commands.Version != request.KnownVersion {
		next.version, next.phrases, next.actions = commands.Version, commands.Phrases, commands.Actions
	}
	return next
}

func (v Vocabulary) withNames(known *toolsv1.NamesResponse) Vocabulary {
	v.names, v.spellings = nil, map[string]map[string]spelling{}
	spoken := known.Names[:min(len(known.Names), mostNames)]
	for _, list := range known.Lists {
		kind := cmp.Or(slotOfNoun[list.Noun], nameSlot)
		for _, name := range list.Names {
			words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
			if _, isSpoken := slices.BinarySearch(spoken, name); !isSpoken || len(words) == 0 {
				continue
			}
			if v.spellings[kind] == nil {
				v.spellings[kind] = map[string]spelling{}
			}
			for _, written := range []string{strings.Join(words, " "), words[0]} {
				v.names = append(v.names, plain(written))
				v.spellings[kind][plain(written)] = spelling{written, alike.Sound(keyOf(written))}
			}
		}
	}
	slices.Sort(v.names)
	v.names = slices.Compact(v.names)
	return v
}

func (v Vocabulary) kindOf(step *agentv1.Step, param string) string {
	return v.actions[step.GetAction()].GetSlots()[param]
}

func (v Vocabulary) knows(value openValue) bool {
	_, known := v.spellings[value.kind][value.text]
	return known
}

// holdsName reports whether any of some words begins a name.
func (v Vocabulary) holdsName(words string) bool {
	return slices.ContainsFunc(plainWords(words), func(word string) bool {
		_, found := slices.BinarySearch(v.names, word)
		return found
	})
}

func (v Vocabulary) equal(other Vocabulary) bool {
	return v.version == other.version && slices.Equal(v.names, other.names)
}

// grammar lets the wake word stand before any command. Vosk learns only pairs
// of words, so it is enough that every other phrase with the same first word has it.
func (v Vocabulary) grammar(wake []string) []string {
	all := slices.Clone(v.phrases)
	seen := map[string]int{}
	for i, phrase := range all {
		first, _, _ := strings.Cut(phrase, " ")
		if seen[first]++; seen[first]%2 == 1 {
			all[i] = strings.Join(append(slices.Clip(wake), phrase), " ")
		}
		if seen[first] == 1 {
			all = append(all, phrase)
		}
	}
	return slices.Concat(all, v.names, slices.Repeat([]string{unknownWord}, 1+len(v.phrases)/100))
}
