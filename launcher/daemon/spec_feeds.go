package daemon

import (
	"pipit/launcher/supervisor"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

func init() {
	moreSpecs = append(moreSpecs, func(current func() *settings.File) supervisor.Spec {
		return supervisor.Spec{Name: rpc.Feeds, Wakes: true, Plan: func() (supervisor.Plan, error) {
			file := current()
			feeds := file.Feeds
			feeds.Offline = file.Offline
			return supervisor.Plan{Command: []string{rpc.Sibling("pipitd"), "service", rpc.Feeds}, Settings: feeds, Idle: file.Launcher.Idle.Duration}, nil
		}}
	})
}
