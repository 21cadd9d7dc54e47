package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"pipit/services/platform/fetch"
)

const (
	stallTimeout = 2 * time.Minute
	attempts     = 3
)

// ErrRefused means that the server will not give the file, so trying again is no use.
var ErrRefused = errors.New("the server refuses it")

var errOversized = errors.New("the server sends more than the size that was stated, so the download was stopped and deleted")

// expected is what is known of a file before it is fetched.
type expected struct {
	sum       string // SHA-256
	mostBytes int64
}

// mostBytes is the size in the catalogue, allowing for its rounding.
func (e Entry) mostBytes() int64 { return e.DownloadMB*1e6*102/100 + 1e6 }

func hubURL(repository, revision, file string) string {
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	return endpoint + "/" + repository + "/resolve/" + revision + "/" + file
}

func failure(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone, http.StatusUnavailableForLegalReasons:
		return fmt.Errorf("%w (%s)", ErrRefused, response.Status)
	}
	if wait := response.Header.Get("Retry-After"); wait != "" {
		return fmt.Errorf("the server answered %s, and asks for a wait (Retry-After: %s)", response.Status, wait)
	}
	if _, wait, ok := strings.Cut(response.Header.Get("RateLimit"), ";t="); ok && response.StatusCode == http.StatusTooManyRequests {
		return fmt.Errorf("the server answered %s, and asks for a wait of %.10s seconds", response.Status, wait)
	}
	return fmt.Errorf("the server answered %s", response.Status)
}

func retryable(err error) error {
	if err == nil || errors.Is(err, ErrRefused) {
		return err
	}
	if errors.Is(err, syscall.ENOSPC) {
		return errors.New("the disk is full: make room, and run this again to resume the download")
	}
	return fmt.Errorf("the download failed (%w): run this again to resume it", err)
}

func isHex(text string, digits int) bool {
	return len(text) == digits && strings.Trim(text, "0123456789abcdef") == ""
}

// stated asks the hub for a file's current revision, SHA-256 and size. The size is 0 if the hub gives none.
func stated(ctx context.Context, repository, file string) (revision string, want expected, err error) {
	ctx, cancel := context.WithTimeout(ctx, stallTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, hubURL(repository, "main", file), nil)
	if err != nil {
		return "", want, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	client := fetch.Client()
	// The headers are on the redirect to the CDN. A relative one is a repository that has moved.
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if location := next.Response.Header.Get("Location"); strings.HasPrefix(location, "/") && next.URL.Host == request.URL.Host && len(via) < 5 {
			return nil
		}
		return http.ErrUseLastResponse
	}
	response, err := client.Do(request)
	if err != nil {
		return "", want, retryable(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return "", want, retryable(failure(response))
	}
	revision = response.Header.Get("X-Repo-Commit")
	want.mostBytes, _ = strconv.ParseInt(response.Header.Get("X-Linked-Size"), 10, 64)
	want.sum = strings.Trim(strings.TrimPrefix(cmp.Or(response.Header.Get("X-Linked-Etag"), response.Header.Get("ETag")), "W/"), `"`)
	if !isHex(want.sum, 64) || !isHex(revision, 40) {
		return "", want, fmt.Errorf("the hub states no SHA-256 and revision for %s, so it cannot be verified", file)
	}
	return revision, want, nil
}

// download gets a file that is as expected, carrying on from what an earlier try left.
func (in Installer) download(ctx context.Context, url, path string, want expected) error {
	if have, err := hashFile(path); err == nil && have == want.sum {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// Named by its checksum, so that a part of one revision is never finished with another's.
	partial := path + "." + want.sum[:12]
	others, _ := filepath.Glob(path + ".????????????")
	for _, other := range others {
		if other != partial {
			_ = os.Remove(other)
		}
	}
	for attempt := 1; ; attempt++ {
		before := Size(partial)
		err := in.resume(ctx, url, partial, filepath.Base(path), want.mostBytes)
		if err == nil {
			break
		}
		if errors.Is(err, errOversized) {
			_ = os.Remove(partial)
			return err
		}
		// Only a transfer that broke off is repeated; a server that says no, or "later", is not pressed.
		if attempt == attempts || ctx.Err() != nil || Size(partial) == before {
			return retryable(err)
		}
	}
	if err := os.Rename(partial, path); err != nil {
		return err
	}
	return checkDownload(path, want.sum)
}

func checkDownload(path, sum string) error {
	have, err := hashFile(path)
	if err == nil && have != sum {
		_ = os.Remove(path)
		return fmt.Errorf("%s arrived with SHA-256 %s, not %s, and was deleted: run this again", filepath.Base(path), have, sum)
	}
	return err
}

func (in Installer) resume(ctx context.Context, url, partial, name string, mostBytes int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTimeout, func() { cancel(errors.New("nothing arrives")) })
	defer stalled.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity")
	done := Size(partial)
	if done > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", done))
	}
	response, err := fetch.Client().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK:
		done, flags = 0, flags|os.O_TRUNC
	case http.StatusRequestedRangeNotSatisfiable:
		return nil // it is all here already; the checksum has the last word
	default:
		return failure(response)
	}
	if done+response.ContentLength > mostBytes {
		return errOversized
	}
	file, err := os.OpenFile(partial, flags, 0o644)
	if err != nil {
		return err
	}
	at, end := in.Progress(name, done+max(response.ContentLength, 0))
	defer end()
	_, err = io.Copy(file, io.TeeReader(response.Body, writerFunc(func(p []byte) (int, error) {
		stalled.Reset(stallTimeout)
		done += int64(len(p))
		if done > mostBytes {
			return 0, errOversized
		}
		at(done)
		return len(p), nil
	})))
	return errors.Join(err, file.Close())
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
