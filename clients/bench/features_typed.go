package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"pipit/clients/cli"
	"pipit/proto/rpc"
)

// typed is an interface that takes text. Both calls give the answer as JSON.
type typed struct {
	ask, analyze func(text string) (output string, err error)
}

func (t typed) use(f feature, input string) (float64, error) {
	started := time.Now()
	call, done := t.ask, `(?s)"status": ?"(done|STATUS_DONE)".*"action": ?"`+f.action+`"`
	if f.action == "" {
		call, done = t.analyze, `"state": ?"(done|STATE_DONE)"`
	}
	output, err := call(input)
	if f.confirmed {
		output, err = call("yes")
	}
	millis := millisSince(started)
	if !regexp.MustCompile(done).MatchString(output) {
		return 0, errors.Join(fmt.Errorf("it was not done: %.300s", output), err)
	}
	return millis, err
}

func textJSON(text string) string {
	encoded, _ := json.Marshal(object{"text": text})
	return string(encoded)
}

func typedWays(ctx context.Context, r *run, box *sandbox) ([]way, error) {
	page, err := pageWay(ctx, r, box)
	all := []way{commandWay(ctx, box), page}
	if _, missing := exec.LookPath("grpcurl"); missing != nil {
		cli.Note("grpcurl is not on PATH, so it is left out")
		return all, err
	}
	return append(all, grpcurlWay(ctx, box)), err
}

func noCommand(f feature) bool { return f.command == nil }

func commandWay(ctx context.Context, box *sandbox) way {
	run := func(args ...string) func(string) (string, error) {
		return func(text string) (string, error) {
			output, _, err := box.pipit(ctx, append(args, text)...)
			return output, err
		}
	}
	return way{name: "CLI", offers: func(feature) bool { return true }, use: func(f feature, input string) (float64, error) {
		if f.command == nil {
			return typed{run("ask", "--json"), run("analyze", "--json", "--text")}.use(f, input)
		}
		args, err := f.command(ctx, box, input)
		if err != nil {
			return 0, err
		}
		_, millis, err := box.pipit(ctx, args...)
		return millis, err
	}}
}

func pageWay(ctx context.Context, r *run, box *sandbox) (way, error) {
	server := box.command(ctx, "web", "--port", "0")
	printed, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		return way{}, err
	}
	r.cleanups = append(r.cleanups, func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() })
	address, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		return way{}, errors.New("`pipit web` did not start")
	}
	api := strings.TrimSpace(address) + "api/"
	read := func(response *http.Response, err error) (string, error) {
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		return string(answer), err
	}
	return way{name: "page", offers: noCommand, use: typed{
		ask: func(text string) (string, error) {
			return read(http.Post(api+"ask", "application/json", strings.NewReader(textJSON(text)))) //nolint:bodyclose // read does
		},
		analyze: func(text string) (string, error) {
			submitted, err := read(http.Post(api+"jobs", "text/plain", strings.NewReader(text))) //nolint:bodyclose // read does
			if err != nil {
				return "", err
			}
			return read(http.Get(api + "jobs/" + gjson.Get(submitted, "id").String())) //nolint:bodyclose // read does
		},
	}.use}, nil
}

func grpcurlWay(ctx context.Context, box *sandbox) way {
	call := func(service, method, request string) (string, error) {
		output, _, err := timed(exec.CommandContext(ctx, "grpcurl", "-plaintext", "-d", request, "unix://"+box.Home.Socket(service), method))
		return output, err
	}
	return way{name: "grpcurl", offers: noCommand, start: func() error { return box.do(ctx, "up") }, use: typed{
		ask: func(text string) (string, error) {
			return call(rpc.Agent, "pipit.agent.v1.AgentService/Ask", textJSON(text))
		},
		analyze: func(text string) (string, error) {
			submitted, err := call(rpc.Swarm, "pipit.swarm.v1.SwarmService/Submit", textJSON(text))
			if err != nil {
				return "", err
			}
			return call(rpc.Swarm, "pipit.swarm.v1.SwarmService/WatchJob", submitted)
		},
	}.use}
}
