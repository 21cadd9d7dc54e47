package testbed

import (
	"cmp"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// Used is all that came of one call of a tool.
type Used struct {
	ReadBack, Question, Reply, Failure string
	Result                             map[string]any
	Untrusted                          bool
}

// Use calls an action with parameters in JSON, and confirms it if need be.
func (p *Pipit) Use(action, params string) (used Used) {
	p.t.Helper()
	if !p.Home.Up() {
		p.Must("up")
	}
	request := &toolsv1.PrepareRequest{Action: action, Params: &structpb.Struct{}, Client: "cli"}
	if err := request.Params.UnmarshalJSON([]byte(params)); err != nil {
		p.t.Fatal(err)
	}
	tools := toolsv1.NewToolsServiceClient(p.Conn(rpc.Tools))
	prepared, err := tools.Prepare(p.t.Context(), request)
	used.ReadBack, used.Question = prepared.GetReadBack(), prepared.GetQuestion().GetText()
	if err == nil && used.Question == "" {
		var done *toolsv1.CommitResponse
		done, err = tools.Commit(p.t.Context(), &toolsv1.CommitRequest{Id: prepared.Id})
		used.Reply, used.Result, used.Untrusted = done.GetOutcome().GetReply(), done.GetOutcome().GetResult().AsMap(), done.GetOutcome().GetUntrusted()
	}
	if err != nil {
		used.Failure = explain.Error(err)
	}
	return used
}

// Hears is Use, and checks what the user is told. A failure is marked with "!" and a
// question with "?" before its text. In want, "…" stands for any text.
func (p *Pipit) Hears(action, params, want string) Used {
	p.t.Helper()
	used := p.Use(action, params)
	told := cmp.Or(used.Reply, "?"+used.Question)
	if used.Failure != "" {
		told = "!" + used.Failure
	}
	parts := strings.Split(want, "…")
	rest, ok := strings.CutPrefix(told, parts[0])
	for i := 1; ok && i < len(parts)-1; i++ {
		_, rest, ok = strings.Cut(rest, parts[i])
	}
	if !ok || len(parts) == 1 && rest != "" || len(parts) > 1 && !strings.HasSuffix(rest, parts[len(parts)-1]) {
		p.t.Errorf("%s %.200s\n got %.600s\nwant %s", action, params, told, want)
	}
	return used
}
