package ear

import (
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
	"pipit/services/platform/audio"
)

// Past this many, names would crowd the commands out of the grammar.
const mostNames = 2000

// Vocabulary is what the command grammar is made from.
type Vocabulary struct {
	version string
	phrases []string
	names   []string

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
		params := &structpb.Struct{Fields: map[string]*structpb.Value{param: structpb.NewStringValue(nonsense)}}
		prepared.Go(func() {
			_, _ = toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools)).Prepare(listing, &toolsv1.PrepareRequest{Action: action, Params: params, Client: Conversation})
		})
	}
	prepared.Wait()
	return v.Refreshed(ctx, s)
}

// Refreshed is the vocabulary as it now is, as far as that can be had: without it, there is still free recognition.
func (v Vocabulary) Refreshed(ctx context.Context, s *session.Session) Vocabulary {
	commands, err := s.Agent().Vocabulary(ctx, &agentv1.VocabularyRequest{KnownVersion: v.version})
	if err == nil && commands.Version != v.version {
		v.version, v.phrases = commands.Version, commands.Phrases
	}
	known, err := toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools)).Names(ctx, &toolsv1.NamesRequest{})
	if err != nil {
		return v
	}
	v.names = nil
	v.phoneListed = slices.ContainsFunc(known.Lists, func(list *toolsv1.NameList) bool { return list.Plugin == "phone" && len(list.Names) > 0 })
	for _, name := range known.GetNames()[:min(len(known.GetNames()), mostNames)] {
		if words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' }); len(words) > 0 {
			v.names = append(v.names, strings.Join(words, " "), words[0])
		}
	}
	slices.Sort(v.names)
	v.names = slices.Compact(v.names)
	return v
}

func (v Vocabulary) equal(other Vocabulary) bool {
	return v.version == other.version && slices.Equal(v.names, other.names)
}

// grammar lets the wake word stand before any command. Vosk learns only pairs
// of words, so it is enough that every other phrase with the same first word has it.
func (v Vocabulary) grammar(wake []string) []string {
	all := slices.Clone(v.phrases)
	for _, name := range v.names {
		for _, verb := range language().BeforeNames {
			all = append(all, verb+" "+name)
		}
	}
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
