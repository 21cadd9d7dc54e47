package bench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"
	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

const (
	liveFeeds     = 20
	liveCrossings = 300
	quietSpell    = 8 * time.Second
)

// priceServer answers each feed with 90 and with a price above 100 in turn. Each such price is used once, so it names its alert.
type priceServer struct {
	url string

	mu        sync.Mutex
	polls     map[string]int
	served    []time.Time
	latencies []float64
	enough    chan struct{}
}

func newPriceServer(r *run) (*priceServer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &priceServer{url: "http://" + listener.Addr().String() + "/", polls: map[string]int{}, enough: make(chan struct{})}
	server := &http.Server{Handler: p}
	go func() { _ = server.Serve(listener) }()
	r.cleanups = append(r.cleanups, func() { _ = server.Close() })
	return p, nil
}

func (p *priceServer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	price := 90
	if p.polls[request.URL.Path]++; p.polls[request.URL.Path]%2 == 0 {
		price, p.served = 101+len(p.served), append(p.served, time.Now())
	}
	fmt.Fprintf(w, `{"price": "%d"}`, price)
}

// heard takes an alert such as "Feed3 is 117, above 100."
func (p *priceServer) heard(alert string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, rest, _ := strings.Cut(alert, " is ")
	figure, _, _ := strings.Cut(rest, ", ")
	if price, err := strconv.Atoi(strings.ReplaceAll(figure, ",", "")); err == nil && len(p.latencies) < liveCrossings {
		if p.latencies = append(p.latencies, millisSince(p.served[price-101])); len(p.latencies) == liveCrossings {
			close(p.enough)
		}
	}
}

func (p *priceServer) await(ctx context.Context) ([]float64, error) {
	select {
	case <-p.enough:
		return p.latencies, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(2 * time.Minute):
		return nil, errors.New("the alerts did not come")
	}
}

// footprint is the PSS of processes in MB, and how often their threads have been woken.
func footprint(pids ...int) (megabytes, wakeups float64, err error) {
	for _, pid := range pids {
		process, failure := procfs.NewProc(pid)
		if failure != nil {
			return 0, 0, failure
		}
		memory, failure := process.ProcSMapsRollup()
		threads, failure2 := procfs.AllThreads(pid)
		megabytes, err = megabytes+float64(memory.Pss)/1e6, errors.Join(err, failure, failure2)
		for _, thread := range threads {
			status, failure := thread.NewStatus()
			wakeups, err = wakeups+float64(status.VoluntaryCtxtSwitches), errors.Join(err, failure)
		}
	}
	return megabytes, wakeups, err
}

// usualMemory is the median over two rounds of polls.
func usualMemory(pids ...int) (float64, error) {
	var samples []float64
	for range 9 {
		megabytes, _, err := footprint(pids...)
		if err != nil {
			return 0, err
		}
		samples = append(samples, megabytes)
		time.Sleep(230 * time.Millisecond)
	}
	return median(samples), nil
}

func quietWakeups(pids ...int) (float64, error) {
	_, before, err := footprint(pids...)
	time.Sleep(quietSpell)
	_, after, failure := footprint(pids...)
	return after - before, errors.Join(err, failure)
}

type liveFigures struct {
	latencies   []float64
	memory, all float64
	wakeups     float64
}

// feedsLive runs both sides at once: they are idle nearly all the time.
func feedsLive(ctx context.Context, r *run) error {
	var own, peer liveFigures
	var ownErr, peerErr error
	var both sync.WaitGroup
	peerRun := &run{}
	both.Go(func() { own, ownErr = pipitLive(ctx, r) })
	both.Go(func() { peer, peerErr = baselineLive(ctx, peerRun) })
	both.Wait()
	r.cleanups = append(r.cleanups, peerRun.cleanups...)
	if err := errors.Join(ownErr, peerErr); err != nil {
		return err
	}
	r.report(measure{Name: "arrival to alert, median", Value: median(own.latencies), Unit: "ms"}.against(feedsPeer+", waiting for its polls once a second", median(peer.latencies)))
	r.report(measure{Name: "arrival to alert, p99", Value: quantile(own.latencies, 0.99), Unit: "ms"}.against(feedsPeer+", waiting for its polls once a second", quantile(peer.latencies, 0.99)).atMost(50))
	r.report(measure{Name: "PSS with 20 live feeds", Value: own.memory, Unit: "MB"}.against(feedsPeer, peer.memory).atMost(25))
	r.report(measure{Name: "the same with the launcher", Value: own.all, Unit: "MB"}.against(feedsPeer, peer.memory))
	r.report(measure{Name: "wake-ups in 8 s between polls", Value: own.wakeups, Unit: "wake-ups"}.atMost(0))
	r.report(measure{Name: "the same for the " + feedsPeer, Value: peer.wakeups, Unit: "wake-ups"})
	return nil
}

func pipitLive(ctx context.Context, r *run) (figures liveFigures, err error) {
	prices, err := newPriceServer(r)
	if err != nil {
		return figures, err
	}
	box, err := newFeedsBox(ctx, r)
	if err != nil {
		return figures, err
	}
	addAll := func(every time.Duration) (err error) {
		for i := range liveFeeds {
			name := fmt.Sprint("feed", i)
			_, adding := box.feeds().Add(ctx, &feedsv1.AddRequest{Name: name, Source: &feedsv1.Source{Url: prices.url + name, Path: "price", Every: durationpb.New(every)}})
			_, alerting := box.feeds().AddAlert(ctx, &feedsv1.AddAlertRequest{Rule: &feedsv1.Rule{Feed: name, Kind: "above", Level: 100, Cooldown: durationpb.New(0)}})
			err = errors.Join(err, adding, alerting)
		}
		return err
	}
	following, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for news := range rpc.Receive(box.feeds().Follow(following, &feedsv1.FollowRequest{})) {
			prices.heard(news.GetAlert().GetText())
		}
	}()
	if err := addAll(time.Second); err != nil {
		return figures, err
	}
	if figures.latencies, err = prices.await(ctx); err != nil {
		return figures, err
	}
	stop()
	service, launcher := box.pids(ctx)
	if figures.memory, err = usualMemory(service); err != nil {
		return figures, err
	}
	figures.all, err = usualMemory(service, launcher)
	if err = errors.Join(err, addAll(time.Hour)); err != nil {
		return figures, err
	}
	figures.wakeups, err = box.quietWakeups(ctx)
	return figures, err
}

func (b *feedsBox) quietWakeups(ctx context.Context) (float64, error) {
	if _, err := b.feeds().List(ctx, &feedsv1.ListRequest{}); err != nil {
		return 0, err
	}
	service := b.pid(ctx, rpc.Feeds)
	b.Close()
	time.Sleep(4 * time.Second) // until the health check that follows the last call has come
	return quietWakeups(service)
}

func baselineLive(ctx context.Context, r *run) (figures liveFigures, err error) {
	prices, err := newPriceServer(r)
	if err != nil {
		return figures, err
	}
	printed, printing := io.Pipe()
	defer printing.Close()
	go func() {
		for lines := bufio.NewScanner(printed); lines.Scan(); {
			prices.heard(lines.Text())
		}
	}()
	baseline, err := startFeedsBaseline(ctx, r, printing)
	if err != nil {
		return figures, err
	}
	defer baseline.stop()
	sources := map[string]string{}
	for i := range liveFeeds {
		sources[fmt.Sprint("feed", i)] = fmt.Sprint(prices.url, "feed", i)
	}
	if err := baseline.put(map[string]any{"api": sources}, "sources.json"); err != nil {
		return figures, err
	}
	if figures.latencies, err = prices.await(ctx); err != nil {
		return figures, err
	}
	figures.memory, err = usualMemory(baseline.pids()...)
	if err = errors.Join(err, baseline.put(map[string]any{}, "sources.json")); err != nil {
		return figures, err
	}
	figures.wakeups, err = quietWakeups(baseline.pids()...)
	return figures, err
}
