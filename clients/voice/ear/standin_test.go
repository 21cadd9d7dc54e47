package ear

import (
	"context"
	"encoding/binary"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/types/known/structpb"

	agentv1 "pipit/proto/pipit/agent/v1"
	sttv1 "pipit/proto/pipit/stt/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	whisperv1 "pipit/proto/pipit/whisper/v1"
)

// standIn takes the place of the agent, Vosk and Whisper.
type standIn struct {
	// whisper is what Whisper writes, with "word/30" for one that it is 30% sure of. "away" is no Whisper.
	whisper string
	// ratings are its scores of other texts, beside zero for its own. The rest get a very low one.
	ratings map[string]float64
	// readBack says that a yes or no is awaited.
	readBack bool
	// lexicon has the words of the recording, by the loudness that stands for each.
	lexicon []string

	mu    sync.Mutex
	clips []*whisperv1.Clip // that Whisper was asked about
}

var standInPatterns = []struct {
	action  string
	pattern *regexp.Regexp
}{
	{"get_time", regexp.MustCompile(`^what time is it$`)},
	{"pause_timer", regexp.MustCompile(`^pause timer$`)},
	{"set_timer", regexp.MustCompile(`^set a timer for (?P<length>(?:\d+|two|fifteen|fifty) minutes)$`)},
	{"order", regexp.MustCompile(`^make me an? (?P<drink>latte|mocha)(?: with (?P<milk>milk))?$`)},
	{"call", regexp.MustCompile(`^call (?P<to>\w+(?: \w+)?)$`)},
	{"text", regexp.MustCompile(`^text (?P<to>[\w@.]+) (?:that )?(?P<body>.+)$`)},
	{"add", regexp.MustCompile(`^add (?P<item>.+) to my list$`)},
	{"event", regexp.MustCompile(`^(?P<item>.+) on monday$`)},
}

func standInVocabulary(contacts ...string) Vocabulary {
	slots := map[string]string{"length": "duration", "drink": "choice", "milk": "choice", "to": contactSlot, "body": textSlot, "item": textSlot}
	v := Vocabulary{phrases: []string{"what time is it"}, actions: map[string]*agentv1.SpokenAction{}}
	for _, row := range standInPatterns {
		v.actions[row.action] = &agentv1.SpokenAction{Changes: row.action != "get_time", Slots: slots}
	}
	v.actions["order"].OpenEndings = []string{"latte", "mocha"}
	slices.Sort(contacts)
	return v.withNames(&toolsv1.NamesResponse{Names: contacts, Lists: []*toolsv1.NameList{{Noun: "contacts", Names: contacts}}})
}

func (s *standIn) route(_ context.Context, text, conversation string, _ agentv1.Routing) *agentv1.RouteResponse {
	text = plain(text)
	for _, row := range standInPatterns {
		if match := row.pattern.FindStringSubmatch(text); match != nil {
			params := map[string]*structpb.Value{}
			for i, name := range row.pattern.SubexpNames() {
				if name != "" && match[i] != "" {
					params[name] = structpb.NewStringValue(match[i])
				}
			}
			step := &agentv1.Step{Action: row.action, Params: &structpb.Struct{Fields: params}}
			if row.action == "event" {
				step.Reason = "hint"
			}
			return &agentv1.RouteResponse{Step: step, Whole: true, EndsInFreeText: params["to"] != nil}
		}
	}
	answers := s.readBack && conversation != "" && slices.Contains([]string{"yes", "no", "do it"}, text)
	return &agentv1.RouteResponse{Step: &agentv1.Step{Action: "chat"}, Whole: answers}
}

func (s *standIn) prepareWhisper(context.Context) {}

func (s *standIn) asked(clip *whisperv1.Clip) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clips = append(s.clips, clip)
	if s.whisper == "away" {
		return errors.New("there is no room for Whisper")
	}
	return nil
}

func (s *standIn) timesAsked() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.clips)
}

func (s *standIn) transcribe(_ context.Context, clip *whisperv1.Clip) (words []*whisperv1.Word, err error) {
	for field := range strings.FieldsSeq(s.whisper) {
		text, percent, _ := strings.Cut(field+"/99", "/")
		sureness, _ := strconv.Atoi(percent[:2])
		words = append(words, &whisperv1.Word{Text: text, Probability: float64(sureness) / 100})
	}
	return words, s.asked(clip)
}

var sureness = regexp.MustCompile(`/\d+`)

func (s *standIn) rate(_ context.Context, clip *whisperv1.Clip, texts []string) (scores []float64, err error) {
	for _, text := range texts {
		score, listed := s.ratings[text]
		if !listed && text != sureness.ReplaceAllString(s.whisper, "") {
			score = -30
		}
		scores = append(scores, score)
	}
	return scores, s.asked(clip)
}

// hypotheses reads "text" or "text@score". Each takes a second.
func hypotheses(texts ...string) (all []*sttv1.Hypothesis) {
	for _, text := range texts {
		text, score, _ := strings.Cut(text, "@")
		words, hypothesis := strings.Fields(text), &sttv1.Hypothesis{}
		hypothesis.Score, _ = strconv.ParseFloat(score, 64)
		for i, word := range words {
			hypothesis.Words = append(hypothesis.Words, &sttv1.Word{Text: word, Start: float64(i) / float64(len(words)), End: float64(i+1) / float64(len(words))})
		}
		all = append(all, hypothesis)
	}
	return all
}

const (
	standInRate = 16000
	// A word is a buzz of so many frames. Its loudness, over this, is its place in the lexicon.
	wordFrames, wordLoudness = 12, 8000
)

// record gives frames for words, and for pauses given in seconds.
func (s *standIn) record(script string) (frames [][]byte) {
	for field := range strings.FieldsSeq(script) {
		count, loudness := wordFrames, wordLoudness+len(s.lexicon)
		if seconds, err := strconv.ParseFloat(field, 64); err == nil {
			count, loudness = int(seconds*second), 5
		} else {
			s.lexicon = append(s.lexicon, field)
		}
		var frame []byte
		for i := range standInRate / second {
			frame = binary.LittleEndian.AppendUint16(frame, uint16(int16(loudness*(1-i/8%2*2))))
		}
		frames = append(frames, slices.Repeat([][]byte{frame}, count)...)
	}
	return frames
}

func (s *standIn) openDecoder(context.Context, int, []string) (decoder, error) {
	return &standInDecoder{lexicon: s.lexicon}, nil
}

// standInDecoder hears every word of a recording rightly, with a grammar or without.
type standInDecoder struct {
	lexicon  []string
	audio    []byte
	finished bool
}

func (d *standInDecoder) send(request *sttv1.DecodeRequest) error {
	if d.finished {
		d.audio = nil
	}
	d.audio, d.finished = append(d.audio, request.Audio...), request.Finish
	return nil
}

func (d *standInDecoder) receive() (*sttv1.DecodeResponse, error) {
	heard, last, at := &sttv1.Hypothesis{}, -1, 0.0
	for frame := range slices.Chunk(d.audio, 2*standInRate/second) {
		at += 1.0 / second
		word := int(binary.LittleEndian.Uint16(frame)) - wordLoudness
		if word < 0 {
			continue
		}
		if word != last {
			heard.Words, last = append(heard.Words, &sttv1.Word{Text: d.lexicon[word], Start: at - 1.0/second}), word
		}
		heard.Words[len(heard.Words)-1].End = at
	}
	return &sttv1.DecodeResponse{Partial: textOf(heard), Hypotheses: []*sttv1.Hypothesis{heard}}, nil
}

func (d *standInDecoder) close() {}
