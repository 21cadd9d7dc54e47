package agent

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/router"
	"pipit/services/agent/slots"
	"pipit/services/platform/wallclock"
)

//go:embed emergency.txt
var emergencyNumbers string

const (
	callAction = "make_call"
	// Mobile networks put this through nearly everywhere.
	commonEmergencyNumber = "112"
)

type emergencyNumber struct{ dialled, said string }

// emergencyNumber goes by the time zone, which needs no network and follows a phone that travels.
func (s *server) emergencyNumber() emergencyNumber {
	if own := s.settings.EmergencyNumber; own != "" {
		return emergencyNumber{own, own}
	}
	zone := wallclock.ZoneName()
	for line := range strings.Lines(emergencyNumbers) {
		fields := strings.Fields(line)
		if fields[0] == "#" {
			continue
		}
		number, police := fields[0], fields[1]
		for _, listed := range fields[2:] {
			if zone != listed && (!strings.HasSuffix(listed, "/") || !strings.HasPrefix(zone, listed)) {
				continue
			}
			if police == "-" {
				return emergencyNumber{number, number}
			}
			return emergencyNumber{number, fmt.Sprintf(s.language.Replies.WithPolice, number, police)}
		}
	}
	return emergencyNumber{commonEmergencyNumber, s.language.Replies.UnknownNumber}
}

// emergency gives the number and offers to call it. The offer was not asked for, so it waits for a yes even with --yes.
func (t *turn) emergency(ctx context.Context) {
	number := t.emergencyNumber()
	t.reply(agentv1.Status_STATUS_DONE, fmt.Sprintf(t.language.Replies.Emergency, number.said))
	call := router.Decision{Action: callAction, Tier: router.TierTemplate, Reason: router.Emergency}
	call = call.With(slots.Value{Param: t.router.Action(callAction).ParamOf(slots.Contact), Value: number.dialled})
	prepared, err := t.prepare(ctx, stepOf(call), nil)
	if err != nil || prepared.ReadBack == "" {
		t.replies = append(t.replies, t.language.Replies.CannotCall)
		return
	}
	t.step(call)
	t.waitForYes(call, prepared)
}
