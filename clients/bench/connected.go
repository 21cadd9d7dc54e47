package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// For each unit of size.
const benchLights, benchTools = 50, 5

// connectedSuite times Home Assistant and MCP, and a templated request with both in place. The servers are
// on loopback and do no work, so the times are pipit's own.
func connectedSuite(ctx context.Context, r *run) error {
	h, err := newHousehold(ctx, r)
	if err != nil {
		return err
	}
	through, err := typedWays(ctx, r, h.sandbox)
	if err != nil {
		return err
	}
	for i := range through {
		through[i].rounds = 5
	}
	return h.measure(ctx, r, through, h.connectedFeatures(ctx, r))
}

func spokenConnectedSuite(ctx context.Context, r *run) error {
	return timeSpoken(ctx, r, func(h *household) ([]featureSet, error) { return []featureSet{h.connectedFeatures(ctx, r)}, nil })
}

// connectedFeatures starts the servers. Its set connects the household to them.
func (h *household) connectedFeatures(ctx context.Context, r *run) featureSet {
	house := &benchHouse{}
	tools := mcp.NewServer(&mcp.Implementation{Name: "bench"}, nil)
	routes := http.NewServeMux()
	routes.Handle("/api/websocket", house)
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil))
	server := httptest.NewServer(routes)
	r.cleanups = append(r.cleanups, server.CloseClientConnections)
	return func(_ *run, size int) ([]feature, error) {
		house.lights.Store(int64(benchLights * size))
		for i := range benchTools * size {
			tool := &mcp.Tool{Name: fmt.Sprint("count_crates_", i), Description: fmt.Sprint("Counts the crates in bay ", i)}
			mcp.AddTool(tools, tool, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Nine."}}}, nil, nil
			})
		}
		setup := h.command(ctx, "setup", "home-assistant", server.URL)
		setup.Stdin = strings.NewReader("token")
		_, _, err := timed(setup)
		return []feature{
			{name: "time, with both", action: "get_time", inputs: []string{"what time is it in Tokyo"}, grows: true},
			{name: "switching a light", action: "switch_device", inputs: []string{"turn on lamp 7"}, grows: true},
			{name: "reading a light", action: "read_device", inputs: []string{"is lamp 7 on"}, grows: true},
			{name: "MCP tool", action: "depot_count_crates_1", inputs: []string{"depot count crates 1"}, grows: true},
		}, errors.Join(err, h.do(ctx, "mcp", "add", "--yes", "depot", server.URL+"/mcp"), h.do(ctx, "mcp", "trust", "depot_count_crates_1"))
	}
}

// benchHouse answers as a Home Assistant whose lights are always on.
type benchHouse struct{ lights atomic.Int64 }

func (b *benchHouse) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(-1)
	type object = map[string]any
	send := func(message object) { _ = wsjson.Write(r.Context(), socket, message) }
	send(object{"type": "auth_required"})
	for {
		var command struct {
			ID       int
			Type     string
			Entities []string `json:"entity_ids"`
		}
		if wsjson.Read(r.Context(), socket, &command) != nil {
			return
		}
		answer, entities := object{"id": command.ID, "type": "result", "success": true, "result": nil}, object{}
		switch command.Type {
		case "auth":
			answer = object{"type": "auth_ok"}
		case "homeassistant/expose_entity/list":
			for i := range b.lights.Load() {
				entities[fmt.Sprint("light.lamp_", i)] = object{"conversation": true}
			}
			answer["result"] = object{"exposed_entities": entities}
		case "subscribe_entities":
			for _, id := range command.Entities {
				entities[id] = object{"s": "on", "a": object{"friendly_name": "Lamp " + strings.TrimPrefix(id, "light.lamp_")}}
			}
			send(answer)
			answer = object{"id": command.ID, "type": "event", "event": object{"a": entities}}
		}
		send(answer)
	}
}
