package bench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"syscall"
	"time"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

const (
	smallImport = 100_000
	largeImport = 10 * smallImport
	importKills = 200
)

// writeWalk writes a random walk with a reading a minute. A rough one also has rows that are unreadable, late and corrected.
func writeWalk(path string, rows int, rough bool) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random, value := bufio.NewWriter(file), rand.New(rand.NewPCG(7, uint64(rows))), 100.0
	row := func(minute int, value string) {
		fmt.Fprintf(out, "%s,%s\n", time.Date(2020, 1, 1, 0, minute, 0, 0, time.UTC).Format("2006-01-02T15:04:05-07:00"), value)
	}
	fmt.Fprintln(out, "time,value")
	for i := range rows {
		value *= 1 + random.NormFloat64()/1000
		minute, text := i, fmt.Sprintf("%.4f", value)
		if rough && i%1000 == 500 {
			text = "n/a"
		} else if rough && i%5000 == 4999 {
			minute = random.IntN(i)
		}
		row(minute, text)
	}
	return errors.Join(out.Flush(), file.Close())
}

func feedsImports(ctx context.Context, r *run) error {
	box, err := newFeedsBox(ctx, r)
	if err != nil {
		return err
	}
	baseline, err := startFeedsBaseline(ctx, r, io.Discard)
	if err != nil {
		return err
	}
	defer baseline.stop()
	small, large, rough := box.file("small.csv"), box.file("large.csv"), box.file("rough.csv")
	if err := errors.Join(writeWalk(small, smallImport, false), writeWalk(large, largeImport, false), writeWalk(rough, smallImport, true)); err != nil {
		return err
	}
	var millis, peaks [2][]float64
	for range 3 {
		for size, file := range []string{small, large} {
			took, peak, err := box.timeImport(ctx, file)
			if err != nil {
				return err
			}
			millis[size], peaks[size] = append(millis[size], took), append(peaks[size], peak)
		}
	}
	started := time.Now()
	if _, err := baseline.importFile(ctx, "large", large, largeImport, func() {}); err != nil {
		return err
	}
	peerRate := largeImport / time.Since(started).Seconds()
	r.report(measure{Name: "import of 1,000,000", Value: largeImport / median(millis[1]) * 1000, Unit: "readings/s"}.againstRate(feedsPeer, peerRate).atLeast(50_000))
	r.report(measure{Name: "its time over that of 100,000", Value: median(millis[1]) / median(millis[0]), Unit: "times"}.atMost(12))
	r.report(measure{Name: "its peak resident memory", Value: median(peaks[1]), Unit: "MB"})
	r.report(measure{Name: "that over the peak for 100,000", Value: median(peaks[1]) / median(peaks[0]), Unit: "times"}.atMost(1.25))

	differing, imports, err := box.importUnderKills(ctx, rough)
	if err != nil {
		return err
	}
	peerDiffering, err := baseline.importUnderKills(ctx, small)
	r.report(measure{Name: fmt.Sprintf("reports changed by 200 kills, of %d", imports), Value: float64(differing), Unit: "reports"}.atMost(0))
	r.report(measure{Name: "the same for the " + feedsPeer, Value: peerDiffering, Unit: "reports"})
	return err
}

// timeImport times the whole command, with the start of a fresh service, whose peak memory it gives too.
func (b *feedsBox) timeImport(ctx context.Context, file string) (millis, peak float64, err error) {
	if err := b.stop(ctx, rpc.Feeds); err != nil {
		return 0, 0, err
	}
	if _, millis, err = b.pipit(ctx, "feeds", "import", "walk", file); err != nil {
		return 0, 0, err
	}
	if peak = peakMB(b.pid(ctx, rpc.Feeds)); peak == 0 {
		return 0, 0, errors.New("the service has gone")
	}
	return millis, peak, b.do(ctx, "feeds", "rm", "walk")
}

// importUnderKills imports the file afresh until the kills are used up. Every fifth kill is of the launcher, which takes the service with it.
func (b *feedsBox) importUnderKills(ctx context.Context, file string) (differing, imports int, err error) {
	outcome := func() (string, error) {
		tally, _, err := b.pipit(ctx, "feeds", "import", "--json", "walk", file)
		return tally, err
	}
	conclude := func(tally string, err error) (string, error) {
		everything, _, exporting := b.pipit(ctx, "feeds", "export", "--format", "json", "walk")
		removing := b.do(ctx, "feeds", "rm", "walk")
		return tally + everything, errors.Join(err, exporting, removing)
	}
	started := time.Now()
	tally, err := outcome()
	calm := time.Since(started)
	want, err := conclude(tally, err)
	random := rand.New(rand.NewPCG(9, 9))
	for kills := 0; kills < importKills && err == nil; imports++ {
		importing, finish := context.WithCancel(ctx)
		var got string
		go func() {
			defer finish()
			got, err = outcome()
		}()
		for last := 0; importing.Err() == nil; {
			// Timed from its first answer and scaled to an undisturbed import, so that on a slow machine
			// the kills do not all fall on its start.
			_, _ = b.feeds().List(importing, &feedsv1.ListRequest{})
			time.Sleep(time.Duration(random.Float64() * float64(calm) / 3))
			victim, launcher := b.pids(importing)
			if kills%5 == 4 && victim != 0 {
				victim = launcher
			}
			if kills < importKills && victim != 0 && victim != last && importing.Err() == nil && syscall.Kill(victim, syscall.SIGKILL) == nil {
				kills, last = kills+1, victim
			}
		}
		if ctx.Err() != nil {
			return 0, 0, ctx.Err()
		}
		if got, err = conclude(got, err); got != want {
			differing++
		}
	}
	return differing, imports, err
}

// importUnderKills starts each killed agent again at once.
func (b *feedsBaseline) importUnderKills(ctx context.Context, file string) (differing float64, err error) {
	want, err := b.importFile(ctx, "calm", file, smallImport, func() {})
	random := rand.New(rand.NewPCG(9, 9))
	for kills := 0; kills < importKills && err == nil; {
		got, failure := b.importFile(ctx, fmt.Sprint("killed", kills), file, smallImport, func() {
			if agent := feedsAgents[random.IntN(len(feedsAgents))]; kills < importKills {
				b.kill(agent)
				kills, err = kills+1, errors.Join(err, b.start(agent))
			}
		})
		if err = errors.Join(err, failure); got != want {
			differing++
		}
	}
	return differing, err
}
