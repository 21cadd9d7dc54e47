package web

import (
	"net/http"

	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
)

const recentEvents = 200

func consoleRoutes(p *page) {
	p.handle("GET /api/status", func(r *http.Request) (any, error) {
		return p.Launcher().Status(r.Context(), &launcherv1.StatusRequest{})
	})
	p.stream("GET /api/events", p.events)
	d := &downloads{page: p, byName: map[string]*download{}}
	p.handle("GET /api/models", d.list)
	p.handle("POST /api/models/{name}/pull", d.pull)
	p.handle("POST /api/models/{name}/cancel", d.cancel)
}

func (p *page) events(r *http.Request, send func(any) error) error {
	for response, err := range rpc.Receive(p.Launcher().Watch(r.Context(), &launcherv1.WatchRequest{Recent: recentEvents, Follow: true})) {
		if err == nil {
			err = send(response.Event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
