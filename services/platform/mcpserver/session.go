package mcpserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pipit/services/platform/plaintext"
)

const mostTools = 200

// Session is a connection to a server, for one call at a time. After an error, close it.
type Session struct {
	name   string
	client *mcp.ClientSession
	// alive ends with the reason why the server cannot be used, and takes its process with it.
	alive  context.Context
	end    context.CancelCauseFunc
	output *output
}

// Open starts or dials the server. The context bounds only that.
func (d *Definition) Open(ctx context.Context) (*Session, error) {
	s := &Session{name: d.Name}
	s.alive, s.end = context.WithCancelCause(context.Background())
	s.output = &output{end: s.end}
	transport, err := s.transport(d)
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("the %s server does not start: %w", d.Name, err)
	}
	// With no capabilities, a server can ask pipit for nothing: no folders, no model and no answers.
	client := mcp.NewClient(&mcp.Implementation{Name: "pipit", Version: "0.1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	s.client, err = within(ctx, s, func(ctx context.Context) (*mcp.ClientSession, error) { return client.Connect(ctx, transport, nil) })
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close stops a server that was started, and does not wait.
func (s *Session) Close() {
	s.end(nil)
	if s.client != nil {
		go s.client.Close()
	}
}

// within gives up as soon as the context or the session ends. The SDK may go on waiting for a server that does not read.
func within[T any](ctx context.Context, s *Session, step func(context.Context) (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	s.output.reset()
	answered := make(chan answer, 1)
	go func() {
		value, err := step(s.alive)
		answered <- answer{value, err}
	}()
	var got answer
	select {
	case got = <-answered:
	case <-ctx.Done():
		got.err = ctx.Err()
	case <-s.alive.Done():
		got.err = s.alive.Err()
	}
	if got.err != nil {
		return got.value, s.explain(ctx, got.err)
	}
	return got.value, nil
}

// Refusal is the server's word that a call failed. After any other error, the call may have worked.
type Refusal struct{ server, reason string }

func (r *Refusal) Error() string {
	return fmt.Sprintf("the %s server reports an error: %s", r.server, plaintext.Opening(plaintext.Line(cmp.Or(r.reason, "it gave no reason")), 300))
}

func (s *Session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("the %s server did not answer in time%s", s.name, s.output.lastWords())
	}
	if s.alive.Err() != nil {
		return fmt.Errorf("the %s server %w%s", s.name, context.Cause(s.alive), s.output.lastWords())
	}
	if refused, ok := errors.AsType[*jsonrpc.Error](err); ok && (refused.Code == jsonrpc.CodeInvalidParams || refused.Code == jsonrpc.CodeMethodNotFound) {
		return &Refusal{s.name, refused.Message}
	}
	return fmt.Errorf("the %s server gave no answer that MCP allows (%s)%s", s.name, plaintext.Opening(plaintext.Line(err.Error()), 200), s.output.lastWords())
}

// Tools lists what the server offers now.
func (s *Session) Tools(ctx context.Context) ([]Tool, error) {
	return within(ctx, s, func(ctx context.Context) (tools []Tool, err error) {
		for offered, err := range s.client.Tools(ctx, nil) {
			if err != nil {
				return nil, err
			}
			if len(tools) == mostTools {
				s.end(fmt.Errorf("has more than %d tools", mostTools))
				return nil, s.alive.Err()
			}
			// Both were decoded from JSON, and maps are encoded in the order of their keys.
			schema, _ := json.Marshal(offered.InputSchema)
			whole, _ := json.Marshal([]any{offered.Name, offered.Title, offered.Description, offered.InputSchema, offered.OutputSchema, offered.Annotations})
			tools = append(tools, Tool{
				Name: offered.Name, Description: cmp.Or(offered.Description, offered.Title), Schema: schema, Digest: fmt.Sprintf("%x", sha256.Sum256(whole)),
			})
		}
		return tools, nil
	})
}

// Result is what a tool gave.
type Result struct {
	Text       string
	Structured any
	// Others counts the parts that are not text, such as images.
	Others int
}

// Call runs a tool, once.
func (s *Session) Call(ctx context.Context, tool string, arguments map[string]any) (Result, error) {
	called, err := within(ctx, s, func(ctx context.Context) (*mcp.CallToolResult, error) {
		return s.client.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	})
	if err != nil {
		return Result{}, err
	}
	var texts []string
	for _, part := range called.Content {
		switch part := part.(type) {
		case *mcp.TextContent:
			texts = append(texts, part.Text)
		case *mcp.EmbeddedResource:
			if part.Resource != nil && part.Resource.Text != "" {
				texts = append(texts, part.Resource.Text)
			}
		}
	}
	result := Result{Text: strings.TrimSpace(strings.Join(texts, "\n")), Structured: called.StructuredContent, Others: len(called.Content) - len(texts)}
	if called.IsError {
		return Result{}, &Refusal{s.name, result.Text}
	}
	return result, nil
}
