// Package audio reads and writes WAV as streams. Between pipit's processes,
// audio is always mono, signed 16-bit and little-endian.
package audio

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// The format tags of WAV.
const (
	tagInteger    = 1
	tagFloat      = 3
	tagExtensible = 0xFFFE
)

// format is the fixed part of a fmt chunk.
type format struct {
	Tag, Channels    uint16
	Rate, BytesASec  uint32
	FrameBytes, Bits uint16
}

// Reader gives a WAV's samples as mono 16-bit. It never seeks, so it reads pipes too.
type Reader struct {
	Rate int

	samples  io.Reader
	channels int
	width    int // bytes of one sample
	decode   func([]byte) float64
	frames   []byte
}

// NewReader reads as far as the samples.
func NewReader(source io.Reader) (*Reader, error) {
	in := bufio.NewReader(source)
	var riff [12]byte
	if _, err := io.ReadFull(in, riff[:]); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	if string(riff[:4]) != "RIFF" || string(riff[8:]) != "WAVE" {
		return nil, errors.New("it is not a WAV file")
	}
	var reader *Reader
	for {
		var chunk struct {
			Name [4]byte
			Size uint32
		}
		if binary.Read(in, binary.LittleEndian, &chunk) != nil {
			return nil, errors.New("the WAV file ends before its audio begins")
		}
		body := io.LimitReader(in, int64(chunk.Size)+int64(chunk.Size%2))
		switch string(chunk.Name[:]) {
		case "fmt ":
			var err error
			if reader, err = readFormat(body); err != nil {
				return nil, err
			}
		case "data":
			if reader == nil {
				return nil, errors.New("the WAV file does not say what format its audio has")
			}
			reader.samples = io.LimitReader(in, int64(chunk.Size))
			if chunk.Size == 0 || chunk.Size == math.MaxUint32 {
				reader.samples = in // a recorder that wrote to a pipe could not go back to fill in the size
			}
			return reader, nil
		}
		_, _ = io.Copy(io.Discard, body) // a failure shows at the next chunk
	}
}

func readFormat(chunk io.Reader) (*Reader, error) {
	var f format
	err := binary.Read(chunk, binary.LittleEndian, &f)
	if err == nil && f.Tag == tagExtensible {
		var extension struct {
			Size, ValidBits uint16
			ChannelMask     uint32
			Tag             uint16
		}
		err = binary.Read(chunk, binary.LittleEndian, &extension)
		f.Tag = extension.Tag
	}
	if err != nil || f.Channels == 0 || f.Rate == 0 || f.FrameBytes == 0 || f.FrameBytes%f.Channels != 0 {
		return nil, errors.New("the WAV file's header is damaged")
	}
	r := &Reader{Rate: int(f.Rate), channels: int(f.Channels), width: int(f.FrameBytes / f.Channels)}
	if r.decode = decoder(f.Tag, r.width); r.decode == nil {
		return nil, fmt.Errorf("the WAV file is compressed (format %#x, %d bits): save it as PCM", f.Tag, f.Bits)
	}
	return r, nil
}

// decoder reads one sample on the 16-bit scale.
func decoder(tag uint16, width int) func([]byte) float64 {
	order := binary.LittleEndian
	switch {
	case tag == tagInteger && width == 1:
		return func(b []byte) float64 { return (float64(b[0]) - 128) * 256 }
	case tag == tagInteger && width <= 4:
		return func(b []byte) float64 { return float64(int16(order.Uint16(b[width-2:]))) }
	case tag == tagFloat && width == 4:
		return func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) * 32768 }
	case tag == tagFloat && width == 8:
		return func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) * 32768 }
	}
	return nil
}

// Read fills p with whole samples, and returns fewer only at the end.
func (r *Reader) Read(p []byte) (int, error) {
	frameBytes := r.channels * r.width
	if size := len(p) / 2 * frameBytes; len(r.frames) != size {
		r.frames = make([]byte, size)
	}
	got, err := io.ReadFull(r.samples, r.frames)
	count := got / frameBytes
	for i := range count {
		sum := 0.0
		for channel := range r.channels {
			sum += r.decode(r.frames[i*frameBytes+channel*r.width:])
		}
		binary.LittleEndian.PutUint16(p[2*i:], uint16(int16(max(min(sum/float64(r.channels), math.MaxInt16), math.MinInt16))))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return 2 * count, err
}

// Chunks hands the samples to use, a fraction of a second at a time. The slice is reused.
func (r *Reader) Chunks(perSecond int, use func([]byte) error) error {
	buffer := make([]byte, 2*max(1, min(r.Rate/perSecond, (1<<20)/(r.channels*r.width))))
	for {
		n, err := r.Read(buffer)
		if n > 0 {
			if err := use(buffer[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
