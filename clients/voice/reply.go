package voice

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pipit/clients/session"
	"pipit/clients/voice/ear"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/platform/explain"
)

// What the loop says of its own.
const (
	acknowledgement = "One moment."
	askAgain        = "Sorry, was that a yes or a no?"
	leftUndone      = "I am still not sure, so I will leave it."
	tooLong         = "That was too long, so I have done nothing: a request lasts at most a minute."
	spokeOver       = "I spoke over you, so I have done nothing. Please say that again."
)

// With the pause that ended the request, this makes a second.
const acknowledgeAfter = 700 * time.Millisecond

// reply is an answer that is being worked out or said.
type reply struct {
	interrupt context.CancelFunc
	done      chan struct{}
	// These are set once it is done.
	status agentv1.Status
	// delivered says that the user had all of it.
	delivered bool
}

// answer starts the reply to a request, after the one before it.
func (l *loop) answer(ctx context.Context, request ear.Reading) *reply {
	speaking, interrupt := context.WithCancel(ctx)
	r, previous := &reply{interrupt: interrupt, done: make(chan struct{})}, l.last
	go func() {
		defer close(r.done)
		defer interrupt()
		if previous != nil {
			<-previous.done
		}
		answer, finish := l.respond(ctx, speaking, request)
		report := session.ReportOf(request.Text, answer)
		l.show(Event{Event: "reply", Text: report.Reply, Status: report.Status, Steps: report.Steps, Source: report.Source})
		err := finish()
		if err != nil && speaking.Err() == nil {
			l.trouble("speaker", fmt.Errorf("the reply was not spoken: %w", err))
		}
		r.status, r.delivered = answer.Status, speaking.Err() == nil
		if answer.Id != "" { // the loop's own sentences leave the agent's question as it was
			l.given, l.givenWhole = answer, r.delivered
		}
	}()
	return r
}

// respond gives the answer, and the wait for it to have been said. After a read-back, a yes does not reach
// the agent if it is unclear, or if the read-back was cut short.
func (l *loop) respond(ctx, speaking context.Context, request ear.Reading) (*agentv1.Answer, func() error) {
	speech := l.mouth.speak(speaking)
	if request.CutOff {
		speech.Add(tooLong)
		return &agentv1.Answer{Reply: tooLong, Status: agentv1.Status_STATUS_FAILED}, speech.Finish
	}
	confirming := l.given.GetStatus() == agentv1.Status_STATUS_NEEDS_CONFIRMATION
	if request.Interrupted && confirming {
		speech.Add(askAgain)
		return &agentv1.Answer{Reply: askAgain, Status: agentv1.Status_STATUS_NEEDS_CONFIRMATION}, speech.Finish
	}
	if request.Interrupted {
		speech.Add(spokeOver)
		return &agentv1.Answer{Reply: spokeOver, Status: agentv1.Status_STATUS_NEEDS_INPUT}, speech.Finish
	}
	if confirming && !l.givenWhole && request.IsYes() {
		speech.Add(session.Spoken(l.given))
		return l.given, speech.Finish
	}
	if !request.UnclearYes || !confirming {
		l.doubts = 0
		return l.ask(ctx, speaking, request, speech), speech.Finish
	}
	answer := &agentv1.Answer{Reply: askAgain, Status: agentv1.Status_STATUS_NEEDS_CONFIRMATION}
	if l.doubts++; l.doubts > 1 {
		if answer = l.ask(ctx, speaking, ear.Reading{Text: "no"}, unspoken{}); answer.Status == agentv1.Status_STATUS_DONE {
			answer.Reply = leftUndone
		}
		l.doubts = 0
	}
	speech.Add(answer.Reply)
	return answer, speech.Finish
}

// ask lets an action run to its end even if its reply is no longer wanted. Only the chat model is cut off.
func (l *loop) ask(ctx, speaking context.Context, request ear.Reading, speech speech) *agentv1.Answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	slow := time.AfterFunc(acknowledgeAfter, func() {
		word := l.mouth.speak(speaking)
		word.Add(acknowledgement)
		_ = word.Finish() // the reply will meet the same fault
	})
	var streamed strings.Builder
	asked := &agentv1.AskRequest{Text: request.Text, Alternatives: request.Alternatives, Doubtful: request.Doubtful, Conversation: l.conversation, Answers: new(l.given.GetId())}
	answer, err := l.session.Ask(ctx, asked, func(delta string) {
		if streamed.WriteString(delta); speaking.Err() != nil {
			cancel()
			return
		}
		if speech.Add(delta); strings.ContainsAny(delta, ".!?\n") {
			slow.Stop()
		}
	})
	slow.Stop()
	switch {
	case err != nil && ctx.Err() != nil:
		return &agentv1.Answer{Status: agentv1.Status_STATUS_DONE, Reply: streamed.String(), Source: agentv1.Source_SOURCE_MODEL}
	case err != nil:
		answer = &agentv1.Answer{Status: agentv1.Status_STATUS_FAILED, Reply: explain.Error(err)}
	}
	if rest, continues := strings.CutPrefix(session.Spoken(answer), streamed.String()); continues {
		speech.Add(rest)
	} else if answer.Status != agentv1.Status_STATUS_DONE {
		speech.Add("\n" + answer.Reply)
	}
	return answer
}
