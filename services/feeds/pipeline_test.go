package feeds

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/settings"
)

type exported struct {
	grpc.ServerStream
	text bytes.Buffer
}

func (*exported) Context() context.Context { return context.Background() }

func (e *exported) Send(part *feedsv1.ExportResponse) error {
	_, err := e.text.Write(part.Data)
	return err
}

func (r *rig) export(request *feedsv1.ExportRequest) string {
	var to exported
	if err := r.Export(request, &to); err != nil {
		r.t.Fatal(err)
	}
	return to.text.String()
}

func TestTheOrderOfArrivalDoesNotShowInTheReport(t *testing.T) {
	// The largest size has several checkpoints, and enough blocks for a shuffled file to be held back.
	for seed, size := range []int{2, 30, 300, 5000, 80_000} {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		var rows, early, late []string
		for i, value := 0, 10.0; i < size; i++ {
			value += random.NormFloat64()
			rows = append(rows, row(i+i/900, value))
			switch fate := random.IntN(20); {
			case i == 0 || fate > 3:
				early = append(early, rows[i])
				continue
			case fate == 0:
				early = append(early, row(i+i/900, 999))
			case fate == 1 && size > 30:
				early = append(early, row(i+i/900, "n/a"))
			}
			late = append(late, rows[i])
		}
		random.Shuffle(len(early), func(i, j int) { early[i], early[j] = early[j], early[i] })
		slices.Reverse(late)
		clean, rough := newRig(t), newRig(t)
		clean.load("x", rows...)
		rough.load("x", early...)
		for part := range slices.Chunk(append(late, rows[size-1]), len(late)/3+1) {
			rough.restart()
			rough.load("x", part...)
		}
		if want, got := clean.reportOn("x"), rough.reportOn("x"); !proto.Equal(got, want) || int(got.Count) != size {
			t.Errorf("%d readings give\n%.900v\ninstead of\n%.900v", size, got, want)
		}
		since := must(rough.GetReport(t.Context(), &feedsv1.GetReportRequest{Name: "x", Since: "2019-12-31", Charts: true})).Report
		if !proto.Equal(since, clean.reportOn("x")) {
			t.Errorf("%d readings give another report when they are folded afresh", size)
		}
	}
}

func TestLiveReadingsGiveTheReportOfTheirExport(t *testing.T) {
	live, imported := newRig(t), newRig(t)
	for i := range 300 {
		must(live.Push(t.Context(), &feedsv1.PushRequest{Name: "x", Value: fmt.Sprint(i * i % 17), Time: fmt.Sprint(1700000000 + 60*(i^1))}))
	}
	file := imported.write("x.csv", live.export(&feedsv1.ExportRequest{Name: "x", Format: "csv"}))
	must(imported.Import(t.Context(), &feedsv1.ImportRequest{Name: "x", Source: &feedsv1.Source{File: file}}))
	if got, want := live.reportOn("x"), imported.reportOn("x"); !proto.Equal(got, want) || got.Count != 300 {
		t.Errorf("it gives\n%.900v\ninstead of\n%.900v", got, want)
	}
}

func TestQuarantineKeepsReasonsAndExportsNoFormula(t *testing.T) {
	r := newRig(t)
	rows := []string{row(0, -36.98), row(1, 2), row(2, "=1+cmd|x"), row(3, 3), row(4, `"x;=2+2"`), "@SUM(A1),1", row(5, 1e200), row(6, 4)}
	r.load("x", rows...)
	if again := r.load("x", rows...); again.Repeated != 4 || again.Rejected != 4 || r.reportOn("x").Rejected != 4 || r.reportOn("x").Min != -36.98 {
		t.Errorf("a second import gives %v and %v", again, r.reportOn("x"))
	}
	text := r.export(&feedsv1.ExportRequest{Name: "x", Format: "csv", Rejected: true})
	table := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	if len(table) != 5 || table[1][0] != "4" || table[1][2] != "'=1+cmd|x" || table[3][1] != "'@SUM(A1)" || strings.Contains(text, ";=") || !strings.Contains(table[4][3], "beyond") {
		t.Errorf("the export is\n%s", text)
	}
}

func TestDocumentsKeepTextAsText(t *testing.T) {
	r := newRig(t)
	file := r.write("x.csv", strings.Join([]string{row(0, 1), row(1, 3), row(61, -2)}, "\n"))
	must(r.Import(t.Context(), &feedsv1.ImportRequest{Name: "x", Source: &feedsv1.Source{File: file, Unit: "=<b>[a](b)"}}))
	for format, want := range map[string]string{"html": "=&lt;b&gt;", "markdown": `=\<b\>\[a\]`, "csv": "x,'=<b>[a](b),3,0,-2,"} {
		if text := r.export(&feedsv1.ExportRequest{Format: format}); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", format, want, text)
		}
	}
	var hourly struct{ Readings []struct{ Value float64 } }
	text := r.export(&feedsv1.ExportRequest{Name: "x", Format: "json", Every: durationpb.New(time.Hour)})
	if err := json.Unmarshal([]byte(text), &hourly); err != nil || fmt.Sprint(hourly.Readings) != "[{3} {-2}]" {
		t.Errorf("%v in %s", err, text)
	}
}

func TestCorrelationFollowsTheOtherFeed(t *testing.T) {
	r := newRig(t)
	var minutes, hours []string
	for i := range 3000 {
		if minutes = append(minutes, row(i, i*i%101)); i%60 == 59 {
			hours = append(hours, row(i-59, 5-2*(i*i%101)))
		}
	}
	r.load("minutes", minutes...)
	r.load("hours", hours...)
	found := r.reportOn("minutes").Correlations
	if len(found) != 1 || found[0].Coefficient > -0.999999 || found[0].OfChanges > -0.999999 || found[0].Periods != 50 {
		t.Errorf("it finds %v", found)
	}
	must(r.Remove(t.Context(), &feedsv1.RemoveRequest{Name: "HOURS"}))
	if found := r.reportOn("minutes").Correlations; len(found) != 0 {
		t.Errorf("after the removal it finds %v", found)
	}
}

func TestPresetFallsBackAndHonoursRetryAfter(t *testing.T) {
	var polls atomic.Int32
	exchange := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case request.URL.Path != "/v2/prices/BTC-USD/spot":
			fmt.Fprint(w, `{"error":["EService:Unavailable"]}`)
		case polls.Add(1) <= 2:
			fmt.Fprint(w, `{"data":{"amount":"61234.50","base":"BTC","currency":"USD"}}`)
		default:
			w.Header().Set("Retry-After", "7200")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	defer exchange.Close()
	local := func(config *settings.Feeds) { config.KrakenURL, config.CoinbaseURL = exchange.URL, exchange.URL }
	r := newRig(t, local)
	must(r.Add(t.Context(), &feedsv1.AddRequest{Name: "bitcoin", Source: &feedsv1.Source{Every: durationpb.New(100 * time.Millisecond)}}))
	r.until("the refusal", func() bool { return must(feedByName(r.db, "bitcoin")).error != "" })
	r.restart(local)
	if next := r.nextNeeded(); time.Until(next) < time.Hour || polls.Load() != 3 {
		t.Errorf("after %d polls the next is at %v", polls.Load(), next)
	}
	report, agents := r.reportOn("bitcoin"), must(r.ListAgents(t.Context(), nil)).Agents
	if report.Count != 2 || !strings.HasPrefix(report.Brief, "Bitcoin is 61,234.5 dollars") || len(agents) != 17 || !strings.Contains(agents[0].LastError, "429") {
		t.Errorf("it gives %q and %v", report.Brief, agents[0])
	}
}

func TestRetentionDeletesOnlyWhenAsked(t *testing.T) {
	r := newRig(t)
	r.load("x", row(0, 100), row(1, 200))
	r.push(7)
	if r.restart(); must(r.postDue()).After(time.Now()) || r.reportOn("x").Count != 3 {
		t.Errorf("by default it keeps %d", r.reportOn("x").Count)
	}
	r.restart(func(config *settings.Feeds) { config.KeepDays = 30 })
	r.until("the old readings are gone", func() bool { return r.reportOn("x").Count == 1 })
	if report := r.reportOn("x"); report.Max != 7 {
		t.Errorf("it gives %v", report)
	}
}

func TestAMissedDigestIsWrittenOnce(t *testing.T) {
	daily := func(config *settings.Feeds) {
		config.DigestAt.Clock, config.DigestFormat = time.Now().Add(5*time.Hour).Format("15:04"), "html"
	}
	r := newRig(t, daily)
	r.load("oil", row(0, 1), row(1, 2))
	r.nextNeeded()
	must(r.db.Exec(`UPDATE digest SET due = 1`))
	r.rescheduled.raise()
	r.until("it is announced", func() bool {
		_, _, _, err := r.untold("notified")
		return err == nil
	})
	files := must(filepath.Glob(filepath.Join(r.folder, "feeds-*.html")))
	if due := must(r.postDue()); len(files) != 1 || !bytes.Contains(must(os.ReadFile(files[0])), []byte("<h1>oil</h1>\n<svg")) || !due.After(time.Now()) {
		t.Errorf("it wrote %q, and the next is due at %v", files, due)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	r := newRig(t)
	push := func(name, value string, ahead time.Duration) error {
		_, err := r.Push(t.Context(), &feedsv1.PushRequest{Name: name, Value: value, Time: time.Now().Add(ahead).Format(time.RFC3339)})
		return err
	}
	if err := push(strings.Repeat("a", 64), "-1e100", 23*time.Hour); err != nil {
		t.Errorf("at the limits it gives %v", err)
	}
	_, hasty := r.Add(t.Context(), &feedsv1.AddRequest{Name: "x", Source: &feedsv1.Source{Command: "echo 1", Every: durationpb.New(99 * time.Millisecond)}})
	for want, err := range map[string]error{
		"64 bytes": push(strings.Repeat("a", 65), "1", 0), "beyond 1e+100": push("x", "1.1e100", 0), "a day ahead": push("x", "1", 25*time.Hour), "at least 100ms": hasty,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}
