package home

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"pipit/plugins/internal/secret"
	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/fetch"
	"pipit/services/platform/plaintext"
)

const (
	connectTimeout = 6 * time.Second
	// The longest message is the list of all devices, at under 1 KB each.
	longestMessage = 16 << 20
)

// connection speaks Home Assistant's WebSocket API. Its REST API knows neither areas nor what is exposed.
type connection struct {
	socket *websocket.Conn
	server settings.HomeAssistant
	lastID int
	// results holds the answers that have come, by their commands' IDs.
	results map[int]message
	// states follows the entities that were passed to watch.
	states  map[string]state
	updates int
}

type message struct {
	ID      int             `json:"id"`
	Type    string          `json:"type"`
	Success bool            `json:"success"`
	Result  json.RawMessage `json:"result"`
	Error   struct{ Code, Message string }
	Event   struct {
		Added   map[string]state `json:"a"`
		Changed map[string]struct {
			Plus  state `json:"+"`
			Minus struct {
				Attributes []string `json:"a"`
			} `json:"-"`
		} `json:"c"`
		Removed []string `json:"r"`
	}
}

var errNotHomeAssistant = errors.New("what answers at that address is not Home Assistant: check home_assistant.url, whose port is usually 8123")

func connect(ctx context.Context, call *sdk.Call) (*connection, error) {
	c := &connection{results: map[int]message{}, states: map[string]state{}}
	if err := call.Settings(&c.server); err != nil {
		return nil, err
	}
	address, err := url.Parse(c.server.Address())
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, errors.New("home_assistant.url must be an address like http://homeassistant.local:8123")
	case address.Scheme == "http" && !fetch.IsLocal(address.Hostname()):
		return nil, errors.New("home_assistant.url is outside your network, where http:// would show the token: use https://")
	case c.server.TokenFile == "":
		return nil, errors.New("there is no token for Home Assistant: run `pipit setup home-assistant`")
	}
	token, err := secret.Read(c.server.TokenFile, "token")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	client := fetch.Client()
	// A redirect would hand the token to another server.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// Whoever copies the address from a browser gets a dashboard's path with it.
	endpoint := url.URL{Scheme: address.Scheme, Host: address.Host, Path: "/api/websocket"}
	socket, response, err := websocket.Dial(ctx, endpoint.String(), &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return nil, unreachable(address.Host, response != nil, err)
	}
	c.socket = socket
	socket.SetReadLimit(longestMessage)
	if err := c.logIn(ctx, token); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func unreachable(host string, answered bool, cause error) error {
	if answered {
		return errNotHomeAssistant
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](cause); untrusted {
		return fmt.Errorf("the certificate of %s cannot be trusted", host)
	}
	return fmt.Errorf("nothing answers at %s: check that Home Assistant runs, and that you are on its network", host)
}

func (c *connection) logIn(ctx context.Context, token string) error {
	var greeting, verdict struct{ Type string }
	if wsjson.Read(ctx, c.socket, &greeting) != nil || greeting.Type != "auth_required" {
		return errNotHomeAssistant
	}
	if wsjson.Write(ctx, c.socket, map[string]string{"type": "auth", "access_token": strings.TrimSpace(token)}) != nil || wsjson.Read(ctx, c.socket, &verdict) != nil {
		return broken(ctx)
	}
	if verdict.Type != "auth_ok" {
		return errors.New("the token was refused: make a long-lived one in your Home Assistant profile, and run `pipit setup home-assistant`")
	}
	return nil
}

func (c *connection) close() { _ = c.socket.CloseNow() }

func broken(ctx context.Context) error {
	if ctx.Err() != nil {
		return errors.New("there was no answer from Home Assistant in time")
	}
	return errors.New("the connection to Home Assistant broke")
}

// send gives the command's ID, for await.
func (c *connection) send(ctx context.Context, kind string, fields map[string]any) (int, error) {
	c.lastID++
	command := map[string]any{"id": c.lastID, "type": kind}
	maps.Copy(command, fields)
	if wsjson.Write(ctx, c.socket, command) != nil {
		return 0, broken(ctx)
	}
	return c.lastID, nil
}

// refusal is Home Assistant's no to a command.
type refusal struct{ code, reason string }

func (r *refusal) Error() string {
	if r.code == "unauthorized" {
		return "the token must be an administrator's, since only they may see what Home Assistant exposes"
	}
	return "Home Assistant says: " + strings.TrimSuffix(plaintext.Opening(plaintext.Line(r.reason), 200), ".")
}

func (c *connection) await(ctx context.Context, id int) (json.RawMessage, error) {
	if err := c.readUntil(ctx, func() bool { return c.results[id].Type != "" }); err != nil {
		return nil, err
	}
	answer := c.results[id]
	if !answer.Success {
		return nil, &refusal{answer.Error.Code, answer.Error.Message}
	}
	return answer.Result, nil
}

func (c *connection) ask(ctx context.Context, kind string, fields map[string]any, into any) error {
	id, err := c.send(ctx, kind, fields)
	if err != nil {
		return err
	}
	result, err := c.await(ctx, id)
	if err == nil && into != nil && json.Unmarshal(result, into) != nil {
		return errors.New("I cannot read Home Assistant's answer to " + kind)
	}
	return err
}

// watch fills in the entities' states, which then follow every change.
func (c *connection) watch(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil // an empty list would mean all
	}
	before := c.updates
	if err := c.ask(ctx, "subscribe_entities", map[string]any{"entity_ids": ids}, nil); err != nil {
		return err
	}
	return c.readUntil(ctx, func() bool { return c.updates > before })
}

// readUntil leaves the connection closed if it fails.
func (c *connection) readUntil(ctx context.Context, done func() bool) error {
	for !done() {
		var m message
		if wsjson.Read(ctx, c.socket, &m) != nil {
			return broken(ctx)
		}
		if m.Type == "result" {
			c.results[m.ID] = m
		} else {
			c.update(m)
		}
	}
	return nil
}

func (c *connection) update(m message) {
	if m.ID == c.lastID { // an earlier subscription's changes are not this one's first states
		c.updates++
	}
	maps.Copy(c.states, m.Event.Added)
	for id, change := range m.Event.Changed {
		now := state{cmp.Or(change.Plus.Value, c.states[id].Value), map[string]any{}}
		maps.Copy(now.Attributes, c.states[id].Attributes)
		maps.Copy(now.Attributes, change.Plus.Attributes)
		for _, name := range change.Minus.Attributes {
			delete(now.Attributes, name)
		}
		c.states[id] = now
	}
	for _, id := range m.Event.Removed {
		delete(c.states, id)
	}
}
