// Package sketch finds the tokens that could come next without computing the whole output layer.
//
// A sketch is that layer rounded to two bits a weight. Its product with the model's state
// estimates every logit, and the size of each row's rounding error says by how much the estimate
// can be off. Only the tokens whose ceiling reaches the best logit then need their true rows.
package sketch

import (
	"math"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"pipit/services/llm/cache"
	"pipit/services/llm/llama"
	"pipit/services/platform/vector"
)

const (
	// A ceiling is this many standard errors above the estimate, so about one logit in 30,000 passes its own.
	// That changes an answer only if the token is the best and its runner-up lies between the two.
	margin = 4
	// The key names the layout, which is that of matrix.
	cacheKey = "sketch: mean, spread, scale, noise, codes"
	// Threads take this many rows at a time.
	chunkRows = 4096
)

// Sketch serves one context. It is made when it is first needed, and kept in the store for later processes.
type Sketch struct {
	Store   cache.Store
	Threads func() int

	matrix   *matrix
	ceilings []float32
}

// matrix is the output layer with each column brought to a mean of 0 and a spread of 1, since a few
// columns of a trained model dwarf the rest. A weight of that is its row's scale times (code - 1.5).
type matrix struct {
	memory       []byte    // mapped, so that the collector leaves no headroom for it
	mean, spread []float32 // of each column
	scale, noise []float32 // of each row; noise is the root mean square of its rounding errors
	codes        []byte
}

func padded(width int) int {
	return (width + llama.TwoBitBlock - 1) / llama.TwoBitBlock * llama.TwoBitBlock
}

// Bytes is the size of the sketch of a layer.
func Bytes(rows, width int) int { return 8*(width+rows) + rows*llama.TwoBitBytes(padded(width)) }

func mapMatrix(file, protection, flags, rows, width int) (*matrix, error) {
	memory, err := unix.Mmap(file, 0, Bytes(rows, width), protection, flags)
	if err != nil {
		return nil, err
	}
	floats := unsafe.Slice((*float32)(unsafe.Pointer(&memory[0])), 2*(width+rows))
	columns, each := floats[:2*width], floats[2*width:]
	return &matrix{memory, columns[:width], columns[width:], each[:rows], each[rows:], memory[4*len(floats):]}, nil
}

func (s *Sketch) open(head llama.Head) (err error) {
	rows, width := head.Size()
	if s.Store.Load([]byte(cacheKey), func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		s.matrix, err = mapMatrix(int(file.Fd()), unix.PROT_READ, unix.MAP_SHARED|unix.MAP_POPULATE, rows, width)
		return err
	}) {
		return nil
	}
	m, err := mapMatrix(-1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON, rows, width)
	if err != nil {
		return err
	}
	s.matrix = m
	m.measureColumns(head)
	s.inChunks(rows, func(from, to int) { m.round(head, from, to) })
	if head.Err() == nil {
		s.Store.Save([]byte(cacheKey), func(path string) error { return os.WriteFile(path, m.memory, 0o600) })
	}
	return nil
}

// Close frees the sketch.
func (s *Sketch) Close() {
	if s.matrix != nil {
		_ = unix.Munmap(s.matrix.memory)
	}
}

// Ceilings gives, for each token, a figure that its logit does not pass. The slice lasts until the next call.
func (s *Sketch) Ceilings(logits *llama.Logits) []float32 {
	if logits.All != nil {
		return logits.All
	}
	rows, width := logits.Head.Size()
	if s.ceilings == nil {
		s.ceilings = make([]float32, rows)
	}
	if s.matrix == nil && s.open(logits.Head) != nil { // with no memory for a sketch, a logit is its own ceiling
		for token := range s.ceilings {
			s.ceilings[token] = logits.Of(llama.Token(token))
		}
		return s.ceilings
	}
	m, state := s.matrix, make([]float32, padded(width))
	var sum float32
	for i, value := range logits.State {
		state[i] = value * m.spread[i]
		sum += state[i]
	}
	base, reach := vector.Dot(m.mean, logits.State), margin*float32(math.Sqrt(float64(vector.Dot(state, state))))
	multiplier, rowBytes := llama.NewMultiplier(state), llama.TwoBitBytes(len(state))
	s.inChunks(rows, func(from, to int) {
		products, scale, noise := s.ceilings[from:to], m.scale[from:to], m.noise[from:to]
		multiplier.Multiply(products, m.codes[from*rowBytes:])
		for i, product := range products {
			products[i] = base + scale[i]*(product-sum/2) + noise[i]*reach
		}
	})
	return s.ceilings
}

func (s *Sketch) inChunks(rows int, work func(from, to int)) {
	var taken atomic.Int64
	drain := func() {
		for end := int(taken.Add(chunkRows)); end-chunkRows < rows; end = int(taken.Add(chunkRows)) {
			work(end-chunkRows, min(end, rows))
		}
	}
	var others sync.WaitGroup
	for range s.Threads() - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
}
