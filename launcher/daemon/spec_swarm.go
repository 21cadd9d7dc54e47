package daemon

import (
	"pipit/launcher/supervisor"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

func init() {
	moreSpecs = append(moreSpecs, func(current func() *settings.File) supervisor.Spec {
		return supervisor.Spec{Name: rpc.Swarm, Wakes: true, Plan: func() (supervisor.Plan, error) {
			file := current()
			return supervisor.Plan{Command: []string{rpc.Sibling("pipitd"), "service", rpc.Swarm}, Settings: file.Swarm, Idle: file.Launcher.Idle.Duration}, nil
		}}
	})
}
