// Package remote answers the llm service's requests with an OpenAI-compatible server, such as llama-server or Ollama.
package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/types/known/durationpb"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/settings"
	"pipit/services/llm/engine"
)

const (
	// A computer that is asleep does not refuse a connection, and someone is waiting.
	connectTime = 2 * time.Second
	// The server may have to load its model before it says anything.
	silenceTime = time.Minute
	// How long the local model answers alone after the server could not be reached.
	restTime      = 30 * time.Second
	mostBodyBytes = 16 << 20
)

// ErrUnreachable means that the server gave no text, so another backend may take the request.
var ErrUnreachable = errors.New("the endpoint cannot be reached")

// Endpoint is a server. It may be shared between goroutines.
type Endpoint struct {
	url, model, key string
	client          *http.Client
	failedAt        atomic.Pointer[time.Time]
}

// New takes the server's address with or without /v1.
func New(settings settings.LLM) (*Endpoint, error) {
	var key []byte
	if settings.EndpointKeyFile != "" {
		var err error
		if key, err = os.ReadFile(settings.EndpointKeyFile); err != nil {
			return nil, fmt.Errorf("llm.endpoint_key_file, which must be a full path, cannot be read: %w", err)
		}
	}
	base, err := url.Parse(settings.Endpoint)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New(`llm.endpoint is not an address: write it like "http://192.168.1.20:8080"`)
	}
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions")
	base.Path = cmp.Or(base.Path, "/v1") + "/chat/completions"
	dialer := &net.Dialer{Timeout: connectTime, Control: refuseInternet}
	// No proxy and no redirect: requests go to the machine that the user named, and to no other.
	// No connection is reused: one that the server has just closed would look like a server that is gone.
	client := &http.Client{
		Transport:     &http.Transport{DialContext: dialer.DialContext, TLSHandshakeTimeout: 2 * connectTime, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Endpoint{url: base.String(), model: settings.EndpointModel, key: strings.TrimSpace(string(key)), client: client}, nil
}

// refuseInternet keeps what the user says within this device and their own network.
func refuseInternet(_, address string, _ syscall.RawConn) error {
	peer, _ := netip.ParseAddrPort(address)
	mesh := netip.MustParsePrefix("100.64.0.0/10") // as Tailscale uses
	if ip := peer.Addr(); !ip.IsLoopback() && !ip.IsPrivate() && !ip.IsLinkLocalUnicast() && !mesh.Contains(ip) {
		return errors.New("it is on the internet, and must be on your own network")
	}
	return nil
}

func (e *Endpoint) unreachable(cause error) error {
	e.failedAt.Store(new(time.Now()))
	if failure, ok := errors.AsType[*url.Error](cause); ok {
		cause = failure.Err // without the address, which may hold a password
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, cause)
}

// complete streams one chat completion.
func (e *Endpoint) complete(caller context.Context, body map[string]any, emit func(string) error) (*llmv1.Usage, error) {
	if failed := e.failedAt.Load(); failed != nil && time.Since(*failed) < restTime {
		return nil, fmt.Errorf("%w: it failed a moment ago", ErrUnreachable)
	}
	ctx, cancel := context.WithCancelCause(caller)
	defer cancel(nil)
	silence := time.AfterFunc(silenceTime, func() { cancel(errors.New("it has gone silent")) })
	defer silence.Stop()
	started := time.Now()
	response, err := e.post(ctx, body)
	if err != nil {
		return nil, e.failure(caller, err, false)
	}
	defer response.Body.Close()
	if err := e.refusal(response); err != nil {
		return nil, err
	}
	usage, finished, reported := &llmv1.Usage{}, false, ""
	lines := bufio.NewScanner(io.LimitReader(response.Body, mostBodyBytes))
	for lines.Buffer(nil, mostBodyBytes); lines.Scan(); silence.Reset(silenceTime) {
		event := gjson.Parse(strings.TrimPrefix(lines.Text(), "data:"))
		reported = cmp.Or(reported, event.Get("model").String())
		if text := event.Get("choices.0.delta.content").String(); text != "" {
			if usage.PromptTime == nil {
				usage.PromptTime = durationpb.New(time.Since(started))
			}
			if err := emit(text); err != nil {
				return nil, err
			}
		}
		if reason := event.Get("choices.0.finish_reason").String(); reason != "" {
			finished, usage.Truncated = true, reason == "length"
		}
		if counts := event.Get("usage"); counts.IsObject() {
			usage.PromptTokens, usage.GeneratedTokens = uint32(counts.Get("prompt_tokens").Uint()), uint32(counts.Get("completion_tokens").Uint())
			usage.ReusedTokens = uint32(counts.Get("prompt_tokens_details.cached_tokens").Uint())
		}
	}
	if !finished {
		return nil, e.failure(caller, cmp.Or(lines.Err(), errors.New("its answer broke off")), usage.PromptTime != nil)
	}
	usage.GenerateTime = durationpb.New(time.Since(started) - usage.PromptTime.AsDuration())
	usage.Model = e.identify(reported)
	return usage, nil
}

// identify goes by the name that the server reports too, since the model behind an address can be replaced.
func (e *Endpoint) identify(reported string) *llmv1.Model {
	name := "the endpoint's model"
	if known := cmp.Or(reported, e.model); known != "" {
		name += fmt.Sprintf(" %.80s", strings.ToValidUTF8(known, "?"))
	}
	// Hashed, since the address may hold a password.
	id := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", e.url, e.model, reported))
	return &llmv1.Model{Name: name, Id: fmt.Sprintf("endpoint %.12x", id)}
}

// failure lets another backend take over only if no text has gone out.
func (e *Endpoint) failure(caller context.Context, cause error, emitted bool) error {
	switch {
	case caller.Err() != nil:
		return caller.Err()
	case emitted:
		return errors.New(e.unreachable(cause).Error())
	}
	return e.unreachable(cause)
}

func (e *Endpoint) post(ctx context.Context, body map[string]any) (*http.Response, error) {
	body["model"], body["stream"], body["stream_options"] = e.model, true, map[string]any{"include_usage": true}
	// The first is how llama-server turns thinking off, and the second how Ollama does.
	body["chat_template_kwargs"], body["reasoning_effort"] = map[string]any{"enable_thinking": false}, "none"
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	return e.client.Do(request)
}

// refusal tells a server that is in trouble, which the local model stands in for, from a request or a setting that is wrong.
func (e *Endpoint) refusal(response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return e.unreachable(errors.New(response.Status))
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	reason := cmp.Or(gjson.GetBytes(body, "error.message").String(), response.Status)
	if response.StatusCode == http.StatusBadRequest {
		return fmt.Errorf("%w: the endpoint says: %s", engine.ErrBadRequest, reason)
	}
	return fmt.Errorf("the endpoint refuses (%s): check endpoint, endpoint_model and endpoint_key_file under [llm] in config.toml", reason)
}
