package web

import (
	"context"
	"crypto/rand"
	"io"
	"iter"
	"net/http"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/voice/ear"
)

// The page ends a recording after a minute; the rest is for a slow phone to catch up.
const recordingLasts = 2 * time.Minute

// hearing recognises speech while the button is still held, so that little is left to do when it is let go.
// A browser cannot stream a request's body over HTTP/1, so the audio comes in requests of its own.
type hearing struct {
	*page
	recordings sync.Map // of recording, by ID
}

type recording struct {
	pieces chan []byte // an empty one is the last
	ended  <-chan struct{}
}

// begin sends the recording's ID, then the words so far, and last the request as it is taken to be.
func (h *hearing) begin(r *http.Request, send func(any) error) error {
	rate, err := strconv.ParseUint(r.URL.Query().Get("rate"), 10, 31)
	if err != nil || rate == 0 {
		return status.Error(codes.InvalidArgument, "the sample rate is missing")
	}
	id, current := rand.Text(), recording{make(chan []byte), r.Context().Done()}
	h.recordings.Store(id, current)
	defer h.recordings.Delete(id)
	if err := send(map[string]string{"id": id}); err != nil {
		return err
	}
	shown := ""
	heard, err := ear.Follow(r.Context(), h.Session, dialogueOf(r.URL.Query().Get("tab")), int(rate), current.samples(2*int64(rate)), func(partial string) {
		if partial != shown {
			shown = partial
			_ = send(map[string]any{"text": partial, "final": false}) // a reader that has gone ends the context
		}
	})
	if err != nil {
		return err
	}
	return send(map[string]any{"text": heard.Text, "final": true, "doubtful": heard.Doubtful})
}

// samples ends in an error once there is too much sound, or too much time has passed.
func (c recording) samples(bytesASecond int64) iter.Seq2[[]byte, error] {
	tooLong := status.Error(codes.InvalidArgument, "that recording is too long: the limit is two minutes")
	return func(yield func([]byte, error) bool) {
		late, room := time.After(recordingLasts), bytesASecond*int64(recordingLasts.Seconds())
		for {
			select {
			case piece := <-c.pieces:
				if room -= int64(len(piece)); room < 0 {
					yield(nil, tooLong)
				} else if len(piece) > 0 && yield(piece, nil) {
					continue
				}
			case <-late:
				yield(nil, tooLong)
			case <-c.ended:
				yield(nil, context.Canceled)
			}
			return
		}
	}
}

// add takes 16-bit samples. An empty body ends the recording.
func (h *hearing) add(r *http.Request) (any, error) {
	samples, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, unreadable(err)
	}
	if found, ok := h.recordings.Load(r.PathValue("id")); ok {
		select {
		case found.(recording).pieces <- samples:
			return struct{}{}, nil
		case <-found.(recording).ended:
		}
	}
	return nil, status.Error(codes.NotFound, "that recording has ended")
}
