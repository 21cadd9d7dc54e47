package feeds

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/series"
)

func inDays(days int) time.Time { return time.Now().UTC().AddDate(0, 0, days) }

func TestARowDatedAheadIsQuarantined(t *testing.T) {
	r := newRig(t)
	imported := r.load("x", row(0, 1.0), inDays(13000).Format(time.DateOnly)+",1.1", row(1, 1.2))
	if imported.Added != 2 || imported.Rejected != 1 || !strings.Contains(imported.Rejections[0].Reason, "ahead") {
		t.Errorf("the import gives %v", imported)
	}
	r.rule(&feedsv1.Rule{Kind: above, Level: 2})
	r.push(3)
	r.expect("X is 3, above 2.")
}

func TestAReadingAFewHoursAheadSilencesNoRule(t *testing.T) {
	r := newRig(t)
	r.push(100)
	r.rule(&feedsv1.Rule{Kind: move, Level: 5})
	r.rule(&feedsv1.Rule{Kind: below, Level: 60})
	must(r.Push(t.Context(), &feedsv1.PushRequest{Name: "x", Value: "110", Time: time.Now().Add(9 * time.Hour).Format(time.RFC3339)}))
	r.settle()
	r.push(100, 50)
	r.expect("X is up 10%, from 100 to 110.", "X is down 50%, from 100 to 50.", "X is 50, below 60.")
}

func TestAStoredReadingDatedAheadSilencesNoRule(t *testing.T) {
	r := newRig(t)
	r.load("x", row(0, 1))
	r.rule(&feedsv1.Rule{Kind: above, Level: 2})
	// This is what the first release left of an import with a wrong year.
	if err := r.queue.Transact(func(tx *queue.Tx) error {
		ordered := series.Series{DB: tx, Feed: must(feedByName(tx, "x")).id}
		tally := must(ordered.Merge([]series.Point{{Time: inDays(13000).UnixMicro(), Value: 9}}))
		must(tx.Exec(`UPDATE rules SET tripped = 1`))
		return sendChange(tx, ordered, change{From: tally.From, LiveFrom: series.End})
	}); err != nil {
		t.Fatal(err)
	}
	r.restart()
	r.push(3)
	r.expect("X is 3, above 2.")
	if report := r.reportOn("x"); report.Count != 3 || !strings.Contains(report.Brief, "future") {
		t.Errorf("%d readings give %q", report.Count, report.Brief)
	}
	must(r.RemoveReadings(t.Context(), &feedsv1.RemoveReadingsRequest{Name: "x", From: "now"}))
	if report := r.reportOn("x"); report.Count != 2 || report.Last != 3 || strings.Contains(report.Brief, "future") {
		t.Errorf("after the deletion %d readings give %q", report.Count, report.Brief)
	}
}

func TestADeletedReadingLeavesNoTraceInTheReport(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{2, 9000} {
		var rows []string
		for i := range size {
			rows = append(rows, row(i, random.IntN(100)))
		}
		trimmed, clean := newRig(t), newRig(t)
		trimmed.load("x", rows...)
		for _, i := range slices.Compact([]int{size - 1, size / 2, 0})[:min(size-1, 3)] {
			at, _, _ := strings.Cut(rows[i], ",")
			if removed := must(trimmed.RemoveReadings(t.Context(), &feedsv1.RemoveReadingsRequest{Name: "x", At: at})); removed.Readings != 1 {
				t.Errorf("%s removes %v", at, removed)
			}
			rows = slices.Delete(rows, i, i+1)
		}
		clean.load("x", rows...)
		if got, want := trimmed.reportOn("x"), clean.reportOn("x"); !proto.Equal(got, want) {
			t.Errorf("%d readings give\n%.900v\ninstead of\n%.900v", size, got, want)
		}
		must(trimmed.RemoveReadings(t.Context(), &feedsv1.RemoveReadingsRequest{Name: "x", From: "2019"}))
		if left := trimmed.reportOn("x").Count; left != 0 {
			t.Errorf("%d readings are left", left)
		}
	}
}

func TestATimeMustFitOneReading(t *testing.T) {
	r := newRig(t)
	r.load("x", "2020-01-01 09:30:07.25,1", "2020-01-01 10:00:00,2", "2020-01-02 10:00:00,999", "2020-01-03 10:00:00,n/a")
	r.rule(&feedsv1.Rule{Kind: above, Level: 100})
	for _, c := range [][2]string{
		{"2020-01-01", "2 readings fit"}, {"2020-01-01 09:31", "no reading then"}, {"", "give a time"}, {"soon", "not a date"},
		{"2020-01-02", "1 and 0"}, {"2020-01-01 09:30", "1 and 0"}, {"2020-01-03", "0 and 1"},
	} {
		removed, err := r.RemoveReadings(t.Context(), &feedsv1.RemoveReadingsRequest{Name: "x", At: c[0]})
		if got := fmt.Sprint(removed.GetReadings(), " and ", removed.GetRejected(), err); !strings.Contains(got, c[1]) {
			t.Errorf("%q gives %s", c[0], got)
		}
	}
	if report := r.reportOn("x"); report.Count != 1 || report.Last != 2 || report.Rejected != 0 {
		t.Errorf("it leaves %v", report)
	}
	r.push(101)
	r.expect("X is 101, above 100.")
}

func TestASourceThatGivesWordsIsFailing(t *testing.T) {
	for _, c := range []struct{ kind, good, bad string }{
		{"command", "21.5", "unavailable"},
		{"file", "time,value\n" + row(0, 1) + "\n", "time,value\n" + row(0, 1) + "\n" + row(1, "unavailable") + "\n"},
	} {
		r := newRig(t)
		source := &feedsv1.Source{File: r.write("state", c.good), Every: durationpb.New(100 * time.Millisecond)}
		if c.kind == "command" {
			source.Command, source.File = "cat '"+source.File+"'", ""
		}
		must(r.Add(t.Context(), &feedsv1.AddRequest{Name: "x", Source: source}))
		listed := func() string { return must(r.List(t.Context(), nil)).Feeds[0].Error }
		r.until("it is read", func() bool { return r.reportOn("x").Count > 0 })
		r.write("state", c.bad)
		r.until("the "+c.kind+" is failing", func() bool { return listed() == `"unavailable" is not a number` })
		if c.kind == "file" {
			c.good = c.bad + row(2, 3) + "\n"
		}
		r.write("state", c.good)
		r.until("the "+c.kind+" works again", func() bool { return listed() == "" })
	}
}
