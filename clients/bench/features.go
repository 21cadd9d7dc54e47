package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"pipit/clients/cli"
	"pipit/proto/rpc"
)

// feature is a request and the action that must answer it. One that is read back also gets its "yes".
type feature struct {
	name, action, request string
	confirmed             bool
}

// features gives the requests at a size. Those without an input of their own grow with what seed has stored.
// The phone's actions are left out, alarms too: on a phone they would really happen.
func features(size int) []feature {
	terms := func(count int, format, between string) string {
		var all []string
		for i := range count * size {
			all = append(all, fmt.Sprintf(format, i+2))
		}
		return strings.Join(all, between)
	}
	return []feature{
		{name: "timer", action: "set_timer", request: "set a timer for five hours"},
		{name: "reminders", action: "list_reminders", request: "what are my reminders"},
		{name: "adding to a list", action: "add_to_list", request: "add " + terms(1, "jar %d", ", ") + " to my shopping list"},
		{name: "reading a list", action: "read_list", request: "what is on my shopping list"},
		{name: "arithmetic", action: "calculate", request: "what is " + terms(4, "17/%d", " + ")},
		{name: "integral", action: "calculate", request: "integrate " + terms(2, "x^2 cos(%dx)", " + ")},
		{name: "units", action: "convert_units", request: fmt.Sprintf("convert %s miles to km", strings.Repeat("7", 2*size))},
		{name: "weather", action: "get_weather", request: "what is the weather in Leeds"},
		{name: "web", action: "search_web", request: "search the web for the meadow pipit"},
		{name: "reading mail", action: "read_mail", request: "check my email"},
		{name: "sending mail", action: "send_mail", request: "send an email to ann@example.org saying " + terms(1, "crate %d has come", " "), confirmed: true},
		{name: "feed report", action: "get_report", request: "give me the report on river"},
	}
}

// seed fills the home up to a size: 50 items, 5 reminders and 10,000 readings for each.
func seed(ctx context.Context, box *sandbox, had, size int) (importMillis float64, err error) {
	call := func(action string, params map[string]any) {
		encoded, _ := json.Marshal(params)
		_, _, failure := box.pipit(ctx, "tool", "call", action, string(encoded))
		err = errors.Join(err, failure)
	}
	for i := 5 * had; i < 5*size && err == nil; i++ {
		var items []string
		for j := range 10 {
			items = append(items, fmt.Sprint("tin ", 10*i+j))
		}
		call("add_to_list", map[string]any{"list": "shopping", "item": strings.Join(items, ", ")})
		call("set_reminder", map[string]any{"text": fmt.Sprint("water plant ", i), "when": fmt.Sprintf("in %d days at noon", i+2)})
	}
	var rows bytes.Buffer
	for i := range 10_000 * size {
		fmt.Fprintf(&rows, "%d,%d.%02d\n", 1600000000+60*i, 3+i%7, i*37%100)
	}
	file := filepath.Join(box.Home.State, "river.csv")
	if err = errors.Join(err, os.WriteFile(file, rows.Bytes(), 0o600)); err != nil {
		return 0, err
	}
	_, _, _ = box.pipit(ctx, "feeds", "rm", "river")
	_, importMillis, err = box.pipit(ctx, "feeds", "import", "river", file)
	return importMillis, err
}

// way is an interface that users call. It gives the answer as JSON.
type way struct {
	name string
	ask  func(text string) (output string, millis float64, err error)
	// needsLauncher is for grpcurl, which cannot start one.
	needsLauncher bool
}

func ways(ctx context.Context, r *run, box *sandbox) ([]way, error) {
	server := exec.CommandContext(ctx, rpc.Sibling("pipit"), "web", "--port", "0")
	server.Env = box.env
	printed, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() })
	address, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		return nil, errors.New("`pipit web` did not start")
	}
	body := func(text string) []byte {
		encoded, _ := json.Marshal(map[string]string{"text": text})
		return encoded
	}
	all := []way{
		{name: "CLI", ask: func(text string) (string, float64, error) { return box.pipit(ctx, "ask", "--json", text) }},
		{name: "page", ask: func(text string) (string, float64, error) {
			started := time.Now()
			response, err := http.Post(strings.TrimSpace(address)+"api/ask", "application/json", bytes.NewReader(body(text)))
			if err != nil {
				return "", 0, err
			}
			defer response.Body.Close()
			answer, err := io.ReadAll(response.Body)
			return string(answer), millisSince(started), err
		}},
	}
	if _, err := exec.LookPath("grpcurl"); err != nil {
		cli.Note("grpcurl is not on PATH, so it is left out")
		return all, nil
	}
	return append(all, way{"grpcurl", func(text string) (string, float64, error) {
		return timed(exec.CommandContext(ctx, "grpcurl", "-plaintext", "-d", string(body(text)), "unix://"+box.Home.Socket(rpc.Agent), "pipit.agent.v1.AgentService/Ask"))
	}, true}), nil
}

func (w way) use(f feature) (millis float64, err error) {
	output, millis, err := w.ask(f.request)
	if f.confirmed {
		asking := millis
		output, millis, err = w.ask("yes")
		millis += asking
	}
	if !regexp.MustCompile(`(?s)"status": ?"(done|STATUS_DONE)".*"action": ?"` + f.action + `"`).MatchString(output) {
		return 0, fmt.Errorf("%s through the %s was not done by %s: %.300s (%v)", f.name, w.name, f.action, output, err) //nolint:errorlint // it may be nil
	}
	return millis, err
}

// times gives the medians of three requests with nothing running or cached, and of the two after each.
func (w way) times(ctx context.Context, box *sandbox, f feature) (cold, warm float64, err error) {
	var colds, warms []float64
	for range 3 {
		_, _, err := box.pipit(ctx, "down")
		if err == nil && w.needsLauncher {
			_, _, err = box.pipit(ctx, "up")
		}
		if err = errors.Join(err, os.RemoveAll(filepath.Join(box.Home.State, "plugins", "weather"))); err != nil {
			return 0, 0, err
		}
		for _, list := range []*[]float64{&colds, &warms, &warms} {
			millis, err := w.use(f)
			if err != nil {
				return 0, 0, err
			}
			*list = append(*list, millis)
		}
	}
	return median(colds), median(warms), nil
}

func featuresSuite(ctx context.Context, r *run) error {
	online, err := r.loopbackServices()
	if err != nil {
		return err
	}
	box, err := r.sandbox(online.config)
	if err != nil {
		return err
	}
	through, err := ways(ctx, r, box)
	if err != nil {
		return err
	}
	had := 0
	for _, size := range []int{1, 10} {
		importMillis, err := seed(ctx, box, had, size)
		if err = errors.Join(err, online.grow(size)); err != nil {
			return err
		}
		had = size
		r.report(measure{Name: fmt.Sprintf("feed import, %dx, CLI, warm", size), Value: importMillis, Unit: "ms"})
		for _, f := range features(size) {
			for _, w := range through {
				cold, warm, err := w.times(ctx, box, f)
				if err != nil {
					return err
				}
				name := fmt.Sprintf("%s, %dx, %s, ", f.name, size, w.name)
				r.report(measure{Name: name + "warm", Value: warm, Unit: "ms"})
				r.report(measure{Name: name + "cold", Value: cold, Unit: "ms"})
			}
		}
	}
	return nil
}
