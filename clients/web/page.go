package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"pipit/clients/session"
	"pipit/proto/settings"
	"pipit/services/language"
	"pipit/services/platform/explain"
)

const (
	maxBodyBytes = 4 << 20
	// A file of readings goes straight to the disk.
	maxImportBytes = 256 << 20
)

// downHeader marks the answer to a GET while pipit is not running.
const downHeader = "Pipit-Down"

//go:embed static
var static embed.FS

// page is what a view's routes can reach.
type page struct {
	*session.Session
	// life ends with the command, for work that outlasts a request.
	life   context.Context
	config func() (settings.File, error)
	mux    *http.ServeMux
}

func newPage(life context.Context, s *session.Session, config func() (settings.File, error)) http.Handler {
	p := &page{s, life, config, http.NewServeMux()}
	files, _ := fs.Sub(static, "static")
	p.mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "private, max-age=86400") // the path is new with each run
		http.FileServerFS(files).ServeHTTP(w, r)
	})
	p.mux.HandleFunc("GET /api/views", func(w http.ResponseWriter, _ *http.Request) { _ = writeJSON(w, views) })
	p.handle("POST /api/start", func(*http.Request) (any, error) { return struct{}{}, nil }) // any POST starts pipit
	bannerRoutes(p)
	for _, v := range views {
		v.routes(p)
	}
	limited := http.NewServeMux()
	limited.Handle("/", http.MaxBytesHandler(p.mux, maxBodyBytes))
	limited.Handle(importRoute, http.MaxBytesHandler(p.mux, maxImportBytes))
	return limited
}

// handle adds a route that answers with one value. A proto message is written with
// its fields' own names, and its 64-bit numbers as strings. An error becomes {"error": sentence}.
func (p *page) handle(pattern string, answer func(*http.Request) (any, error)) {
	p.stream(pattern, func(r *http.Request, send func(any) error) error {
		value, err := answer(r)
		if err != nil {
			return err
		}
		return send(value)
	})
}

// stream adds a route that sends values as they come, a line each. Call send from one goroutine.
func (p *page) stream(pattern string, answer func(r *http.Request, send func(any) error) error) {
	p.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		begun := false
		err := p.ensureRunning(w, r)
		if err == nil {
			err = answer(r, func(value any) error {
				begun = true
				if err := writeJSON(w, value); err != nil {
					return err
				}
				return http.NewResponseController(w).Flush()
			})
		}
		if err == nil {
			return
		}
		if !begun {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(httpStatus(err))
		}
		_ = writeJSON(w, map[string]string{"error": language.English().Sentence(explain.Error(err))})
	})
}

// ensureRunning starts pipit for something that the user did, but not for a page that is only left open.
func (p *page) ensureRunning(w http.ResponseWriter, r *http.Request) error {
	if p.Home.Up() {
		return nil
	}
	if r.Method == http.MethodGet {
		w.Header().Set(downHeader, "true")
		return status.Error(codes.Unavailable, "nothing is running: your next request starts pipit")
	}
	_, err := session.Start()
	return err
}

func writeJSON(w http.ResponseWriter, value any) error {
	if message, ok := value.(proto.Message); ok {
		encoded, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(message)
		if err != nil {
			return err
		}
		value = json.RawMessage(encoded)
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}

func httpStatus(err error) int {
	switch status.Code(err) {
	case codes.InvalidArgument:
		return http.StatusBadRequest
	case codes.PermissionDenied:
		return http.StatusForbidden
	case codes.NotFound:
		return http.StatusNotFound
	case codes.FailedPrecondition, codes.AlreadyExists:
		return http.StatusConflict
	case codes.Unavailable, codes.ResourceExhausted:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// decode reads a request's JSON body.
func decode[T any](r *http.Request) (value T, err error) {
	err = json.NewDecoder(r.Body).Decode(&value)
	return value, unreadable(err)
}

// decodeMessage is decode for a proto message.
func decodeMessage(r *http.Request, into proto.Message) error {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = protojson.Unmarshal(body, into)
	}
	return unreadable(err)
}

// pathID reads the {id} of a route. What is no number is -1, which no service has.
func pathID(r *http.Request) int64 {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 32)
	if err != nil || id <= 0 {
		return -1
	}
	return id
}

func unreadable(err error) error {
	if exceeded, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return status.Errorf(codes.InvalidArgument, "that is too large: the limit is %d MB", exceeded.Limit>>20)
	}
	if err != nil {
		return status.Errorf(codes.InvalidArgument, "the request cannot be read: %v", err)
	}
	return nil
}
