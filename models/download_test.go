package models

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	content    = bytes.Repeat([]byte("weights "), 50_000)
	contentSum = fmt.Sprintf("%x", sha256.Sum256(content))
	wanted     = expected{contentSum, int64(len(content))}
	commit     = strings.Repeat("c", 40)
)

func quietInstaller(t *testing.T) Installer {
	return Installer{Store{t.TempDir()}, t.Logf, func(string, int64) (func(int64), func()) { return func(int64) {}, func() {} }}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	return server.URL
}

func TestADownloadThatBreaksOffResumes(t *testing.T) {
	for name, honoursRange := range map[string]bool{"with ranges": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			var ranges []string
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if ranges = append(ranges, r.Header.Get("Range")); len(ranges) == 1 {
					w.Header().Set("Content-Length", fmt.Sprint(len(content)))
					_, _ = w.Write(content[:100_000])
					return
				}
				if !honoursRange {
					r.Header.Del("Range")
				}
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
			})
			path := filepath.Join(t.TempDir(), "model.gguf")
			err := quietInstaller(t).download(t.Context(), url, path, wanted)
			if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, content) || !slices.Equal(ranges, []string{"", "bytes=100000-"}) {
				t.Errorf("got %d bytes by %q: %v", len(got), ranges, err)
			}
		})
	}
}

func TestAWrongDownloadIsNotKept(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("a sign-in page")) })
	folder := t.TempDir()
	err := quietInstaller(t).download(t.Context(), url, filepath.Join(folder, "model.gguf"), wanted)
	if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), "SHA-256") || len(left) > 0 {
		t.Errorf("got %v, leaving %v", err, left)
	}
}

func TestADownloadStopsAtItsStatedSize(t *testing.T) {
	const farTooMuch = 200 << 20
	for name, file := range map[string]File{"by the catalogue": {"m.gguf", contentSum}, "by the hub": {Name: "m.gguf"}} {
		serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Repo-Commit", commit)
			w.Header().Set("X-Linked-Etag", contentSum)
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(content)))
			for sent := 0; r.Method == http.MethodGet && sent < farTooMuch && r.Context().Err() == nil; sent += len(content) {
				_, _ = w.Write(content)
			}
		})
		in, entry := quietInstaller(t), Entry{Name: "m", DownloadMB: 1, Repository: "x/m", Revision: commit, Files: []File{file}}
		var taken int64
		in.Progress = func(string, int64) (func(int64), func()) { return func(done int64) { taken = done }, func() {} }
		limit := entry.mostBytes()
		if file.SHA256 == "" {
			limit = int64(len(content))
		}
		if _, err := in.Pull(t.Context(), entry); !errors.Is(err, errOversized) || taken > limit || Size(in.Store.Folder) > 0 {
			t.Errorf("%s: %v, after %d bytes, leaving %d", name, err, taken, Size(in.Store.Folder))
		}
	}
}

func TestTheChecksumIsReadFromTheHubsRedirect(t *testing.T) {
	var url string
	url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/old/name/resolve/main/m.gguf":
			http.Redirect(w, r, "/new/name/resolve/main/m.gguf", http.StatusTemporaryRedirect)
		case "/new/name/resolve/main/m.gguf":
			w.Header().Set("X-Repo-Commit", commit)
			w.Header().Set("X-Linked-Etag", `"`+contentSum+`"`)
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(content)))
			http.Redirect(w, r, url+"/cdn", http.StatusFound)
		default:
			w.Header().Set("X-Repo-Commit", commit)
			w.Header().Set("ETag", `"`+commit+`"`) // a git hash, which is no SHA-256
		}
	})
	if revision, want, err := stated(t.Context(), "old/name", "m.gguf"); revision != commit || want != wanted || err != nil {
		t.Errorf("got %s, %v, %v", revision, want, err)
	}
	if _, _, err := stated(t.Context(), "plain/file", "m.gguf"); err == nil {
		t.Error("a file without a stated SHA-256 was accepted")
	}
}

func TestOnlyARefusalMovesOnToTheNextModel(t *testing.T) {
	entries := []Entry{
		{Name: "best", Repository: "x/best", Files: []File{{Name: "m.gguf"}}},
		{Name: "next", Repository: "x/next", Files: []File{{Name: "m.gguf"}}},
	}
	for code, movesOn := range map[int]bool{403: true, 404: true, 429: false, 503: false} {
		triedNext := false
		serve(t, func(w http.ResponseWriter, r *http.Request) {
			triedNext = triedNext || strings.Contains(r.URL.Path, "next")
			w.WriteHeader(code)
		})
		in := quietInstaller(t)
		_, err := in.PullBest(t.Context(), entries)
		if err == nil || triedNext != movesOn || errors.Is(err, ErrRefused) != movesOn || len(in.Store.Installed()) > 0 {
			t.Errorf("after %d: tried the next: %v; %v", code, triedNext, err)
		}
	}
}

func TestNothingIsDownloadedWithoutRoomForIt(t *testing.T) {
	serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the hub was asked") })
	_, err := quietInstaller(t).Pull(t.Context(), Entry{Name: "huge", DownloadMB: 1e11, Repository: "x/huge", Files: []File{{Name: "m.gguf"}}})
	if err == nil || !strings.Contains(err.Error(), "MB are free") {
		t.Errorf("got %v", err)
	}
}

func TestALinkedFolderHasItsTargetsSize(t *testing.T) {
	folder, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(filepath.Join(folder, "final.mdl"), content, 0o600), os.Symlink(folder, link)); err != nil {
		t.Fatal(err)
	}
	if got := Size(link); got != int64(len(content)) {
		t.Errorf("got %d bytes", got)
	}
}
