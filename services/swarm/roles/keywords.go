package roles

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
)

const (
	longestPhrase    = 3
	candidatesEach   = 14
	mostKeywords     = 8
	mostRelated      = 3
	relatedTokens    = 12
	keywordsRoleName = "keywords"
)

// phrase is a run of telling words, where it first stands in a passage.
type phrase struct {
	Start, End int
	Stems      []string
	Score      float64
}

func (p phrase) key() string { return strings.Join(p.Stems, " ") }

// keywords are phrases of the text that recur and lie near its sense.
func keywords(ctx context.Context, w *Work) {
	const role = keywordsRoleName
	cost, relatedCost := encoderCost(candidatesEach*25), modelCost(160, relatedTokens)
	w.job.Expect(role, cost*float64(len(w.passages))+relatedCost)
	if !w.read(ctx, role) {
		return
	}
	counts := map[string]int{}
	for _, s := range w.sentences {
		for p := range w.phrases(s) {
			counts[p.key()]++
		}
	}
	whole := centre(w.vectors)
	found := make([][]phrase, len(w.passages))
	each(ctx, len(found), func(i int) {
		found[i], _ = do(ctx, w, role, part("passage", i), cost, func(ctx context.Context) ([]phrase, error) {
			candidates := w.candidates(w.passages[i], counts)
			var texts []string
			for _, candidate := range candidates {
				texts = append(texts, w.request.Text[candidate.Start:candidate.End])
			}
			vectors, err := w.models.embed(ctx, texts)
			for j, v := range vectors {
				candidates[j].Score = math.Sqrt(candidates[j].Score) * max(v.dot(whole), 0.01)
			}
			return candidates, err
		})
	})
	var texts []string
	w.job.Update(func(r *swarmv1.Report) {
		for _, p := range distinct(slices.Concat(found...), mostKeywords) {
			r.Keywords, texts = append(r.Keywords, w.span(p.Start, p.End)), append(texts, w.request.Text[p.Start:p.End])
		}
	})
	if len(texts) > 0 {
		w.related(ctx, strings.Join(strings.Fields(strings.Join(texts, ", ")), " "), relatedCost)
	}
}

// phrases ranges over a sentence's runs of telling words. The score is 1, or more for a name.
func (w *Work) phrases(s passage.Sentence) func(func(phrase) bool) {
	text := w.request.Text[s.Start:s.End]
	words := passage.Words(text)
	return func(yield func(phrase) bool) {
		for first := range words {
			var stems []string
			names := 0
			for last := first; last < min(first+longestPhrase, len(words)) && telling(words[last]); last++ {
				if last > first && strings.TrimSpace(text[words[last-1].End:words[last].Start]) != "" {
					break
				}
				if initial, _ := utf8.DecodeRuneInString(text[words[last].Start:]); unicode.IsUpper(initial) && last > 0 {
					names++
				}
				stems = append(slices.Clip(stems), words[last].Stem())
				word, score := words[last], 1.0
				if names == len(stems) {
					score = 1.5
				} else if strings.HasSuffix(word.Lower, "ed") || strings.HasSuffix(word.Lower, "ly") {
					continue // a phrase ends in its noun
				}
				end := word.End
				if strings.HasSuffix(word.Lower, "'s") {
					end = word.Start + strings.LastIndexAny(text[word.Start:word.End], "'’")
				}
				if !yield(phrase{s.Start + words[first].Start, s.Start + end, stems, score}) {
					return
				}
			}
		}
	}
}

func telling(word passage.Word) bool {
	initial, _ := utf8.DecodeRuneInString(word.Lower)
	base := strings.TrimSuffix(word.Lower, "'s")
	return len(base) > 1 && len(base) < 60 && unicode.IsLetter(initial) && !language().common[base] && !language().spanish[base] && !strings.Contains(base, "'")
}

// candidates are the phrases of a passage that are worth the encoder's time.
func (w *Work) candidates(p passage.Passage, counts map[string]int) []phrase {
	var all []phrase
	var scores []float64
	seen := map[string]bool{}
	for _, s := range w.in(p) {
		for candidate := range w.phrases(s) {
			if key := candidate.key(); !seen[key] {
				seen[key] = true
				// Words that recur together are a term; words that met once are mostly chance.
				if count := counts[key]; count > 1 {
					candidate.Score *= math.Log2(float64(1+count)) * float64(len(candidate.Stems))
				} else if len(candidate.Stems) == longestPhrase && candidate.Score == 1 {
					candidate.Score = 0.5
				}
				all, scores = append(all, candidate), append(scores, candidate.Score)
			}
		}
	}
	var best []phrase
	for _, i := range ranked(scores)[:min(len(all), candidatesEach*max(1, 3/len(w.passages)))] {
		best = append(best, all[i])
	}
	return best
}

// distinct takes the best phrases, leaving out one that overlaps a better one or adds no word to those taken.
func distinct(phrases []phrase, limit int) (taken []phrase) {
	scores := make([]float64, len(phrases))
	for i, p := range phrases {
		scores[i] = p.Score
	}
	uses := map[string]int{}
	for _, i := range ranked(scores) {
		p := phrases[i]
		fresh := slices.ContainsFunc(p.Stems, func(stem string) bool { return uses[stem] == 0 })
		worn := slices.ContainsFunc(p.Stems, func(stem string) bool { return uses[stem] >= 2 })
		overlaps := slices.ContainsFunc(taken, func(t phrase) bool { return t.Start < p.End && p.Start < t.End })
		if fresh && !worn && !overlaps && len(taken) < limit {
			taken = append(taken, p)
			for _, stem := range p.Stems {
				uses[stem]++
			}
		}
	}
	return taken
}

// related asks the chat model for more keywords like the text's own.
func (w *Work) related(ctx context.Context, keywords string, cost float64) {
	suggested, _ := do(ctx, w, keywordsRoleName, "related keywords", cost, func(ctx context.Context) ([]string, error) {
		text, truncated, err := w.models.write(ctx, language().Related.line(keywords, relatedTokens))
		items := strings.Split(text, ",")
		if truncated {
			items = items[:len(items)-1]
		}
		return items, err
	})
	source := strings.ToLower(w.request.Text)
	w.job.Update(func(r *swarmv1.Report) {
		for _, item := range suggested {
			item = strings.ToLower(strings.Trim(strings.TrimPrefix(strings.TrimSpace(item), "and "), ` ."'`))
			if !strings.Contains(source, item) && !slices.Contains(r.RelatedKeywords, item) && len(r.RelatedKeywords) < mostRelated {
				r.RelatedKeywords = append(r.RelatedKeywords, item)
			}
		}
	})
}
