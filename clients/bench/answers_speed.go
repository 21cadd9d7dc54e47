package bench

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/services/language/search"
	"pipit/services/platform/homedir"
	"pipit/services/platform/sentence"
)

const timedQuestions = 30

// timedSample takes answerable questions that were not used to calibrate.
func timedSample(questions []libraryQuestion) (sample []libraryQuestion) {
	for i, q := range questions {
		if isHeldOut(i) && len(q.Answers) > 0 && len(sample) < timedQuestions {
			sample = append(sample, q)
		}
	}
	return sample
}

type paragraph struct {
	text  string
	terms []string
}

// textsIn reads the files under a folder, by their names.
func textsIn(folder string) (texts map[string]string, err error) {
	texts = map[string]string{}
	return texts, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		texts[entry.Name()] = string(content)
		return err
	})
}

// bestThree ranks the paragraphs by the library's own terms and score.
func bestThree(paragraphs []paragraph, question string) string {
	rarity := map[string]float64{}
	for _, term := range search.Parse(question).Terms {
		having := 0.0
		for _, p := range paragraphs {
			having += percentIf(slices.Contains(p.terms, term)) / 100
		}
		rarity[term] = search.Rarity(having, float64(len(paragraphs)))
	}
	slices.SortFunc(paragraphs, func(a, b paragraph) int {
		return cmp.Or(cmp.Compare(search.Score(rarity, b.terms), search.Score(rarity, a.terms)), strings.Compare(a.text, b.text))
	})
	return paragraphs[0].text + "\n\n" + paragraphs[1].text + "\n\n" + paragraphs[2].text
}

// answerSpeedSuite times all of `pipit ask`. The peer is handed its paragraphs, and its search is not timed.
func answerSpeedSuite(ctx context.Context, r *run) error {
	folder, questions, err := r.libraryData()
	if err != nil {
		return err
	}
	texts, err := textsIn(folder)
	if err != nil {
		return err
	}
	var paragraphs []paragraph
	for name, text := range texts {
		for _, sentences := range search.Cut(text) {
			joined := text[sentences[0].Start:sentences[len(sentences)-1].End]
			paragraphs = append(paragraphs, paragraph{joined, search.Terms(name + " " + joined)})
		}
	}
	rig := &llmRig{run: r}
	if err := rig.open(ctx, llmTrained, ""); err != nil {
		return err
	}
	server, err := rig.startServer(ctx)
	if err != nil {
		return err
	}
	box, _, err := r.openLibrary(ctx, folder, questions[0])
	if err != nil {
		return err
	}
	var ours, theirs []float64
	var right paired
	for i, asked := range append(questions[:1:1], timedSample(questions)...) {
		report, millis, err := box.askAlone(ctx, fmt.Sprint("q", i), asked.Question)
		if err != nil {
			return err
		}
		prompt := bestThree(paragraphs, asked.Question) + "\n\n" + asked.Question + " Answer in as few words as you can."
		started := time.Now()
		written, err := server.post(ctx, "/v1/chat/completions", chatBody([]*llmv1.Message{{Role: "user", Content: prompt}}, 24))
		if err != nil {
			return err
		}
		if i > 0 { // the first warms the server
			ours, theirs = append(ours, millis), append(theirs, millisSince(started))
			right.add(percentIf(asked.isHeldIn(report.Answer)), percentIf(asked.isHeldIn(written.Get("choices.0.message.content").String())))
		}
		time.Sleep(serverSpin)
	}
	name := "llama-server, " + rig.model.Name
	r.report(measure{Name: fmt.Sprintf("time to a cited answer, median of %d", len(ours)), Value: median(ours), Unit: "ms"}.against(name, median(theirs)).ratioAtLeast(3))
	r.report(measure{Name: "right", Value: right.ours / right.count, Unit: "%"}.againstRate(name, right.theirs/right.count).ratioAtLeast(1.01))
	return nil
}

// isHeldIn also takes a longer reply that has the answer in it, since a chat model writes whole sentences.
func (q libraryQuestion) isHeldIn(reply string) bool {
	spaced := func(text string) string { return " " + strings.Join(scoredWords(text), " ") + " " }
	return q.isRight(reply) || slices.ContainsFunc(q.Answers, func(right string) bool { return strings.Contains(spaced(reply), spaced(right)) })
}

// writeNotes fills a folder with the library's articles, among notes of three sentences drawn from its news.
func writeNotes(folder string, texts map[string]string, count int) error {
	const notesInFolder = 1000
	var sentences []string
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for name, text := range texts {
		if filepath.Ext(name) == ".md" {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				return err
			}
			continue
		}
		for _, s := range sentence.Split(text) {
			if s = strings.TrimSpace(s); s != "" {
				sentences = append(sentences, s)
			}
		}
	}
	slices.Sort(sentences)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() string { return sentences[random.IntN(len(sentences))] }
	for i := range count {
		inner := filepath.Join(folder, fmt.Sprint(i/notesInFolder))
		if err := os.MkdirAll(inner, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(inner, fmt.Sprintf("n%d.md", i)), []byte(pick()+" "+pick()+" "+pick()+"\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// scaled is one size of library, and what was measured of it.
type scaled struct {
	notes                       int
	box                         *sandbox
	indexMillis, indexMB, right float64
	millis                      []float64
}

func scaleSuite(ctx context.Context, r *run) error {
	folder, questions, err := r.libraryData()
	if err != nil {
		return err
	}
	texts, err := textsIn(folder)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp(homedir.SystemTemp(), "pipit-notes")
	if err != nil {
		return err
	}
	r.cleanups = append(r.cleanups, func() { _ = os.RemoveAll(root) })
	small, large := &scaled{notes: 10_000}, &scaled{notes: 100_000}
	for _, size := range []*scaled{large, small} {
		notes := filepath.Join(root, fmt.Sprint(size.notes))
		if err := writeNotes(notes, texts, size.notes); err != nil {
			return err
		}
		if size.box, size.indexMillis, err = r.openLibrary(ctx, notes, questions[0]); err != nil {
			return err
		}
		size.indexMB = peakMB(size.box.pid(ctx, rpc.Library))
		// A new process, so that its peak is that of questions. It checks every file once, and list waits for that.
		if err := cmp.Or(size.box.stop(ctx, rpc.Library), size.box.do(ctx, "library", "list")); err != nil {
			return err
		}
	}
	for i, asked := range timedSample(questions) {
		for _, size := range []*scaled{small, large} {
			report, millis, err := size.box.askAlone(ctx, fmt.Sprint("q", i), asked.Question)
			if err != nil {
				return err
			}
			size.millis, size.right = append(size.millis, millis), size.right+percentIf(asked.isRight(report.Answer))/100
		}
	}
	compare := func(name, unit string, most float64, of func(*scaled) float64) {
		r.report(measure{Name: name + ", 10,000 notes", Value: of(small), Unit: unit})
		r.report(measure{Name: name + ", 100,000 notes", Value: of(large), Unit: unit})
		if most > 0 {
			r.report(measure{Name: "  the second over the first", Value: of(large) / of(small), Unit: "times"}.atMost(most))
		}
	}
	compare("a question, median", "ms", 2, func(s *scaled) float64 { return median(s.millis) })
	compare("right", fmt.Sprint("of ", len(small.millis)), 0, func(s *scaled) float64 { return s.right })
	compare("peak memory of the library and the reader", "MB", 1.1, func(s *scaled) float64 {
		return peakMB(s.box.pid(ctx, rpc.Library)) + peakMB(s.box.pid(ctx, rpc.Reader))
	})
	compare("the library's part of that", "MB", 0, func(s *scaled) float64 { return peakMB(s.box.pid(ctx, rpc.Library)) })
	compare("indexing, for each note", "ms", 1.25, func(s *scaled) float64 { return s.indexMillis / float64(s.notes) })
	compare("the library's peak while indexing", "MB", 0, func(s *scaled) float64 { return s.indexMB })
	return nil
}
