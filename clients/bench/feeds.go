package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"pipit/clients/cli"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
)

func feedsSuite(ctx context.Context, r *run) error {
	return errors.Join(feedsLive(ctx, r), feedsImports(ctx, r), feedsAccuracy(ctx, r))
}

// feedsBox is a sandbox that runs its own copy of pipitd: this process is pipitd too, and would take a share of its PSS.
type feedsBox struct {
	*sandbox
	folder string
}

const feedsConfig = "[feeds]\nspeak = false\nnotify = false\n"

func newFeedsBox(ctx context.Context, r *run, config string) (*feedsBox, error) {
	box, err := r.sandbox(config)
	if err != nil {
		return nil, err
	}
	b := &feedsBox{box, filepath.Dir(box.Home.ConfigFile)}
	if _, _, err = timed(exec.CommandContext(ctx, "cp", rpc.Sibling("pipit"), rpc.Sibling("pipitd"), b.folder)); err != nil {
		return nil, err
	}
	up := exec.CommandContext(ctx, filepath.Join(b.folder, "pipit"), "feeds", "list")
	up.Env = b.env
	_, _, err = timed(up)
	return b, err
}

func (b *feedsBox) feeds() feedsv1.FeedsServiceClient {
	return feedsv1.NewFeedsServiceClient(b.Conn(rpc.Feeds))
}

// pids gives 0 for a process that is not running.
func (b *feedsBox) pids(ctx context.Context) (service, launcher int) {
	status, _ := b.Launcher().Status(ctx, &launcherv1.StatusRequest{})
	for _, s := range status.GetServices() {
		if s.Name == rpc.Feeds {
			service = int(s.Pid)
		}
	}
	return service, int(status.GetLauncherPid())
}

func (b *feedsBox) importAndReport(ctx context.Context, name, file string) (*feedsv1.Report, error) {
	if _, _, err := b.pipit(ctx, "feeds", "import", name, file); err != nil {
		return nil, err
	}
	response, err := b.feeds().GetReport(ctx, &feedsv1.GetReportRequest{Name: name})
	return response.GetReport(), err
}

func (m measure) feedsAtLeast(least float64) measure {
	m.Target, m.Met = fmt.Sprintf("at least %g", least), new(m.Value >= least)
	return m
}

// feedsAccuracy imports NIST's data as CSV, and counts the digits that agree with the values certified in each file's header.
func feedsAccuracy(ctx context.Context, r *run) error {
	if r.data == "" {
		cli.Note("without --data, the certified statistics and the oil prices are left out")
		return nil
	}
	box, err := newFeedsBox(ctx, r, feedsConfig)
	if err != nil {
		return err
	}
	for _, name := range []string{"Lew", "NumAcc4", "Norris"} {
		digits, err := certifiedDigits(ctx, box, name, filepath.Join(r.data, "nist", name+".dat"))
		if err != nil {
			return err
		}
		r.report(measure{Name: "NIST " + name + ", worst certified figure", Value: digits, Unit: "digits"}.feedsAtLeast(8))
	}
	file := filepath.Join(r.data, "prices", "wti-daily.csv")
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	oil, err := box.importAndReport(ctx, "oil", file)
	if err == nil {
		rows := strings.Count(strings.TrimSpace(string(content)), "\n")
		r.report(measure{Name: "daily oil prices, imported", Value: float64(oil.Count), Unit: "rows"}.feedsAtLeast(float64(rows)))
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
	file := filepath.Join(box.folder, name+".csv")
	if err := os.WriteFile(file, []byte(csv), 0o600); err != nil {
		return 0, err
	}
	report, err := box.importAndReport(ctx, name, file)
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
