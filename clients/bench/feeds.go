package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"pipit/clients/cli"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

func feedsSuite(ctx context.Context, r *run) error {
	return errors.Join(feedsLive(ctx, r), feedsImports(ctx, r), feedsAccuracy(ctx, r))
}

// feedsBox is a running sandbox whose alerts are silent.
type feedsBox struct{ *sandbox }

func newFeedsBox(ctx context.Context, r *run) (*feedsBox, error) {
	box, err := r.weighedSandbox(ctx, "[feeds]\nspeak = false\nnotify = false\n")
	if err != nil {
		return nil, err
	}
	return &feedsBox{box}, box.do(ctx, "feeds", "list")
}

func (b *feedsBox) feeds() feedsv1.FeedsServiceClient {
	return feedsv1.NewFeedsServiceClient(b.Conn(rpc.Feeds))
}

// pids gives 0 for a process that is not running.
func (b *feedsBox) pids(ctx context.Context) (service, launcher int) {
	return b.pid(ctx, rpc.Feeds), int(b.status(ctx).LauncherPid)
}

func (b *feedsBox) importAndReport(ctx context.Context, name, file string) (*feedsv1.Report, error) {
	if err := b.do(ctx, "feeds", "import", name, file); err != nil {
		return nil, err
	}
	response, err := b.feeds().GetReport(ctx, &feedsv1.GetReportRequest{Name: name})
	return response.GetReport(), err
}

// feedsAccuracy imports NIST's data as CSV, and counts the digits that agree with the values certified in each file's header.
func feedsAccuracy(ctx context.Context, r *run) error {
	if r.data == "" {
		cli.Note("without --data, the certified statistics and the oil prices are left out")
		return nil
	}
	box, err := newFeedsBox(ctx, r)
	if err != nil {
		return err
	}
	for _, name := range []string{"Lew", "NumAcc4", "Norris"} {
		digits, err := certifiedDigits(ctx, box, name, filepath.Join(r.data, "nist", name+".dat"))
		if err != nil {
			return err
		}
		r.report(measure{Name: "NIST " + name + ", worst certified figure", Value: digits, Unit: "digits"}.atLeast(8))
	}
	file := filepath.Join(r.data, "prices", "wti-daily.csv")
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	oil, err := box.importAndReport(ctx, "oil", file)
	if err == nil {
		rows := strings.Count(strings.TrimSpace(string(content)), "\n")
		r.report(measure{Name: "daily oil prices, imported", Value: float64(oil.Count), Unit: "rows"}.atLeast(float64(rows)))
	}
	return err
}

func certifiedDigits(ctx context.Context, box *feedsBox, name, path string) (float64, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	// Norris's x becomes a time. Some x repeat, which times cannot, so each row is a microsecond later still: 1e-11 of a unit.
	text, csv, lowest := string(content), "time,value\n", math.Inf(1)
	for i, line := range strings.Split(text[strings.LastIndex(text, "\nData:"):], "\n") {
		var y string
		x := float64(i)
		if n, _ := fmt.Sscan(line, &y, &x); n > 0 && strings.ContainsAny(y, "0123456789") {
			at := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(math.Round(x*86400))*time.Second + time.Duration(i)*time.Microsecond)
			csv, lowest = csv+at.Format(time.RFC3339Nano)+","+y+"\n", min(lowest, x)
		}
	}
	if err := box.write(name+".csv", csv); err != nil {
		return 0, err
	}
	report, err := box.importAndReport(ctx, name, box.file(name+".csv"))
	if err != nil {
		return 0, err
	}
	figures := map[string]float64{`ybar:`: report.Mean, ` s:`: report.Stddev, `r\(1\):`: report.Autocorrelation}
	if line := report.Regression; name == "Norris" {
		figures = map[string]float64{
			` B0  `: line.GetIntercept() - line.GetSlopePerDay()*lowest, ` B1  `: line.GetSlopePerDay(), ` B1  +\S+`: line.GetSlopeError(),
			`Standard Deviation  `: line.GetResidualStddev(), `R-Squared`: line.GetRSquared(),
		}
	}
	digits := 15.0
	for label, figure := range figures {
		match := regexp.MustCompile(label + ` +(-?\d\S*)`).FindStringSubmatch(text)
		if match == nil {
			return 0, fmt.Errorf("%s has no certified value after %q", path, label)
		}
		certified, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			return 0, err
		}
		digits = min(digits, -math.Log10(math.Abs(figure/certified-1)))
	}
	return digits, nil
}
