// Package library is the service that answers questions from the user's folders and from ZIM files.
//
// The folders are the truth, and the index is a copy that may lag. So a passage is
// checked against its file before it is read, and nothing is cited that is no longer there.
package library

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	libraryv1 "pipit/proto/pipit/library/v1"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/proto/rpc"
	"pipit/services/library/zim"
	"pipit/services/platform/explain"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/sqlite"
)

const (
	progressEvery = 100 * time.Millisecond
	mostSkipped   = 100
)

// Register is the service's registration, for lifecycle.Run.
func Register(life context.Context, service *lifecycle.Service, _ struct{}) error {
	store, err := openStore(service.Home.Database(rpc.Library))
	if err != nil {
		return err
	}
	s := &server{
		store: store, events: service.Events, reader: readerv1.NewReaderServiceClient(service.Home.Dial(rpc.Reader)),
		follower: &follower{store: store, service: service, life: life, watcher: newWatcher(), unreadable: map[string]error{}},
	}
	service.OnExit(func() {
		s.follower.takeOver()
		_ = store.db.Close()
	})
	libraryv1.RegisterLibraryServiceServer(service, s)
	return nil
}

type server struct {
	libraryv1.UnimplementedLibraryServiceServer
	store    store
	events   *rpc.Events
	reader   readerv1.ReaderServiceClient
	follower *follower
	archives zim.Archives
}

func cleanPath(path string) (string, error) {
	if !filepath.IsAbs(path) || filepath.Clean(path) == "/" {
		return "", status.Errorf(codes.InvalidArgument, "%q is not the whole path of a folder or a file", path)
	}
	return filepath.Clean(path), nil
}

func kindOf(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", status.Errorf(codes.NotFound, "there is no folder or file %s", path)
	case err != nil:
		return "", err
	case info.IsDir():
		folder, err := os.Open(path)
		if err != nil {
			return "", status.Errorf(codes.FailedPrecondition, "%s may not be read: for a phone's shared storage, run termux-setup-storage", path)
		}
		return kindFolder, folder.Close()
	case !info.Mode().IsRegular():
	case zim.Is(path):
		return kindZIM, nil
	case hasExtension(path, ".zim"):
		return "", status.Errorf(codes.InvalidArgument, "%s does not begin as a ZIM file does: download it again", path)
	case isDocument(path):
		return kindFile, nil
	}
	return "", status.Errorf(codes.InvalidArgument, "%s is not a folder, a ZIM file, or text, Markdown, HTML or PDF", path)
}

// sourceAt finds a source by its path, or by another path to the same place.
func sourceAt(sources []source, path string) (source, bool) {
	info, _ := os.Stat(path)
	for _, s := range sources {
		if other, _ := os.Stat(s.path); s.path == path || os.SameFile(info, other) {
			return s, true
		}
	}
	return source{}, false
}

// register makes the path a source, if it is not one yet.
func (s *server) register(ctx context.Context, path string) (added source, all []source, err error) {
	kind, err := kindOf(path)
	if err != nil {
		return added, nil, err
	}
	if all, err = s.store.sources(ctx); err != nil {
		return added, nil, err
	}
	if known, ok := sourceAt(all, path); ok {
		path = known.path
	}
	var articles uint32
	if kind == kindZIM {
		if articles, err = s.archives.Articles(ctx, path); err != nil {
			return added, nil, err
		}
	}
	added, err = s.store.addSource(ctx, path, kind, articles)
	return added, all, err
}

func (s *server) Add(request *libraryv1.AddRequest, stream grpc.ServerStreamingServer[libraryv1.AddResponse]) error {
	ctx, began := stream.Context(), time.Now()
	path, err := cleanPath(request.Path)
	if err != nil {
		return err
	}
	defer s.follower.takeOver()()
	added, all, err := s.register(ctx, path)
	if err != nil {
		return err
	}
	var done, total uint32
	if added.kind == kindFolder {
		total = uint32(newScan(s.store, added, all).count(ctx, added.path))
	}
	if added.kind != kindZIM {
		shown := time.Now()
		report := func(files int) {
			if done += uint32(files); time.Since(shown) >= progressEvery {
				shown = time.Now()
				_ = stream.Send(&libraryv1.AddResponse{Done: done, Total: max(done, total)}) // a caller that has left ends the context
			}
		}
		if _, err := s.follower.update(ctx, added, all, added.path, func(s *scan) { s.onFiles = report }); err != nil {
			return err
		}
	}
	added.complete = true
	described, err := s.describe(ctx, added)
	if err != nil {
		return err
	}
	s.events.Publish("LIBRARY ADD", added.kind, time.Since(began))
	return stream.Send(&libraryv1.AddResponse{Done: done, Total: done, Source: described})
}

func (s *server) Refresh(ctx context.Context, request *libraryv1.RefreshRequest) (*libraryv1.RefreshResponse, error) {
	path, err := cleanPath(request.Path)
	if err != nil {
		return nil, err
	}
	all, err := s.store.sources(ctx)
	if err != nil {
		return nil, err
	}
	owner, owned := ownerOf(all, path)
	if !owned {
		owner, all, err = s.register(ctx, path)
		if path = owner.path; status.Code(err) == codes.NotFound || err == nil && owner.kind == kindZIM {
			return &libraryv1.RefreshResponse{}, nil
		} else if err != nil {
			return nil, err
		}
	}
	_, err = s.follower.update(ctx, owner, all, path, func(*scan) {})
	if err == nil {
		err = s.store.scrub(ctx)
	}
	return &libraryv1.RefreshResponse{}, err
}

func (s *server) List(ctx context.Context, _ *libraryv1.ListRequest) (*libraryv1.ListResponse, error) {
	sources, err := s.store.sources(ctx)
	if err != nil {
		return nil, err
	}
	s.follower.catchUp(ctx, sources)()
	if sources, err = s.store.sources(ctx); err != nil {
		return nil, err
	}
	response := &libraryv1.ListResponse{}
	for _, of := range sources {
		described, err := s.describe(ctx, of)
		if err != nil {
			return nil, err
		}
		response.Sources = append(response.Sources, described)
	}
	return response, nil
}

func (s *server) describe(ctx context.Context, of source) (*libraryv1.Source, error) {
	described := &libraryv1.Source{Path: of.path, Kind: of.kind, Documents: of.articles}
	if of.kind == kindZIM {
		if err := zim.Missing(of.path); err != nil {
			described.Problem = explain.Error(err)
		}
		return described, nil
	}
	if _, err := os.Stat(of.path); err != nil {
		described.Problem = "it is missing"
	} else if !of.complete {
		described.Problem = "it is not all indexed yet: `pipit library add` finishes it"
	}
	err := s.store.db.QueryRowContext(ctx, `SELECT count(*), (SELECT count(*) FROM documents WHERE source = ?1 AND problem != '')
		FROM documents WHERE source = ?1`, of.id).Scan(&described.Documents, &described.SkippedCount)
	if err != nil {
		return nil, err
	}
	described.Documents -= described.SkippedCount
	skip := func(path, reason string) {
		described.Skipped = append(described.Skipped, &libraryv1.Skipped{Path: strings.ToValidUTF8(path, "\ufffd"), Reason: strings.ToValidUTF8(reason, "\ufffd")})
	}
	files, err := sqlite.Select(ctx, s.store.db, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		`SELECT folder || '/' || name, problem FROM documents INDEXED BY documents_skipped WHERE source = ? AND problem != '' ORDER BY 1 LIMIT ?`, of.id, mostSkipped)
	for _, file := range files {
		skip(file[0], file[1])
	}
	s.follower.mu.Lock()
	defer s.follower.mu.Unlock()
	for _, folder := range slices.Sorted(maps.Keys(s.follower.unreadable)) {
		if isWithin(folder, of.path) {
			described.SkippedCount++
			skip(folder, "the folder may not be read")
		}
	}
	described.Skipped = described.Skipped[:min(len(described.Skipped), mostSkipped)]
	return described, err
}

func (s *server) Remove(ctx context.Context, request *libraryv1.RemoveRequest) (*libraryv1.RemoveResponse, error) {
	path, err := cleanPath(request.Path)
	if err != nil {
		return nil, err
	}
	defer s.follower.takeOver()()
	all, err := s.store.sources(ctx)
	if err != nil {
		return nil, err
	}
	found, ok := sourceAt(all, path)
	if outer, owned := ownerOf(all, path); !ok && owned {
		return nil, status.Errorf(codes.NotFound, "%s came with %s, and only that can be taken out", path, outer.path)
	} else if !ok {
		return nil, status.Errorf(codes.NotFound, "%s is not in the library: see `pipit library list`", path)
	}
	s.archives.Close(found.path)
	s.follower.want() // an outer folder may have these files too
	return &libraryv1.RemoveResponse{}, s.store.removeSource(ctx, found.id)
}
