package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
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
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/child"
	"pipit/services/platform/explain"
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
	// For a plugin of the user's.
	memoryMB int
	declared *commands // in place of a process

	mu      sync.Mutex
	running *instance
	calls   int
	idle    *time.Timer
}

type instance struct {
	pluginv1.PluginServiceClient
	gone    func() bool
	whyGone func() string // or "" if that is not known
	stop    func()
}

// connection reaches a plugin that is a process of its own.
type connection struct {
	pluginv1.PluginServiceClient
	pluginv1.ThingsServiceClient
}

// errPluginDied marks a call whose fate is unknown.
var errPluginDied = errors.New("stopped in the middle of the call")

// use makes one call to the plugin, under the time limit. One that dies or hangs is replaced on the next call.
func (p *process) use(ctx context.Context, call func(context.Context, pluginv1.PluginServiceClient) error) error {
	return p.useWithin(ctx, p.timeout, call)
}

func (p *process) useWithin(ctx context.Context, timeout time.Duration, call func(context.Context, pluginv1.PluginServiceClient) error) error {
	running, err := p.acquire()
	if err != nil {
		return explain.Statusf(codes.FailedPrecondition, "the %s plugin does not start: %v", p.name, err)
	}
	defer p.release()
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err = call(limited, running.PluginServiceClient)
	deadline, _ := limited.Deadline()
	switch {
	case err == nil || ctx.Err() != nil:
	case !time.Now().Before(deadline): // the plugin's side may see it pass before limited does
		p.kill(running)
		return status.Errorf(codes.DeadlineExceeded, "the %s plugin did not answer within %v", p.name, timeout)
	case status.Code(err) == codes.ResourceExhausted && strings.Contains(err.Error(), "larger than max"):
		return fmt.Errorf("the %s plugin %w: its answer is too long, past the limit of %d MiB", p.name, errPluginDied, p.longestAnswer()>>20)
	case status.Code(err) == codes.Unavailable || status.Code(err) == codes.Canceled:
		explanation := running.whyGone()
		p.kill(running)
		return fmt.Errorf("the %s plugin %w%s", p.name, errPluginDied, explanation)
	}
	return err
}

// A manifest takes no work, and everything waits for it.
const describeTimeout = 5 * time.Second

func (p *process) describe(ctx context.Context) (manifest *pluginv1.Manifest, err error) {
	err = p.useWithin(ctx, describeTimeout, func(ctx context.Context, client pluginv1.PluginServiceClient) error {
		described, err := client.Describe(ctx, &pluginv1.DescribeRequest{})
		manifest = described.GetManifest()
		return err
	})
	return manifest, err
}

// isUsers tells a plugin that the user added from a built-in one.
func (p *process) isUsers() bool { return p.memoryMB > 0 }

func (p *process) longestAnswer() int {
	if p.isUsers() {
		return mostAnswer
	}
	return mostBuiltinAnswer
}

func (p *process) acquire() (*instance, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running != nil && p.running.gone() {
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
	if p.declared != nil {
		return &instance{p.declared, func() bool { return false }, func() string { return "" }, func() {}}, nil
	}
	env, err := p.env()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(p.command[0], p.command[1:]...)
	cmd.Env, cmd.SysProcAttr = env, child.Attributes()
	alive, end := context.WithCancelCause(context.Background())
	printed := &chatter{end: end}
	whyGone := func() string {
		if alive.Err() != nil && !errors.Is(context.Cause(alive), context.Canceled) {
			return ": " + context.Cause(alive).Error()
		}
		if p.isUsers() {
			return printed.lastWords() // its author needs them
		}
		log.Printf("the %s plugin ended%s", p.name, printed.lastWords())
		return ""
	}
	config := &plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion: rpc.PluginProtocol, MagicCookieKey: rpc.PluginCookieName, MagicCookieValue: rpc.PluginCookieValue,
		},
		Plugins:          plugin.PluginSet{},
		Cmd:              cmd,
		SkipHostEnv:      true,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
		Stderr:           printed, SyncStdout: printed, SyncStderr: printed,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(p.longestAnswer())),
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: startTimeout}),
		},
	}
	client := plugin.NewClient(config)
	var conn *grpc.ClientConn
	started, stopped := make(chan error), make(chan struct{})
	go func() {
		// The death signal follows the forking thread, so this one stays for as long as the plugin.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		protocol, err := client.Client()
		if err == nil {
			if conn = protocol.(*plugin.GRPCClient).Conn; conn.GetState() == connectivity.TransientFailure {
				err = fmt.Errorf("nothing answered within %v on the socket that its handshake names", startTimeout)
			}
		}
		started <- err
		<-stopped
	}()
	// A plugin must survive a kill in any case, and go-plugin's own way would wait two seconds for a hung one.
	stop := sync.OnceFunc(func() {
		if cmd.Process != nil && !client.Exited() {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		if attached := client.ReattachConfig(); attached != nil && attached.Addr.Network() == "unix" && isSocket(attached.Addr.String()) {
			_ = os.Remove(attached.Addr.String())
		}
		go client.Kill()
		close(stopped)
		end(nil)
	})
	if err := <-started; err != nil {
		stop()
		return nil, errors.New(startFailure(err) + whyGone())
	}
	context.AfterFunc(alive, stop)
	if p.isUsers() {
		go watchMemory(alive, cmd.Process.Pid, p.memoryMB, end)
	}
	return &instance{connection{pluginv1.NewPluginServiceClient(conn), pluginv1.NewThingsServiceClient(conn)}, func() bool { return alive.Err() != nil || client.Exited() }, whyGone, stop}, nil
}

// isSocket keeps a faulty handshake from having some other file removed.
func isSocket(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSocket != 0
}

// startFailure puts go-plugin's reason in the user's terms.
func startFailure(err error) string {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	switch lower := strings.ToLower(reason); {
	case strings.Contains(lower, "incompatible"):
		return fmt.Sprintf("it has another protocol version than pipit's, which is %d (%s)", rpc.PluginProtocol, reason)
	case strings.Contains(lower, "unrecognized remote plugin message"):
		return "its first line of output is not the handshake"
	case errors.Is(err, syscall.ENOEXEC):
		return "it is neither a program for this machine nor a script that begins with #!"
	case errors.Is(err, syscall.ENOENT):
		return "the interpreter that it names is not there: check the path after #!, and that its lines do not end as on Windows"
	case strings.Contains(lower, "timeout while waiting"):
		return fmt.Sprintf("it gave no handshake within %v", startTimeout)
	case errors.As(err, new(*fs.PathError)):
		return explain.Error(err)
	}
	return reason
}
