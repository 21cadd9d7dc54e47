package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/child"
)

const (
	startTimeout = 5 * time.Second
	// Android allows 32 child processes in all, and a plugin starts in milliseconds.
	pluginIdle = time.Minute
)

// process runs one plugin on demand, and again after it dies.
type process struct {
	name    string
	command []string
	env     func() ([]string, error)
	timeout time.Duration

	mu      sync.Mutex
	running *instance
	calls   int
	idle    *time.Timer
}

type instance struct {
	pluginv1.PluginServiceClient
	client *plugin.Client
	stop   func()
}

// errPluginDied marks a call whose fate is unknown.
var errPluginDied = errors.New("stopped in the middle of the call")

// use makes one call to the plugin, under the time limit. One that dies or hangs is replaced on the next call.
func (p *process) use(ctx context.Context, call func(context.Context, pluginv1.PluginServiceClient) error) error {
	running, err := p.acquire()
	if err != nil {
		return status.Errorf(codes.FailedPrecondition, "the %s plugin does not start: %v", p.name, err)
	}
	defer p.release()
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	err = call(limited, running)
	switch {
	case err == nil || ctx.Err() != nil:
	case limited.Err() != nil:
		p.kill(running)
		return status.Errorf(codes.DeadlineExceeded, "the %s plugin did not answer within %v", p.name, p.timeout)
	case status.Code(err) == codes.Unavailable:
		p.kill(running)
		return fmt.Errorf("the %s plugin %w", p.name, errPluginDied)
	}
	return err
}

func (p *process) acquire() (*instance, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil && p.running.client.Exited() {
		p.running.stop()
		p.running = nil
	}
	if p.running == nil {
		running, err := p.start()
		if err != nil {
			return nil, err
		}
		p.running = running
	}
	p.calls++
	return p.running, nil
}

func (p *process) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls--
	if p.idle == nil {
		p.idle = time.AfterFunc(pluginIdle, p.stopIfIdle)
	}
	p.idle.Reset(pluginIdle)
}

func (p *process) stopIfIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil && p.calls == 0 {
		p.running.stop()
		p.running = nil
	}
}

func (p *process) kill(running *instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	running.stop()
	if p.running == running {
		p.running = nil
	}
}

func (p *process) start() (*instance, error) {
	env, err := p.env()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(p.command[0], p.command[1:]...)
	cmd.Env, cmd.SysProcAttr = env, child.Attributes()
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion: rpc.PluginProtocol, MagicCookieKey: rpc.PluginCookieName, MagicCookieValue: rpc.PluginCookieValue,
		},
		Plugins:          plugin.PluginSet{},
		Cmd:              cmd,
		SkipHostEnv:      true,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
	})
	var conn *grpc.ClientConn
	started, stopped := make(chan error), make(chan struct{})
	go func() {
		// The death signal follows the forking thread, so this one stays for as long as the plugin.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		protocol, err := client.Client()
		if err == nil {
			conn = protocol.(*plugin.GRPCClient).Conn
		}
		started <- err
		<-stopped
	}()
	// A plugin must survive a kill in any case, and go-plugin's own way would wait two seconds for a hung one.
	stop := sync.OnceFunc(func() {
		if cmd.Process != nil && !client.Exited() {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		if attached := client.ReattachConfig(); attached != nil && attached.Addr.Network() == "unix" {
			_ = os.Remove(attached.Addr.String())
		}
		go client.Kill()
		close(stopped)
	})
	if err := <-started; err != nil {
		stop()
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return nil, errors.New(reason)
	}
	return &instance{pluginv1.NewPluginServiceClient(conn), client, stop}, nil
}
