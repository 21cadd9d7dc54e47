package web

import (
	"slices"
	"sync"

	"pipit/clients/session"
)

// citedAnswers holds the last answers that quote a document, so that a reload shows them again.
// The history on disk keeps no document's words, so these last only as long as this process.
type citedAnswers struct {
	mu      sync.Mutex
	answers []session.Report
}

func (c *citedAnswers) keep(answer session.Report) {
	if len(answer.Citations) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.answers) == turnsAtOnce {
		c.answers = slices.Delete(c.answers, 0, 1)
	}
	c.answers = append(c.answers, answer)
}

// restore gives a turn of the history its reply and citations, if they are still held.
func (c *citedAnswers) restore(turn pastTurn) pastTurn {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, answer := range c.answers {
		if answer.ID == turn.ID {
			turn.Reply, turn.Citations = answer.Reply, answer.Citations
		}
	}
	return turn
}

func (c *citedAnswers) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers = nil
}
