package testbed

import (
	"context"
	"slices"
	"syscall"

	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
)

// Status is the launcher's report.
func (p *Pipit) Status() *launcherv1.StatusResponse {
	p.t.Helper()
	status, err := p.Launcher().Status(context.Background(), &launcherv1.StatusRequest{})
	if err != nil {
		p.t.Fatal(err)
	}
	return status
}

// Service is the launcher's report on one service.
func (p *Pipit) Service(name string) *launcherv1.ServiceStatus {
	p.t.Helper()
	services := p.Status().Services
	return services[slices.IndexFunc(services, func(s *launcherv1.ServiceStatus) bool { return s.Name == name })]
}

// Kill is kill -9 of a running service, or of the launcher. It returns once that has been noticed.
func (p *Pipit) Kill(name string) {
	p.t.Helper()
	pid, gone := p.Status().LauncherPid, func() bool { return !p.Home.Up() }
	if name != rpc.Launcher {
		pid = p.Service(name).Pid
		gone = func() bool { return p.Service(name).Pid != pid }
	}
	if pid == 0 || syscall.Kill(int(pid), syscall.SIGKILL) != nil {
		p.t.Fatalf("%s is not running", name)
	}
	Eventually(p.t, name+" is gone", gone)
}

// Events lists the events so far.
func (p *Pipit) Events() (events []*launcherv1.Event) {
	p.t.Helper()
	for response, err := range rpc.Receive(p.Launcher().Watch(context.Background(), &launcherv1.WatchRequest{Recent: 1024})) {
		if err != nil {
			p.t.Fatal(err)
		}
		events = append(events, response.Event)
	}
	return events
}

// Saw reports whether events of these kinds have come in this order, with any others between.
func (p *Pipit) Saw(kinds ...string) bool {
	p.t.Helper()
	for _, event := range p.Events() {
		if len(kinds) > 0 && event.Kind == kinds[0] {
			kinds = kinds[1:]
		}
	}
	return len(kinds) == 0
}
