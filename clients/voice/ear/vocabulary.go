package ear

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/grpc"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
)

// Past this many, names would crowd the commands out of the grammar.
const mostNames = 2000

// Vocabulary is what the command grammar is made from.
type Vocabulary struct {
	version string
	phrases []string
	names   []string
}

// Refreshed is the vocabulary as it now is, as far as that can be had: without it, there is still free recognition.
func (v Vocabulary) Refreshed(ctx context.Context, s *session.Session) Vocabulary {
	commands, err := s.Agent().Vocabulary(ctx, &agentv1.VocabularyRequest{KnownVersion: v.version}, grpc.MaxCallRecvMsgSize(64<<20))
	if err == nil && commands.Version != v.version {
		v.version, v.phrases = commands.Version, thinned(commands.Phrases)
	}
	known, err := toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools)).Names(ctx, &toolsv1.NamesRequest{})
	if err != nil {
		return v
	}
	v.names = nil
	for _, name := range known.GetNames()[:min(len(known.GetNames()), mostNames)] {
		if words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' }); len(words) > 0 {
			v.names = append(v.names, strings.Join(words, " "), words[0])
		}
	}
	slices.Sort(v.names)
	v.names = slices.Compact(v.names)
	return v
}

// thinned keeps the phrases that bring a new pair of words. Pairs are all that Vosk learns,
// and a pattern with many forms is no likelier to be said than one with few.
func thinned(phrases []string) (kept []string) {
	seen := map[[2]string]bool{}
	for _, phrase := range phrases {
		known, previous := len(seen), ""
		for word := range strings.SplitSeq(phrase, " ") {
			seen[[2]string{previous, word}], previous = true, word
		}
		if seen[[2]string{previous, ""}] = true; len(seen) > known {
			kept = append(kept, phrase)
		}
	}
	return kept
}

func (v Vocabulary) equal(other Vocabulary) bool {
	return v.version == other.version && slices.Equal(v.names, other.names)
}

// grammar lets the wake word stand before any command.
func (v Vocabulary) grammar(wake []string) []string {
	all := slices.Concat(v.phrases, v.names, slices.Repeat([]string{unknownWord}, 1+len(v.phrases)/50))
	for i, phrase := range v.phrases {
		if len(wake) > 0 {
			all[i] = strings.Join(wake, " ") + " " + phrase
			all = append(all, phrase)
		}
	}
	return all
}
