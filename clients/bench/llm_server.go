package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	llmv1 "pipit/proto/pipit/llm/v1"
)

// llama-server's threads spin for a while after a request, which would slow whoever is timed next.
const serverSpin = 200 * time.Millisecond

// llamaServer is the peer, on a Unix socket as pipit is.
type llamaServer struct {
	cmd    *exec.Cmd
	client *http.Client
	exited chan struct{}
}

type object = map[string]any

// startServer returns once the server answers. A later flag overrides an earlier one.
func (g *llmRig) startServer(ctx context.Context, flags ...string) (*llamaServer, error) {
	program, err := peer("llama-server")
	if err != nil {
		return nil, err
	}
	socket := filepath.Join(g.box.Home.Run, fmt.Sprintf("peer%d.sock", len(g.cleanups)))
	s := &llamaServer{exited: make(chan struct{}), cmd: exec.CommandContext(ctx, program, slices.Concat([]string{
		"-m", g.model.Path, "--host", socket, "-t", fmt.Sprint(g.model.Threads), "-c", fmt.Sprint(g.model.ContextTokens), "-np", "1",
		"--cache-ram", "0", "--no-warmup", "--fit", "off", "--no-webui", "--log-disable", "-fa", "off", "--slot-save-path", g.box.Home.Cache,
	}, flags)...)}
	s.client = &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait()
		close(s.exited)
	}()
	g.cleanups = append(g.cleanups, s.stop)
	for {
		if _, err := s.post(ctx, "/tokenize", object{"content": ""}); err == nil {
			return s, nil
		}
		select {
		case <-s.exited:
			return nil, errors.New("llama-server did not start")
		case <-time.After(3 * time.Millisecond):
		}
	}
}

func (s *llamaServer) stop() {
	_ = s.cmd.Process.Kill()
	<-s.exited
}

func (s *llamaServer) post(ctx context.Context, path string, body object) (gjson.Result, error) {
	encoded, _ := json.Marshal(body)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+path, bytes.NewReader(encoded))
	response, err := s.client.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("llama-server says %s", answer)
	}
	return gjson.ParseBytes(answer), err
}

// chatBody asks for the likeliest answer, with thinking off and the prompt cache on.
func chatBody(messages []*llmv1.Message, mostTokens int) object {
	return object{"messages": messages, "max_tokens": mostTokens, "temperature": 0, "samplers": []string{"top_k"}, "top_k": 1, "chat_template_kwargs": object{"enable_thinking": false}}
}

// completionBody is chatBody for a prompt that is already in the model's template.
func completionBody(prompt string, mostTokens int) object {
	return object{"prompt": prompt, "n_predict": mostTokens, "temperature": 0, "samplers": []string{"top_k"}, "top_k": 1}
}

// actOut has a request write as many tokens as a text has, with no grammar to pay for.
func (s *llamaServer) actOut(ctx context.Context, body object, text string) error {
	counted, err := s.post(ctx, "/tokenize", object{"content": text})
	count := counted.Get("tokens.#").Int()
	body["n_predict"], body["max_tokens"], body["ignore_eos"] = count, count, true
	return err
}
