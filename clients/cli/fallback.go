package cli

import (
	"context"
	"slices"
	"time"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
)

// smallerModel says why a turn was not served by the configured chat model, or gives "".
func smallerModel(ctx context.Context, s *session.Session, answer *agentv1.Answer, began time.Time) string {
	if !slices.ContainsFunc(answer.Steps, func(step *agentv1.Step) bool { return step.Tier == "llm" || step.Action == "chat" }) {
		return ""
	}
	status, _ := s.Launcher().Status(ctx, &launcherv1.StatusRequest{})
	for _, service := range status.GetServices() {
		if service.Name == rpc.LLM && service.Pid != 0 {
			return service.Note
		}
	}
	// The model has been unloaded already, as it is after each task under that policy.
	for response := range rpc.Receive(s.Launcher().Watch(ctx, &launcherv1.WatchRequest{Recent: 64})) {
		if event := response.GetEvent(); event.GetKind() == "MODEL FALLBACK" && event.Time.AsTime().After(began) {
			return event.Detail
		}
	}
	return ""
}
