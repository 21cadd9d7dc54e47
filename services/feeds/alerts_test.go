package feeds

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
)

func (r *rig) rule(rule *feedsv1.Rule) {
	rule.Feed = "x"
	r.settle()
	must(r.AddAlert(r.t.Context(), &feedsv1.AddAlertRequest{Rule: rule}))
}

func (r *rig) fired() (texts []string) {
	r.settle()
	for _, alert := range slices.Backward(must(r.ListAlerts(r.t.Context(), &feedsv1.ListAlertsRequest{})).Fired) {
		texts = append(texts, alert.Text)
	}
	return texts
}

func (r *rig) expect(texts ...string) {
	r.t.Helper()
	if got := r.fired(); !slices.Equal(got, texts) {
		r.t.Errorf("the alerts are %q, not %q", got, texts)
	}
}

func TestAThresholdFiresOnceForEachCrossingAndNotForHistory(t *testing.T) {
	r := newRig(t)
	r.load("x", row(0, 150))
	r.rule(&feedsv1.Rule{Kind: above, Level: 100})
	r.rule(&feedsv1.Rule{Kind: below, Level: 0})
	r.load("x", row(1, 50), row(2, 170), row(3, -5), row(4, 160))
	r.push(140, 90, 110, 120)
	r.restart()
	r.push(130, 100, 101, -1)
	must(r.Push(t.Context(), &feedsv1.PushRequest{Name: "x", Value: "500", Time: "2021-01-01"}))
	r.expect("X is 110, above 100.", "X is 101, above 100.", "X is -1, below 0.")
}

func TestACrossingInTheCoolDownIsToldAfterItIfItStands(t *testing.T) {
	r := newRig(t)
	r.push(90)
	r.rule(&feedsv1.Rule{Kind: above, Level: 100, Cooldown: durationpb.New(time.Hour)})
	r.push(110, 90, 111, 90, 112)
	r.expect("X is 110, above 100.")
	must(r.db.Exec(`UPDATE rules SET fired = fired - cooldown`))
	r.push(113, 114)
	r.expect("X is 110, above 100.", "X is 113, above 100.")
}

func TestAMoveIsToldOnceAndOnlyWithinItsTime(t *testing.T) {
	r := newRig(t)
	r.load("x", row(0, 10))
	r.rule(&feedsv1.Rule{Kind: move, Level: 5, Period: durationpb.New(time.Hour)})
	r.push(100, 97, 102, 103, 104, 98)
	r.expect("X is up 5.2%, from 97 to 102.", "X is down 5.8%, from 104 to 98.")
}

func TestAnAnomalyAlertsOnlyWhenLive(t *testing.T) {
	r := newRig(t)
	r.load("x", row(-1, 20))
	r.rule(&feedsv1.Rule{Kind: anomaly})
	var rows []string
	for i := range 200 {
		rows = append(rows, row(i, 20+i%2+map[int]int{100: 50}[i]))
	}
	r.load("x", rows...)
	for i, value := range []string{"20", "21", "90", "21"} {
		at, _, _ := strings.Cut(row(200+i, ""), ",")
		must(r.Push(t.Context(), &feedsv1.PushRequest{Name: "x", Value: value, Time: at}))
	}
	if r.expect("X jumped from 21 to 90, far more than usual."); r.reportOn("x").Anomalies != 2 {
		t.Errorf("the report has %v", r.reportOn("x").RecentAnomalies)
	}
}

func TestASilenceIsToldOnceUntilTheSourceIsHeardAgain(t *testing.T) {
	r := newRig(t)
	r.push(1)
	r.rule(&feedsv1.Rule{Kind: silent, Period: durationpb.New(20 * time.Millisecond)})
	r.until("the silence is told", func() bool { return len(r.fired()) == 1 })
	if due := must(r.postDue()); !due.IsZero() {
		t.Errorf("it is due again at %v", due)
	}
	r.push(1)
	r.until("the next is told", func() bool { return len(r.fired()) == 2 })
}

func TestAFollowedFileAlertsOnlyForWhatItGains(t *testing.T) {
	r := newRig(t)
	r.load("x", row(0, 1))
	r.rule(&feedsv1.Rule{Kind: above, Level: 100})
	path := r.write("log.csv", "time,value\n"+row(1, 150)+"\n"+row(2, 50)+"\n")
	must(r.Add(t.Context(), &feedsv1.AddRequest{Name: "x", Source: &feedsv1.Source{File: path, Every: durationpb.New(100 * time.Millisecond)}}))
	r.until("it is read", func() bool { return r.reportOn("x").Count == 3 })
	log := must(os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0))
	defer log.Close()
	must(log.WriteString(row(3, 160) + "\n"))
	r.until("the new row is read", func() bool { return r.reportOn("x").Count == 4 })
	r.expect("X is 160, above 100.")
}

func TestCloseFiguresAreToldApart(t *testing.T) {
	r := newRig(t)
	r.push(1.08461)
	r.rule(&feedsv1.Rule{Kind: above, Level: 1.0848})
	r.push(1.08492)
	if r.expect("X is 1.0849, above 1.0848."); !strings.HasPrefix(r.reportOn("x").Brief, "X is 1.0849, up from 1.0846.") {
		t.Errorf("it says %q", r.reportOn("x").Brief)
	}
}
