package web

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
)

// The page ends a recording after a minute; the rest is for a slow phone to catch up.
const recordingLasts = 2 * time.Minute

// hearing recognises speech while the button is still held, so that little is left to do when it is let go.
// A browser cannot stream a request's body over HTTP/1, so the audio comes in requests of its own.
type hearing struct {
	*page
	recordings sync.Map // of *recording, by ID
}

type recording struct {
	sync.Mutex
	stream sttv1.SttService_RecognizeClient
}

// begin sends the recording's ID, then what is recognised until the audio ends.
func (h *hearing) begin(r *http.Request, send func(any) error) error {
	rate, err := strconv.ParseUint(r.URL.Query().Get("rate"), 10, 32)
	if err != nil {
		return status.Error(codes.InvalidArgument, "the sample rate is missing")
	}
	ctx, cancel := context.WithTimeout(r.Context(), recordingLasts)
	defer cancel()
	stream, err := sttv1.NewSttServiceClient(h.Conn(rpc.STT)).Recognize(ctx)
	if err != nil {
		return err
	}
	_ = stream.Send(&sttv1.RecognizeRequest{SampleRate: uint32(rate), Partials: true}) // Recv has the reason for a failure
	id := rand.Text()
	h.recordings.Store(id, &recording{stream: stream})
	defer h.recordings.Delete(id)
	if err := send(map[string]string{"id": id}); err != nil {
		return err
	}
	for result, err := range rpc.Receive(stream, nil) {
		if err == nil {
			err = send(map[string]any{"text": result.Text, "final": result.Final})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add takes 16-bit samples. An empty body ends the recording.
func (h *hearing) add(r *http.Request) (any, error) {
	samples, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, unreadable(err)
	}
	found, ok := h.recordings.Load(r.PathValue("id"))
	if !ok {
		return nil, status.Error(codes.NotFound, "that recording has ended")
	}
	current := found.(*recording)
	current.Lock()
	defer current.Unlock()
	if len(samples) == 0 {
		return struct{}{}, current.stream.CloseSend()
	}
	return struct{}{}, current.stream.Send(&sttv1.RecognizeRequest{Audio: samples})
}
