package sdk

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// Group is things under one heading, such as "Timers". An empty one is not shown.
type Group struct {
	Title  string
	Things []Thing
}

// Thing is something that the user has set or noted.
type Thing struct {
	// ID is unique among the tool's things, and is never used again for another.
	ID            string
	Title, Detail string
	// Due is when it next changes by itself. The things are listed again then.
	Due time.Time
	// Countdown shows the time that is left until Due.
	Countdown bool
	Removal   Removal
}

// Removal is the call that cancels a thing or ticks it off. Without an action, there is none.
type Removal struct {
	// Action is one of the same plugin's.
	Action string
	// Resolved is what that tool's function gets: its parameters, or the result of DefineResolved's first step.
	Resolved any
	// ReadBack has the user confirm it.
	ReadBack string
	// Label is the button's word. Without one it is a box to tick.
	Label string
}

// Offering has the page's Today view show what a tool reads. The function is
// called often and unasked, so it should read only what is on the device.
func (t Tool) Offering(things func(context.Context, *Call) ([]Group, error)) Tool {
	t.things = things
	return t
}

func (s *server) Things(ctx context.Context, request *pluginv1.ThingsRequest) (*pluginv1.ThingsResponse, error) {
	response := &pluginv1.ThingsResponse{}
	return response, s.with(ctx, request.Action, func(ctx context.Context, tool Tool, call *Call) error {
		if tool.things == nil {
			return fmt.Errorf("%s offers no things", request.Action)
		}
		groups, err := tool.things(ctx, call)
		for _, group := range groups {
			sent := &pluginv1.Group{Title: group.Title}
			for _, thing := range group.Things {
				message, err := thing.message()
				if err != nil {
					return err
				}
				sent.Things = append(sent.Things, message)
			}
			response.Groups = append(response.Groups, sent)
		}
		return err
	})
}

func (t Thing) message() (*pluginv1.Thing, error) {
	message := &pluginv1.Thing{Id: t.ID, Title: t.Title, Detail: t.Detail, Countdown: t.Countdown}
	if !t.Due.IsZero() {
		message.Due = timestamppb.New(t.Due)
	}
	if t.Removal.Action == "" {
		return message, nil
	}
	resolved, err := rpc.ToStruct(t.Removal.Resolved)
	message.Removal = &pluginv1.Removal{Action: t.Removal.Action, Resolved: resolved, ReadBack: t.Removal.ReadBack, Label: t.Removal.Label}
	return message, err
}
