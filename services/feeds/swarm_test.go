package feeds

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/settings"
)

// rig is the service without a process around it, and without the telling of alerts.
type rig struct {
	*server
	t      testing.TB
	folder string
	stop   func()
}

func newRig(t testing.TB, adjust ...func(*settings.Feeds)) *rig {
	r := &rig{t: t, folder: t.TempDir(), stop: func() {}}
	r.restart(adjust...)
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) restart(adjust ...func(*settings.Feeds)) {
	r.stop()
	config := settings.Default().Feeds
	config.KrakenURL, config.CoinbaseURL, config.Cooldown.Duration = "", "", 0
	for _, change := range adjust {
		change(&config)
	}
	s := must(openSwarm(filepath.Join(r.folder, "feeds.db"), r.folder, config, func(bool) {}))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.queue.Run(ctx) })
	running.Go(func() { s.keepTime(ctx) })
	r.server, r.stop = &server{swarm: s, running: ctx}, func() {
		cancel()
		running.Wait()
		_ = s.db.Close()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) write(name, content string) string {
	path := filepath.Join(r.folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.t.Fatal(err)
	}
	return path
}

func (r *rig) load(name string, rows ...string) *feedsv1.ImportResponse {
	file := r.write("import.csv", "time,value\n"+strings.Join(rows, "\n"))
	return must(r.Import(context.Background(), &feedsv1.ImportRequest{Name: name, Source: &feedsv1.Source{File: file, Zone: "UTC"}}))
}

func (r *rig) reportOn(name string) *feedsv1.Report {
	return must(r.GetReport(context.Background(), &feedsv1.GetReportRequest{Name: name, Charts: true})).Report
}

func (r *rig) push(values ...float64) {
	for _, value := range values {
		must(r.Push(context.Background(), &feedsv1.PushRequest{Name: "x", Value: fmt.Sprint(value)}))
	}
}

func (r *rig) settle() {
	_ = r.queue.Await(context.Background(), 1, must(feedByName(r.db, "x")).id, append([]string{agentAlerts}, towardsReport...)...)
}

func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func row(minute int, value any) string {
	return fmt.Sprintf("%s,%v", time.Date(2020, 1, 1, 0, minute, 0, 0, time.UTC).Format(time.RFC3339), value)
}

func BenchmarkLiveReading(b *testing.B) {
	r := newRig(b)
	r.push(1)
	must(r.AddAlert(b.Context(), &feedsv1.AddAlertRequest{Rule: &feedsv1.Rule{Feed: "x", Kind: above, Level: 100}}))
	for i := 0; b.Loop(); i++ {
		r.push(float64(90 + 20*(i%2)))
		r.settle()
	}
}

func BenchmarkImport(b *testing.B) {
	r := newRig(b)
	var rows []string
	for i := range 500_000 {
		rows = append(rows, row(i, float64(i%977)/8))
	}
	file := r.write("large.csv", strings.Join(rows, "\n"))
	for i := 0; b.Loop(); i++ {
		must(r.Import(b.Context(), &feedsv1.ImportRequest{Name: fmt.Sprint(i), Source: &feedsv1.Source{File: file}}))
	}
}
