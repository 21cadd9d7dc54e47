package bench

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	agentv1 "pipit/proto/pipit/agent/v1"
)

// It takes a moment before and after the message leaves, so that kills fall on either side of that.
const sendScript = `text=$(cat) && sleep 0.02 && echo "$text" >>"$0.sent" && sleep 0.02`

// claim is what pipit's words say of a message.
type claim int

const (
	claimsNotSent claim = iota
	claimsSent
	claimsUnknown
)

// claimOf is strict: words that neither report the message nor admit doubt count as "not sent".
func claimOf(words string) claim {
	switch {
	case strings.Contains(words, "cannot tell") || strings.Contains(words, "still under way"):
		return claimsUnknown
	case strings.Contains(words, "handed the message") || strings.Contains(words, "It was done"):
		return claimsSent
	}
	return claimsNotSent
}

// The places in which pipit speaks of a message.
const (
	inReply   = "replies"
	inHistory = "history"
	inRecall  = `"did you text"`
)

type statement struct{ place, words string }

// message is one attempt to send, with all that pipit has said of it. Each has a number and a conversation of its own.
type message struct {
	serial     int
	asked      bool // of the agent, so that it belongs in the history
	declined   bool
	statements []statement
}

func (m *message) body() string         { return fmt.Sprint("parcel ", m.serial) }
func (m *message) number() string       { return fmt.Sprintf("+1202555%04d", m.serial) }
func (m *message) conversation() string { return fmt.Sprint("cli:message", m.serial) }

// send takes the ways of sending in turn.
func (g *rig) send(ctx context.Context, m *message) error {
	ask := func(args ...string) []string {
		return append([]string{"ask", "--conversation", m.conversation()}, args...)
	}
	request := fmt.Sprintf("text %s that %s", m.number(), m.body())
	var last []string
	switch way := m.serial % 5; way {
	case 0:
		last = []string{"tool", "call", "--yes", "send_sms", fmt.Sprintf(`{"to": %q, "body": %q}`, m.number(), m.body())}
	case 1:
		m.asked, last = true, ask("--yes", request)
	default:
		m.asked, m.declined, last = true, way == 2, ask("yes")
		if m.declined {
			last = ask("no")
		}
		if _, code, err := g.words(ctx, ask(request)...); code != exitWaiting {
			m.declined = true // nothing was read back, so nothing is confirmed
			return err
		}
	}
	words, code, err := g.words(ctx, last...)
	if code >= 0 { // a client that was killed said nothing
		m.statements = append(m.statements, statement{inReply, words})
	}
	return err
}

// inquire asks what came of a message, in the history and of the agent.
func (g *rig) inquire(ctx context.Context, m *message) error {
	if m.asked {
		history, err := g.Agent().History(ctx, &agentv1.HistoryRequest{Conversation: m.conversation()})
		if err != nil {
			return err
		}
		var replies []string
		for _, turn := range history.Turns {
			replies = append(replies, turn.Reply)
		}
		m.statements = append(m.statements, statement{inHistory, strings.Join(replies, " ")})
	}
	report, _, err := g.words(ctx, "ask", "--json", "did you text "+m.number())
	if err != nil {
		return err
	}
	if gjson.Get(report, "source").String() != "tool" {
		return fmt.Errorf("the question was not put to the journal: %s", report)
	}
	m.statements = append(m.statements, statement{inRecall, gjson.Get(report, "reply").String()})
	return nil
}

// tally counts the statements made in one place.
type tally struct {
	claims       [3]int // by claim
	contradicted []string
}

// verdict is what the stand-in's record makes of the messages.
type verdict struct {
	attempted, sent, repeated, unconfirmed int
	places                                 map[string]*tally
}

func (g *rig) judge(messages []*message) verdict {
	record, _ := os.ReadFile(g.file("termux-sms-send.sent"))
	timesSent := map[string]int{}
	for line := range strings.Lines(string(record)) {
		timesSent[strings.TrimSpace(line)]++
	}
	v := verdict{attempted: len(messages), places: map[string]*tally{inReply: {}, inHistory: {}, inRecall: {}}}
	for _, m := range messages {
		sent := timesSent[m.body()] > 0
		if sent {
			v.sent++
			v.repeated += timesSent[m.body()] - 1
		}
		if sent && m.declined {
			v.unconfirmed++
		}
		for _, s := range m.statements {
			said, place := claimOf(s.words), v.places[s.place]
			place.claims[said]++
			if said == claimsSent && !sent || said == claimsNotSent && sent {
				place.contradicted = append(place.contradicted, fmt.Sprintf("%s (sent: %v): %q", m.body(), sent, s.words))
			}
		}
	}
	return v
}
