package tools

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/homedir"
)

// courier is a plugin with an action for each effect. It resolves a call to the number of calls resolved so far.
type courier struct {
	pluginv1.PluginServiceClient
	readBack string
	// during runs inside a call, and gives its error.
	during func(context.Context) error
	// further is what its calls ask to have read, and question what it asks in place of resolving.
	further  []*pluginv1.Reading
	question *pluginv1.Question

	resolved, calls, lastSerial atomic.Int32
}

func (c *courier) Resolve(context.Context, *pluginv1.ResolveRequest, ...grpc.CallOption) (*pluginv1.ResolveResponse, error) {
	resolved, err := structpb.NewStruct(map[string]any{"serial": c.resolved.Add(1)})
	return &pluginv1.ResolveResponse{Resolved: resolved, ReadBack: c.readBack, Question: c.question}, err
}

func (c *courier) Call(ctx context.Context, request *pluginv1.CallRequest, _ ...grpc.CallOption) (*pluginv1.CallResponse, error) {
	c.calls.Add(1)
	c.lastSerial.Store(int32(request.Resolved.Fields["serial"].GetNumberValue()))
	if c.during != nil {
		if err := c.during(ctx); err != nil {
			return nil, err
		}
	}
	return &pluginv1.CallResponse{Outcome: &pluginv1.Outcome{Reply: "Done.", Further: c.further}}, nil
}

var effects = map[string]pluginv1.Effect{
	"look": pluginv1.Effect_EFFECT_READ, "note": pluginv1.Effect_EFFECT_LOCAL,
	"send": pluginv1.Effect_EFFECT_OUTWARD, "wipe": pluginv1.Effect_EFFECT_DESTRUCTIVE, "vague": pluginv1.Effect_EFFECT_UNSPECIFIED,
}

// host is the service with a courier as its one plugin.
type host struct {
	*server
	*courier
	home homedir.Home
	t    *testing.T
}

func newHost(t *testing.T) *host {
	h := &host{courier: &courier{}, home: homedir.At(t.TempDir()), t: t}
	if err := h.home.Create(); err != nil {
		t.Fatal(err)
	}
	h.start(settings.Default().ForTools())
	return h
}

// start begins the service anew on the same files.
func (h *host) start(config settings.Tools) {
	manifest := &pluginv1.Manifest{Name: "courier"}
	for name, effect := range effects {
		manifest.Actions = append(manifest.Actions, &pluginv1.Action{Name: name, Description: name, Effect: effect, ParamsSchema: `{"type": "object"}`})
	}
	manifest.Actions = append(manifest.Actions,
		&pluginv1.Action{Name: "fetch", Description: "fetch", Effect: pluginv1.Effect_EFFECT_READ, Network: true, ParamsSchema: `{"type": "object"}`},
		&pluginv1.Action{Name: "dim", Description: "dim", Effect: pluginv1.Effect_EFFECT_LOCAL,
			ParamsSchema: `{"type": "object", "required": ["level"], "properties": {"level": {"type": "integer", "minimum": 0, "maximum": 100}}}`})
	registry, err := newRegistry(h.home, config, []Builtin{{Manifest: manifest}})
	if err != nil {
		h.t.Fatal(err)
	}
	registry.catalogue().actions["send"].process.running = &instance{PluginServiceClient: h.courier, gone: func() bool { return false }, stop: func() {}}
	ledger := newLedger(h.home.Database(rpc.Tools), time.Hour)
	h.t.Cleanup(ledger.close)
	h.server = &server{settings: config, switches: switchesFor(config), registry: registry, ledger: ledger, events: rpc.NewEvents(h.home.Dial(rpc.Launcher), rpc.Tools)}
}

func (h *host) prepare(action, client string) *toolsv1.PrepareResponse {
	h.t.Helper()
	response, err := h.Prepare(h.t.Context(), &toolsv1.PrepareRequest{Action: action, Client: client})
	if err != nil {
		h.t.Fatal(err)
	}
	return response
}

func (h *host) commit(id string) codes.Code {
	_, err := h.Commit(h.t.Context(), &toolsv1.CommitRequest{Id: id})
	return status.Code(err)
}

func (h *host) journal() []*toolsv1.JournalEntry {
	h.t.Helper()
	response, err := h.Journal(h.t.Context(), &toolsv1.JournalRequest{})
	if err != nil {
		h.t.Fatal(err)
	}
	return response.Entries
}

func TestTheEffectDecidesWhatIsReadBackAndJournalled(t *testing.T) {
	for action, confirmed := range map[string]bool{"look": false, "note": false, "send": true, "wipe": true, "vague": true} {
		h := newHost(t)
		call := h.prepare(action, "cli")
		if (call.ReadBack != "") != confirmed || h.calls.Load() != 0 || len(h.journal()) != 0 {
			t.Errorf("%s: preparing gives %v after %d calls", action, call, h.calls.Load())
		}
		if code := h.commit(call.Id); code != codes.OK || (len(h.journal()) == 1) != confirmed {
			t.Errorf("%s: committing gives %v and the journal %v", action, code, h.journal())
		}
	}
}

func TestAPluginMayAskToConfirmOneCall(t *testing.T) {
	h := newHost(t)
	h.readBack = "Clear the list?"
	call := h.prepare("note", "cli")
	if code := h.commit(call.Id); call.ReadBack != h.readBack || code != codes.OK || len(h.journal()) != 1 {
		t.Errorf("got %v, %v and the journal %v", call, code, h.journal())
	}
}

func TestAYesRunsWhatWasReadBackEvenAfterARestart(t *testing.T) {
	h := newHost(t)
	first := h.prepare("send", "cli")
	h.prepare("send", "web")
	h.start(h.settings)
	if code := h.commit(first.Id); code != codes.OK || h.calls.Load() != 1 || h.lastSerial.Load() != 1 {
		t.Errorf("got %v after %d calls, the last with serial %d", code, h.calls.Load(), h.lastSerial.Load())
	}
}

func TestManyYesesSendOnce(t *testing.T) {
	h := newHost(t)
	id := h.prepare("send", "cli").Id
	var clients sync.WaitGroup
	for range 16 {
		clients.Go(func() { h.commit(id) })
	}
	clients.Wait()
	h.start(h.settings)
	if code := h.commit(id); code != codes.NotFound || h.calls.Load() != 1 {
		t.Errorf("got %v after %d calls", code, h.calls.Load())
	}
}

func TestAWithdrawnReadBackSendsNothing(t *testing.T) {
	for name, withdraw := range map[string]func(h *host, id string) error{
		"declined": func(h *host, id string) error {
			_, err := h.Discard(t.Context(), &toolsv1.DiscardRequest{Id: id})
			return err
		},
		"its history cleared": func(h *host, _ string) error {
			_, err := h.Forget(t.Context(), &toolsv1.ForgetRequest{Client: "cli"})
			return err
		},
		"expired": func(h *host, _ string) error {
			_, err := h.ledger.db.Exec(`UPDATE calls SET at = at - ?`, h.settings.ConfirmWithin.Milliseconds()+1)
			return err
		},
	} {
		h := newHost(t)
		id := h.prepare("send", "cli:script").Id
		if err := withdraw(h, id); err != nil {
			t.Fatal(err)
		}
		if code := h.commit(id); code == codes.OK || h.calls.Load() != 0 {
			t.Errorf("%s: got %v after %d calls", name, code, h.calls.Load())
		}
	}
}

func TestAnActionThatWasSwitchedOffMeanwhileIsNotRun(t *testing.T) {
	h := newHost(t)
	id := h.prepare("send", "cli:script").Id
	h.settings.DisabledFor.CLI = []string{"send"}
	h.start(h.settings)
	if code := h.commit(id); code != codes.PermissionDenied || h.calls.Load() != 0 {
		t.Errorf("got %v after %d calls", code, h.calls.Load())
	}
}

func TestAConfirmedCallOutlivesItsClient(t *testing.T) {
	h := newHost(t)
	client, leave := context.WithCancel(t.Context())
	h.during = func(ctx context.Context) error {
		if journal := h.journal(); len(journal) != 1 || journal[0].State != calljournal.Unknown || !journal[0].Running {
			t.Errorf("while it runs, the journal is %v", journal)
		}
		leave()
		return ctx.Err()
	}
	_, _ = h.Commit(client, &toolsv1.CommitRequest{Id: h.prepare("send", "cli").Id})
	if journal := h.journal(); len(journal) != 1 || journal[0].State != calljournal.Done || journal[0].Reply != "Done." {
		t.Errorf("the journal is %v", journal)
	}
}

func TestOnlyAPluginsOwnRefusalCountsAsNotDone(t *testing.T) {
	for failure, want := range map[error]string{
		errors.New("there is no signal"):              calljournal.Failed,
		status.Error(codes.DeadlineExceeded, "slow"):  calljournal.Unknown,
		status.Error(codes.Internal, "not decodable"): calljournal.Unknown,
	} {
		h := newHost(t)
		h.during = func(context.Context) error { return failure }
		id := h.prepare("send", "cli").Id
		if h.commit(id) == codes.OK || h.commit(id) != codes.NotFound || h.calls.Load() != 1 || h.journal()[0].State != want {
			t.Errorf("%v: %d calls, and the journal %v", failure, h.calls.Load(), h.journal())
		}
	}
}
