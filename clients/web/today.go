package web

import (
	"net/http"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/calljournal"
)

func todayRoutes(p *page) {
	p.handle("GET /api/today", func(r *http.Request) (any, error) {
		return p.tools().Things(r.Context(), &toolsv1.ThingsRequest{Client: conversation})
	})
	p.handle("POST /api/today/remove", p.removeThing)
}

func (p *page) tools() toolsv1.ToolsServiceClient {
	return toolsv1.NewToolsServiceClient(p.Conn(rpc.Tools))
}

type removal struct {
	Action string `json:"action"`
	Thing  string `json:"thing"`
	// Confirmed is the read-back that the user has agreed to.
	Confirmed string `json:"confirmed"`
}

// removeThing gives the tool's reply, or a read-back to send again as confirmed.
func (p *page) removeThing(r *http.Request) (any, error) {
	asked, err := decode[removal](r)
	if err != nil {
		return nil, err
	}
	response, err := p.tools().PrepareRemoval(r.Context(), &toolsv1.PrepareRemovalRequest{Action: asked.Action, Thing: asked.Thing, Client: conversation})
	if err != nil {
		return nil, err
	}
	prepared := response.Prepared
	if prepared.ReadBack != "" && prepared.ReadBack != asked.Confirmed {
		_, _ = p.tools().Discard(r.Context(), &toolsv1.DiscardRequest{Id: prepared.Id}) // it would expire anyway
		return map[string]string{"read_back": prepared.ReadBack}, nil
	}
	outcome, err := calljournal.Commit(r.Context(), p.tools(), prepared.Id)
	return map[string]string{"reply": outcome.GetReply()}, err
}
