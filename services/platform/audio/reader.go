// Package audio reads recordings and writes WAV, as streams. Between pipit's processes,
// audio is always mono, signed 16-bit and little-endian.
package audio

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

// The format tags of WAV.
const (
	tagInteger    = 1
	tagFloat      = 3
	tagALaw       = 6
	tagMuLaw      = 7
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
	// Length is what the header promises, or zero if it does not say.
	Length time.Duration

	read     int64 // frames
	padded   bool  // samples have 24 bits in four bytes
	samples  io.Reader
	channels int
	width    int // bytes of one sample
	decode   func([]byte) float64
	frames   []byte
}

// errOther is a file that another program might be able to decode.
type errOther struct{ error }

// A program that writes to a pipe cannot go back to fill in the size, and gives zero or about 2 or 4 GB.
func placeholder(size uint32) bool {
	return size == 0 || size >= 0xFFFF0000 || (size >= 0x7FFF0000 && size <= 0x80000000)
}

// NewReader reads as far as the samples.
func NewReader(source io.Reader) (*Reader, error) {
	in := bufio.NewReader(source)
	var riff [12]byte
	if _, err := io.ReadFull(in, riff[:]); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	if !isWAV(riff[:]) {
		return nil, errOther{errors.New("it is not a WAV file")}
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
			if reader.samples = in; !placeholder(chunk.Size) {
				reader.samples = io.LimitReader(in, int64(chunk.Size))
				reader.Length = reader.duration(int64(chunk.Size) / int64(reader.channels*reader.width))
			}
			return reader, nil
		}
		_, _ = io.Copy(io.Discard, body) // a failure shows at the next chunk
	}
}

func isWAV(start []byte) bool {
	return len(start) >= 12 && slices.Contains([]string{"RIFF", "RF64", "BW64"}, string(start[:4])) && string(start[8:12]) == "WAVE"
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
		f.Tag, f.Bits = extension.Tag, cmp.Or(extension.ValidBits, f.Bits)
	}
	if err != nil || f.Channels == 0 || f.Rate == 0 || f.Rate > math.MaxInt32 || f.FrameBytes < f.Channels {
		return nil, errors.New("the WAV file's header is damaged")
	}
	r := &Reader{Rate: int(f.Rate), channels: int(f.Channels), width: int(f.FrameBytes / f.Channels)}
	if r.decode = decoder(f.Tag, r.width); r.decode == nil {
		return nil, errOther{fmt.Errorf("the WAV file is compressed (format %#x)", f.Tag)}
	}
	if f.FrameBytes%f.Channels != 0 {
		return nil, errors.New("the WAV file's header is damaged")
	}
	r.padded = f.Tag == tagInteger && r.width == 4 && f.Bits == 24
	return r, nil
}

const mostBytesAtOnce = 1 << 20

// Read gives whole samples.
func (r *Reader) Read(p []byte) (int, error) {
	frameBytes := r.channels * r.width
	size := min(len(p)/2, mostBytesAtOnce/frameBytes) * frameBytes
	r.frames = slices.Grow(r.frames[:0], size)[:size]
	got, err := io.ReadFull(r.samples, r.frames)
	count := got / frameBytes
	if r.read += int64(count); r.padded && lowAligned(r.frames[:got]) {
		r.decode, r.padded = decoder(tagInteger, 3), false
	}
	for i := range count {
		sum := 0.0
		for channel := range r.channels {
			sum += r.decode(r.frames[i*frameBytes+channel*r.width:])
		}
		binary.LittleEndian.PutUint16(p[2*i:], uint16(clip(sum/float64(r.channels))))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return 2 * count, err
}

// Position is how much has been read. If it is short of Length at the end, the file was cut off.
func (r *Reader) Position() time.Duration { return r.duration(r.read) }

func (r *Reader) duration(frames int64) time.Duration {
	return time.Duration(float64(frames) / float64(r.Rate) * float64(time.Second))
}

// Chunks hands the samples to use, a fraction of a second at a time. The slice is reused.
func (r *Reader) Chunks(perSecond int, use func([]byte) error) error {
	buffer := make([]byte, 2*max(1, min(r.Rate/perSecond, mostBytesAtOnce)))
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
