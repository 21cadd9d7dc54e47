package setup

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"pipit/clients/cli"
)

// questions asks the person at the terminal. With nobody there, each is declined.
type questions struct {
	ctx      context.Context
	attended bool
	quit     bool // the person has pressed Ctrl-C or Ctrl-D at a question
	lines    *bufio.Reader
}

func newQuestions(ctx context.Context, unattended bool) *questions {
	return &questions{ctx: ctx, attended: !unattended && cli.IsTerminal(os.Stdin), lines: bufio.NewReader(os.Stdin)}
}

func (q *questions) ask(question string) string {
	if !q.attended {
		return ""
	}
	fmt.Fprint(os.Stderr, question, " ")
	answer := make(chan string, 1)
	go func() {
		defer close(answer)
		if line, err := q.lines.ReadString('\n'); err == nil {
			answer <- line
		}
	}()
	var line string
	select {
	case line, q.attended = <-answer:
	case <-q.ctx.Done():
		q.attended = false
	}
	q.quit = !q.attended
	return strings.TrimSpace(line)
}

func (q *questions) confirm(question string, usual bool) bool {
	for {
		switch strings.ToLower(q.ask(question + map[bool]string{true: " [Y/n]", false: " [y/N]"}[usual])) {
		case "":
			return usual && q.attended
		case "y", "yes":
			return true
		case "n", "no":
			return false
		}
	}
}
