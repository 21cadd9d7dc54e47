package audio

import (
	"encoding/binary"
	"io"
	"math"
	"time"
)

// Writer writes mono 16-bit samples as a WAV.
type Writer struct {
	out  io.Writer
	rate int
	size uint32
}

// NewWriter writes a header of unknown length, so that the stream can be played as it arrives.
func NewWriter(out io.Writer, rate int) (*Writer, error) {
	_, err := out.Write(header(rate, math.MaxUint32))
	return &Writer{out: out, rate: rate}, err
}

func (w *Writer) Write(samples []byte) (int, error) {
	n, err := w.out.Write(samples)
	w.size += uint32(n)
	return n, err
}

// Pause writes silence.
func (w *Writer) Pause(length time.Duration) error {
	_, err := w.Write(make([]byte, 2*int(length.Seconds()*float64(w.rate))))
	return err
}

// Finish fills in the length, unless the output is a pipe.
func (w *Writer) Finish() {
	if file, ok := w.out.(io.WriterAt); ok {
		_, _ = file.WriteAt(header(w.rate, w.size), 0)
	}
}

func header(rate int, size uint32) []byte {
	order := binary.LittleEndian
	b := order.AppendUint32([]byte("RIFF"), max(size, size+36))
	b = order.AppendUint32(append(b, "WAVEfmt "...), 16)
	b, _ = binary.Append(b, order, format{tagInteger, 1, uint32(rate), uint32(2 * rate), 2, 16})
	return order.AppendUint32(append(b, "data"...), size)
}
