package audio

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"pipit/services/platform/child"
)

// Only containers of sound: a playlist would have ffmpeg open whatever it names.
const containers = "wav,w64,aiff,caf,au,mov,mp3,aac,ogg,flac,amr,matroska,asf"

// File is an open recording.
type File struct {
	*Reader
	close func()
}

// Close releases the file, and ends its decoder.
func (f *File) Close() { f.close() }

// Open reads a WAV itself, and anything else through ffmpeg. "-" is standard input. Its errors name the file.
func Open(ctx context.Context, path string) (*File, error) {
	source := os.Stdin
	if path != "-" {
		var err error
		if source, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	file, err := open(ctx, source)
	if err != nil {
		_ = source.Close()
		if _, named := errors.AsType[*os.PathError](err); !named {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	return file, err
}

func open(ctx context.Context, source *os.File) (*File, error) {
	in := bufio.NewReader(source)
	start, err := in.Peek(12)
	if len(start) == 0 && errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if len(start) == 0 {
		return nil, err
	}
	info, err := source.Stat()
	seekable := err == nil && info.Mode().IsRegular() && source != os.Stdin
	refusal := errors.New("it is not a WAV file")
	if isWAV(start) {
		reader, err := NewReader(in)
		if err == nil {
			return &File{reader, func() { _ = source.Close() }}, nil
		}
		if _, other := errors.AsType[errOther](err); !other || !seekable {
			return nil, err
		}
		refusal = err
	}
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return nil, fmt.Errorf("%w: install ffmpeg, through which pipit reads m4a, opus, mp3 and the like", refusal)
	}
	if seekable {
		return convert(ctx, source, "file:"+source.Name(), nil) // an m4a may have its index at the end
	}
	return convert(ctx, source, "pipe:0", in)
}

func convert(ctx context.Context, source io.Closer, input string, stdin io.Reader) (*File, error) {
	ctx, cancel := context.WithCancel(ctx)
	cmd := child.Command(ctx, "ffmpeg", "-nostdin", "-v", "error", "-protocol_whitelist", "file,pipe", "-format_whitelist", containers,
		"-i", input, "-vn", "-ac", "1", "-ar", "16000", "-c:a", "pcm_s16le", "-f", "wav", "pipe:1")
	cmd.Stdin = stdin
	pipe, err := cmd.StdoutPipe()
	var wait func() error
	if err == nil {
		wait, err = child.Begin(cmd)
	}
	if err != nil {
		cancel()
		return nil, err
	}
	output := &converted{pipe, sync.OnceValue(wait)}
	stop := func() {
		cancel()
		_ = output.wait()
		_ = source.Close()
	}
	reader, err := NewReader(output)
	if err != nil {
		stop()
		return nil, err
	}
	return &File{reader, stop}, nil
}

// converted is ffmpeg's output, which ends in an error if ffmpeg did.
type converted struct {
	pipe io.Reader
	wait func() error
}

func (c *converted) Read(p []byte) (int, error) {
	n, err := c.pipe.Read(p)
	if err == nil {
		return n, nil
	}
	if failure := c.wait(); failure != nil {
		return n, fmt.Errorf("it is not a recording that ffmpeg can read (%w)", failure)
	}
	return n, io.EOF
}
