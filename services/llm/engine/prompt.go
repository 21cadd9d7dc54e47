package engine

import (
	"slices"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/chat"
	"pipit/services/llm/llama"
	"pipit/services/llm/scheduler"
)

const (
	mostMessages = 1000
	// A prefix of fewer tokens is read again sooner than it is kept.
	leastMark = 16
	// No real text has this many bytes to a token, so a longer one is refused without being tokenized.
	mostBytesPerToken = 32
	// unlike is a character that no text begins with.
	unlike = "\ue000"
)

// conversation is a request's messages, and the words that the answer begins with.
type conversation struct {
	messages []chat.Message
	fixed    int    // how many of them are saved to disk, and never trimmed
	shared   string // the start of the last message
	opening  string
	batch    bool
}

func newConversation(messages []*llmv1.Message, opening string, priority llmv1.Priority) (conversation, error) {
	c := conversation{opening: opening, batch: priority == llmv1.Priority_PRIORITY_BATCH}
	if len(messages) == 0 || len(messages) > mostMessages {
		return c, badRequest("there are %d messages, and there must be from 1 to %d", len(messages), mostMessages)
	}
	for _, message := range messages {
		c.messages, c.shared = append(c.messages, chat.Message{Role: message.Role, Content: message.Shared + message.Content}), message.Shared
	}
	if c.messages[0].Role == "system" {
		c.fix(1)
	}
	return c, nil
}

// fix takes so many of the first messages as fixed. The last never is.
func (c *conversation) fix(count int) { c.fixed = max(c.fixed, min(count, len(c.messages)-1)) }

func (e *Engine) render(messages []chat.Message, opening string) (string, error) {
	text, err := e.template.Render(messages)
	if err != nil {
		return "", badRequest("%w", err)
	}
	return text + e.template.Defuse(opening), nil
}

func (e *Engine) tokenize(text string) []llama.Token {
	tokens := e.model.Tokenize(text)
	if bos, expected := e.model.BOS(); expected && (len(tokens) == 0 || tokens[0] != bos) {
		tokens = slices.Insert(tokens, 0, bos)
	}
	return tokens
}

func (e *Engine) checkBytes(size int) error {
	if size > mostBytesPerToken*e.context.Tokens {
		return badRequest("the prompt has %d bytes, and the context holds %d tokens", size, e.context.Tokens)
	}
	return nil
}

// checkTokens fails unless a prompt leaves room for an answer.
func (e *Engine) checkTokens(count int) error {
	if count == 0 || count >= e.context.Tokens {
		return badRequest("the prompt has %d tokens, and the context holds %d", count, e.context.Tokens)
	}
	return nil
}

// prompt is a conversation as the model reads it.
type prompt struct {
	conversation
	text   string
	tokens []llama.Token
}

func (e *Engine) prompt(c conversation) (p prompt, err error) {
	size := len(c.opening)
	for _, message := range c.messages {
		size += len(message.Role) + len(message.Content)
	}
	if err := e.checkBytes(size); err != nil {
		return p, err
	}
	p.conversation = c
	if p.text, err = e.render(c.messages, c.opening); err != nil {
		return p, err
	}
	p.tokens = e.tokenize(p.text)
	return p, e.checkTokens(len(p.tokens))
}

// trimmed drops old turns until the prompt leaves room for an answer, or only the last is left. It drops about
// a quarter of the context at a time, so that the turns which follow begin alike and need not be read again.
func (e *Engine) trimmed(c conversation, answer int) (prompt, error) {
	first := c.fixed
	for {
		p, err := e.prompt(c)
		if err == nil && len(p.tokens)+min(answer, e.context.Tokens/2) <= e.context.Tokens || len(c.messages) == first+1 {
			return p, err
		}
		end := first
		for size := 0; end < len(c.messages)-1 && (size < e.context.Tokens || c.messages[end].Role != "user"); end++ {
			size += len(c.messages[end].Role) + len(c.messages[end].Content)
		}
		c.messages = slices.Concat(c.messages[:first], c.messages[end:])
	}
}

// mark counts the tokens that a prompt shares with any conversation that begins with the
// given messages, and goes on from the last one's content. It is 0 if they are few.
func (e *Engine) mark(p prompt, messages ...chat.Message) int {
	messages = slices.Clone(messages)
	messages[len(messages)-1].Content += unlike
	other, err := e.render(messages, "")
	if err != nil {
		return 0
	}
	alike := e.tokenize(p.text[:scheduler.Common([]byte(p.text), []byte(other))])
	// The last token may merge with whatever follows it.
	if length := scheduler.Common(alike[:max(len(alike)-1, 0)], p.tokens); length >= leastMark {
		return length
	}
	return 0
}

// job marks where other prompts may part from this one. Only the fixed messages are saved to disk, since the rest are private and change.
func (e *Engine) job(p prompt) scheduler.Job {
	job := scheduler.Job{Prompt: p.tokens, Batch: p.batch}
	before := func(message int, start string) int {
		return e.mark(p, append(p.messages[:message:message], chat.Message{Role: p.messages[message].Role, Content: start})...)
	}
	if p.fixed > 0 {
		job.Saved = before(p.fixed, "")
	}
	if last := len(p.messages) - 1; !e.model.Rewinds() && (p.shared != "" || p.fixed < last) {
		job.Marks = append(job.Marks, before(last, p.shared))
	}
	return job
}

// turnMark is where the next turn's prompt will part from this one: a template may word an answer differently once it is past.
func (e *Engine) turnMark(p prompt) int {
	return e.mark(p, append(slices.Clone(p.messages), chat.Message{Role: "assistant", Content: unlike}, chat.Message{Role: "user"})...)
}
