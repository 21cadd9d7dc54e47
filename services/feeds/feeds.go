package feeds

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/feeds/analysis"
	"pipit/services/feeds/clean"
	"pipit/services/feeds/queue"
	"pipit/services/platform/disk"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/sqlite"
	"pipit/services/platform/wallclock"
)

// The agents, whose names are also stored with their messages.
const (
	agentAPI         = "api"
	agentPage        = "page"
	agentLocal       = "local"
	agentClean       = "clean"
	agentValidate    = "validate"
	agentOrder       = "order"
	agentTransform   = "transform"
	agentStatistics  = "statistics"
	agentTrend       = "trend"
	agentRegression  = "regression"
	agentRisk        = "risk"
	agentAnomalies   = "anomalies"
	agentCorrelation = "correlation"
	agentSummary     = "summary"
	agentCharts      = "charts"
	agentAlerts      = "alerts"
	agentDigest      = "digest"
)

var (
	analysers = []string{agentStatistics, agentTrend, agentRegression, agentRisk, agentAnomalies}
	// A feed's report is ready when none of these has a message for it.
	towardsReport = []string{
		agentClean, agentValidate, agentOrder, agentTransform, agentStatistics, agentTrend, agentRegression, agentRisk, agentAnomalies,
		agentCorrelation, agentSummary, agentCharts,
	}
)

func newFold(agent string) analysis.Fold {
	switch agent {
	case agentTransform:
		return new(analysis.Transform)
	case agentStatistics:
		return new(analysis.Summary)
	case agentTrend:
		return new(analysis.Trend)
	case agentRegression:
		return new(analysis.Regression)
	case agentRisk:
		return new(analysis.Risk)
	}
	return new(analysis.Anomalies)
}

// swarm is what the agents and the server share.
type swarm struct {
	db       *sql.DB
	queue    *queue.Queue
	config   settings.Feeds
	folder   string // of the digests
	events   *rpc.Events
	zones    sync.Map
	files    openFiles
	watchers watchers
	tidier   tidier
	overdue  map[int64]time.Time // by rule, when its silence was first seen to be due; only postDue uses it

	namesFolder string // where keepNames writes; empty for nowhere

	rescheduled, toNotify, toSpeak signal
}

// signal wakes one goroutine, and never blocks.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s *swarm) agents() []queue.Agent {
	toClean := []string{agentClean}
	all := []queue.Agent{
		{Name: agentAPI, Stage: "acquire", Sends: toClean, Lanes: 16, Handle: s.acquire},
		{Name: agentPage, Stage: "acquire", Sends: toClean, Lanes: 4, Handle: s.acquire},
		{Name: agentLocal, Stage: "acquire", Sends: toClean, Lanes: 4, Handle: s.acquire},
		{Name: agentClean, Stage: "prepare", Sends: []string{agentValidate}, Urgent: true, Handle: s.clean},
		{Name: agentValidate, Stage: "prepare", Sends: []string{agentOrder}, Urgent: true, Handle: s.validate},
		{Name: agentOrder, Stage: "prepare", Sends: []string{agentTransform, agentAlerts}, Urgent: true, Handle: s.order},
		{Name: agentTransform, Stage: "prepare", Sends: analysers, Handle: s.transform},
	}
	for _, name := range analysers {
		all = append(all, queue.Agent{Name: name, Stage: "analyse", Sends: []string{agentAlerts}, Handle: s.analyser(name)})
	}
	return append(all,
		queue.Agent{Name: agentCorrelation, Stage: "analyse", Handle: s.correlate},
		queue.Agent{Name: agentSummary, Stage: "report", Follows: append([]string{agentCorrelation}, analysers...), Handle: s.summarise},
		queue.Agent{Name: agentCharts, Stage: "report", Handle: s.draw},
		queue.Agent{Name: agentAlerts, Stage: "report", Urgent: true, Handle: s.alert},
		queue.Agent{Name: agentDigest, Stage: "report", Handle: s.digest},
	)
}

func openSwarm(path, folder string, config settings.Feeds, busy func(bool)) (s *swarm, err error) {
	s = &swarm{config: config, folder: folder, overdue: map[int64]time.Time{}, rescheduled: make(signal, 1), toNotify: make(signal, 1), toSpeak: make(signal, 1)}
	if s.db, err = sqlite.Open(path, sqlite.SurvivesKill, migrations...); err != nil {
		return nil, err
	}
	// Twenty feeds write about 600 pages in a round of polls, which tidy then flushes. The cache is half a megabyte.
	// The queue frees too many pages to zero each.
	if _, err = s.db.Exec(`PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -512; PRAGMA secure_delete = FAST`); err != nil {
		return nil, err
	}
	if s.queue, err = queue.Open(s.db, s.agents(), func(now bool) {
		busy(now)
		s.tidySoon(now)
	}); err != nil {
		return nil, err
	}
	err = s.queue.Transact(func(tx *queue.Tx) error {
		// The first release stored readings that are dated ahead, and tripped a new rule by them.
		return errors.Join(s.rearm(tx, `fired = 0`), s.refreshSources(tx))
	})
	if disk.IsFull(err) {
		return s, nil // it must still report and delete; the next start does the rest
	}
	return s, err
}

// Register is the service's registration, for lifecycle.Run.
func Register(ctx context.Context, service *lifecycle.Service, config settings.Feeds) error {
	var release func()
	s, err := openSwarm(service.Home.Database(rpc.Feeds), digestFolder(config, service.Home), config, func(busy bool) {
		if busy {
			release = service.Hold()
		} else {
			release()
		}
	})
	if err != nil {
		return err
	}
	s.events, s.namesFolder = service.Events, service.Home.PluginData("feeds")
	s.keepNames()
	tts := ttsv1.NewTtsServiceClient(service.Home.Dial(rpc.TTS))
	var running sync.WaitGroup
	running.Go(func() { s.queue.Run(ctx) })
	running.Go(func() { s.keepTime(ctx) })
	running.Go(func() { s.deliver(ctx, s.toNotify, service.Hold, s.notifyNext) })
	running.Go(func() {
		s.deliver(ctx, s.toSpeak, service.Hold, func(ctx context.Context) (bool, error) { return s.speakNext(ctx, tts) })
	})
	// The launcher needs the next deadline only now: after a crash it starts this service again at once.
	service.OnExit(func() {
		running.Wait()
		service.WakeAt(s.nextNeeded())
		_ = s.db.Close()
	})
	feedsv1.RegisterFeedsServiceServer(service, &server{swarm: s, running: ctx})
	return nil
}

// zone is the named zone, or the user's where the name is of no use.
func (s *swarm) zone(name string) *time.Location {
	if zone, ok := s.zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := clean.Zone(name)
	if err != nil || name == "Local" {
		zone = wallclock.Zone()
	}
	s.zones.Store(name, zone)
	return zone
}
