package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
)

const conversation = "web"

func chatRoutes(p *page) {
	c := &chat{page: p}
	p.stream("POST /api/ask", c.ask)
	p.handle("GET /api/history", c.history)
	p.handle("POST /api/history/clear", c.clear)
	h := &hearing{page: p}
	p.stream("POST /api/recordings", h.begin)
	p.handle("POST /api/recordings/{id}", h.add)
}

type chat struct {
	*page
	// asking is held for a whole turn, so that nothing comes between a button's check and its "yes".
	asking sync.Mutex

	mu      sync.Mutex
	turns   int
	waiting *answer // the read-back that a "yes" would now confirm
}

type answer struct {
	session.Report
	Turn int `json:"turn"`
}

type question struct {
	Text  string `json:"text"`
	LLM   bool   `json:"llm"`
	Speak bool   `json:"speak"`
	// Answers is the turn whose button was pressed. Another tab may have asked for something else since.
	Answers int `json:"answers"`
}

// next ends the wait, and gives the new turn's number.
func (c *chat) next(answers int) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answers != 0 && (c.waiting == nil || c.waiting.Turn != answers) {
		return 0, status.Error(codes.FailedPrecondition, "that question is no longer open, so nothing was done")
	}
	c.turns, c.waiting = c.turns+1, nil
	return c.turns, nil
}

func (c *chat) ask(r *http.Request, send func(any) error) error {
	asked, err := decode[question](r)
	if err != nil {
		return err
	}
	c.asking.Lock()
	defer c.asking.Unlock()
	turn, err := c.next(asked.Answers)
	if err != nil {
		return err
	}
	request := &agentv1.AskRequest{Text: asked.Text, Conversation: conversation}
	if asked.LLM {
		request.Routing = agentv1.Routing_ROUTING_LLM_ONLY
	}
	say, streamed := func(string) {}, false
	if asked.Speak {
		speaking, silence := context.WithCancel(c.life)
		stopped := context.AfterFunc(r.Context(), silence) // Stop ends the speech too
		speech := c.Speak(speaking, nil)
		defer func() {
			stopped()
			go func() {
				defer silence()
				_ = speech.Finish() // the reply is on the screen, whatever the speaker does
			}()
		}()
		say = speech.Add
	}
	given, err := c.Ask(r.Context(), request, func(delta string) {
		streamed = true
		say(delta)
		_ = send(map[string]string{"delta": delta}) // a reader that has gone ends the context
	})
	if err != nil {
		return err
	}
	if !streamed {
		say(session.Spoken(given))
	}
	result := &answer{session.ReportOf(asked.Text, given), turn}
	if given.Status == agentv1.Status_STATUS_NEEDS_CONFIRMATION {
		c.mu.Lock()
		c.waiting = result
		c.mu.Unlock()
	}
	return send(map[string]any{"answer": result})
}

type pastTurn struct {
	Time      time.Time `json:"time"`
	Request   string    `json:"request"`
	Reply     string    `json:"reply"`
	Failed    bool      `json:"failed"`
	Untrusted bool      `json:"untrusted"`
}

func (c *chat) history(r *http.Request) (any, error) {
	kept, err := c.Agent().History(r.Context(), &agentv1.HistoryRequest{Conversation: conversation, Limit: 100})
	if err != nil {
		return nil, err
	}
	turns := []pastTurn{}
	for _, turn := range kept.Turns {
		turns = append(turns, pastTurn{turn.Time.AsTime(), turn.Request, turn.Reply, turn.Status == agentv1.Status_STATUS_FAILED, turn.Untrusted})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return map[string]any{"turns": turns, "waiting": c.waiting}, nil
}

func (c *chat) clear(r *http.Request) (any, error) {
	_, _ = c.next(0)
	return c.Agent().ClearHistory(r.Context(), &agentv1.ClearHistoryRequest{Conversation: conversation})
}
