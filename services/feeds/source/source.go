// Package source gets readings, as text, from URLs and commands.
package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/clean"
	"pipit/services/platform/child"
	"pipit/services/platform/fetch"
)

const (
	largestAnswer = 4 << 20
	longestPause  = 24 * time.Hour
)

var errTooLarge = fmt.Errorf("the answer is larger than %d MB", largestAnswer>>20)

// Limits apply to every poll.
type Limits struct {
	Timeout time.Duration
	Offline bool
}

// Busy is a server's refusal with a time to stay away.
type Busy struct {
	error
	RetryAfter time.Duration
}

// Poll reads the source once. A reading without a time of its own gets the time of its arrival.
func Poll(ctx context.Context, source *feedsv1.Source, limits Limits) ([]clean.Raw, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.Timeout)
	defer cancel()
	var answer []byte
	var err error
	switch {
	case source.Command != "":
		answer, err = run(ctx, source.Command)
	case limits.Offline:
		err = errors.New("pipit is set to be offline")
	default:
		answer, err = download(ctx, source)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("there was no answer within %v", limits.Timeout)
	} else if err != nil {
		return nil, err
	}
	arrived := time.Now().UTC().Format(time.RFC3339Nano)
	rows, err := extract(answer, source)
	if err == nil && source.Time == "" {
		rows[0].Time = arrived
	}
	return rows, err
}

func download(ctx context.Context, source *feedsv1.Source) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.Url, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Close = true // an idle connection's keep-alives would wake the phone between polls
	for name, value := range source.Headers {
		request.Header.Set(name, value)
	}
	client := *fetch.Client()
	client.CheckRedirect = func(next *http.Request, before []*http.Request) error {
		if len(before) >= 5 {
			return errors.New("the server redirects too often")
		}
		if next.URL.Host != request.URL.Host || request.URL.Scheme == "https" && next.URL.Scheme != "https" {
			for name := range source.Headers {
				next.Header.Del(name) // they may hold a key
			}
			next.Header.Del("Referer")
		}
		return nil
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		refusal := fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
		return nil, Busy{refusal, retryAfter(response.Header.Get("Retry-After"))}
	}
	answer, err := readAll(response.Body)
	if err != nil || utf8.Valid(answer) {
		return answer, err
	}
	encoding, _, _ := charset.DetermineEncoding(answer, response.Header.Get("Content-Type"))
	return encoding.NewDecoder().Bytes(answer)
}

// withoutURL keeps a key in the query out of messages.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, longestPause)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), longestPause)
	}
	return 0
}

func readAll(from io.Reader) ([]byte, error) {
	answer, err := io.ReadAll(io.LimitReader(from, largestAnswer+1))
	if len(answer) > largestAnswer {
		return nil, errTooLarge
	}
	return answer, err
}

// capped collects a command's output, and stops a command that writes too much.
type capped struct {
	buffer bytes.Buffer
	stop   context.CancelCauseFunc
}

func (c *capped) Write(data []byte) (int, error) {
	if c.buffer.Len()+len(data) > largestAnswer {
		c.stop(errTooLarge)
		return 0, errTooLarge
	}
	return c.buffer.Write(data)
}

func run(ctx context.Context, command string) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output, complaints := &capped{stop: stop}, &capped{stop: stop}
	cmd := child.Command(ctx, "sh", "-c", command)
	cmd.Stdout, cmd.Stderr = output, complaints
	cmd.Dir, _ = os.UserHomeDir()
	err := child.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	} else if err != nil {
		return nil, fmt.Errorf("the command failed (%w): %.200s", err, strings.TrimSpace(complaints.buffer.String()))
	}
	return output.buffer.Bytes(), nil
}
