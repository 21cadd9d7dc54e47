package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// Ask runs one turn, and hands a reply that is being written to delta, piece by piece.
// If the agent dies under it, the answer is what the journal has of any confirmed call.
func (s *Session) Ask(ctx context.Context, request *agentv1.AskRequest, delta func(string)) (*agentv1.Answer, error) {
	request.Id = cmp.Or(request.Id, rand.Text())
	for part, err := range rpc.Receive(s.Agent().Ask(ctx, request)) {
		if status.Code(err) == codes.Unavailable {
			return s.recoverAnswer(ctx, request.Id, err)
		}
		if err != nil {
			return nil, err
		}
		if answer := part.GetAnswer(); answer != nil {
			return answer, nil
		}
		delta(part.GetDelta())
	}
	return nil, errors.New("the agent gave no answer")
}

// recoverAnswer starts no launcher, since the user may have stopped this one.
func (s *Session) recoverAnswer(ctx context.Context, id string, lost error) (*agentv1.Answer, error) {
	recovered, err := s.Agent().Recover(ctx, &agentv1.RecoverRequest{Id: id})
	switch status.Code(err) {
	case codes.OK:
		return recovered.Answer, nil
	case codes.NotFound:
		return nil, status.Errorf(codes.Unavailable, "%s. Nothing that needs a yes was done", explain.Error(lost))
	default:
		return nil, status.Errorf(codes.Unavailable, "%s. If you had confirmed something, I cannot tell whether it happened: look in the history", explain.Error(lost))
	}
}
