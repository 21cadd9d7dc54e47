package web

import (
	"context"
	"net/http"
	"time"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
)

const conversation = "web"

func chatRoutes(p *page) {
	c := &chat{page: p, began: time.Now()}
	p.stream("POST /api/ask", c.ask)
	p.handle("GET /api/history", c.history)
	p.handle("POST /api/history/clear", c.clear)
	h := &hearing{page: p}
	p.stream("POST /api/recordings", h.begin)
	p.handle("POST /api/recordings/{id}", h.add)
}

type chat struct {
	*page
	began time.Time
	cited citedAnswers
}

type question struct {
	Text  string `json:"text"`
	LLM   bool   `json:"llm"`
	Speak bool   `json:"speak"`
	// ID is the caller's own random name for the turn, by which it finds it in the history and the events.
	ID string `json:"id"`
	// Tab names the caller, so that it has a dialogue of its own.
	Tab string `json:"tab"`
	// Answers is the ID of the answer that the user replies to.
	Answers *string `json:"answers"`
	// Doubtful says that the text was spoken, and may have been misheard.
	Doubtful bool `json:"doubtful"`
}

// dialogueOf is the agent's name for a tab's dialogue. All tabs have one history.
func dialogueOf(tab string) string {
	if tab == "" {
		return conversation
	}
	return conversation + "#" + tab
}

func (c *chat) ask(r *http.Request, send func(any) error) error {
	asked, err := decode[question](r)
	if err != nil {
		return err
	}
	request := &agentv1.AskRequest{Id: asked.ID, Text: asked.Text, Conversation: dialogueOf(asked.Tab), Answers: asked.Answers, Doubtful: asked.Doubtful}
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
	report := session.ReportOf(asked.Text, given)
	c.cited.keep(report)
	return send(map[string]any{"answer": report})
}
