package tts

import (
	"slices"
	"sync"
)

const (
	longestPhrase = 80 // bytes of text
	// About two minutes of speech.
	mostPhraseBytes = 5 << 20
)

// phrases holds the audio of the short sentences that were said last. They may be private, so they
// are never on disk. The zero value holds none.
type phrases struct {
	mu    sync.Mutex
	kept  []phrase // the longest unused first
	bytes int
}

type phrase struct {
	line  string
	audio []byte
}

func worthKeeping(line string) bool { return len(line) <= longestPhrase }

func (p *phrases) index(line string) int {
	return slices.IndexFunc(p.kept, func(kept phrase) bool { return kept.line == line })
}

func (p *phrases) haveAll(lines []string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !slices.ContainsFunc(lines, func(line string) bool { return p.index(line) < 0 })
}

func (p *phrases) get(line string) ([]byte, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := p.index(line)
	if at < 0 {
		return nil, false
	}
	found := p.kept[at]
	p.kept = append(slices.Delete(p.kept, at, at+1), found)
	return found.audio, true
}

func (p *phrases) keep(line string, audio []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(audio) == 0 || p.index(line) >= 0 {
		return
	}
	p.kept = append(p.kept, phrase{line, slices.Clone(audio)})
	p.bytes += len(audio)
	for p.bytes > mostPhraseBytes {
		p.bytes -= len(p.kept[0].audio)
		p.kept = slices.Delete(p.kept, 0, 1)
	}
}
