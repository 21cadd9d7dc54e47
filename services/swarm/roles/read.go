package roles

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
	"pipit/services/platform/explain"
	linear "pipit/services/platform/vector"
)

// Reading is the coordinator's own role: having the encoder read the text for the others.
const Reading = "reading"

const readBytes = 16_000

type vector []float32

func (v vector) dot(other vector) float64 { return float64(linear.Dot(v, other)) }

// centre is the direction of the vectors' sum.
func centre(vectors []vector) vector {
	sum := make(vector, len(vectors[0]))
	for _, v := range vectors {
		for i := range min(len(v), len(sum)) {
			sum[i] += v[i]
		}
	}
	return linear.Normalize(sum)
}

// read gives each sentence its vector, once for all roles. If it cannot, the role has a gap.
func (w *Work) read(ctx context.Context, role string) bool {
	w.reading.Do(func() {
		w.job.Expect(Reading, encoderCost(passage.Size(w.sentences)))
		for i, p := range passage.Pack(w.sentences, readBytes) {
			if w.unread = w.readPassage(ctx, i, w.in(p)); w.unread != nil {
				return
			}
		}
	})
	if w.unread != nil && ctx.Err() == nil {
		w.job.Update(func(r *swarmv1.Report) {
			r.Gaps = append(r.Gaps, &swarmv1.Gap{Role: role, Part: "the whole text", Reason: explain.Error(w.unread)})
		})
	}
	return w.unread == nil
}

func (w *Work) readPassage(ctx context.Context, index int, sentences []passage.Sentence) error {
	stored, err := w.job.Do(ctx, Task{Reading, part("part", index), encoderCost(passage.Size(sentences)), func(ctx context.Context) ([]byte, error) {
		var texts []string
		for _, s := range sentences {
			texts = append(texts, s.Text)
		}
		vectors, err := w.models.embed(ctx, texts)
		if err != nil {
			return nil, err
		}
		return binary.Append(nil, binary.LittleEndian, []float32(slices.Concat(vectors...)))
	}})
	if err != nil {
		return err
	}
	values := make(vector, len(stored)/4)
	if _, err := binary.Decode(stored, binary.LittleEndian, []float32(values)); err != nil || len(values) < len(sentences) {
		return errors.New("the encoder gave no vectors")
	}
	w.vectors = slices.AppendSeq(w.vectors, slices.Chunk(values, len(values)/len(sentences)))
	return nil
}

// pick takes a passage's best sentences that fit the size, and at least one, in their order.
// A sentence's score may depend on those already taken.
func (w *Work) pick(p passage.Passage, size int, score func(i int, taken []int) float64) []int {
	var taken []int
	for {
		best, top := -1, math.Inf(-1)
		for i := p.From; i < p.To; i++ {
			if len(taken) > 0 && w.sentences[i].Size() > size || slices.Contains(taken, i) {
				continue
			}
			if value := score(i, taken); value > top {
				best, top = i, value
			}
		}
		if best < 0 {
			slices.Sort(taken)
			return taken
		}
		taken, size = append(taken, best), size-w.sentences[best].Size()
	}
}

func (w *Work) join(indices []int) string {
	texts := make([]string, len(indices))
	for i, index := range indices {
		texts[i] = w.sentences[index].Text
	}
	return strings.Join(texts, " ")
}

// ranked lists the indices of scores, highest first.
func ranked(scores []float64) []int {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}
