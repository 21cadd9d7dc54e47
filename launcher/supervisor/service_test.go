package supervisor_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	"pipit/launcher/cpu"
	"pipit/launcher/supervisor"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/homedir"
	"pipit/services/platform/lifecycle"
)

// The test's own executable is the service, and borrows the launcher's contract.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "serve":
		lifecycle.Exit(lifecycle.Run(func(_ context.Context, service *lifecycle.Service, _ any) error {
			launcherv1.RegisterLauncherServiceServer(service, standIn{})
			return nil
		}))
	case "crash":
		lifecycle.Exit(errors.New("the database is on fire"))
	case "reside":
		lifecycle.Supervised()
		time.Sleep(time.Hour)
	}
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

type standIn struct {
	launcherv1.UnimplementedLauncherServiceServer
}

func (standIn) Status(context.Context, *launcherv1.StatusRequest) (*launcherv1.StatusResponse, error) {
	return &launcherv1.StatusResponse{LauncherPid: int32(os.Getpid())}, nil
}

// Publish is not marked as idempotent, so no retry hides a failure of it.
func (standIn) Publish(context.Context, *launcherv1.PublishRequest) (*launcherv1.PublishResponse, error) {
	return &launcherv1.PublishResponse{}, nil
}

func (standIn) ClientSettings(_ context.Context, request *launcherv1.ClientSettingsRequest) (*launcherv1.ClientSettingsResponse, error) {
	return &launcherv1.ClientSettingsResponse{Json: strings.Repeat(request.Client, 3)}, nil
}

// Stop stands for native code that never returns.
func (standIn) Stop(context.Context, *launcherv1.StopRequest) (*launcherv1.StopResponse, error) {
	select {}
}

type rig struct {
	*supervisor.Service
	home   homedir.Home
	client launcherv1.LauncherServiceClient
	starts atomic.Int32
}

func plan(role string, change func(*supervisor.Plan)) func() (supervisor.Plan, error) {
	return func() (supervisor.Plan, error) {
		self, err := os.Executable()
		p := supervisor.Plan{Command: []string{self, role}, Idle: time.Hour}
		if change != nil {
			change(&p)
		}
		return p, err
	}
}

func supervise(t *testing.T, spec supervisor.Spec, before ...func(*rig)) *rig {
	t.Parallel()
	r := &rig{home: homedir.At(t.TempDir())}
	spec.Name = "standin"
	err := r.home.Create()
	if err == nil {
		r.Service, err = supervisor.Listen(spec, r.home, func(event *launcherv1.Event) {
			if event.Kind == "SERVICE START" {
				r.starts.Add(1)
			}
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, prepare := range before {
		prepare(r)
	}
	conn := r.home.Dial(spec.Name)
	r.client = launcherv1.NewLauncherServiceClient(conn)
	var running sync.WaitGroup
	running.Go(func() { r.Run(t.Context()) })
	t.Cleanup(func() {
		_ = conn.Close()
		running.Wait()
		_ = os.RemoveAll(r.home.Run)
	})
	return r
}

func (r *rig) pid(t *testing.T) int {
	t.Helper()
	response, err := r.client.Status(t.Context(), &launcherv1.StatusRequest{})
	if err != nil {
		t.Fatal(err)
	}
	return int(response.LauncherPid)
}

func TestTheFirstConnectionStartsIt(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", nil)})
	if before := r.Status(); before.State != "stopped" || r.starts.Load() != 0 {
		t.Errorf("before any call: %v", before)
	}
	pid := r.pid(t)
	testbed.Eventually(t, "the start is on record", func() bool { return r.starts.Load() == 1 })
	if after := r.Status(); after.State != "running" || int(after.Pid) != pid || after.RssBytes == 0 || r.pid(t) != pid {
		t.Errorf("after a call to %d: %v", pid, after)
	}
}

func TestARequestHasFourMebibytesAndAnAnswerMore(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", nil)})
	const framing = 5 // the field's tag and length
	for beyond, want := range []codes.Code{codes.OK, codes.ResourceExhausted} {
		_, err := r.client.ClientSettings(t.Context(), &launcherv1.ClientSettingsRequest{Client: strings.Repeat("x", 4<<20-framing+beyond)})
		if status.Code(err) != want {
			t.Errorf("%d bytes beyond: %v", beyond, err)
		}
	}
}

func TestOneThatWorksIsNeverHeldBackByKills(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", nil)})
	for kills := range int32(8) {
		_ = syscall.Kill(r.pid(t), syscall.SIGKILL)
		testbed.Eventually(t, "it is back without a call", func() bool { return r.Status().Restarts == kills+1 })
	}
	if r.pid(t); !strings.Contains(r.Status().LastError, "signal 9") {
		t.Errorf("the status is %v", r.Status())
	}
}

func TestACrashLoopBacksOffAndSaysWhy(t *testing.T) {
	var mended atomic.Bool
	r := supervise(t, supervisor.Spec{Plan: plan("crash", func(p *supervisor.Plan) {
		if mended.Load() {
			p.Command[1] = "serve"
		}
	})})
	started := time.Now()
	for r.starts.Load() < 4 {
		_, err := r.client.Status(t.Context(), &launcherv1.StatusRequest{})
		if status.Code(err) != codes.FailedPrecondition || !strings.Contains(err.Error(), "on fire") {
			t.Fatalf("the caller is told %v", err)
		}
		time.Sleep(10 * time.Millisecond)
	}
	if time.Since(started) < 700*time.Millisecond {
		t.Error("it was started again without the delays")
	}
	if got := r.Status(); got.LastError != "the database is on fire" || got.Restarts < 3 {
		t.Errorf("the status is %v", got)
	}
	mended.Store(true)
	r.StopIfOutdated()
	testbed.Eventually(t, "it answers", func() bool {
		_, err := r.client.Status(t.Context(), &launcherv1.StatusRequest{})
		return err == nil
	})
}

func TestARefusalGivesItsReasonAndStartsNothing(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", nil), Admit: func(p supervisor.Plan) (supervisor.Plan, error) { return p, errors.New("no room") }})
	for range 3 {
		if _, err := r.client.Status(t.Context(), &launcherv1.StatusRequest{}); err == nil || rpc.Message(err) != "no room" {
			t.Errorf("the caller is told %v", err)
		}
	}
	if r.starts.Load() != 0 || r.Status().LastError != "no room" {
		t.Errorf("the status is %v", r.Status())
	}
}

func TestIdleExitsFailNoCall(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", func(p *supervisor.Plan) { p.Idle = 5 * time.Millisecond })})
	var callers sync.WaitGroup
	for caller := range 3 {
		callers.Go(func() {
			for call := 0; r.starts.Load() < 15 && !t.Failed(); call++ {
				conn, client := r.home.Dial(r.Name), r.client
				if caller > 0 { // as commands do, each with a connection of its own
					client = launcherv1.NewLauncherServiceClient(conn)
				}
				if _, err := client.Publish(t.Context(), &launcherv1.PublishRequest{}); err != nil {
					t.Errorf("call %d: %v", call, err)
				}
				_ = conn.Close()
				time.Sleep(time.Duration((call*7+caller*11)%30) * time.Millisecond)
			}
		})
	}
	if callers.Wait(); r.Status().Restarts != 0 {
		t.Errorf("the status is %v", r.Status())
	}
}

func TestHealthChecksAreNotActivity(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", func(p *supervisor.Plan) { p.Idle = 100 * time.Millisecond })})
	conn := r.home.Dial(r.Name)
	defer conn.Close()
	testbed.Eventually(t, "it has idled out under health checks", func() bool {
		_, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
		return err == nil && r.starts.Load() > 1
	})
}

// impatientOnce keeps a loaded machine from being taken for a hang after the first start.
func impatientOnce(hangAfter time.Duration) func(*supervisor.Plan) {
	var once sync.Once
	return func(p *supervisor.Plan) { once.Do(func() { p.HangAfter = hangAfter }) }
}

func TestAFrozenProcessIsReplaced(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", impatientOnce(2*time.Second))})
	frozen := r.pid(t) // which counts as its first answer
	_ = syscall.Kill(frozen, syscall.SIGSTOP)
	testbed.Eventually(t, "the hang is noticed", func() bool { return strings.Contains(r.Status().LastError, "no health check") })
	testbed.Eventually(t, "another answers", func() bool {
		response, err := r.client.Status(t.Context(), &launcherv1.StatusRequest{})
		return err == nil && int(response.LauncherPid) != frozen
	})
}

func TestACallThatNeverEndsIsAHang(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", func(p *supervisor.Plan) { p.HangAfter = time.Second })})
	testbed.Eventually(t, "the hang is noticed", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, _ = r.client.Stop(ctx, &launcherv1.StopRequest{})
		return strings.Contains(r.Status().LastError, "should long have ended")
	})
}

func TestEveryThreadIsPinned(t *testing.T) {
	all := cpu.Allowed(0)
	last := all[len(all)-1:]
	r := supervise(t, supervisor.Spec{Plan: plan("serve", func(p *supervisor.Plan) { p.CPUs, p.OOMScore = last, 900 })})
	pid := r.pid(t)
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, thread := range threads {
		var id int
		if _, _ = fmt.Sscan(thread.Name(), &id); !slices.Equal(cpu.Allowed(id), last) {
			t.Errorf("thread %d is on %v", id, cpu.Allowed(id))
		}
	}
	testbed.Eventually(t, "status shows the CPU", func() bool { return slices.Equal(r.Status().Cpus, []int32{int32(last[0])}) })
	score, _ := os.ReadFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid))
	if len(threads) < 2 || string(score) != "900\n" || !slices.Equal(cpu.Allowed(0), all) {
		t.Errorf("%d threads, score %s, and the launcher is on %v", len(threads), score, cpu.Allowed(0))
	}
}

func TestItIsStartedAtItsWakeTime(t *testing.T) {
	r := supervise(t, supervisor.Spec{Plan: plan("serve", nil), Wakes: true}, func(r *rig) { r.SetWake(time.Now().Add(50 * time.Millisecond)) })
	testbed.Eventually(t, "it runs", func() bool { return r.Status().State == "running" })
}

func TestAResidentRunsWhileItIsWanted(t *testing.T) {
	var wanted atomic.Bool
	r := supervise(t, supervisor.Spec{Resident: true, Plan: func() (supervisor.Plan, error) {
		if !wanted.Load() {
			return supervisor.Plan{}, supervisor.ErrNotWanted
		}
		return plan("reside", nil)()
	}})
	wanted.Store(true)
	r.StopIfOutdated()
	testbed.Eventually(t, "it runs", func() bool { return r.Status().Pid != 0 })
	_ = syscall.Kill(int(r.Status().Pid), syscall.SIGKILL)
	testbed.Eventually(t, "it is back", func() bool { return r.Status().Restarts == 1 })
	wanted.Store(false)
	r.StopIfOutdated()
	testbed.Eventually(t, "it is off", func() bool { return r.Status().Pid == 0 && r.Status().LastError == "" })
}
