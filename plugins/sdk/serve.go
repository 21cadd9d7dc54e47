package sdk

import (
	"context"
	"errors"
	"log"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// A tool's deadline comes this long before the host's, so that it can clean up and say what hung.
const deadlineMargin = 300 * time.Millisecond

// Serve answers the host until the host lets go. Call it from main.
func (p *Plugin) Serve() {
	explain.LogTo(log.New(os.Stderr, "", 0)) // the host copies diagnostics to the log
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion: rpc.PluginProtocol, MagicCookieKey: rpc.PluginCookieName, MagicCookieValue: rpc.PluginCookieValue,
		},
		Plugins:    plugin.PluginSet{"tools": served{server: p.Server()}},
		GRPCServer: plugin.DefaultGRPCServer,
		Logger:     hclog.NewNullLogger(),
	})
}

// Server is the plugin's side of the contract.
type Server interface {
	pluginv1.PluginServiceServer
	pluginv1.ThingsServiceServer
}

// Server gives that without a process around it.
func (p *Plugin) Server() Server { return &server{plugin: p} }

type served struct {
	plugin.NetRPCUnsupportedPlugin
	server Server
}

func (s served) GRPCServer(_ *plugin.GRPCBroker, grpcServer *grpc.Server) error {
	pluginv1.RegisterPluginServiceServer(grpcServer, s.server)
	pluginv1.RegisterThingsServiceServer(grpcServer, s.server)
	return nil
}

func (served) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}

type server struct {
	pluginv1.UnimplementedPluginServiceServer
	pluginv1.UnimplementedThingsServiceServer
	plugin *Plugin
}

func (s *server) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeResponse, error) {
	return &pluginv1.DescribeResponse{Manifest: s.plugin.Manifest()}, nil
}

// with runs one step of a tool, and turns its error into the contract's.
func (s *server) with(ctx context.Context, action string, step func(context.Context, Tool, *Call) error) error {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-deadlineMargin))
		defer cancel()
	}
	for _, tool := range s.plugin.tools() {
		if tool.action.Name != action {
			continue
		}
		err := step(ctx, tool, &Call{s.plugin, tool.action})
		if err == nil {
			return nil
		}
		code := codes.FailedPrecondition
		if errors.Is(err, context.DeadlineExceeded) || status.Code(err) == codes.DeadlineExceeded {
			code = codes.DeadlineExceeded
		} else if status.Code(err) == codes.Internal {
			code = codes.Internal
		}
		return status.Error(code, explain.Error(err))
	}
	return status.Errorf(codes.NotFound, "plugin %s has no action %q", s.plugin.Name, action)
}

func (s *server) Resolve(ctx context.Context, request *pluginv1.ResolveRequest) (*pluginv1.ResolveResponse, error) {
	response := &pluginv1.ResolveResponse{}
	return response, s.with(ctx, request.Action, func(ctx context.Context, tool Tool, call *Call) error {
		resolved, readBack, err := tool.resolve(ctx, call, request.Params)
		if question, ok := errors.AsType[*Question](err); ok {
			response.Question = &pluginv1.Question{Param: question.Param, Text: question.Text, Choices: question.Choices}
			return nil
		}
		if err == nil {
			response.ReadBack = readBack
			response.Resolved, err = rpc.ToStruct(resolved)
		}
		return err
	})
}

func (s *server) Call(ctx context.Context, request *pluginv1.CallRequest) (*pluginv1.CallResponse, error) {
	response := &pluginv1.CallResponse{}
	return response, s.with(ctx, request.Action, func(ctx context.Context, tool Tool, call *Call) error {
		outcome, err := tool.run(ctx, call, request.Resolved)
		if err == nil {
			response.Outcome = &pluginv1.Outcome{Reply: valid(outcome.Reply), Untrusted: outcome.Untrusted, Source: outcome.Source, Unanswered: outcome.Unanswered}
			for _, d := range outcome.Documents {
				response.Outcome.Documents = append(response.Outcome.Documents, &pluginv1.Document{
					Title: valid(d.Title), Location: valid(d.Location), Body: valid(d.Body), Quoted: valid(d.Quoted), Answer: valid(d.Answer),
				})
			}
			for _, reading := range outcome.Further {
				response.Outcome.Further = append(response.Outcome.Further,
					&pluginv1.Reading{Action: reading.Action, Params: must(rpc.ToStruct(reading.Params)), IfFailed: reading.IfFailed})
			}
			if response.Outcome.Result, err = rpc.ToStruct(outcome.Result); err != nil {
				return status.Errorf(codes.Internal, "%s ran, but its result cannot be encoded: %v", request.Action, err)
			}
		}
		return err
	})
}

func valid(text string) string { return strings.ToValidUTF8(text, "?") }
