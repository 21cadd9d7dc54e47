// Package daemon is the launcher's process: one for each home.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"gopkg.in/natefinch/lumberjack.v2"

	"pipit/launcher/boot"
	"pipit/launcher/config"
	"pipit/launcher/guard"
	"pipit/launcher/supervisor"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/disk"
	"pipit/services/platform/explain"
	"pipit/services/platform/gctune"
	"pipit/services/platform/homedir"
	"pipit/services/platform/wallclock"
)

var errAlreadyRunning = errors.New("pipit is already running for this home")

// Run is the launcher, until it is told to stop. If ready is set, it gets
// rpc.Ready once every socket can be dialled, or else the reason why not.
func Run(ready *os.File) error {
	report := func(string) {}
	if ready != nil {
		syscall.CloseOnExec(int(ready.Fd()))
		report = func(outcome string) {
			_, _ = ready.WriteString(outcome)
			_ = ready.Close()
		}
	}
	err := run(homedir.Find(), func() { report(rpc.Ready) })
	if errors.Is(err, errAlreadyRunning) {
		report(rpc.Ready)
	} else if err != nil {
		report(explain.Error(err))
	}
	return err
}

func run(home homedir.Home, ready func()) error {
	syscall.Umask(0o077)
	gctune.MinimizeFootprint()
	if err := home.Create(); err != nil {
		return err
	}
	if os.Getenv(boot.StandbyVariable) != "" && !standBy(home) {
		return nil
	}
	lock, err := claim(home)
	if err != nil {
		return err
	}
	defer lock.Close()
	file, err := config.Load(home.ConfigFile)
	if err != nil {
		return err
	}
	if err := wallclock.Check(); err != nil {
		return err
	}
	if err := settleEnvironment(home); err != nil {
		return err
	}
	takeOver(home)
	disk.KeepReserve(home)
	log.SetOutput(&lumberjack.Logger{Filename: filepath.Join(home.Logs, "pipit.log"), MaxSize: 1, MaxBackups: 2})
	explain.LogTo(log.Default())

	ctx, shutdown := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP, os.Interrupt)
	defer shutdown()
	s := &server{home: home, shutdown: shutdown, stopped: make(chan struct{})}
	s.settings.Store(&file)
	s.guard = guard.New(s.settings.Load, supervisor.Mark(home), s.publish, s.chores())
	s.keeper = &keeper{home: home}
	for _, spec := range specs(home, s.settings.Load) {
		service, err := supervisor.Listen(s.guarded(spec), home, func(event *launcherv1.Event) {
			s.publish(event)
			s.guard.Wake()
		})
		if err != nil {
			return err
		}
		if _, err := os.Stat(cmp.Or(spec.WorkFile, home.Database(spec.Name))); spec.Wakes && err == nil {
			service.SetWake(time.Now().Add(firstWake))
		}
		s.services = append(s.services, service)
		s.guard.Add(service, rankOf(spec))
	}

	// This socket comes last and goes first, so whoever reaches it reaches the rest.
	own := home.Socket(rpc.Launcher)
	_ = os.Remove(own)
	listener, err := net.Listen("unix", own)
	if err != nil {
		return err
	}
	grpcServer := rpc.NewServer()
	launcherv1.RegisterLauncherServiceServer(grpcServer, s)
	grpcServer.Describe()
	grpcServer.Start(listener)
	var supervising sync.WaitGroup
	for _, service := range s.services {
		supervising.Go(func() { service.Run(ctx) })
	}
	go s.guard.Run(ctx)
	gctune.TrimAfterStartup()
	s.keeper.review()
	ready()

	<-ctx.Done()
	s.keeper.dismiss()
	_ = os.Remove(home.RunMarker())
	_ = os.Remove(own)
	supervising.Wait()
	s.guard.Sweep()
	close(s.stopped)
	grace, end := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer end()
	grpcServer.Drain(grace.Done())
	return nil
}

// settleEnvironment makes what services inherit independent of the folder and shell that started the launcher.
func settleEnvironment(home homedir.Home) error {
	for _, name := range []string{"PIPIT_HOME", "PIPIT_MODELS"} {
		if path, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			_ = os.Setenv(name, path)
		}
	}
	// Without it, Go on Android picks /data/local/tmp, which an app cannot write.
	if info, err := os.Stat(os.Getenv("TMPDIR")); err != nil || !info.IsDir() {
		_ = os.Setenv("TMPDIR", homedir.SystemTemp())
	}
	_ = os.Unsetenv(boot.StandbyVariable)
	wallclock.UseInLogs()
	return os.Chdir(home.State)
}

func lockOf(home homedir.Home) *flock.Flock {
	return flock.New(filepath.Join(home.State, "launcher.lock"))
}

// claim takes the home's lock. Its holder may be starting or stopping, so this
// waits until that one either answers or lets go.
func claim(home homedir.Home) (*flock.Flock, error) {
	lock := lockOf(home)
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if locked, err := lock.TryLock(); err != nil {
			return nil, fmt.Errorf("locking %s (a home cannot be on shared storage): %w", lock.Path(), err)
		} else if locked {
			return lock, nil
		}
		if home.Up() {
			return nil, errAlreadyRunning
		}
	}
	return nil, fmt.Errorf("another launcher holds %s but does not answer: end that pipitd", lock.Path())
}
