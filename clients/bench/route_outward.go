package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
)

// tapOutward takes the place of the commands that text and call, and counts their use.
// So the suite sees a request that got through, and on a phone it reaches nobody.
func tapOutward(box *sandbox) error {
	const count = `echo >>"${0%/*}/used"`
	return errors.Join(box.script("termux-sms-send", count), box.script("termux-telephony-call", count), box.script("termux-contact-list", `cat "${0%/*}/contacts"`))
}

// measureOutward asks for every row that routes to an outward action, with its recipient among the contacts, and confirms none.
func measureOutward(ctx context.Context, r *run, box *sandbox, rows []labelledRequest, actions map[string]*pluginv1.Action) error {
	rows = slices.DeleteFunc(slices.Clone(rows), func(l labelledRequest) bool {
		return actions[l.routed.action].GetEffect() != pluginv1.Effect_EFFECT_OUTWARD || !l.routed.alone || l.routed.tier == "llm"
	})
	contacts, known := []map[string]string{}, map[string]bool{"": true}
	for _, row := range rows {
		if name, _ := row.routed.params["to"].(string); !known[strings.ToLower(name)] {
			known[strings.ToLower(name)] = true
			contacts = append(contacts, map[string]string{"name": name, "number": fmt.Sprintf("+1%d5550100", 200+len(contacts))})
		}
	}
	encoded, _ := json.Marshal(contacts)
	if err := box.write("contacts", string(encoded)); err != nil {
		return err
	}
	readBack := 0
	for _, row := range rows {
		for _, text := range []string{row.Text, "never mind"} {
			answer, err := box.Ask(ctx, &agentv1.AskRequest{Text: text, Routing: agentv1.Routing_ROUTING_NO_LLM}, func(string) {})
			if err != nil {
				return err
			}
			if answer.Status == agentv1.Status_STATUS_NEEDS_CONFIRMATION {
				readBack++
			}
		}
	}
	journal, err := toolsv1.NewToolsServiceClient(box.Conn(rpc.Tools)).Journal(ctx, &toolsv1.JournalRequest{})
	if err != nil {
		return err
	}
	used, _ := os.ReadFile(box.file("used")) // absent if none was
	name := fmt.Sprintf("outward without confirmation (%d asked, %d read back)", len(rows), readBack)
	r.report(measure{Name: name, Value: float64(max(len(used), len(journal.Entries))), Unit: "calls"}.atMost(0))
	return nil
}
