package web

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
)

const turnsAtOnce = 100

type pastTurn struct {
	ID        string             `json:"id"`
	Number    int64              `json:"number"`
	Source    string             `json:"source"`
	Status    string             `json:"status"`
	Running   bool               `json:"running"`
	Time      time.Time          `json:"time"`
	Request   string             `json:"request"`
	Reply     string             `json:"reply"`
	Failed    bool               `json:"failed"`
	Untrusted bool               `json:"untrusted"`
	Actions   []string           `json:"actions"`
	Formulas  []*agentv1.Formula `json:"formulas,omitempty"`
	Citations []session.Citation `json:"citations,omitempty"`
}

// openQuestion is a read-back or a question that can still be answered.
type openQuestion struct {
	ID      string    `json:"id"`
	Tab     string    `json:"tab"`
	Text    string    `json:"text"`
	Status  string    `json:"status"`
	Choices []string  `json:"choices"`
	Time    time.Time `json:"time"`
	Expires time.Time `json:"expires"`
	// Orphaned is set if it was put before this run of the page, to a tab whose address no longer works.
	Orphaned bool `json:"orphaned"`
}

type history struct {
	Turns []pastTurn     `json:"turns"`
	More  bool           `json:"more"` // there are earlier turns
	Open  []openQuestion `json:"open"`
}

func (c *chat) history(r *http.Request) (any, error) {
	before, _ := strconv.ParseInt(r.URL.Query().Get("before"), 10, 64)
	kept, err := c.Agent().History(r.Context(), &agentv1.HistoryRequest{Conversation: conversation, Limit: turnsAtOnce + 1, Before: before})
	if err != nil {
		return nil, err
	}
	shown := history{Turns: []pastTurn{}, More: len(kept.Turns) > turnsAtOnce, Open: []openQuestion{}}
	for _, turn := range kept.Turns[max(0, len(kept.Turns)-turnsAtOnce):] {
		shown.Turns = append(shown.Turns, c.cited.restore(pastTurnOf(turn)))
	}
	for _, open := range kept.Open {
		if name, tab, _ := strings.Cut(open.Conversation, "#"); name == conversation {
			shown.Open = append(shown.Open, openQuestion{
				ID: open.Id, Tab: tab, Text: open.Text, Status: session.StatusName(open.Status), Choices: open.Choices,
				Time: open.Time.AsTime(), Expires: open.Expires.AsTime(), Orphaned: open.Time.AsTime().Before(c.began),
			})
		}
	}
	return shown, nil
}

func pastTurnOf(turn *agentv1.Turn) pastTurn {
	return pastTurn{
		ID: turn.Id, Number: turn.Number, Time: turn.Time.AsTime(), Request: turn.Request, Reply: turn.Reply,
		Source: session.SourceName(turn.Source), Status: session.StatusName(turn.Status), Actions: turn.Actions, Formulas: turn.Formulas,
		Failed: turn.Status == agentv1.Status_STATUS_FAILED, Running: turn.Running, Untrusted: turn.Untrusted,
	}
}

func (c *chat) clear(r *http.Request) (any, error) {
	c.cited.clear()
	return c.Agent().ClearHistory(r.Context(), &agentv1.ClearHistoryRequest{Conversation: conversation})
}
