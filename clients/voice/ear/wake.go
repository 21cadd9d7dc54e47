package ear

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/session"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
)

const (
	preRoll  = second * 2 / 5 // heard before the gate opened
	hangover = second * 2 / 5 // and after it last did
	batch    = second / 10
	// A wake word is known for one within this long of its first sound.
	wakeTime = 2 * second
	// Endless talk is cut into pieces, which overlap by more than a wake word.
	longestSpotting = 12 * second
	overlap         = second * 3 / 2

	// A word this many decibels under what came just before it belongs to the background.
	leastProminence = -1.5
	// Free recognition misses a third of wake words in noise. So it is not asked about a word that is
	// this much over what came before, and between these margins over the room.
	plainProminence          = 1.5
	noisyMargin, clearMargin = 10, 30
	// The shortest pause before a word is this much quieter than the word.
	breathDepth = 15
	// Free recognition shuns rare words. It is overruled when the wake word scores this much more.
	overwhelming = 9
)

// WakeWords gives a wake word as the model writes it.
func WakeWords(wake string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(wake, "’", "'")), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",.!?", r)
	})
}

// CheckWake refuses a wake word that the speech model could never hear.
func CheckWake(ctx context.Context, s *session.Session, wake string) error {
	words := WakeWords(wake)
	if len(words) == 0 || len(words) > 4 {
		return status.Error(codes.InvalidArgument, "the wake word must be one to four words")
	}
	response, err := sttv1.NewSttServiceClient(s.Conn(rpc.STT)).Lookup(ctx, &sttv1.LookupRequest{Words: words})
	if err == nil && len(response.Unknown) > 0 {
		return status.Error(codes.InvalidArgument, fmt.Sprintf(
			"the speech model does not know %q, so it could never hear that wake word: choose a dictionary word or a common name, in letters", response.Unknown[0]))
	}
	return err
}

// wakeGrammar makes the wake word as likely as all its decoys together.
func wakeGrammar(wake []string) []string {
	decoys := slices.DeleteFunc(slices.Clone(language().Decoys), func(word string) bool { return len(wake) == 1 && word == wake[0] })
	return slices.Concat(slices.Repeat([]string{strings.Join(wake, " ")}, len(decoys)), decoys, slices.Repeat([]string{unknownWord}, len(decoys)/10))
}

// spotter finds the wake word. An eager grammar proposes, and the word's loudness and a second opinion dispose.
type spotter struct {
	wake    []string
	tape    *tape
	decoder decoder

	running    bool
	start, fed int // of the utterance that the decoder has
	onset      int // when the gate opened after a lull
	stirred    int // when the gate was last open
	judged     int // nothing before this is proposed again
	due        int // when to look at a word that the partial result has shown, or zero
}

// sighting is where on the tape the wake word is.
type sighting struct{ start, end int }

// advance takes in the tape's new frames. The free decoder must be between utterances if it is asked for.
func (s *spotter) advance(last bool, free func() (decoder, error)) (*sighting, error) {
	now := s.tape.end()
	if s.tape.stirring() {
		if s.stirred = now; !s.running {
			s.begin(now - preRoll)
			s.onset = now
		}
	}
	over := last || now-s.stirred >= hangover
	finish := over || (s.due > 0 && now >= s.due) || now-s.start >= longestSpotting
	if !s.running || (!finish && now-s.fed < batch) {
		return nil, nil
	}
	responses, err := feed(s.tape.audio(s.fed, now), finish, s.decoder)
	if s.fed = now; err != nil {
		return nil, err
	}
	if !finish {
		if s.due == 0 && s.find(strings.Fields(responses[0].Partial)) >= 0 {
			s.due = now + 1
		}
		return nil, nil
	}
	resume := now - overlap
	for words := responses[0].Hypotheses[0].Words; ; {
		at := s.find(wordsOf(&sttv1.Hypothesis{Words: words}))
		if at < 0 {
			break
		}
		seen := sighting{s.start + s.tape.framesIn(words[at].Start), s.start + s.tape.framesIn(words[at+len(s.wake)-1].End)}
		if words = words[at+len(s.wake):]; !over && seen.end > now-batch/2 { // it is still being said
			s.begin(min(resume, seen.start-batch))
			s.due = now + batch
			return nil, nil
		}
		genuine, err := s.confirm(seen, free)
		if s.judged = seen.end - batch; err != nil || genuine {
			s.running, s.judged = false, seen.end
			return &seen, err
		}
	}
	if s.begin(resume); over {
		s.running = false
	}
	return nil, nil
}

// undecided holds while a sound that is not pipit's own is new enough to turn out to be the wake word.
func (s *spotter) undecided() bool {
	if !s.running || s.tape.end()-s.onset >= wakeTime {
		return false
	}
	return !slices.ContainsFunc(s.tape.span(s.onset-1, s.onset), func(f frame) bool { return f.own })
}

func (s *spotter) begin(at int) {
	at = max(at, s.judged, s.tape.first)
	s.running, s.start, s.fed, s.due = true, at, at, 0
}

// stop abandons the utterance. Nothing so far is looked at again.
func (s *spotter) stop() (err error) {
	if s.running && s.fed > s.start {
		_, err = feed(nil, true, s.decoder)
	}
	s.running, s.judged = false, s.tape.end()
	return err
}

func (s *spotter) find(words []string) int { return find(words, s.wake) }

func find(words, run []string) int {
	for at := range len(words) - len(run) + 1 {
		if slices.Equal(words[at:at+len(run)], run) {
			return at
		}
	}
	return -1
}

func (s *spotter) confirm(seen sighting, free func() (decoder, error)) (bool, error) {
	level := s.tape.level(seen.start, seen.end)
	overRoom := level - s.tape.quantile(0.1, seen.start-2*second, s.tape.end())
	overLately := level - s.tape.level(seen.start-overlap, seen.start-2)
	overJustNow := level - s.tape.level(seen.start-preRoll, seen.start-2)
	if max(overLately, overJustNow) < leastProminence {
		return false, nil
	}
	prominent := max(overLately, overJustNow-4) >= plainProminence
	standsOut := seen.start-s.tape.first >= preRoll && overRoom >= noisyMargin && overJustNow >= 0 && prominent
	// One voice in a quiet room has deep gaps even when it never pauses. Babble has none.
	noisy := level-s.tape.quantile(0.03, seen.start-2*second, s.tape.end()) < clearMargin
	// pipit's own voice has the gaps, but confuses free recognition all the same.
	noisy = noisy || slices.ContainsFunc(s.tape.span(seen.start, seen.end), func(f frame) bool { return f.own })
	if standsOut && noisy {
		return true, nil
	}
	// In the run of a sentence it is spoken of, not to, or is parts of other words.
	if !noisy && !prominent && level-s.tape.level(seen.start-8, seen.start-1) < breathDepth {
		return false, nil
	}
	other, err := free()
	if err != nil {
		return false, err
	}
	audio := s.tape.audio(seen.start-2*batch, seen.end+batch*3/2)
	opinion, err := feed(audio, true, other)
	if err != nil {
		return false, err
	}
	afterPause := overJustNow >= noisyMargin
	rank := slices.IndexFunc(opinion[0].Hypotheses, func(h *sttv1.Hypothesis) bool {
		// "Computer, set…" in one breath is heard as a plural.
		text, wake := textOf(h), strings.Join(s.wake, " ")
		return contains(text, wake) || afterPause && (contains(text, wake+"s") || contains(text, wake+"'s"))
	})
	// In the middle of a sentence, only the first choice counts.
	if rank == 0 || (rank > 0 && (afterPause || noisy)) {
		return true, nil
	}
	if noisy || (!afterPause && seen.start-s.tape.first >= preRoll) {
		return false, nil
	}
	own, err := feed(audio, true, s.decoder)
	if err != nil {
		return false, err
	}
	best := own[0].Hypotheses[0]
	return s.find(wordsOf(best)) >= 0 && best.Score-opinion[0].Hypotheses[0].Score >= overwhelming, nil
}
